#pragma once

// For a binding that keeps data sets in its own language's arrays. It also gets table_of_stream() and
// set_parquet_codec() from here.

#include "datasets/io/arrow.hpp"
#include "datasets/io/parquet.hpp"
#include "napgnn/files.hpp"

namespace napgnn {

const std::string& role_name(Role role);
Role role_named(const std::string& name);

/// `unit` is "node", "edge" or "graph".
std::vector<Column>& columns_of(Dataset& data, const std::string& unit);

/// By the one rule for labels. A doubtful one becomes an attribute, so that training asks what it is.
Column label_of_numbers(std::vector<double> values, int64_t width, bool integers);

struct FrameData {
  Dataset data;
  bool text_ids = false;  ///< The frame held them as text, even if they look like integers.
};

/// read_dataset() for DataFrames. `nodes` may be null.
FrameData read_frames(const ArrowTable& edges, const ArrowTable* nodes, const Options& options,
                      const Notify& notify);

/// write_dataset(), but it throws an ExistingFileError rather than replace a file.
void write_new_dataset(const Dataset& data, const std::filesystem::path& path, const std::string& format,
                       const Notify& notify);

}  // namespace napgnn
