// The TUDataset layout: NAME_A.txt lists the edges of all graphs, NAME_graph_indicator.txt gives each node's
// graph, and optional files give labels and attributes, a row a node, edge or graph. Ids count from 1.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "datasets/formats/format.hpp"
#include "datasets/formats/tu_writer.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/rows.hpp"
#include "datasets/transforms/edge_counts.hpp"

namespace napgnn::formats::tu {
namespace {

const std::vector<std::string_view> kSuffixes = {
    "_A.txt",           "_graph_indicator.txt", "_graph_labels.txt", "_graph_attributes.txt",
    "_node_labels.txt", "_node_attributes.txt", "_edge_labels.txt",  "_edge_attributes.txt"};

// Some published sets have graphs with no nodes, but an id far past the number of nodes is a mistake.
constexpr int64_t kMostGraphsPerNode = 10;

/// The rows of one kind of file, and where they go.
struct Table {
  std::string unit;
  int64_t rows = 0;
  std::vector<Column>* columns = nullptr;
};

/// Fills `offsets` from each row's graph. Returns the rows in order of graph, or nothing if they are so.
std::vector<int64_t> group_by_graph(const std::vector<int32_t>& graph_of, int64_t graphs,
                                    std::vector<int64_t>& offsets) {
  offsets.assign(graphs + 1, 0);
  for (const int32_t graph : graph_of) ++offsets[graph + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (std::is_sorted(graph_of.begin(), graph_of.end())) return {};
  std::vector<int64_t> order(graph_of.size());
  std::vector<int64_t> next = offsets;
  for (int64_t row = 0; row < std::ssize(order); ++row) order[next[graph_of[row]]++] = row;
  return order;
}

/// The file's ids, which count from 1, of rows in that order.
std::vector<std::string> ids_of(int64_t count, const std::vector<int64_t>& order) {
  std::vector<std::string> ids(count);
  for (int64_t i = 0; i < count; ++i) ids[i] = std::to_string((order.empty() ? i : order[i]) + 1);
  return ids;
}

class TuReader {
 public:
  TuReader(const Input& input, const Notify& notify)
      : input_(input), notify_(notify), stem_(input.stem(kSuffixes, notify)) {}

  Dataset read() && {
    read_nodes();
    read_edges();
    for (const Table& table : {Table{"node", std::ssize(node_graph_), &data_.node_columns},
                               Table{"edge", data_.num_edges(), &data_.edge_columns}}) {
      if (has(table.unit + "_attributes")) read_numbers(table, "_attributes", kFeaturesName, Role::kFeature);
      if (has(table.unit + "_labels")) read_categories(table, "type", Role::kFeature);
    }
    read_graph_columns();
    arrange();
    note_strangers();
    data_.directed = count_edges(data_).one_way > 0;
    return std::move(data_);
  }

 private:
  std::string file(const std::string& part) const { return stem_ + "_" + part + ".txt"; }
  bool has(const std::string& part) const { return input_.find(file(part)).has_value(); }
  Rows open(const std::string& part, size_t width = 0) const { return Rows(input_.text(file(part)), width); }

  void read_nodes() {
    Rows rows = open("graph_indicator", 1);
    const int64_t limit = std::min<int64_t>(rows.estimate_count() * kMostGraphsPerNode, INT32_MAX);
    while (rows.next()) {
      const int64_t id = rows.integer(0);
      if (id < 1 || id > limit)
        rows.fail_here("the graph id is ", id, "; graphs are numbered 1, 2, 3 and so on");
      node_graph_.push_back(static_cast<int32_t>(id - 1));
      graphs_ = std::max(graphs_, id);
    }
    if (node_graph_.empty()) fail(rows.place(), "the file is empty");
  }

  void read_edges() {
    Rows rows = open("A", 2);
    const auto node = [&](size_t column) {
      const int64_t id = rows.integer(column);
      if (id < 1 || id > std::ssize(node_graph_)) {
        rows.fail_here("there is no node ", id, "; the graph indicator lists nodes 1 to ",
                       node_graph_.size());
      }
      return static_cast<int32_t>(id - 1);
    };
    while (rows.next()) {
      const int32_t src = data_.src.emplace_back(node(0));
      const int32_t dst = data_.dst.emplace_back(node(1));
      if (node_graph_[src] != node_graph_[dst]) {
        rows.fail_here("the edge joins graphs ", node_graph_[src] + 1, " and ", node_graph_[dst] + 1);
      }
      edge_graph_.push_back(node_graph_[src]);
    }
  }

  static void check_count(const Rows& rows, int64_t count, const Table& table) {
    if (count == table.rows) return;
    fail(rows.place(), "it has ", count, " rows; expected ", table.rows, ", one per ", table.unit);
  }

  void read_numbers(const Table& table, const std::string& kind, const std::string& name, Role role) const {
    Rows rows = open(table.unit + kind);
    std::vector<double> numbers;
    int64_t count = 0;
    for (; rows.next(); ++count) {
      for (size_t i = 0; i < rows.width(); ++i) numbers.push_back(rows.precise_real(i));
    }
    check_count(rows, count, table);
    const auto width = static_cast<int64_t>(rows.width());
    if (count > 0) table.columns->push_back(Column::of_doubles(name, role, width, std::move(numbers)));
  }

  void read_categories(const Table& table, const std::string& name, Role role) const {
    Rows rows = open(table.unit + "_labels");
    std::vector<CategoryBuilder> builders;
    int64_t count = 0;
    for (; rows.next(); ++count) {
      builders.resize(rows.width());
      for (size_t i = 0; i < rows.width(); ++i) {
        // 1, +1 and 1.0 are one category.
        const double value = rows.number(i).value_or(NAN);
        if (value == std::floor(value) && std::abs(value) < 0x1p53) {
          builders[i].add(std::to_string(static_cast<int64_t>(value)));
        } else {
          builders[i].add(spells_missing(rows.text(i)) ? "" : rows.text(i));
        }
      }
    }
    check_count(rows, count, table);
    for (size_t i = 0; i < builders.size(); ++i) {
      table.columns->push_back(
          std::move(builders[i]).finish(builders.size() == 1 ? name : concat(name, "_", i), role));
    }
  }

  /// Whether the graph labels are one column of words or whole numbers.
  bool labels_are_classes() const {
    Rows rows = open("graph_labels");
    while (rows.next()) {
      const double value = rows.number(0).value_or(NAN);
      if (rows.width() > 1 || value > std::floor(value) || std::isinf(value)) return false;
    }
    return true;
  }

  void read_graph_columns() {
    const Table table{"graph", graphs_, &data_.graph_columns};
    const bool labelled = has("graph_labels");
    if (labelled && labels_are_classes()) {
      read_categories(table, kLabelName, Role::kLabel);
    } else if (labelled) {
      read_numbers(table, "_labels", kLabelName, Role::kLabel);
      Column& label = data_.graph_columns.back();
      if (holds_only_flags(label.numbers)) label.role = Role::kFlagLabel;
    }
    if (!has("graph_attributes")) return;
    read_numbers(table, "_attributes", labelled ? "attributes" : kLabelName,
                 labelled ? Role::kAttribute : Role::kLabel);
  }

  /// Brings each graph's nodes together, and its edges, which the format does not promise.
  void arrange() {
    const std::vector<int64_t> nodes = group_by_graph(node_graph_, graphs_, data_.node_offsets);
    const std::vector<int64_t> edges = group_by_graph(edge_graph_, graphs_, data_.edge_offsets);
    data_.node_ids = ids_of(data_.num_nodes(), nodes);
    data_.graph_ids = ids_of(graphs_, {});
    if (!nodes.empty()) {
      std::vector<int32_t> position(nodes.size());
      for (size_t i = 0; i < nodes.size(); ++i) position[nodes[i]] = static_cast<int32_t>(i);
      for (int32_t& node : data_.src) node = position[node];
      for (int32_t& node : data_.dst) node = position[node];
      for (Column& column : data_.node_columns) select_rows(column, nodes);
    }
    if (!edges.empty()) {
      for (std::vector<int32_t>* ends : {&data_.src, &data_.dst}) {
        const std::vector<int32_t> given = *ends;
        for (size_t i = 0; i < edges.size(); ++i) (*ends)[i] = given[edges[i]];
      }
      for (Column& column : data_.edge_columns) select_rows(column, edges);
    }
    const auto empty = std::adjacent_find(data_.node_offsets.begin(), data_.node_offsets.end());
    if (empty == data_.node_offsets.end()) return;
    notify_(concat(input_.place(file("graph_indicator")), ": some graphs have no nodes; the first is graph ",
                   empty - data_.node_offsets.begin() + 1));
  }

  /// A misspelt file name would otherwise lose its data unseen.
  void note_strangers() const {
    for (const std::string& name : input_.names()) {
      const auto is_suffix = [&name](std::string_view suffix) { return ends_with_any_case(name, suffix); };
      if (name.starts_with(stem_ + "_") && std::none_of(kSuffixes.begin(), kSuffixes.end(), is_suffix)) {
        notify_(input_.place(name) + ": not used");
      }
    }
  }

  const Input& input_;
  const Notify& notify_;
  std::string stem_;
  Dataset data_;
  int64_t graphs_ = 0;
  std::vector<int32_t> node_graph_, edge_graph_;
};

Dataset read(const Input& input, const ReadOptions& /*options*/, const Notify& notify) {
  return TuReader(input, notify).read();
}

bool recognises(const Input& input) {
  // A lone people_a.txt is more likely an edge list.
  const auto is_part = [](const std::string& name) {
    return name.ends_with(kSuffixes[0]) || ends_with_any_case(name, kSuffixes[1]);
  };
  return input.has_stem(kSuffixes) && std::any_of(input.names().begin(), input.names().end(), is_part);
}

}  // namespace

Format format() { return {"tu", recognises, read, {}, write_tu}; }

}  // namespace napgnn::formats::tu
