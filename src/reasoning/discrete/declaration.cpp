#include "reasoning/discrete/declaration.hpp"

#include "core/fail.hpp"
#include "core/names.hpp"

namespace napgnn::reasoning::discrete {

const Declaration& declaration_of(const std::string& algorithm) {
  using enum Declaration::Roots;
  using enum Declaration::ReadOut;
  static const std::vector<Declaration> all = {{.name = "bellman_ford",
                                                .states = {"new", "seen"},
                                                .offer = {.value = true, .weight = true},
                                                .takes = true},
                                               {.name = "bfs", .states = {"new", "seen"}},
                                               {.name = "dfs",
                                                .states = {"new", "top", "waiting", "done"},
                                                .pointers = 2,
                                                .roots = kLowestLeft,
                                                .hears_successors = true},
                                               {.name = "dijkstra",
                                                .states = {"new", "queued", "done"},
                                                .offer = {.value = true, .weight = true},
                                                .queue = 1,
                                                .takes = true},
                                               {.name = "eccentricity",
                                                .states = {"new", "seen"},
                                                .offer = {.value = true, .one = true},
                                                .takes = true,
                                                .read_out = kGreatestValue},
                                               {.name = "fast_mis",
                                                .states = {"alive", "waiting", "member", "out"},
                                                .offer = {.value = true},
                                                .pointers = 0,
                                                .roots = kNone,
                                                .read_out = kInState2,
                                                .draws_lots = true,
                                                .undirected = true},
                                               {.name = "mst_prim",
                                                .states = {"new", "queued", "done"},
                                                .offer = {.weight = true},
                                                .queue = 1,
                                                .takes = true,
                                                .undirected = true}};
  for (const Declaration& one : all) {
    if (one.name == algorithm) return one;
  }
  fail_usage("--processor discrete has no states for ", algorithm, "; it learns ", join(names_of(all)),
             ". For any other, try --processor witness");
}

Signature Declaration::signature() const {
  std::vector<Probe> probes = {{kNodeScalar, "pos"}};
  if (offer.weight) probes.push_back({kEdgeScalar, "A"});
  if (roots == Roots::kSource) probes.push_back({kOneNode, "s"});
  if (draws_lots) probes.push_back({kNodeScalar, "randomness", Stage::kInput, "", true});
  probes.push_back(read_out == ReadOut::kParent     ? Probe{kNodePointer, "pi", Stage::kOutput}
                   : read_out == ReadOut::kInState2 ? Probe{kNodeMask, "inmis", Stage::kOutput}
                                                    : Probe{kGraphScalar, "eccentricity", Stage::kOutput});
  return {name, probes};
}

Frame first_frame(const Declaration& algorithm, int64_t num_nodes, int32_t source) {
  Frame nodes(num_nodes);
  for (int32_t i = 0; i < num_nodes; ++i) nodes[i].pointers = {i, i};
  if (algorithm.roots != Declaration::Roots::kNone) nodes[source].state = 1;
  return nodes;
}

}  // namespace napgnn::reasoning::discrete
