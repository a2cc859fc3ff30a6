#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/probe.hpp"

namespace napgnn::clrs {

/// A model's answers for one sample, laid out as Sample::values. Probes that it does not predict are empty. A
/// hint's frame 0, which no model predicts, may hold anything.
using Prediction = std::vector<std::vector<float>>;

/// The counts behind one metric: F1 for masks, mean squared error for scalars, and otherwise accuracy.
class Tally {
 public:
  explicit Tally(ProbeType type) : type_(type) {}

  void add(std::span<const float> truth, std::span<const float> predicted);

  double metric() const;
  double accuracy() const {
    return cells_ == 0 ? 1 : static_cast<double>(right_) / static_cast<double>(cells_);
  }

 private:
  ProbeType type_;
  int64_t cells_ = 0, right_ = 0;
  int64_t true_ones_ = 0, predicted_ones_ = 0, shared_ones_ = 0;
  double squared_error_ = 0;
};

struct NamedScore {
  std::string name;
  double value = 0;
};

/// The CLRS benchmark's score. Cells are pooled over all that was added, so batching does not change it.
class Score {
 public:
  explicit Score(std::vector<Probe> probes);

  /// Every output must be predicted.
  void add(const Sample& truth, const Prediction& predicted);

  /// A permutation and its mask count as one pointer.
  std::vector<NamedScore> outputs() const;

  /// The mean of outputs(), which the papers call micro-F1.
  double overall() const;

  /// For each hint that was predicted: the metric of each frame after the first, weighted by the samples that
  /// have that frame.
  std::vector<NamedScore> hints() const;

 private:
  struct Pool {
    Tally tally;
    int64_t samples = 0;
  };

  void pool(size_t probe, size_t index, std::span<const float> truth, std::span<const float> predicted);
  std::vector<NamedScore> scores(Stage stage) const;

  std::vector<Probe> probes_;
  std::vector<std::vector<Pool>> pools_;  ///< For each probe: one for an output, one a frame for a hint.
};

}  // namespace napgnn::clrs
