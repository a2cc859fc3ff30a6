#include "datasets/io/parquet.hpp"

namespace napgnn {
namespace {

ParquetCodec& lent_codec() {
  static ParquetCodec codec;
  return codec;
}

}  // namespace

void set_parquet_codec(ParquetCodec codec) { lent_codec() = std::move(codec); }

const ParquetCodec& parquet_codec(const std::string& place) {
  if (!lent_codec().decode) {
    fail(place,
         "it is a Parquet file, which this native build can neither read nor write; the napgnn command that "
         "`pip install 'napgnn[parquet]'` installs does both");
  }
  return lent_codec();
}

}  // namespace napgnn
