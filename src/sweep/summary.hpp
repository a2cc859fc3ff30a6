#pragma once

#include <functional>

#include "report/statistics.hpp"
#include "sweep/grid.hpp"
#include "sweep/run_record.hpp"

namespace napgnn {

/// A cell is near the best if its validation score is within this share of the best cell's of any contender.
inline constexpr double kNearBest = 0.05;
inline constexpr double kSignificance = 0.05;

/// One contender's runs in one cell.
struct CellScores {
  std::array<double, 3> means;  ///< By Part, over the repeats that did not diverge.
  int64_t diverged = 0;
};

struct Standing {
  std::string name;
  std::vector<CellScores> cells;
  /// For each repeat, the run that validation chose. Repeats that share their split choose together, and no
  /// others: one split's validation rows are another's test rows.
  std::vector<const RunRecord*> chosen;
  std::string settings;  ///< The cell that was chosen most often.
  std::vector<double>
      unit_scores;   ///< Of the chosen runs: one for each split if there are several, or each seed.
  Estimate score;    ///< Of those.
  double val = NAN;  ///< The mean of the chosen runs.
  std::array<double, 3> grid_means;  ///< By Part, over all runs that did not diverge.
  double near_best = 0;              ///< The share of the cells.
  int64_t diverged = 0;

  double mean_of(const std::function<double(const RunRecord&)>& value) const;
};

struct Comparison {
  std::string first, second;  ///< In the order of the ranking.
  Estimate difference;
  double adjusted_p = NAN;
  std::string verdict;  ///< "nap is better", "no clear difference" or "too few pairs to tell".
};

struct Summary {
  std::string metric;
  bool higher_is_better = true;
  Part part = kTest;  ///< What is ranked: the test part, or the last that exists.
  std::string unit;   ///< "split" or "seed"
  std::vector<Standing> ranking;
  std::vector<Comparison> comparisons;  ///< Every pair.
  /// If `mlp` took part: how it compares with the aggregator that validated best.
  std::string graph_verdict;
  Baselines baselines;  ///< Means over the winner's chosen runs.
};

/// It points into `records`, which are in the order of the grid's runs.
Summary summarize(const Grid& grid, const std::vector<RunRecord>& records);

}  // namespace napgnn
