#pragma once

#include <cmath>

#include "reasoning/discrete/declaration.hpp"

namespace napgnn::reasoning::discrete {

struct Arc {
  int32_t node = 0;  ///< The other end.
  float weight = 1;  ///< NaN if it makes no offer.
};

/// Each node's arcs, by ascending other end.
struct Arcs {
  std::vector<int64_t> offsets = {0};
  std::vector<Arc> all;

  std::span<const Arc> operator[](int64_t node) const {
    return {all.data() + offsets[node], all.data() + offsets[node + 1]};
  }
};

/// What one run is given. There are no loops.
struct Input {
  Arcs incoming, outgoing;
  int32_t source = 0;
  std::vector<float> lots;  ///< [steps, nodes]. The rows of even steps are read.

  int64_t num_nodes() const { return std::ssize(incoming.offsets) - 1; }
};

/// From a sparse sample. `missing` is as in Problem; without it, an input `adj` tells. Throws Error if a
/// probe that the algorithm reads is absent.
Input input_of(const Declaration& algorithm, const std::vector<Probe>& probes, const Sample& sample,
               const std::vector<bool>& missing = {});

/// The sender of the best edge among those from nodes in `state`, or -1. state_of(node) gives a node's.
template <class StateOf>
int32_t best_sender(const Declaration& algorithm, const Frame& nodes, std::span<const Arc> incoming,
                    int state, const StateOf& state_of) {
  int32_t best = -1;
  double least = INFINITY;
  for (const Arc& arc : incoming) {
    if (state_of(arc.node) != state || std::isnan(arc.weight)) continue;
    if (const double offer = algorithm.offered(nodes[arc.node], arc.weight); offer < least) {
      best = arc.node;
      least = offer;
    }
  }
  return best;
}

/// Makes the values the ranks of that step's lots, or of the last there are. The higher index wins a tie, as
/// in SALSA-CLRS.
void load_lots(const Input& input, int64_t step, Frame& nodes);

}  // namespace napgnn::reasoning::discrete
