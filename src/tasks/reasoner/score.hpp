#pragma once

#include "datasets/generators/clrs/score.hpp"
#include "model_file/tensor_file.hpp"
#include "reasoning/model.hpp"
#include "tasks/kinds.hpp"
#include "tasks/reasoner/data.hpp"

namespace napgnn {

/// In the metadata of a model that was trained on a file: the fingerprint of its samples.
inline constexpr const char* kTrainedOnKey = "trained_on";

/// One algorithm's result on one set of samples.
struct AlgorithmScore {
  std::string algorithm;
  int64_t nodes = 0;  ///< Of the largest sample.
  int64_t samples = 0;
  double value = 0;                       ///< The metric that metric_of() names.
  std::vector<clrs::NamedScore> metrics;  ///< That and the others.

  Json row() const;
};

/// "micro_f1", the CLRS score; "node_accuracy" or "graph_accuracy" for SALSA-CLRS; "mse" if every output is a
/// number; or "mean_score" for algorithms that differ in it.
std::string metric_of(const AlgorithmList& data);

/// Each algorithm's score on the part, or none if it has no samples. They are run in chunks of bounded size.
/// Throws Diverged for outputs that are not finite.
std::vector<AlgorithmScore> score_algorithms(const reasoning::Model& model, const AlgorithmList& data,
                                             Part part, int size = 0);

std::optional<double> mean_score(const std::vector<AlgorithmScore>& scores);

/// Scores a saved model on the protocol's parts, or on test sets of the sizes that the option `nodes` lists;
/// `test` is then that at the last of them.
Json evaluate_reasoner(ModelRequest request);

}  // namespace napgnn
