#include "datasets/formats/common/fields.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/types.hpp"
#include "datasets/transforms/split_columns.hpp"

namespace napgnn {
namespace {

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string code;
  for (const char letter : text) {
    if (is_letter(letter) || is_digit(letter) || letter == '_' || letter == '.') {
      code += letter;
    } else {
      code.append({'%', kHex[letter >> 4 & 15], kHex[letter & 15]});
    }
  }
  return code;
}

Field::Type type_of(const Column& column) {
  const std::vector<std::string>& names = column.categories;
  const auto all = [&names](auto test) {
    return !names.empty() && std::all_of(names.begin(), names.end(), test);
  };
  if (all([](const std::string& name) { return name == "true" || name == "false"; }))
    return Field::Type::kBoolean;
  if (all([](const std::string& name) { return plain_integer(name).has_value(); }))
    return Field::Type::kInteger;
  if (column.categorical) return Field::Type::kText;
  for (int64_t at = 0; at < std::ssize(column.numbers); ++at) {
    const double value = column.exact(at);
    if (value > std::floor(value) || std::abs(value) > 0x1p53) return Field::Type::kReal;
  }
  return Field::Type::kInteger;
}

}  // namespace

bool can_be_keys(const std::vector<std::string>& ids) {
  const std::unordered_set<std::string_view> distinct(ids.begin(), ids.end());
  return !ids.empty() && distinct.size() == ids.size() && !distinct.contains("");
}

std::string Field::text(int64_t row) const { return value_text(*column, row * column->width + offset); }

FieldSet::FieldSet(const Dataset& data, const FieldRules& rules, const std::string& place,
                   const Notify& notify)
    : layout(concat("napgnn-layout-", least_format_version(data), data.directed ? "" : " undirected")),
      data_(data),
      rules_(rules),
      own_ids_(can_be_keys(data.node_ids)),
      graphs_on_nodes_(data.num_graphs() > 1) {
  for (const std::string& word : rules.node_words) taken_.insert(text_column_key("node", word));
  for (const std::string& word : rules.edge_words) taken_.insert(text_column_key("edge", word));
  for (const std::string& word : rules.graph_words) taken_.insert(text_column_key("graph", word));
  for (const Column& column : data.node_columns)
    add(column, "node", role_names()[static_cast<size_t>(column.role)]);
  for (const Column& column : data.edge_columns)
    add(column, "edge", role_names()[static_cast<size_t>(column.role)]);
  if (!own_ids_ && !data.node_ids.empty()) {
    add_text("name", data.node_ids, "node", "ids");
    notify(concat(place,
                  ": some node ids are repeated or empty, so nodes are numbered and their ids are in '",
                  nodes.back().name, "'"));
  }
  for (const Split& split : data.splits) {
    if (split.level == Level::kNode)
      add(made_.emplace_back(split_column(split, data.num_nodes())), "node", "split");
  }
  if (graphs_on_nodes_ || rules.graph_fields) add_graph_parts();
  if (graphs_on_nodes_) {
    notify(concat(place, ": the ", data.num_graphs(), " graphs are written as one, and each node has its ",
                  "graph's number and values"));
    if (std::adjacent_find(data.node_offsets.begin(), data.node_offsets.end()) != data.node_offsets.end())
      notify(place + ": left out: the graphs that have no nodes");
  }
  if (!renamed_.empty())
    notify(concat(place, ": renamed, as the format needs: ", short_list(renamed_),
                  "; napgnn reads the old names"));
}

void FieldSet::add_graph_parts() {
  const std::string unit = graphs_on_nodes_ ? "graphs" : "graph";
  if (graphs_on_nodes_) {
    for (int64_t g = 0; g < data_.num_graphs(); ++g) graph_of_node_.resize(data_.node_offsets[g + 1], g);
    const std::vector<double> numbers(graph_of_node_.begin(), graph_of_node_.end());
    add(made_.emplace_back(Column::of_doubles("graph", Role::kAttribute, 1, numbers)), "node", "graph");
  }
  for (const Column& column : data_.graph_columns)
    add(column, unit, role_names()[static_cast<size_t>(column.role)]);
  if (!data_.graph_ids.empty() && rules_.names_graph && !graphs_on_nodes_) {
    graph_name = data_.graph_ids[0];
  } else if (!data_.graph_ids.empty()) {
    add_text("graph_id", data_.graph_ids, unit, "ids");
  }
  for (const Split& split : data_.splits) {
    if (split.level == Level::kGraph)
      add(made_.emplace_back(split_column(split, data_.num_graphs())), unit, "split");
  }
}

void FieldSet::add_text(const std::string& name, const std::vector<std::string>& values,
                        const std::string& unit, const std::string& role) {
  CategoryBuilder builder;
  for (const std::string& value : values) builder.add(value);
  add(made_.emplace_back(std::move(builder).finish(name, Role::kAttribute)), unit, role);
}

