#include "sweep/summary.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "report/page.hpp"

namespace napgnn {
namespace {

class Summarizer {
 public:
  Summarizer(const Grid& grid, const std::vector<RunRecord>& records)
      : grid_(grid), records_(records), sign_(records.at(0).higher_is_better ? 1 : -1) {
    for (int64_t repeat = 0; repeat < grid.num_repeats(); ++repeat) {
      all_repeats_.push_back(repeat);
      repeats_by_split_[at(0, 0, repeat).data].push_back(repeat);
    }
  }

  Summary summary() const {
    Summary result = {records_[0].metric, records_[0].higher_is_better, ranked_part(),
                      grid_.splits().values.size() > 1 ? "split" : "seed"};
    for (const RunRecord& record : records_) {
      if (record.metric != result.metric)
        fail_usage("some runs were scored by ", result.metric, " and some by ", record.metric,
                   "; give --metric");
    }
    for (int64_t contender = 0; contender < grid_.num_contenders(); ++contender)
      result.ranking.push_back(standing(contender, result.part));
    find_near_best(result.ranking);
    std::stable_sort(result.ranking.begin(), result.ranking.end(), [&](const Standing& a, const Standing& b) {
      return merit(a.score.mean) > merit(b.score.mean);
    });
    result.comparisons = compare(result.ranking);
    result.graph_verdict = graph_verdict(result);
    const Standing& winner = result.ranking.front();
    for (const RunRecord* run : winner.chosen) {
      for (const auto& entry : run->baselines) {
        const std::string& name = entry.first;
        result.baselines[name] = winner.mean_of([&name](const RunRecord& one) {
          return one.baselines.contains(name) ? one.baselines.at(name) : NAN;
        });
      }
    }
    return result;
  }

 private:
  const RunRecord& at(int64_t contender, int64_t cell, int64_t repeat) const {
    return records_.at(grid_.run_of(contender, cell, repeat));
  }

  /// Higher is better, and no score is worst.
  double merit(double score) const { return std::isnan(score) ? -HUGE_VAL : sign_ * score; }

  Part ranked_part() const {
    for (const Part part : {kTest, kVal, kTrain}) {
      for (const RunRecord& record : records_) {
        if (!std::isnan(record.scores[part])) return part;
      }
    }
    return kTest;
  }

  CellScores cell_scores(int64_t contender, int64_t cell, const std::vector<int64_t>& repeats) const {
    CellScores scores;
    std::vector<double> values(repeats.size());
    for (const Part part : kParts) {
      for (size_t i = 0; i < repeats.size(); ++i) values[i] = at(contender, cell, repeats[i]).scores[part];
      scores.means[part] = estimate(values).mean;
    }
    for (const int64_t repeat : repeats) scores.diverged += at(contender, cell, repeat).diverged() ? 1 : 0;
    return scores;
  }

  /// Of the cells that diverged least, the one that validates best.
  int64_t best_cell(int64_t contender, const std::vector<int64_t>& repeats) const {
    std::vector<std::pair<int64_t, double>> ranks;
    for (int64_t cell = 0; cell < grid_.num_cells(); ++cell) {
      const CellScores scores = cell_scores(contender, cell, repeats);
      ranks.emplace_back(-scores.diverged, merit(scores.means[kVal]));
    }
    return std::max_element(ranks.begin(), ranks.end()) - ranks.begin();
  }

