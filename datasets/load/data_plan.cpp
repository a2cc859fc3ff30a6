#include "datasets/load/data_plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/borrowed_numbers.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/load/column_lists.hpp"
#include "datasets/load/edge_plan.hpp"
#include "datasets/load/label_choice.hpp"
#include "datasets/load/load.hpp"
#include "datasets/transforms/screening.hpp"
#include "datasets/transforms/split_columns.hpp"
#include "datasets/transforms/splits.hpp"
#include "datasets/transforms/transforms.hpp"

namespace napgnn {
namespace {

void leave_out(Column& column, std::string reason) {
  column.role = Role::kAttribute;
  column.role_is_guess = false;
  column.remark = std::move(reason);
}

/// Plain numbers in a column of text, some of which are fractions and so no codes.
bool spells_measurements(const Column& column) {
  bool fractions = false;
  for (const std::string& text : column.categories) {
    const double value = parse_number(text).value_or(NAN);
    if (!std::isfinite(static_cast<float>(value))) return false;
    fractions = fractions || value != std::floor(value);
  }
  return fractions;
}

/// A typed table keeps the text NA, which a CSV file cannot tell from a gap. Where a column has no other
/// gaps, being missing is as good a category as any, so both files can give the same model.
void spell_gaps_alike(Column& column) {
  std::vector<std::string> names = column.categories;
  const auto found = std::find(names.begin(), names.end(), "NA");
  if (found == names.end() || count_missing(column) > 0) return;
  found->clear();
  rename_categories(column, names);
}

class Planner {
 public:
  Planner(Dataset& data, Options options, DataUse use, const Notify& notify)
      : data_(data),
        options_(std::move(options)),
        use_(use),
        version_(plan_version_of(options_)),
        notify_(notify) {}

  void apply() {
    // A single number may turn out to be a category, a split or the label.
    for (Column& column : data_.node_columns) {
      if (column.width == 1) own_numbers(column);
    }
    choose_types(data_, options_, use_);
    choose_categories();
    choose_weight();
    choose_splits();
    choose_label(data_, options_, use_);
    plan_edge_task(data_, options_, use_);
    if (const std::optional<Label> label = find_label(data_);
        splits_edges_ && label && label->level != Level::kEdge)
      fail_usage("--split-column names a column of edges, but the label is on ", level_name(label->level),
                 "s");
    if (version_ > 1 && (use_ == DataUse::kConvert || use_ == DataUse::kTrain)) admit_numbers_in_text();
    choose_features();
    choose_time(data_, options_, use_);
    if (version_ > 1 && use_ == DataUse::kTrain) read_inputs();
    transform();
    if (!options_.empty()) validate(data_);
    for (const auto& [name, value] : options_) {
      if (!find_option(data_options(), name)->has(Option::kOfFile)) data_.settings[name] = value;
    }
    // Naming the default must give the same model as leaving it out.
    if (plan_version_of(data_.settings) == kPlanVersion) data_.settings.erase("plan_version");
  }

 private:
  /// By the options, or by those with which the data was read before.
  bool is_listed(const char* option, const Column& column) const {
    return lists_column(options_.contains(option) ? options_ : data_.settings, option, column.name);
  }

  void choose_categories() {
    for (const ListedColumn& one :
         listed_columns(data_, options_, "categorical", {"node", "edge", "graph"})) {
      Column& column = *one.column;
      require_single(column, "--categorical");
      column = as_categories(column);
      if (column.role == Role::kFlagLabel) column.role = Role::kLabel;
      if (column.role == Role::kWeight) column.role = Role::kFeature;
      // An array's label that was in doubt.
      if (column.name == kLabelName && column.role == Role::kAttribute && !find_label(data_))
        options_.emplace("label", column.name);
    }
  }