std::string FieldSet::choose_name(const Column& column, const std::string& unit) {
  std::string wanted(trimmed(column.name));
  for (char& letter : wanted) {
    const bool plain = is_letter(letter) || is_digit(letter);
    if (rules_.plain_names ? !plain : static_cast<unsigned char>(letter) < ' ') letter = '_';
  }
  if (wanted.empty() || (rules_.plain_names && !is_letter(wanted[0]))) wanted.insert(0, "a");
  for (int64_t attempt = 1;; ++attempt) {
    std::string name = attempt == 1 ? wanted : concat(wanted, "_", attempt);
    std::vector<std::string> keys(column.width);
    for (int64_t i = 0; i < column.width; ++i)
      keys[i] = text_column_key(unit, column.width == 1 ? name : name + "_" + std::to_string(i));
    if (std::any_of(keys.begin(), keys.end(), [this](const auto& key) { return taken_.contains(key); }))
      continue;
    taken_.insert(keys.begin(), keys.end());
    return name;
  }
}

/// The unit "graphs" is for a graph's values that are written on each of its nodes.
void FieldSet::add(const Column& column, const std::string& unit, const std::string& role) {
  const Column* written = &column;
  if (unit == "graphs") {
    select_rows(made_.emplace_back(column), graph_of_node_);
    written = &made_.back();
  }
  const std::string name = choose_name(column, unit == "graphs" ? "node" : unit);
  if (name != column.name && role != "split" && role != "ids" && role != "graph")
    renamed_.push_back(concat("'", column.name, "' to '", name, "'"));
  const Field::Type type = type_of(column);
  for (int64_t i = 0; i < column.width; ++i) {
    (unit == "edge"    ? edges
     : unit == "graph" ? graph
                       : nodes)
        .push_back({column.width == 1 ? name : concat(name, "_", i), type, written, i});
  }
  layout +=
      concat(" ", unit, ":", role, ":", column.categorical ? 0 : column.width, ":", percent_encoded(name));
  if (name != column.name) layout += ":" + percent_encoded(column.name);
}

const Column* DroppedFields::edge_value() {
  if (const Column* const weight = find_weight(data_)) return weight;
  std::vector<const Column*> fitting;
  for (const Column& column : data_.edge_columns) {
    if (!column.categorical && column.width == 1 && count_missing(column) == 0 &&
        column.role == Role::kFeature)
      fitting.push_back(&column);
  }
  if (fitting.size() != 1) return nullptr;
  add(concat("the name of the edge column '", fitting[0]->name, "', which becomes the weight"));
  return fitting[0];
}

void DroppedFields::add_columns(const std::vector<const Column*>& kept) {
  for (const Unit& unit : kUnits) {
    std::vector<std::string> names;
    for (const Column& column : data_.*unit.columns) {
      if (std::find(kept.begin(), kept.end(), &column) != kept.end()) continue;
      names.push_back(concat("'", column.name, column.is_label() ? "' (the label)" : "'"));
    }
    if (!names.empty())
      add(concat("the ", unit.name, names.size() == 1 ? " attribute " : " attributes ", join(names)));
  }
}

void DroppedFields::add_splits() {
  if (!data_.splits.empty()) add("the splits");
}

void DroppedFields::add_graphs() {
  if (data_.num_graphs() > 1) {
    add(concat("the division into ", data_.num_graphs(), " graphs"));
  } else if (!data_.graph_ids.empty()) {
    add("the graph's name");
  }
}

void DroppedFields::add_isolated_nodes() {
  std::vector<bool> joined(data_.num_nodes());
  for (int64_t e = 0; e < data_.num_edges(); ++e) joined[data_.src[e]] = joined[data_.dst[e]] = true;
  const int64_t count = std::count(joined.begin(), joined.end(), false);
  if (count > 0) add(counted(count, "isolated node"));
}

void DroppedFields::add_values_of_one_graph() {
  if (data_.num_graphs() > 1) return;
  std::vector<const Column*> kept;
  for (const std::vector<Column>* columns : {&data_.node_columns, &data_.edge_columns}) {
    for (const Column& column : *columns) kept.push_back(&column);
  }
  add_columns(kept);
  add_graphs();
  const auto on_graphs = [](const Split& split) { return split.level == Level::kGraph; };
  if (std::any_of(data_.splits.begin(), data_.splits.end(), on_graphs)) add_splits();
}

void DroppedFields::add_node_ids() {
  if (!ids_count_from(data_.node_ids, 1)) add("the node ids (nodes are numbered from 1, in order)");
}

void DroppedFields::report(std::string_view format, std::string_view advice, const Notify& notify) const {
  if (dropped_.empty()) return;
  notify(concat(place_, ": warning: ", format, " cannot hold ", join(dropped_, "; "),
                advice.empty() ? "" : ". ", advice));
}

}  // namespace napgnn
