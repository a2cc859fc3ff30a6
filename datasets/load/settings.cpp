#include "datasets/load/settings.hpp"

#include <algorithm>
#include <cmath>

#include "core/borrowed_numbers.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/load/load.hpp"
#include "datasets/transforms/splits.hpp"
#include "datasets/transforms/transforms.hpp"

namespace napgnn {
namespace {

using Names = std::vector<std::string>;

std::string value_of(const DataSettings& settings, const char* name) {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : found->second;
}

/// The entry of `meanings` at the place of the setting in `words`; 0 if it is not set.
char choice(const DataSettings& settings, const char* name, const Names& words, std::string_view meanings) {
  const std::string word = lower_case(value_of(settings, name));
  if (word.size() == 1 && meanings.find(word[0]) != meanings.npos) return word[0];
  const auto found = std::find(words.begin(), words.end(), word == "\\t" ? "tab" : word);
  if (!word.empty() && found == words.end())
    fail_usage("--", name, " is '", word, "'; expected ", join(words));
  return word.empty() ? '\0' : meanings[found - words.begin()];
}

int64_t split_count(const DataSettings& settings) {
  constexpr int64_t kMostSplits = 1000;
  if (!settings.contains("make_splits")) return 0;
  const auto count = parse_option<int64_t>("--make-splits", settings.at("make_splits"));
  if (count < 1 || count > kMostSplits)
    fail_usage("--make-splits is ", count, "; expected 1 to ", kMostSplits);
  return count;
}

uint64_t split_seed(const DataSettings& settings) {
  return settings.contains("split_seed") ? parse_option<uint64_t>("--split-seed", settings.at("split_seed"))
                                         : 0;
}

/// Whole numbers are classes if they are few, or count up from 0 or 1, and some occur twice.
bool looks_like_classes(const Column& column) {
  constexpr size_t kFewClasses = 20;
  constexpr size_t kMostClasses = 1000;
  std::set<float> values;
  for (const float value : column.numbers) {
    if (value > std::floor(value) || values.size() > kMostClasses) return false;
    if (!std::isnan(value)) values.insert(value);
  }
  if (values.empty() || (values.size() > 2 && std::ssize(values) == column.rows() - count_missing(column)))
    return false;
  const float first = *values.begin();
  return values.size() <= kFewClasses ||
         (std::abs(first) <= 1 && *values.rbegin() - first + 1 == static_cast<float>(values.size()));
}

class Chooser {
 public:
  Chooser(Dataset& data, const DataSettings& settings, const Notify& notify)
      : data_(data), settings_(settings), notify_(notify) {}

  void choose_categories() {
    for (const Found& found : find("categorical", {"node", "edge", "graph"})) {
      require_single(*found.column, "--categorical");
      *found.column = as_categories(*found.column);
      if (found.column->role == Role::kFlagLabel) found.column->role = Role::kLabel;
      if (found.column->role == Role::kWeight) found.column->role = Role::kFeature;
    }
  }

  void choose_weight() {
    if (!settings_.contains("weight")) return;
    for (Column& column : data_.edge_columns)
      column.role = column.role == Role::kWeight ? Role::kAttribute : column.role;
    if (settings_.at("weight") == "none") return;
    const std::vector<Found> found = find("weight", {"edge"});
    if (found.size() != 1) fail_usage("--weight takes one column, or none");
    require_single(*found[0].column, "--weight");
    make_weight(*found[0].column = as_numbers(*found[0].column, data_.source), data_.source, notify_);
  }

  void choose_splits() {
    std::vector<Found> found = find("split_column", {"node", "graph"});
    Column* const usual = find_column(data_.node_columns, "split");
    if (found.empty() && data_.splits.empty() && usual != nullptr && !usual->is_label() &&
        names_parts(*usual)) {
      notify_(concat(data_.source, ": the column '", usual->name, "' gives the split"));
      found.push_back({usual, &data_.node_columns});
    }
    if (!found.empty()) data_.splits.clear();
    for (const Found& one : found) {
      require_single(*one.column, "--split-column");
      data_.splits.push_back(split_of(*one.column, level_of(one), data_.source));
    }
    remove(found);
  }

