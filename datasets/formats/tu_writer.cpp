#include "datasets/formats/tu_writer.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/edges.hpp"
#include "datasets/io/output.hpp"
#include "datasets/transforms/edge_counts.hpp"

namespace napgnn::formats::tu {
namespace {

using Columns = std::vector<const Column*>;

/// TU's labels are integers, so other categories are written as their positions.
bool named_by_integers(const Column& column) {
  return std::all_of(column.categories.begin(), column.categories.end(),
                     [](const std::string& name) { return plain_integer(name).has_value(); });
}

void write_columns(const std::filesystem::path& path, const Columns& columns) {
  if (columns.empty()) return;
  std::vector<bool> coded;
  for (const Column* column : columns) coded.push_back(!named_by_integers(*column));
  TextOutput out(path);
  for (int64_t row = 0; row < columns[0]->rows(); ++row) {
    for (size_t c = 0; c < columns.size(); ++c) {
      for (int64_t i = 0; i < columns[c]->width; ++i) {
        const std::string text = value_text(*columns[c], row * columns[c]->width + i);
        out << (c + i == 0 ? "" : ", ")
            << (text.empty() ? "nan"
                : coded[c]   ? std::to_string(columns[c]->codes[row])
                             : text);
      }
    }
    out << "\n";
  }
  out.commit();
}

void write_files(const Dataset& data, const Destination& destination, const Notify& notify) {
  FolderOutput folder(destination);
  std::vector<std::string> owned;
  const auto file = [&](const std::string& part) {
    return folder / owned.emplace_back(folder.name() + "_" + part + ".txt");
  };
  TextOutput edges(file("A"));
  for (int64_t e = 0; e < data.num_edges(); ++e) edges << data.src[e] + 1 << ", " << data.dst[e] + 1 << "\n";
  edges.commit();
  TextOutput graphs(file("graph_indicator"));
  for (int64_t node = 0, graph = 0; node < data.num_nodes(); ++node) {
    while (node >= data.node_offsets[graph + 1]) ++graph;
    graphs << graph + 1 << "\n";
  }
  graphs.commit();

  DroppedFields dropped(data, destination.path);
  Columns kept;
  std::vector<std::string> nameless;
  for (const Unit& unit : kUnits) {
    const bool of_graphs = unit.columns == &Dataset::graph_columns;
    Columns labels;
    Columns attributes;
    for (const Column& column : data.*unit.columns) {
      const bool as_label = of_graphs
                                ? column.is_label() && (column.categorical || column.role == Role::kFlagLabel)
                                : column.categorical;
      // Whatever is in the files of nodes and edges comes back as an input, and graph attributes alone as the
      // label.
      const bool fits =
          of_graphs ? column.is_label() : column.role != Role::kAttribute || !column.categorical;
      if (!fits) continue;
      (as_label ? labels : attributes).push_back(kept.emplace_back(&column));
      const bool usual = of_graphs ? column.name == kLabelName
                                   : column.role == Role::kFeature &&
                                         (column.name == kFeaturesName || column.name.starts_with("type"));
      if (!usual) nameless.push_back("'" + column.name + "'");
      if (!named_by_integers(column))
        dropped.add("the names of the categories of '" + column.name + "' (they are numbered)");
    }
    write_columns(file(unit.name + std::string("_labels")), labels);
    write_columns(file(unit.name + std::string("_attributes")), attributes);
  }
  if (!nameless.empty())
    dropped.add(concat("the names and roles of ", join(nameless), " (the values are written)"));
  dropped.add_columns(kept);
  dropped.add_node_ids();
  if (!data.graph_ids.empty() && !ids_count_from(data.graph_ids, 1)) dropped.add("the graphs' names");
  dropped.add_splits();
  dropped.report("TU", "", notify);
  folder.commit(owned);
}

}  // namespace

void write_tu(const Dataset& data, const Destination& destination, const Notify& notify) {
  if (data.node_offsets.end()[-2] == data.num_nodes())
    fail(destination.path.string(), "TU cannot hold a last graph that has no nodes");
  if (data.directed || count_edges(data).one_way == 0) return write_files(data, destination, notify);
  Dataset both_ways = data;
  prepare_edges(both_ways, {Flow::kOneWay, false, 1});
  notify(destination.path.string() +
         ": TU lists an undirected edge in both directions, so the reverses are added");
  write_files(both_ways, destination, notify);
}

}  // namespace napgnn::formats::tu
