// A line an edge: two ids, and perhaps a weight and more. SNAP, KONECT and NetworkX write these.

#include "core/csv.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/output.hpp"

namespace napgnn::formats::edgelist {
namespace {

Dataset parse(const TextFile& file, const ReadOptions& given, const Notify& notify) {
  ReadOptions options = given;
  if (ColumnLayout(file.text(), file.place()).present()) {
    if (options.delimiter == 0) options.delimiter = '\t';
    if (!options.header) options.header = false;
  }
  return read_edge_table(file, false, options, notify);
}

void write(const Dataset& data, const Destination& destination, const Notify& notify) {
  if (data.num_edges() == 0)
    fail(destination.path.string(), "an edge list cannot hold a graph with no edges");
  DroppedFields dropped(data, destination.path);
  const Column* const weight = dropped.edge_value();
  dropped.add_isolated_nodes();
  dropped.add_columns({weight});
  dropped.add_graphs();
  dropped.add_splits();
  const bool named = can_be_keys(data.node_ids);
  if (!named && !data.node_ids.empty())
    dropped.add("node ids that are repeated or empty (nodes are numbered instead)");
  dropped.report("an edge list", "", notify);
  const auto id = [&](int32_t node) {
    return named ? csv_field(data.node_ids[node], needs_quotes(data.node_ids[node])) : std::to_string(node);
  };
  TextOutput out(destination);
  out << "# napgnn-layout-1\n# " << (data.directed ? "Directed" : "Undirected") << " graph\n# source\ttarget"
      << (weight != nullptr ? "\tweight\n" : "\n");
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    out << id(data.src[e]) << "\t" << id(data.dst[e]);
    if (weight != nullptr) out << "\t" << value_text(*weight, e);
    out << "\n";
  }
  out.commit();
}

}  // namespace

Format format() {
  return {"edgelist", nullptr, read_text<parse>, {".edgelist", ".edges", ".txt", ".el", ".ncol"}, write};
}

}  // namespace napgnn::formats::edgelist