  /// The name of the column that is plainly the label, or nothing.
  std::string guess_label() {
    for (const char* name : {"class", "target", "label", "y"}) {
      const Column* const column = find_column(data_.node_columns, name);
      if (column == nullptr || column->role != Role::kFeature || column->width != 1) continue;
      if (!column->categorical && !looks_like_classes(*column)) continue;
      notify_(concat(data_.source, ": the label is '", column->name, "'; --label chooses another column"));
      return column->name;
    }
    Names names = names_of(data_.node_columns);
    for (const Column& column : data_.graph_columns) names.push_back(column.name);
    fail(data_.source, "it has no labels; ",
         names.empty() ? "give --node-table, a table that has them, and --label"
                       : "give --label with one of its columns: " + short_list(names));
  }

  void choose_label() {
    const std::vector<Found> found = find("label", {"node", "graph"});
    if (found.empty()) return;
    const bool regression = settings_.contains("regression");
    if (found.size() == 1 && found[0].column->is_label() && !regression) return;
    for (std::vector<Column>* columns : {&data_.node_columns, &data_.graph_columns}) {
      for (Column& column : *columns) column.role = column.is_label() ? Role::kAttribute : column.role;
    }
    for (const Found& one : found) own_numbers(*one.column);
    Column label = found.size() == 1 ? *found[0].column : joined(found);
    if (regression) {
      label = as_numbers(label, data_.source);
    } else if (!label.categorical && label.width == 1) {
      const bool classes = looks_like_classes(label);
      if (classes) label = as_categories(label);
      notify_(concat(data_.source, ": the label '", label.name, "' is read as ",
                     classes ? concat(label.encoded_width(), " classes; --regression makes it a number")
                             : "a number; --categorical " + label.name + " makes it classes"));
    }
    label.role =
        !regression && label.width > 1 && holds_only_flags(label.numbers) ? Role::kFlagLabel : Role::kLabel;
    std::erase_if(data_.splits, [&](const Split& split) { return split.level != level_of(found[0]); });
    remove(found);
    found[0].owner->push_back(std::move(label));
  }

  void choose_features() {
    if (!settings_.contains("features")) return;
    const std::vector<Found> found =
        settings_.at("features") == "none" ? std::vector<Found>() : find("features", {"node", "edge"});
    for (std::vector<Column>* columns : {&data_.node_columns, &data_.edge_columns}) {
      for (Column& column : *columns)
        column.role = column.role == Role::kFeature ? Role::kAttribute : column.role;
    }
    for (const Found& one : found) {
      if (one.column->is_label()) fail_usage("--features has '", one.column->name, "', which is the label");
      one.column->role = Role::kFeature;
    }
  }

 private:
  struct Found {
    Column* column;
    std::vector<Column>* owner;
  };

  Level level_of(const Found& found) const {
    return found.owner == &data_.node_columns ? Level::kNode : Level::kGraph;
  }

  static void require_single(const Column& column, const char* flag) {
    if (column.width != 1)
      fail_usage(flag, " needs single values, and '", column.name, "' has ", column.width, " in a row");
  }

  /// "word*" is every column that starts so, but the label.
  void match(const std::string& name, const Names& units, std::vector<Found>& found) const {
    for (const Unit& unit : kUnits) {
      if (std::find(units.begin(), units.end(), unit.name) == units.end()) continue;
      std::vector<Column>& columns = data_.*unit.columns;
      if (Column* const column = find_column(columns, name)) return found.push_back({column, &columns});
      for (Column& column : columns) {
        const bool starts = name.ends_with('*') && column.name.starts_with(name.substr(0, name.size() - 1));
        if (starts && !column.is_label() && column.role != Role::kWeight)
          found.push_back({&column, &columns});
      }
    }
  }

  /// The columns that a setting lists.
  std::vector<Found> find(const char* setting, const Names& units) const {
    const std::string list = value_of(settings_, setting);
    std::vector<Found> found;
    if (list.find('*') == list.npos) match(list, units, found);  // A name may itself hold a comma.
    for (const std::string& name : found.empty() ? split_at(list, ',') : Names()) {
      const size_t before = found.size();
      match(std::string(trimmed(name)), units, found);
      if (found.size() > before) continue;
      std::vector<Found> all;
      match("*", units, all);
      Names names(all.size());
      std::transform(all.begin(), all.end(), names.begin(),
                     [](const Found& one) { return one.column->name; });
      fail(data_.source, "it has no ", join(units, " or "), " column '", name, "' for ",
           DataOption{setting}.flag(),
           names.empty() ? "; --node-table adds a table of nodes" : "; it has " + short_list(names));
    }
    return found;
  }

