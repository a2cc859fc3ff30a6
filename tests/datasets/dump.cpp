#include "dump.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "datasets/graph/labels.hpp"

namespace napgnn::test {
namespace {

template <class T>
std::string spaced(const std::vector<T>& values) {
  std::ostringstream text;
  text.precision(9);  // Tells any two floats apart.
  for (const T& value : values) text << ' ' << value;
  return text.str();
}

}  // namespace

std::string dump(const Column& column) {
  constexpr std::array kRoles = {" feature ", " label ", " flags ", " weight ", " attribute "};
  const std::string head = column.name + kRoles[static_cast<size_t>(column.role)];
  return column.categorical ? concat(head, "{", join(column.categories, "|"), "}:", spaced(column.codes))
                            : concat(head, column.width, ":", spaced(column.numbers));
}

std::string dump_edges(const Dataset& data) {
  std::vector<std::string> edges(data.num_edges());
  for (size_t e = 0; e < edges.size(); ++e) edges[e] = concat(data.src[e], ">", data.dst[e]);
  return join(edges, " ");
}

std::string dump(const Dataset& data) {
  std::string text = concat("offsets", spaced(data.node_offsets), " /", spaced(data.edge_offsets), "\n",
                            data.directed ? "directed " : "undirected ", dump_edges(data), "\n");
  if (!data.node_ids.empty()) text += "nodes " + join(data.node_ids, "|") + "\n";
  if (!data.graph_ids.empty()) text += "graphs " + join(data.graph_ids, "|") + "\n";
  for (const Column& column : data.node_columns) text += "node " + dump(column) + "\n";
  for (const Column& column : data.edge_columns) text += "edge " + dump(column) + "\n";
  for (const Column& column : data.graph_columns) text += "graph " + dump(column) + "\n";
  for (const Split& split : data.splits) {
    text += concat(level_name(split.level), " split", spaced(split.train), " /", spaced(split.val), " /",
                   spaced(split.test), "\n");
  }
  return text;
}

}  // namespace napgnn::test
