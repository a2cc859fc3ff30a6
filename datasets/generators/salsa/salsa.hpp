#pragma once

#include <vector>

#include "datasets/generators/clrs/recipe.hpp"
#include "datasets/generators/clrs/score.hpp"

namespace napgnn::salsa {

/// The six algorithms of SALSA-CLRS (Minder et al. 2023), and Bellman-Ford on its graphs.
const std::vector<clrs::Recipe>& recipes();

/// The benchmark's metrics of an algorithm's one output. Each is taken a graph, then averaged.
class Score {
 public:
  explicit Score(const std::vector<Probe>& probes);

  void add(const Sample& truth, const clrs::Prediction& predicted);

  /// `graph_accuracy`, the share of graphs that are wholly right, a scalar being rounded first. Before it,
  /// `node_accuracy` for pointers; that and `node_f1` for masks; or `mse` for scalars.
  std::vector<clrs::NamedScore> metrics() const;

 private:
  size_t output_ = 0;
  ProbeType type_;
  int64_t graphs_ = 0, right_graphs_ = 0;
  double accuracy_sum_ = 0, metric_sum_ = 0;
};

}  // namespace napgnn::salsa
