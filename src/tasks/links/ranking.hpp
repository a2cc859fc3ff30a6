#pragma once

// The metrics of links, by the rules of the Open Graph Benchmark.

#include <span>
#include <string>
#include <vector>

#include "train/task.hpp"

namespace napgnn {

/// Those that start with recall or ndcg need a ranking against all candidates.
const std::vector<std::string>& link_metric_names();

inline bool needs_all_candidates(const std::string& metric) {
  return metric.starts_with("recall_") || metric.starts_with("ndcg_");
}

/// Where true links stand among false ones. A score that is not finite throws Diverged.
class Ranking {
 public:
  /// The length of the lists that add_list() takes.
  static constexpr int64_t kListLength = 20;

  /// All against the same negatives. A tie then misses.
  void add_shared(std::span<const float> positives, std::vector<float> negatives);
  /// One against its own. Ties count half. A negative of -infinity is left out.
  void add(float positive, std::span<const float> negatives);
  /// A source's best recommendations: whether each is one of its `wanted` true links.
  void add_list(const std::vector<bool>& hits, int64_t wanted);

  /// Those that apply, by name.
  Json metrics() const;

 private:
  struct Standing {
    double above, tied, negatives;
  };
  struct List {
    std::vector<bool> hits;
    int64_t wanted;
  };

  double metric(const std::string& name) const;

  std::vector<Standing> standings_;
  std::vector<List> lists_;
  bool shared_ = false;
};

}  // namespace napgnn