  void choose_weight() {
    if (!options_.contains("weight")) return;
    for (Column& column : data_.edge_columns) {
      if (column.role == Role::kWeight) leave_out(column, "--weight");
    }
    if (options_.at("weight") == "none") return;
    const std::vector<ListedColumn> listed = listed_columns(data_, options_, "weight", {"edge"});
    if (listed.size() != 1) fail_usage("--weight takes one column, or none");
    require_single(*listed[0].column, "--weight");
    *listed[0].column = to_numbers(*listed[0].column, chosen_notations(options_), data_.source);
    make_weight(*listed[0].column, data_.source, notify_);
  }

  std::string table_name(Level level) const {
    return level == Level::kNode && !data_.node_table.empty() ? data_.node_table : data_.source;
  }

  std::span<const int64_t> lines(Level level) const {
    return level == Level::kNode ? std::span(data_.node_lines) : std::span<const int64_t>();
  }

  void choose_splits() {
    if (value_of(options_, "split_column", value_of(data_.settings, "split_column")) == "none") return;
    std::vector<ListedColumn> listed =
        listed_columns(data_, options_, "split_column", {"node", "graph", "edge"});
    const size_t of_edges =
        std::erase_if(listed, [&](const ListedColumn& one) { return one.owner == &data_.edge_columns; });
    if (of_edges > 0 && use_ == DataUse::kTrain) splits_edges_ = true;
    Column* const usual = find_column(data_.node_columns, "split");
    if (version_ == 1 && listed.empty() && data_.splits.empty() && usual != nullptr && !usual->is_label() &&
        names_parts(*usual)) {
      listed.push_back({usual, &data_.node_columns});
    }
    if (!listed.empty()) data_.splits.clear();
    for (const ListedColumn& one : listed) {
      require_single(*one.column, "--split-column");
      const Level level = one.owner == &data_.node_columns ? Level::kNode : Level::kGraph;
      data_.splits.push_back(split_of(*one.column, level, table_name(level), lines(level)));
    }
    remove_columns(listed);
    if (version_ == 1) return;
    find_splits(data_.node_columns, Level::kNode);
    find_splits(data_.graph_columns, Level::kGraph);
  }

  /// A column that is meant as a split is never an input. It is the split, unless there is another.
  void find_splits(std::vector<Column>& columns, Level level) {
    std::vector<Column*> masks = find_masks(columns);
    std::vector<Column*> worded;
    for (Column& column : columns) {
      if (is_meant_as_split(column)) worded.push_back(&column);
    }
    std::vector<ListedColumn> all;
    for (std::vector<Column*>* found : {&worded, &masks}) {
      std::erase_if(
          *found, [&](const Column* one) { return is_listed("label", *one) || is_listed("features", *one); });
      for (Column* column : *found) {
        leave_out(*column, "it is a split");
        all.push_back({column, &columns});
      }
    }
    if (!data_.splits.empty() || options_.contains("make_splits")) return;
    try {
      for (const Column* column : worded)
        data_.splits.push_back(split_of(*column, level, table_name(level), lines(level)));
      if (!masks.empty())
        data_.splits.push_back(split_of_masks(masks, level, table_name(level), lines(level)));
      if (masks.size() == 1)
        notify_(concat(table_name(level), ": the column '", masks[0]->name,
                       "' is taken as the split; --split-column none makes it an input"));
      remove_columns(all);
    } catch (const Error& error) {
      if (use_ == DataUse::kTrain || use_ == DataUse::kScore) throw;
      data_.splits.clear();  // The columns stay, so training on a converted file refuses them as well.
      notify_(error.what());
    }
  }

  /// A reader takes text with many different values for names, even if it is dates or amounts.
  void admit_numbers_in_text() {
    for (std::vector<Column>* columns : {&data_.node_columns, &data_.edge_columns}) {
      for (Column& column : *columns) {
        if (column.role != Role::kAttribute || !column.role_is_guess || !is_free_text(column)) continue;
        if (is_listed("categorical", column)) continue;
        if (spells_measurements(column)) column = as_numbers(column, data_.source);
        if (!column.categorical || looks_like_numbers(column)) column.role = Role::kFeature;
      }
    }
  }