  Column joined(const std::vector<Found>& found) const {
    std::vector<Column> parts;
    parts.reserve(found.size());
    std::vector<const Column*> pointers;
    for (const Found& one : found) {
      if (one.owner != found[0].owner) fail_usage("--label mixes columns of nodes and of graphs");
      pointers.push_back(&parts.emplace_back(as_numbers(*one.column, data_.source)));
    }
    return join_numbers(join(names_of(parts), ","), Role::kLabel, pointers);
  }

  static void remove(const std::vector<Found>& found) {
    for (const Found& one : found) one.column->name.clear();
    for (const Found& one : found)
      std::erase_if(*one.owner, [](const Column& column) { return column.name.empty(); });
  }

  Dataset& data_;
  const DataSettings& settings_;
  const Notify& notify_;
};

/// What a user should know of the columns that a model will get.
void describe_inputs(const Dataset& data, bool guessed, const Notify& notify) {
  for (const Unit& unit : {kUnits[0], kUnits[1]}) {
    Names used;
    Names unused;
    for (const Column& column : data.*unit.columns) {
      const int64_t missing = column.categorical && column.role == Role::kFeature ? count_missing(column) : 0;
      if (column.role == Role::kFeature)
        used.push_back(missing > 0 ? concat(column.name, " (", missing, " missing)") : column.name);
      if (column.role == Role::kWeight) used.push_back(column.name + " (as the weight)");
      if (column.role == Role::kAttribute && guessed) unused.push_back(column.name);
    }
    if (unused.empty() && (used.empty() || used == Names{kFeaturesName})) continue;
    notify(concat(unit.name, " inputs: ", used.empty() ? "none" : short_list(used),
                  unused.empty() ? "" : "; not used, unless --features names them: " + short_list(unused)));
  }
  const Label label = require_label(data);
  const int64_t unlabelled = label.column->rows() - std::ssize(labelled_rows(*label.column));
  const int64_t gaps = count_missing(*label.column) - unlabelled * label.column->width;
  if (unlabelled > 0)
    notify("with no label, and so left out of the loss and the scores: " +
           counted(unlabelled, level_name(label.level)));
  if (gaps > 0) notify("left out of the loss and the scores: " + counted(gaps, "gap") + " among the labels");
}

}  // namespace

std::string DataOption::flag() const {
  std::string text = "--" + name;
  std::replace(text.begin(), text.end(), '_', '-');
  return text;
}

const std::vector<DataOption>& data_options() {
  using enum DataOption::Kept;
  static const std::vector<DataOption> table = {
      {"from", "FORMAT", "The format, if it is not detected: " + join(format_names(false))},
      {"node_table", "FILE", "A table with a row for each node, joined by id"},
      {"label", "COLUMNS", "What to predict; several columns make several tasks", kForScoring},
      {"features", "COLUMNS", "The node and edge columns that are inputs, or none; word* matches many",
       kInModel},
      {"categorical", "COLUMNS", "Columns whose numbers name categories", kInModel},
      {"regression", "", "The label is a number, even if it looks like classes", kInModel},
      {"weight", "COLUMN", "The edge column that multiplies messages, or none", kAlways},
      {"split_column", "COLUMNS", "A column of train, val and test; several make several splits",
       kForScoring},
      {"make_splits", "N", "Replace the splits by N random ones, 60/20/20", kForScoring},
      {"split_seed", "N", "The seed of the first of those; 0 by default", kForScoring},
      {"undirected", "", "Mark the edges as undirected, and keep one of each two that are reverses", kAlways},
      {"drop_duplicates", "", "Keep the first of repeated edges", kAlways},
      {"drop_loops", "", "Drop edges from a node to itself", kAlways},
      {"largest_component", "", "Keep each graph's largest component", kForScoring},
      {"standardise", "", "Give every numeric feature mean 0 and deviation 1", kInModel},
      {"delimiter", "NAME", "Of a table: comma, semicolon, tab, bar or space"},
      {"decimal", "NAME", "A table's decimal mark: point or comma"},
      {"header", "yes|no", "Whether an edge table starts with the names of its columns"},
      {"endpoints", "FROM,TO", "The columns of an edge table that hold the ends", kAlways},
      {"id_column", "COLUMN", "The column of a node table that holds the ids", kAlways}};
  return table;
}

ReadOptions read_options(const DataSettings& settings) {
  for (const auto& [name, value] : settings) {
    if (find_named(data_options(), "setting", name); value.empty())
      fail_usage(DataOption{name}.flag(), " is empty");
  }
  ReadOptions options{
      .format = lower_case(value_of(settings, "from")),
      .node_table = value_of(settings, "node_table"),
      .delimiter = choice(settings, "delimiter", {"comma", "semicolon", "tab", "bar", "space"}, ",;\t| "),
      .decimal = choice(settings, "decimal", {"point", "comma"}, ".,"),
      .endpoints = split_at(value_of(settings, "endpoints"), ','),
      .id_column = value_of(settings, "id_column")};
  if (const char header = choice(settings, "header", {"yes", "no"}, "yn")) options.header = header == 'y';
  const Names formats = format_names(false);
  if (settings.contains("from") && std::count(formats.begin(), formats.end(), options.format) == 0)
    fail_unknown("format", options.format, formats);
  if (settings.contains("endpoints") &&
      (options.endpoints.size() != 2 || options.endpoints[0] == options.endpoints[1]))
    fail_usage("--endpoints takes two columns, with a comma between them");
  if (split_count(settings) > 0 && settings.contains("split_column"))
    fail_usage("give --make-splits or --split-column, not both");
  if (split_seed(settings) != 0 && split_count(settings) == 0) fail_usage("--split-seed needs --make-splits");
  // Of these, only a weight would be refused as text before the setting could apply.
  for (const std::string& name : split_at(value_of(settings, "categorical"), ',')) {
    if (lower_case(name) == kWeightName) options.text_columns.insert(text_column_key("edge", name));
  }
  return options;
}

void require_no_settings(const DataSettings& settings, const std::string& dataset) {
  if (!settings.empty())
    fail_usage(DataOption{settings.begin()->first}.flag(), " is for graph data sets, not for ", dataset);
}

void apply_settings(Dataset& data, const DataSettings& given, Purpose purpose, const Notify& notify) {
  DataSettings settings = given;
  // A single number may turn out to be a category, a split or the label.
  for (Column& column : data.node_columns) {
    if (column.width == 1) own_numbers(column);
  }
  Chooser chooser(data, settings, notify);
  chooser.choose_categories();
  chooser.choose_weight();
  chooser.choose_splits();
  const std::optional<Label> own = find_label(data);
  if (!own && purpose == Purpose::kTrain && !settings.contains("label"))
    settings["label"] = chooser.guess_label();
  if (own && settings.contains("regression")) settings.emplace("label", own->column->name);
  chooser.choose_label();
  chooser.choose_features();

  transform_edges(data, settings, notify);
  if (settings.contains("largest_component")) keep_largest_component(data, notify);
  if (const int64_t count = split_count(settings)) {
    if (!find_label(data)) fail(data.source, "--make-splits divides what is labelled, so give --label too");
    data.splits.clear();
    for (int64_t i = 0; i < count; ++i) data.splits.push_back(random_split(data, split_seed(settings) + i));
  }
  if (settings.contains("standardise") && purpose == Purpose::kKeep) standardise_features(data, notify);
  if (!settings.empty()) validate(data);
  if (purpose == Purpose::kTrain) describe_inputs(data, !settings.contains("features"), notify);
  for (const DataOption& option : data_options()) {
    if (option.kept == DataOption::Kept::kNever) settings.erase(option.name);
  }
  data.settings = std::move(settings);
}

Dataset load_with_settings(const std::string& name, const DataSettings& settings, Purpose purpose,
                           const Notify& notify) {
  ReadOptions options = read_options(settings);
  if (purpose == Purpose::kTrain) options.least_borrowed_bytes = kLargeFeatureBytes;
  Dataset data = load_dataset(name, notify, options);
  apply_settings(data, settings, purpose, notify);
  return data;
}

}  // namespace napgnn
