#include "datasets/load/edge_plan.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "datasets/formats/table/endpoints.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/notation.hpp"
#include "datasets/graph/types.hpp"
#include "datasets/load/column_lists.hpp"
#include "datasets/transforms/split_columns.hpp"

namespace napgnn {
namespace {

void choose_type_column(Dataset& data, const Options& options, const char* option, const Unit& unit,
                        const char* usual_name) {
  std::vector<Column>& columns = data.*unit.columns;
  Column* chosen = nullptr;
  if (options.contains(option)) {
    for (Column& column : columns) column.role = column.role == Role::kType ? Role::kFeature : column.role;
    if (options.at(option) == "none") return;
    chosen = listed_columns(data, options, option, {unit.name}).at(0).column;
    require_single(*chosen, flag_of(option).c_str());
  } else if (usual_name != nullptr && find_types(columns) == nullptr && !data.settings.contains(option)) {
    chosen = find_column(columns, usual_name);
    if (chosen != nullptr && (!chosen->categorical || chosen->is_label())) return;
  }
  if (chosen == nullptr) return;
  *chosen = as_categories(*chosen);
  chosen->role = Role::kType;
}

bool ids_hold_types(const Dataset& data) {
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    if (own_id(data, node) != id_at(data.node_ids, node)) return true;
  }
  return false;
}

void merge_type_spellings(Dataset& data) {
  for (Column& column : data.node_columns) {
    // An id that holds its type has it as it is spelled.
    if (column.role == Role::kType && !ids_hold_types(data)) merge_spellings(column);
  }
  for (Column& column : data.edge_columns) {
    if (column.role == Role::kType) merge_spellings(column);
  }
}

void apply_end_types(Dataset& data, const Options& options) {
  const std::vector<std::string> types = split_at(value_of(options, "end_types"), ',');
  if (types.size() == 2 && types[0] != types[1] && find_types(data.node_columns) == nullptr)
    separate_ends(data, {types[0], types[1]});
}

/// User 1 is not film 1, and no user is to be recommended a user.
void settle_end_types(Dataset& data, Options& options) {
  constexpr int64_t kLeastEvidence = 20;  // So few edges may keep to two sides by chance.
  if (is_typed(data) || data.num_graphs() > 1 || !data.directed || options.contains("end_types") ||
      data.settings.contains("end_types"))
    return;
  std::vector<bool> sends(data.num_nodes());
  for (const int32_t node : data.src) sends[node] = true;
  const bool two_sides = std::ranges::none_of(data.dst, [&](int32_t node) { return sends[node]; });
  const std::vector<std::string> names = split_at(value_of(data.settings, "endpoints"), ',');
  const bool named_apart = names.size() == 2 && !suggests_ends(names);
  if (two_sides && data.num_edges() >= kLeastEvidence) {
    options["end_types"] = named_apart ? data.settings.at("endpoints") : "source,target";
    apply_end_types(data, options);
  } else if (!two_sides && named_apart && are_integers(data.node_ids)) {
    fail(data.source, "the columns '", names[0], "' and '", names[1],
         "' share numbers, which may or may not be the same nodes; give --end-types with a name for each, as "
         "in "
         "user,film, or the same name twice if they are of one kind");
  }
}

/// As PyTorch Geometric's reversed relations have.
void leave_out_label_copies(Dataset& data, const std::string& label) {
  const Column* const relations = find_types(data.edge_columns);
  if (relations == nullptr) return;
  const auto bare_name = [relations](const std::string& name) {
    for (const std::string& relation : relations->categories) {
      if (name.starts_with(relation + ".")) return name.substr(relation.size() + 1);
    }
    return name;
  };
  const std::vector<std::string> labels = split_at(label, ',');
  for (Column& column : data.edge_columns) {
    if (column.is_label() || column.role == Role::kType ||
        std::ranges::count(labels, bare_name(column.name), bare_name) == 0)
      continue;
    column.role = Role::kAttribute;
    column.role_is_guess = false;
    column.remark = "it is the label of another relation";
  }
}

void gather_edge_split(Dataset& data, const Options& options) {
  const std::string named = value_of(options, "split_column", value_of(data.settings, "split_column"));
  if (named == "none") return;
  std::vector<ListedColumn> found;
  std::vector<Split> splits;
  for (Column& column : data.edge_columns) {
    const bool is_split = options.contains("split_column")
                              ? lists_column(options, "split_column", column.name)
                              : is_meant_as_split(column) && column.role != Role::kType;
    if (!is_split) continue;
    splits.push_back(split_of(column, Level::kEdge, data.source));
    found.push_back({&column, &data.edge_columns});
  }
  if (const std::vector<Column*> masks = find_masks(data.edge_columns); !masks.empty()) {
    if (splits.empty()) splits.push_back(split_of_masks(masks, Level::kEdge, data.source, {}));
    for (Column* mask : masks) found.push_back({mask, &data.edge_columns});
  }
  if (splits.empty()) return;
  // Each relation may have its own.
  Column all = split_column({}, data.num_edges());
  for (const Split& split : splits) {
    const Column one = split_column(split, data.num_edges());
    for (int64_t e = 0; e < data.num_edges(); ++e) {
      if (one.codes[e] != kMissingCode && all.codes[e] != kMissingCode)
        fail(data.source, "its edges have several splits; choose one with --split-column");
      all.codes[e] = std::max(all.codes[e], one.codes[e]);
    }
  }
  remove_columns(found);
  take_column(data.edge_columns, all.name);
  all.remark = "it is a split";
  data.edge_columns.push_back(std::move(all));
}

}  // namespace

