// GraphSAGE's layout, in which PPI and Reddit are published. NAME-G.json is node-link JSON whose nodes say
// "val" and "test"; NAME-class_map.json gives each id a class or a list of flags; NAME-id_map.json gives each
// id its row of NAME-feats.npy.

#include <algorithm>
#include <cmath>

#include "datasets/formats/common/attributes.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/json.hpp"
#include "datasets/formats/npz_layout.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/json.hpp"
#include "datasets/transforms/split_columns.hpp"
#include "datasets/transforms/statistics.hpp"
#include "datasets/transforms/transforms.hpp"

namespace napgnn::formats::graphsage {
namespace {

const std::vector<std::string_view> kSuffixes = {"-G.json", "-id_map.json", "-class_map.json", "-feats.npy"};

/// An object from node ids to values, as one column.
class NodeMap final : public JsonVisitor {
 public:
  static Column read(const Input& input, const std::string& name, const Dataset& data, const Notify& notify) {
    const TextFile file = input.text(name);
    NodeMap map(file, data);
    walk_json(file, map, notify);
    if (map.strangers_ > 0)
      notify(concat(file.place(), ": not used: ", counted(map.strangers_, "id"), " that the graph lacks"));
    return std::move(std::move(map.values_).finish(data.num_nodes(), {file.place(), {}, notify})[0]);
  }

  bool enter(const Path& path, Kind kind) override { return path.empty() && kind == Kind::kObject; }

  void value(const Path& path, Kind kind, std::string_view text) override {
    if (path.empty()) fail(file_.place(), "expected an object whose keys are node ids");
    const auto node = nodes_.find(path[0]);
    if (node == nodes_.end()) return void(++strangers_);
    values_.set(size_t{0}, node->second, kind == Kind::kList ? Cell::kList : Cell::kValue, text);
  }

 private:
  NodeMap(const TextFile& file, const Dataset& data) : file_(file) {
    values_.column(kLabelName);
    for (int64_t node = 0; node < data.num_nodes(); ++node) nodes_[id_at(data.node_ids, node)] = node;
  }

  const TextFile& file_;
  std::unordered_map<std::string, int64_t> nodes_;
  Attributes values_{"node"};
  int64_t strangers_ = 0;
};

Column read_features(const Input& input, const std::string& stem, const Dataset& data, const Notify& notify) {
  const NpyArray array(input.read(stem + "-feats.npy"), input.place(stem + "-feats.npy"));
  if (array.shape().size() != 2 || array.count() == 0)
    fail(array.place(), "its shape is ", shape_text(array.shape()), "; expected [nodes, features]");
  const Column map = NodeMap::read(input, stem + "-id_map.json", data, notify);
  std::vector<int64_t> rows(data.num_nodes());
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    rows[node] = map.width == 1 ? plain_integer(value_text(map, node)).value_or(-1) : -1;
    if (rows[node] >= 0 && rows[node] < array.shape()[0]) continue;
    fail(input.place(stem + "-id_map.json"), "it gives the node ", excerpt(id_at(data.node_ids, node)),
         " no row among the ", array.shape()[0], " of the features");
  }
  Column features = npz::column_from_array(kFeaturesName, Role::kFeature, array.shape()[1], array);
  select_rows(features, rows);
  return features;
}

/// A node that says neither "val" nor "test" is for training. One that lacks them is in no part.
void take_split(Dataset& data) {
  const std::optional<Column> val = take_column(data.node_columns, "val");
  const std::optional<Column> test = take_column(data.node_columns, "test");
  if (!val || !test) return;
  Split& split = data.splits.emplace_back();
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    const auto says = [node](const Column& column) {
      return value_text(column, node) == "true" || value_text(column, node) == "1";
    };
    if (value_text(*val, node).empty() || value_text(*test, node).empty()) continue;
    (says(*test) ? split.test : says(*val) ? split.val : split.train).push_back(node);
  }
}

/// PPI's file joins 24 graphs, each of which is one large component and a few stray nodes in one part of the
/// split. A stray goes with the large component of its part that starts last before it.
void divide_tissues(Dataset& data) {
  constexpr int64_t kLargestOverLeast = 20;
  if (data.splits.empty() || data.num_nodes() == 0) return;
  const Column parts = split_column(data.splits[0], data.num_nodes());
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (parts.codes[data.src[e]] != parts.codes[data.dst[e]]) return;
  }
  const Components components = find_components(data);
  const int64_t largest = *std::max_element(components.sizes.begin(), components.sizes.end());
  std::vector<int32_t> graph_of(components.sizes.size(), -1);
  std::map<int32_t, std::pair<int32_t, bool>>
      current;  // For each part: its graph, and whether that has its large one.
  std::vector<float> numbers;
  int32_t graphs = 0;
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    const int32_t component = components.of_node[node];
    if (graph_of[component] < 0) {
      const bool large =
          components.sizes[component] > 2 && components.sizes[component] * kLargestOverLeast >= largest;
      const auto [entry, is_new] = current.try_emplace(parts.codes[node]);
      auto& [graph, has_large] = entry->second;
      if (is_new || (large && has_large)) graph = graphs++;
      has_large = has_large || large;
      graph_of[component] = graph;
    }
    numbers.push_back(static_cast<float>(graph_of[component]));
  }
  if (graphs > 1)
    divide_into_graphs(
        data, as_categories(Column::of_numbers("graph", Role::kAttribute, 1, std::move(numbers))).codes);
}

Dataset read(const Input& input, const ReadOptions& options, const Notify& notify) {
  const std::string stem = input.stem(kSuffixes, notify);
  // NetworkX 1, for which the layout was made, writes positions.
  Dataset data = json::read_node_link(input.text(stem + "-G.json"), true, options, notify);
  take_split(data);
  Column label = NodeMap::read(input, stem + "-class_map.json", data, notify);
  if (label.width == 1) label = as_categories(label);
  label.role = label.width > 1 && holds_only_flags(label.numbers) ? Role::kFlagLabel : Role::kLabel;
  for (Column& column : data.node_columns) {
    if (column.name == kFeaturesName || column.name == kLabelName) column.name += "_attribute";
  }
  if (input.find(stem + "-feats.npy")) data.node_columns.push_back(read_features(input, stem, data, notify));
  data.node_columns.push_back(std::move(label));
  if (options.plan_version >= 2) divide_tissues(data);
  return data;
}

bool recognises(const Input& input) {
  const auto is_map = [](const std::string& name) { return ends_with_any_case(name, "-class_map.json"); };
  return input.has_stem(kSuffixes) && std::any_of(input.names().begin(), input.names().end(), is_map);
}

}  // namespace

Format format() { return {"graphsage", recognises, read}; }

}  // namespace napgnn::formats::graphsage
