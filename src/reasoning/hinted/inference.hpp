#pragma once

// Running a reasoner, with no Tape open. Memory does not grow with the number of steps.

#include "reasoning/hinted/rollout.hpp"

namespace napgnn::reasoning {

/// Each sample's output logits, after as many steps as its true length asks for.
std::vector<Answer> output_logits(const HintedReasoner& model, size_t algorithm,
                                  std::span<const Sample> samples);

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

}  // namespace napgnn::reasoning
