#pragma once

#include "tasks/graph/importance.hpp"

namespace napgnn {

/// Why a model answers as it does for one node, or for that node's graph.
struct NodeExplanation {
  /// What the answer becomes when one thing is taken away.
  struct Change {
    double effect =
        0;  ///< By how much the thing raises the log-odds of the predicted class, or the predicted number.
    double without = 0;  ///< The probability, or the number.
  };
  struct Edge : Change {
    std::string source, target;
    int hops = 1;  ///< From the node to the edge's farther side.
  };
  struct Input : Change {
    std::string name;
    std::string whose;  ///< "node", "neighbours" or "edges".
    std::string value;  ///< The node's own.
  };

  std::string node, prediction;
  bool is_probability = true;
  double value = 0;
  std::vector<Edge> edges;  ///< The greatest effects first, here and below.
  std::vector<Input> inputs;
  RingChart drawing;
};

/// Runs the model again without each edge near the node, and with each input replaced by those of random
/// other rows. Nothing if the shuffles' `progress` stopped it.
std::optional<NodeExplanation> explain_node(const GraphModel& model, const EncodedGraphs& graphs,
                                            int64_t node, const Shuffles& shuffles);

}  // namespace napgnn
