#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "core/version.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/formats/common/fields.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/transforms/split_columns.hpp"
#include "datasets/transforms/transforms.hpp"

namespace napgnn {
namespace {

constexpr std::string_view kMarker = "napgnn-layout-";
constexpr size_t kLatestMarker = 64;  // Past an XML declaration, and before any of a user's text.

std::string percent_decoded(std::string_view code) {
  std::string text;
  for (size_t at = 0; at < code.size(); ++at) {
    unsigned char byte = 0;
    const bool escape = code[at] == '%' && at + 2 < code.size() &&
                        std::from_chars(&code[at + 1], &code[at + 1] + 2, byte, 16).ec == std::errc() &&
                        byte != 0;
    text += escape ? static_cast<char>(byte) : code[at];
    at += escape ? 2 : 0;
  }
  return text;
}

/// A unit's columns as the file has them. Those that are taken leave a column with no name behind.
class FileColumns {
 public:
  explicit FileColumns(std::vector<Column> columns) : columns_(std::move(columns)) {
    for (Column& column : columns_) by_name_[column.name] = &column;
  }

  /// Nothing if the file has none of the entry's fields, as when someone has removed them.
  std::optional<Column> gather(const ColumnLayout::Entry& entry, const std::string& place) {
    if (entry.width <= 1) {
      std::optional<Column> column = take(entry.field);
      if (!column || column->width != 1) return column;
      return entry.width == 0 ? as_categories(*column) : as_numbers(*column, place);
    }
    // A field whose values are all missing may be absent, but a width far past the file's is false.
    if (entry.width > 16 * std::ssize(columns_)) return std::nullopt;
    std::vector<Column> parts;
    std::vector<const Column*> order(entry.width);
    parts.reserve(entry.width);
    for (int64_t i = 0; i < entry.width; ++i) {
      if (const std::optional<Column> part = take(concat(entry.field, "_", i)))
        order[i] = &parts.emplace_back(as_numbers(*part, place));
    }
    if (parts.empty()) return std::nullopt;
    const Column gap = Column::of_numbers("", Role::kAttribute, 1, std::vector<float>(parts[0].rows(), NAN));
    std::replace(order.begin(), order.end(), static_cast<const Column*>(nullptr), &gap);
    return join_numbers(entry.name, Role::kAttribute, order);
  }

  std::vector<Column> rest() && {
    std::erase_if(columns_, [](const Column& column) { return column.name.empty(); });
    return std::move(columns_);
  }

 private:
  std::optional<Column> take(const std::string& name) {
    const auto entry = by_name_.extract(name);
    if (entry.empty()) return std::nullopt;
    return std::exchange(*entry.mapped(), {});
  }

  std::vector<Column> columns_;
  std::map<std::string, Column*> by_name_;
};

void place_column(Dataset& data, const ColumnLayout::Entry& entry, Column column, const std::string& place,
                  const Notify& notify) {
  const bool on_nodes = entry.unit == "node";
  if (entry.role == "split" && entry.unit != "edge") {
    data.splits.push_back(split_of(column, on_nodes ? Level::kNode : Level::kGraph, place));
  } else if (entry.role == "ids" && entry.unit != "edge") {
    std::vector<std::string> ids(column.rows());
    for (int64_t row = 0; row < column.rows(); ++row) ids[row] = value_text(column, row);
    (on_nodes ? data.node_ids : data.graph_ids) = std::move(ids);
  } else {
    const auto role = std::find(role_names().begin(), role_names().end(), entry.role);
    if (role == role_names().end()) fail(place, "its layout has the unknown role ", excerpt(entry.role));
    column.name = entry.name;
    column.role = static_cast<Role>(role - role_names().begin());
    if (column.role == Role::kWeight) make_weight(column, place, notify);
    (on_nodes               ? data.node_columns
     : entry.unit == "edge" ? data.edge_columns
                            : data.graph_columns)
        .push_back(std::move(column));
  }
}

}  // namespace

ColumnLayout::ColumnLayout(std::string_view text, std::string place) : place_(std::move(place)) {
  const size_t start = text.substr(0, kLatestMarker + kMarker.size()).find(kMarker);
  if (start == text.npos) return;
  text.remove_prefix(start + kMarker.size());
  const std::vector<std::string> words = split_at(text.substr(0, text.find_first_of("\r\n\"-")), ' ');
  if (words.empty() || !plain_integer(words[0])) return;
  check_format_version(place_, "its layout", plain_integer(words[0]).value_or(0), 2);
  present_ = true;
  for (const std::string& word : words) {
    const std::vector<std::string> parts = split_at(word, ':');
    if (parts.size() <= 1) {
      words_.push_back(word);
      continue;
    }
    const int64_t width = parts.size() < 4 ? -1 : plain_integer(parts[2]).value_or(-1);
    if (width < 0) fail(place_, "its layout is damaged at ", excerpt(word), "; remove that line");
    entries_.push_back({parts[0], parts[1], percent_decoded(parts.back()), percent_decoded(parts[3]), width});
  }
}

bool ColumnLayout::says(std::string_view word) const {
  return std::find(words_.begin(), words_.end(), word) != words_.end();
}

ReadOptions ColumnLayout::inform(ReadOptions options) const {
  options.own_file = present_;
  for (const Entry& entry : entries_) {
    if (entry.width == 0)
      options.text_columns.insert(text_column_key(entry.unit == "graphs" ? "node" : entry.unit, entry.field));
  }
  return options;
}

void ColumnLayout::restore(Dataset& data, const Notify& notify) const {
  FileColumns nodes(std::exchange(data.node_columns, {}));
  FileColumns edges(std::exchange(data.edge_columns, {}));
  FileColumns graph(std::exchange(data.graph_columns, {}));
  std::optional<Column> graph_numbers;
  std::vector<std::pair<const Entry*, Column>> of_graphs;
  for (const Entry& entry : entries_) {
    FileColumns& fields = entry.unit == "edge" ? edges : entry.unit == "graph" ? graph : nodes;
    std::optional<Column> column = fields.gather(entry, place_);
    if (!column) continue;
    if (entry.unit == "graphs") {
      of_graphs.emplace_back(&entry, std::move(*column));
    } else if (entry.unit == "node" && entry.role == "graph") {
      graph_numbers = std::move(column);
    } else {
      place_column(data, entry, std::move(*column), place_, notify);
    }
  }
  const auto append = [&](std::vector<Column>& columns, std::vector<Column> rest) {
    if (&columns != &data.graph_columns)
      guess_roles(rest, &columns == &data.edge_columns && find_weight(data) == nullptr, place_, notify);
    std::move(rest.begin(), rest.end(), std::back_inserter(columns));
  };
  append(data.node_columns, std::move(nodes).rest());
  append(data.edge_columns, std::move(edges).rest());
  append(data.graph_columns, std::move(graph).rest());
  if (says("undirected") && data.src.empty()) data.directed = false;
  if (!graph_numbers || data.num_nodes() == 0) return;
  data.source = place_;
  if (graph_numbers->width != 1 || count_missing(*graph_numbers) > 0)
    fail(place_, "some nodes lack their graph's number");
  const std::vector<int64_t> members = divide_into_graphs(data, as_categories(*graph_numbers).codes);
  for (auto& [entry, column] : of_graphs) {
    select_rows(column, members);
    place_column(data, *entry, std::move(column), place_, notify);
  }
}

}  // namespace napgnn
