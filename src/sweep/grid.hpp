#pragma once

#include <optional>

#include "train/options.hpp"

namespace napgnn {

struct Axis {
  std::string name;
  std::vector<std::string> values;
};

/// The runs of a sweep: every contender, in every cell of the other options, on every split, with every seed.
class Grid {
 public:
  /// Each setting is one value, or several with commas between. `seeds` and `splits` are counts, which stand
  /// for runs of `seed` and `split`; `splits` may be "all", the `own_splits` of the data set. `folds` brings
  /// all its splits. Throws a UsageError for a value that its option cannot take, or that is given twice.
  explicit Grid(Options lists, int64_t own_splits = 0);

  /// The aggregators; or the processors, if only they vary.
  const Axis& contenders() const { return contenders_; }
  /// The other options that vary. The last runs fastest through the cells.
  const std::vector<Axis>& axes() const { return axes_; }
  const Axis& splits() const { return splits_; }
  const Axis& seeds() const { return seeds_; }

  int64_t num_contenders() const { return std::ssize(contenders_.values); }
  int64_t num_cells() const { return num_cells_; }
  /// A repeat is a split and a seed, the seed running faster.
  int64_t num_repeats() const { return std::ssize(splits_.values) * std::ssize(seeds_.values); }
  int64_t num_runs() const { return num_contenders() * num_cells() * num_repeats(); }

  /// Whole repeats come first, so that an unfinished sweep is still balanced.
  int64_t run_of(int64_t contender, int64_t cell, int64_t repeat) const {
    return (repeat * num_cells() + cell) * num_contenders() + contender;
  }
  Options run_options(int64_t run) const;
  /// The value of each of axes().
  Options cell_options(int64_t cell) const;
  /// "dim 32, lr 0.01"
  std::string cell_text(int64_t cell) const;

  /// The number here of a run of a grid that extends this one, if this has it.
  std::optional<int64_t> find_run(const Grid& other, int64_t run_there) const;
  /// Whether it is `smaller` with more contenders, seeds or splits, or the same.
  bool extends(const Grid& smaller) const;

  /// The lists, in one spelling, from which the constructor makes the same grid.
  Options lists() const;

 private:
  Axis contenders_, splits_, seeds_;
  std::vector<Axis> axes_;
  Options fixed_;
  int64_t num_cells_ = 1;
};

/// overlay(), where a newer count of seeds or splits also replaces a list of them, and the other way round.
Options overlay_lists(Options base, const Options& newer);

}  // namespace napgnn
