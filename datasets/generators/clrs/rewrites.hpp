#pragma once

#include <vector>

#include "core/probe.hpp"

namespace napgnn::clrs {

/// The benchmark's optional changes to finished samples. One that does not concern an algorithm does nothing.
struct Rewrites {
  bool random_pos = false;     ///< `pos` becomes sorted uniform draws, within each string if there are two.
  bool pred_as_input = false;  ///< A hint `pred_h` that never changes becomes the input `pred`.
  /// An output X that should be a permutation becomes a cycle, with the output X_mask at its first node.
  bool permutations = false;
  bool drop_hints = false;  ///< The number of frames is kept.
};

class Rewriter {
 public:
  Rewriter(const std::vector<Probe>& probes, Rewrites rewrites, bool constant_pred);

  /// Those of a rewritten sample.
  const std::vector<Probe>& probes() const { return probes_; }

  /// `positions` gives one draw a node for random_pos.
  void apply(Sample& sample, Draws& positions) const;

 private:
  enum class Change { kNone, kRandomPos, kFirstFrame, kCycle, kDrop };

  std::vector<Change> changes_;  ///< One for each probe before the rewrite.
  std::vector<Probe> probes_;
};

/// Brings samples into the form that a model of the same algorithm reads, as far as the benchmark's rewrites
/// and sparse mode can.
void conform(Samples& set, const std::vector<Probe>& wanted, bool sparse);

}  // namespace napgnn::clrs
