#include "datasets/formats/format.hpp"

#include "datasets/io/array.hpp"

namespace napgnn {

#define NAPGNN_FORMATS(FORMAT) \
  FORMAT(hdf5)                 \
  FORMAT(schema)               \
  FORMAT(xlsx)                 \
  FORMAT(parquet)              \
  FORMAT(tu)                   \
  FORMAT(linqs)                \
  FORMAT(planetoid)            \
  FORMAT(ogb)                  \
  FORMAT(graphsage)            \
  FORMAT(npz)                  \
  FORMAT(gexf)                 \
  FORMAT(graphml)              \
  FORMAT(mtx)                  \
  FORMAT(json)                 \
  FORMAT(dot)                  \
  FORMAT(gml)                  \
  FORMAT(dimacs)               \
  FORMAT(pajek)                \
  FORMAT(metis)                \
  FORMAT(sif)                  \
  FORMAT(dgl)                  \
  FORMAT(triples)              \
  FORMAT(csv)                  \
  FORMAT(tsv)                  \
  FORMAT(matrix)               \
  FORMAT(edgelist)

#define NAPGNN_DECLARE(name) \
  namespace formats::name {  \
  Format format();           \
  }
NAPGNN_FORMATS(NAPGNN_DECLARE)

const std::vector<Format>& all_formats() {
#define NAPGNN_LIST(name) formats::name::format(),
  static const std::vector<Format> formats = {NAPGNN_FORMATS(NAPGNN_LIST)};
  return formats;
}

TextFile open_text(const Input& input) {
  if (input.chosen().empty())
    fail(input.path().string(), "it holds ", counted(std::ssize(input.names()), "file"),
         ", and this format is one file");
  return input.text(input.chosen());
}

void check_declared_nodes(std::string_view where, int64_t nodes) {
  constexpr int64_t kBytesForANode = 128;  // Its id, its counts, and the copies that any command makes.
  if (nodes < 0 || nodes >= INT32_MAX) fail(where, "it declares ", nodes, " nodes; the limit is 2^31 - 2");
  require_memory(concat(where, ": with the ", nodes, " nodes that it declares"), nodes * kBytesForANode);
}

std::vector<std::string> ids_from_one(int64_t count, const std::string& prefix) {
  std::vector<std::string> ids(count);
  for (int64_t i = 0; i < count; ++i) ids[i] = prefix + std::to_string(i + 1);
  return ids;
}

}  // namespace napgnn