  void choose_features() {
    if (options_.contains("features")) {
      const std::vector<ListedColumn> listed =
          options_.at("features") == "none" ? std::vector<ListedColumn>()
                                            : listed_columns(data_, options_, "features", {"node", "edge"});
      for (std::vector<Column>* columns : {&data_.node_columns, &data_.edge_columns}) {
        for (Column& column : *columns) {
          if (column.role == Role::kFeature || column.role == Role::kAttribute)
            leave_out(column, "not in --features");
        }
      }
      for (const ListedColumn& one : listed) {
        if (one.column->is_label()) fail_usage("--features has '", one.column->name, "', which is the label");
        if (one.column->role != Role::kType) one.column->role = Role::kFeature;
        one.column->remark.clear();
      }
    }
    for (const ListedColumn& one : listed_columns(data_, options_, "exclude", {"node", "edge"})) {
      if (one.column->is_label()) fail_usage("--exclude has '", one.column->name, "', which is the label");
    }
    for (std::vector<Column>* columns : {&data_.node_columns, &data_.edge_columns}) {
      for (Column& column : *columns) {
        if (!column.is_label() && lists_column(options_, "exclude", column.name))
          leave_out(column, "--exclude");
      }
    }
  }

  void read_inputs() {
    for (const Unit& unit : kUnits) {
      for (Column& column : data_.*unit.columns) {
        if (column.role == Role::kAttribute || column.role == Role::kType) continue;
        if (column.categorical && !is_listed("categorical", column)) {
          if (column.role == Role::kFeature && looks_like_numbers(column)) {
            column = parse_notation(column, chosen_notations(options_), data_.source);
          } else {
            merge_spellings(column);
            if (column.role == Role::kFeature) spell_gaps_alike(column);
          }
        }
        if (column.role == Role::kFeature && names_a_time(column.name)) read_numbers_as_dates(column);
        if (column.role == Role::kFeature && !is_listed("features", column) && is_serial_number(column))
          leave_out(column, "a serial number");
        if (column.role != Role::kAttribute) refuse_fill_values(column, unit.name);
      }
    }
  }

  /// Such a value is a program's mark for "no data", and scaling by it would flatten all the others.
  void refuse_fill_values(const Column& column, const char* unit) const {
    constexpr float kLargest = 1e37F;
    for_each_run(column, [&](int64_t first, std::span<const float> numbers) {
      const auto found =
          std::find_if(numbers.begin(), numbers.end(), [](float one) { return std::abs(one) >= kLargest; });
      if (found == numbers.end()) return;
      fail(data_.source, "the ", unit, " column '", column.name, "' holds ", *found, " in row ",
           first + (found - numbers.begin()) / column.width,
           " (counting from 0), which is at the limit of float32; if it means no data, leave the value out");
    });
  }

  void transform() {
    transform_edges(data_, options_, version_, notify_);
    if (options_.contains("largest_component")) keep_largest_component(data_, notify_);
    if (options_.contains("make_splits")) {
      if (!find_label(data_))
        fail(data_.source, "--make-splits divides what is labelled, so give --label too");
      const uint64_t seed = std::stoull(value_of(options_, "split_seed", "0"));
      data_.splits.resize(std::stoull(options_.at("make_splits")));
      for (size_t i = 0; i < data_.splits.size(); ++i)
        data_.splits[i] = stratified_split(data_, seed + i, version_);
    }
    if (options_.contains("standardise") && use_ != DataUse::kTrain) standardise_features(data_, notify_);
  }

  Dataset& data_;
  Options options_;
  DataUse use_;
  int version_;
  bool splits_edges_ = false;
  const Notify& notify_;
};

}  // namespace

void apply_plan(Dataset& data, const Options& options, DataUse use, const Notify& notify) {
  Planner(data, options, use, notify).apply();
}

Dataset load_and_plan(const std::string& name, const Options& options, DataUse use, const Notify& notify) {
  Dataset data = load_dataset(name, notify, read_options(options));
  apply_plan(data, options, use, notify);
  return data;
}

}  // namespace napgnn
