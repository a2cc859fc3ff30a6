#include "datasets/generators/clrs/sparse.hpp"

#include "core/fail.hpp"

namespace napgnn::clrs {
namespace {

template <class... Parts>
[[noreturn]] void refuse(std::string_view where, const Parts&... reason) {
  fail_usage(where, " cannot run in sparse mode: ", reason...);
}

void check_pointers(std::string_view where, const Probe& probe, const Sample& sample,
                    const std::vector<float>& values) {
  if (probe.location != Location::kNode)
    refuse(where, "'", probe.name, "' points from pairs of nodes, so it leaves the edges");
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const auto target = static_cast<int64_t>(values[i]);
    if (sample.entry(i % sample.num_nodes, target) >= 0) continue;
    refuse(where, "'", probe.name, "' leaves the edges: in one sample it points from node ",
           i % sample.num_nodes, " to node ", target, ", which is no neighbour");
  }
}

}  // namespace

void make_sparse(std::string_view where, const std::vector<Probe>& probes, Sample& sample) {
  if (sample.sparse()) return;
  const int64_t mask = find_probe(probes, "adj");
  if (mask < 0 || kEdgeMask != probes[mask] || probes[mask].stage != Stage::kInput)
    refuse(where, "it has no input 'adj', so there are no edges for its messages and pointers to stay on");
  const int64_t n = sample.num_nodes;
  std::vector<int64_t> kept;
  sample.offsets = {0};
  for (int64_t i = 0; i < n; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      if (i != j && sample.values[mask][i * n + j] != 1 && sample.values[mask][j * n + i] != 1) continue;
      kept.push_back(i * n + j);
      sample.neighbors.push_back(static_cast<int32_t>(j));
    }
    sample.offsets.push_back(std::ssize(kept));
  }
  for (size_t p = 0; p < probes.size(); ++p) {
    std::vector<float>& values = sample.values[p];
    if (is_pointer(probes[p])) check_pointers(where, probes[p], sample, values);
    if (probes[p].location != Location::kEdge) continue;
    std::vector<float> on_edges;
    for (int64_t frame = 0; frame < std::ssize(values); frame += n * n) {
      for (const int64_t cell : kept) on_edges.push_back(values[frame + cell]);
    }
    values = std::move(on_edges);
  }
}

}  // namespace napgnn::clrs