void choose_types(Dataset& data, Options& options, DataUse use) {
  const bool guesses = use == DataUse::kTrain && plan_version_of(options) > 1;
  choose_type_column(data, options, "node_type", kUnits[0], guesses ? kNodeTypeName : nullptr);
  choose_type_column(data, options, "edge_type", kUnits[1], guesses ? kRelationName : nullptr);
  if (use != DataUse::kConvert) merge_type_spellings(data);
  apply_end_types(data, options);
  add_type_names(data, options);
}

void choose_time(Dataset& data, const Options& options, DataUse use) {
  if (options.contains("time_by_source") && !options.contains("time") && !data.settings.contains("time"))
    fail_usage("--time-by-source needs --time");
  if (listed_columns(data, options, "time", {"node", "edge"}).empty()) return;
  for (std::vector<Column>* columns : {&data.node_columns, &data.edge_columns}) {
    for (Column& column : *columns) {
      if (!lists_column(options, "time", column.name)) continue;
      require_single(column, "--time");
      if (column.is_label()) fail_usage("--time is '", column.name, "', which is the label");
      column = to_numbers(column, chosen_notations(options), data.source);
      read_numbers_as_dates(column);
      if (lists_column(options, "features", column.name) || (use == DataUse::kScore && is_input(column)))
        continue;
      column.role = Role::kAttribute;
      column.role_is_guess = false;
      column.remark = "--time";
    }
  }
}

void plan_edge_task(Dataset& data, Options& options, DataUse use) {
  const std::optional<Label> label = find_label(data);
  if (label ? label->level != Level::kEdge
            : value_of(options, "task", value_of(data.settings, "task")) != "link")
    return;
  if (plan_version_of(options) == 1) fail_usage("links and labels of edges need --plan-version 2");
  if (options.contains("make_splits"))
    fail_usage("--make-splits does not apply to edges; --seed changes their split");
  for (Column& column : data.edge_columns) {
    // A labelled edge's own weight says something about it, and a message's weight does not reach the
    // decoder.
    if (label && column.role == Role::kWeight && !options.contains("weight") &&
        !data.settings.contains("weight"))
      column.role = Role::kFeature;
  }
  if (label) leave_out_label_copies(data, label->column->name);
  if (value_of(options, "split_column") != "none") gather_edge_split(data, options);
  if (use == DataUse::kTrain) settle_end_types(data, options);
}

}  // namespace napgnn
