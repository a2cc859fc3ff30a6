#pragma once

// napgnn has no Parquet library of its own. Its Python package lends it pyarrow.

#include <functional>
#include <set>
#include <string>

#include "datasets/io/text.hpp"

namespace napgnn {

struct ParquetCodec {
  /// As table_of_stream() gives it.
  std::function<TextFile(std::string_view bytes, const std::string& place)> decode;
  /// From a CSV table. Columns that are not among `text_columns` hold numbers, or true and false.
  std::function<std::string(std::string_view csv, const std::set<std::string>& text_columns,
                            const std::string& place)>
      encode;
};

/// Before any thread reads or writes.
void set_parquet_codec(ParquetCodec codec);

/// Throws, naming `place`, if there is none.
const ParquetCodec& parquet_codec(const std::string& place);

}  // namespace napgnn
