#pragma once

// Running a reasoner, with no Tape open. Memory does not grow with the number of steps.

#include "reasoning/rollout.hpp"

namespace napgnn::reasoning {

/// Values for each probe, empty for those that are not predicted.
using Answer = std::vector<std::vector<float>>;

/// Each sample's output logits, after as many steps as its true length asks for.
std::vector<Answer> output_logits(const Reasoner& model, size_t algorithm, std::span<const Sample> samples);

/// The cells that those choose, as in Sample::values. Throws NotFinite.
std::vector<Answer> predict(const Reasoner& model, size_t algorithm, std::span<const Sample> samples);

/// Tells when a run has done its work. Training never shows a model the steps after that, in which its
/// numbers, cursors and pointers drift, while its masks and categories hold. So it has settled once two steps
/// in a row change no mask or category, and the number of pointers that move is 0 or no longer falls.
class Settling {
 public:
  explicit Settling(std::vector<Probe> probes) : probes_(std::move(probes)) {}

  /// Takes each step's hints in turn. Never true if none is a mask or a category.
  bool settled_by(Answer hints);

 private:
  std::vector<Probe> probes_;
  Answer before_;
  int quiet_steps_ = 0;
  int64_t moves_ = 0;
};

/// A run on one sample whose length is not known. The model must outlive it.
class SteppedRun {
 public:
  /// Of the sample's hints, only the first frame is read.
  SteppedRun(const Reasoner& model, size_t algorithm, Sample sample);

  const std::vector<Probe>& probes() const { return rollout_.probes(); }
  const Sample& sample() const { return sample_; }
  int64_t steps() const { return rollout_.steps(); }
  bool settled() const { return settled_; }
  const Tensor& hidden() const { return rollout_.hidden(); }

  void step();
  /// The cells of the hints that the last step predicted.
  const Answer& hints() const { return hints_; }
  /// Those of the outputs, after a step.
  Answer outputs() const;

  /// Of any probe, as they stand.
  std::vector<float> cells(size_t probe) const;
  /// For an input or a hint. Throws if the cells are not of its number and range.
  void set(size_t probe, std::span<const float> cells);

 private:
  Sample sample_;
  Rollout rollout_;
  Settling settling_;
  Answer hints_;
  bool settled_ = false;
};

/// `name` may have its suite in front, and may be empty if the model knows only one.
size_t choose_algorithm(const Reasoner& model, const std::string& name);

}  // namespace napgnn::reasoning