  Standing standing(int64_t contender, Part ranked) const {
    Standing result = {.name = grid_.contenders().values[contender],
                       .chosen = std::vector<const RunRecord*>(grid_.num_repeats())};
    std::array<std::vector<double>, 3> all_scores;
    for (int64_t cell = 0; cell < grid_.num_cells(); ++cell) {
      result.diverged += result.cells.emplace_back(cell_scores(contender, cell, all_repeats_)).diverged;
      for (const int64_t repeat : all_repeats_) {
        for (const Part part : kParts) all_scores[part].push_back(at(contender, cell, repeat).scores[part]);
      }
    }
    for (const Part part : kParts) result.grid_means[part] = estimate(all_scores[part]).mean;

    std::vector<int64_t> votes(grid_.num_cells());
    for (const auto& split : repeats_by_split_) {
      const int64_t cell = best_cell(contender, split.second);
      ++votes[cell];
      for (const int64_t repeat : split.second) result.chosen[repeat] = &at(contender, cell, repeat);
    }
    const auto favourite = std::max_element(votes.begin(), votes.end());
    result.settings = grid_.cell_text(favourite - votes.begin());
    if (*favourite < std::ssize(repeats_by_split_))
      result.settings += concat(" (on ", *favourite, " of ", repeats_by_split_.size(), " splits)");

    // Seeds on one split share its luck, so they count once.
    const int64_t unit = grid_.splits().values.size() > 1 ? std::ssize(grid_.seeds().values) : 1;
    for (int64_t first = 0; first < grid_.num_repeats(); first += unit) {
      std::vector<double> scores(unit);
      for (int64_t i = 0; i < unit; ++i) scores[i] = result.chosen[first + i]->scores[ranked];
      result.unit_scores.push_back(estimate(scores).mean);
    }
    result.score = estimate(result.unit_scores);
    result.val = result.mean_of([](const RunRecord& record) { return record.scores[kVal]; });
    return result;
  }

  void find_near_best(std::vector<Standing>& standings) const {
    const auto merit_of = [&](const CellScores& cell) {
      return merit(cell.diverged > 0 ? NAN : cell.means[kVal]);
    };
    double best = -HUGE_VAL;
    for (const Standing& one : standings) {
      for (const CellScores& cell : one.cells) best = std::max(best, merit_of(cell));
    }
    for (Standing& one : standings) {
      const auto near = std::count_if(one.cells.begin(), one.cells.end(), [&](const CellScores& cell) {
        return best - merit_of(cell) <= kNearBest * std::abs(best);
      });
      one.near_best = static_cast<double>(near) / static_cast<double>(one.cells.size());
    }
  }

  std::vector<Comparison> compare(const std::vector<Standing>& ranking) const {
    std::vector<Comparison> pairs;
    std::vector<double> p_values;
    for (auto first = ranking.begin(); first != ranking.end(); ++first) {
      for (auto second = first + 1; second != ranking.end(); ++second) {
        pairs.push_back(
            {first->name, second->name, paired_difference(first->unit_scores, second->unit_scores)});
        p_values.push_back(pairs.back().difference.p_value);
      }
    }
    p_values = holm_adjusted(p_values);
    for (size_t i = 0; i < pairs.size(); ++i) {
      Comparison& pair = pairs[i];
      pair.adjusted_p = p_values[i];
      pair.verdict = std::isnan(p_values[i]) ? "too few pairs to tell" : "no clear difference";
      if (p_values[i] < kSignificance)
        pair.verdict = (sign_ * pair.difference.mean > 0 ? pair.first : pair.second) + " is better";
    }
    return pairs;
  }

  std::string graph_verdict(const Summary& summary) const {
    const Standing* best = nullptr;
    for (const Standing& one : summary.ranking) {
      if (one.name != "mlp" && (best == nullptr || merit(one.val) > merit(best->val))) best = &one;
    }
    for (const Comparison& pair : summary.comparisons) {
      if (std::set{pair.first, pair.second} != std::set<std::string>{best->name, "mlp"}) continue;
      const double gain = pair.first == "mlp" ? -pair.difference.mean : pair.difference.mean;
      // Validation chose this one pair, so it needs no adjustment for the others.
      const char* const finding = std::isnan(pair.adjusted_p) ? "too few runs to tell whether the graph helps"
                                  : std::abs(gain) <= pair.difference.margin ? "no clear gain from the graph"
                                  : sign_ * gain > 0                         ? "the graph helps"
                                                                             : "the graph hurts";
      return concat(finding, ": ", summary.metric, " of ", best->name,
                    " less that of mlp, which has no edges, is ",
                    interval_text({.mean = gain, .margin = pair.difference.margin}));
    }
    return "";
  }

  const Grid& grid_;
  const std::vector<RunRecord>& records_;
  double sign_;
  std::vector<int64_t> all_repeats_;
  std::map<uint64_t, std::vector<int64_t>> repeats_by_split_;
};

}  // namespace

double Standing::mean_of(const std::function<double(const RunRecord&)>& value) const {
  std::vector<double> values(chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i) values[i] = value(*chosen[i]);
  return estimate(values).mean;
}

Summary summarize(const Grid& grid, const std::vector<RunRecord>& records) {
  return Summarizer(grid, records).summary();
}

}  // namespace napgnn
