#include "datasets/formats/format.hpp"

namespace napgnn {

#define NAPGNN_FORMATS(FORMAT) \
  FORMAT(hdf5)                 \
  FORMAT(tu)                   \
  FORMAT(linqs)                \
  FORMAT(planetoid)            \
  FORMAT(ogb)                  \
  FORMAT(graphsage)            \
  FORMAT(npz)                  \
  FORMAT(graphml)              \
  FORMAT(mtx)                  \
  FORMAT(json)                 \
  FORMAT(dot)                  \
  FORMAT(gml)                  \
  FORMAT(dimacs)               \
  FORMAT(csv)                  \
  FORMAT(tsv)                  \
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

void check_declared_nodes(std::string_view where, int64_t nodes, int64_t edges) {
  constexpr int64_t kMostIsolatedNodes = 10'000'000;
  if (nodes < 0 || nodes >= INT32_MAX || (nodes - kMostIsolatedNodes) / 10 > edges) {
    fail(where, "it declares ", nodes, " nodes for ", counted(edges, "edge"),
         "; the limit is ten million nodes and ten more for each edge");
  }
}

std::vector<std::string> ids_from_one(int64_t count, const std::string& prefix) {
  std::vector<std::string> ids(count);
  for (int64_t i = 0; i < count; ++i) ids[i] = prefix + std::to_string(i + 1);
  return ids;
}

}  // namespace napgnn
