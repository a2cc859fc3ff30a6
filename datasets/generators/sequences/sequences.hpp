#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/random.hpp"
#include "core/sequences.hpp"

// The sequence tasks of "Normalized Attention Without Probability Cage" (Richter and Wattenhofer, 2020).

namespace napgnn::sequences {

struct Rule {
  std::string name;
  std::string summary;
  SequenceReadout readout;
  int64_t vocabulary;
  bool positional;
  /// Case i applies if marker i occurs and no earlier one does. The last case has no marker.
  std::vector<int32_t> markers;
  std::vector<std::string> cases;
  void (*answer)(std::span<const int32_t> tokens, int32_t which_case, std::span<int32_t> targets);
};

const std::vector<Rule>& rules();

struct TaskOptions {
  int64_t length = 128;    ///< In training. Validation doubles it, or halves it if positions are learned.
  int64_t vocabulary = 0;  ///< 0 for the task's own.
  /// Rounds of data bias. In each, a sequence with no 64 gets one at a random place with probability 1/2; or,
  /// if this is negative, one that has a 64 has each drawn anew with probability 1/2.
  int64_t bias = 0;
};

/// The paper trains on 100 batches of 32 sequences an epoch, and validates on 32 batches.
inline constexpr int64_t kEpochSequences = 3200;
inline constexpr int64_t kValSequences = 1024;

/// Sequence k of a seed is the same whichever batch asks for it.
class TaskGenerator {
 public:
  /// Throws UsageError for an unknown name, or options that the task cannot take.
  explicit TaskGenerator(std::string_view name, TaskOptions options = {});

  const SequenceTask& task() const { return task_; }
  const Rule& rule() const { return rule_; }
  const TaskOptions& options() const { return options_; }

  /// Sequences first ... first + count - 1 of the endless stream of `seed`. Each length has its own stream.
  Sequences draw(uint64_t seed, int64_t first, int64_t count, int64_t length) const;

  /// Likewise, but the cases take turns, and each sequence is uniform within its case. No bias applies.
  Sequences draw_balanced(uint64_t seed, int64_t first, int64_t count, int64_t length) const;

 private:
  Sequences draw(uint64_t seed, int64_t first, int64_t count, int64_t length, bool balanced) const;
  void draw_biased(Random& random, std::span<int32_t> tokens) const;
  void draw_case(Random& random, int32_t which, std::span<int32_t> tokens) const;

  const Rule& rule_;
  TaskOptions options_;
  SequenceTask task_;
};

/// The accuracy in each case of the task, over all answers of its sequences; NaN for a case that does not
/// occur. `predicted` is laid out as the targets are.
std::vector<double> accuracy_by_case(const Sequences& truth, std::span<const int32_t> predicted);

}  // namespace napgnn::sequences
