#pragma once

// What training sees of the traces. It knows the frames, and nothing of the code that made them.

#include <algorithm>
#include <set>
#include <tuple>

#include "reasoning/discrete/input.hpp"

namespace napgnn::reasoning::discrete {

/// One node in one step.
struct Example {
  struct Candidate {
    int pair = 0;
    unsigned choices = 0;  ///< A bit for each choice that gives the node as it was next.

    bool operator<(const Candidate& other) const {
      return std::tie(pair, choices) < std::tie(other.pair, other.choices);
    }
  };

  int next_state = 0;
  bool changed = false;
  std::vector<Candidate> candidates;  ///< One for each type of edge that it has, and last of all self.

  bool operator<(const Example& other) const {
    if (next_state != other.next_state || changed != other.changed)
      return std::tie(next_state, changed) < std::tie(other.next_state, other.changed);
    return std::lexicographical_compare(candidates.begin(), candidates.end(), other.candidates.begin(),
                                        other.candidates.end());
  }
};

class ExampleSet {
 public:
  explicit ExampleSet(const Declaration& algorithm) : algorithm_(algorithm) {}

  /// Traces the sparse sample's graph, and variants of it that a user's graph may be like: with tied weights,
  /// in pieces, and with one-way edges.
  void add(const std::vector<Probe>& probes, const Sample& sample, uint64_t seed);

  /// The distinct ones. Throws Error if there is one that no table could explain.
  std::vector<Example> finish() const;

 private:
  void add_step(const Input& input, const Frame& before, const Frame& after);

  const Declaration& algorithm_;
  std::set<Example> examples_;
};

}  // namespace napgnn::reasoning::discrete
