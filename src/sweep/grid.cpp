#include "sweep/grid.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "tasks/kinds.hpp"

namespace napgnn {
namespace {

constexpr int64_t kMostRuns = 1'000'000;
constexpr const char* kDefaultSeeds = "3";

/// Each value is respelled, so that 1e-3 and 0.001 are one sweep.
Axis parse_axis(const std::string& name, const std::string& list) {
  static const OptionTable table = all_options(&Kind::train_options);
  const Option& option = find_named(table, "option", name);
  Axis axis = {name};
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    std::string text = list.substr(start, end - start);
    text.erase(0, text.find_first_not_of(' '));
    text.erase(text.find_last_not_of(' ') + 1);
    const std::string value = option.checked(text);
    if (std::find(axis.values.begin(), axis.values.end(), value) != axis.values.end()) {
      fail_usage(flag_of(name), " has ", text, " twice");
    }
    axis.values.push_back(value);
    start = end + 1;
  }
  return axis;
}

std::string take(Options& lists, const std::string& name, const std::string& otherwise = "") {
  const auto node = lists.extract(name);
  return node ? node.mapped() : otherwise;
}

/// The values of `name`: its own list, or `count` numbers from its one value.
Axis counted_axis(const std::string& name, const std::string& list, const std::string& count_text) {
  Axis axis = parse_axis(name, list);
  if (count_text.empty()) return axis;
  const auto count = parse_option<int64_t>("--" + name + "s", count_text);
  if (count < 1 || count > kMostRuns) fail_usage("--", name, "s is ", count, "; expected 1 to ", kMostRuns);
  if (axis.values.size() > 1) fail_usage("give --", name, "s or a list for --", name, ", not both");
  const uint64_t first = std::stoull(axis.values[0]);
  for (int64_t i = 1; i < count; ++i) axis.values.push_back(std::to_string(first + i));
  return axis;
}

}  // namespace

Grid::Grid(Options lists, int64_t own_splits) {
  for (const char* name : {"metric", "folds"}) {
    if (lists.contains(name) && parse_axis(name, lists.at(name)).values.size() > 1) {
      fail_usage("--", name, " takes one value: scores under several could not be compared");
    }
  }
  const int64_t folds =
      lists.contains("folds") ? std::stoll(parse_axis("folds", lists.at("folds")).values[0]) : 0;
  std::string split_count = take(lists, "splits", folds > 0 && !lists.contains("split") ? "all" : "");
  if (split_count == "all")
    split_count = std::to_string(folds > 0 ? folds : std::max<int64_t>(1, own_splits));
  splits_ = counted_axis("split", take(lists, "split", "0"), split_count);
  const bool repeats_anyway = lists.contains("seed") || splits_.values.size() > 1;
  const std::string seed_count = take(lists, "seeds", repeats_anyway ? "" : kDefaultSeeds);
  seeds_ = counted_axis("seed", take(lists, "seed", "0"), seed_count);

  const bool by_processor = lists.contains("processor") && !lists.contains("aggregator");
  const std::string contender = by_processor ? "processor" : "aggregator";
  if (!lists.contains(contender)) fail_usage("--aggregators is required: those to compare, such as nap,sum");
  contenders_ = parse_axis(contender, take(lists, contender));

  for (const auto& [name, list] : lists) {
    Axis axis = parse_axis(name, list);
    if (axis.values.size() == 1) {
      fixed_[name] = axis.values[0];
      continue;
    }
    num_cells_ = std::min(kMostRuns + 1, num_cells_ * std::ssize(axis.values));
    axes_.push_back(std::move(axis));
  }
  if (num_repeats() > kMostRuns || num_runs() > kMostRuns)
    fail_usage("the grid has more than ", kMostRuns, " runs");
  with_options(TrainOptions(), run_options(0));
}

Options Grid::cell_options(int64_t cell) const {
  Options settings;
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
    settings[axis->name] = axis->values[cell % std::ssize(axis->values)];
    cell /= std::ssize(axis->values);
  }
  return settings;
}

std::string Grid::cell_text(int64_t cell) const {
  std::vector<std::string> parts;
  for (const auto& [name, value] : cell_options(cell)) parts.push_back(concat(name, " ", value));
  return join(parts);
}

Options Grid::run_options(int64_t run) const {
  const int64_t repeat = run / num_contenders() / num_cells();
  Options settings = cell_options(run / num_contenders() % num_cells());
  settings.insert(fixed_.begin(), fixed_.end());
  settings[contenders_.name] = contenders_.values[run % num_contenders()];
  settings["seed"] = seeds_.values[repeat % std::ssize(seeds_.values)];
  // Left out where it can be, since only graph tasks have the option.
  if (const std::string& split = splits_.values[repeat / std::ssize(seeds_.values)]; split != "0")
    settings["split"] = split;
  return settings;
}

std::optional<int64_t> Grid::find_run(const Grid& other, int64_t run_there) const {
  Options wanted = other.run_options(run_there);
  wanted.emplace("split", "0");
  const auto place = [&](const Axis& axis) {
    return std::ranges::find(axis.values, wanted[axis.name]) - axis.values.begin();
  };
  for (const Axis* axis : {&contenders_, &splits_, &seeds_}) {
    if (place(*axis) == std::ssize(axis->values)) return std::nullopt;
  }
  return run_of(place(contenders_), run_there / other.num_contenders() % num_cells(),
                place(splits_) * std::ssize(seeds_.values) + place(seeds_));
}

bool Grid::extends(const Grid& smaller) const {
  Options ours = lists();
  Options theirs = smaller.lists();
  for (const auto axis : {&Grid::contenders_, &Grid::splits_, &Grid::seeds_}) {
    for (const std::string& value : (smaller.*axis).values) {
      if (std::ranges::count((this->*axis).values, value) == 0) return false;
    }
    ours.erase((this->*axis).name);
    theirs.erase((smaller.*axis).name);
  }
  return ours == theirs;
}

Options Grid::lists() const {
  Options lists = fixed_;
  for (const Axis* axis : {&contenders_, &splits_, &seeds_}) lists[axis->name] = join(axis->values, ",");
  for (const Axis& axis : axes_) lists[axis.name] = join(axis.values, ",");
  return lists;
}

Options overlay_lists(Options base, const Options& newer) {
  for (const std::string name : {"seed", "split"}) {
    if (!newer.contains(name) && !newer.contains(name + "s")) continue;
    base.erase(name);
    base.erase(name + "s");
  }
  return overlay(std::move(base), newer);
}

}  // namespace napgnn
