#include "tasks/links/negatives.hpp"

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/transforms/split_columns.hpp"
#include "tasks/graph/parts.hpp"

namespace napgnn {
namespace {

/// The rows for the part, or all if the table has no split.
std::vector<int64_t> rows_for(const PairTable& table, Part part) {
  const Dataset& rows = table.rows();
  const auto column = std::ranges::find_if(rows.edge_columns, is_meant_as_split);
  const RowParts parts = column == rows.edge_columns.end()
                             ? RowParts(rows.num_edges(), part)
                             : row_parts(split_of(*column, Level::kEdge, rows.source), rows.num_edges());
  std::vector<int64_t> found;
  for (int64_t row = 0; row < rows.num_edges(); ++row) {
    if (parts[row] != part) continue;
    if (std::min(table.links()[row].source, table.links()[row].target) < 0)
      fail(rows.source, "pair ", row + 1, ": ", table.unknown_end(row), " is not in the graph");
    found.push_back(row);
  }
  return found;
}

}  // namespace

std::vector<Link> draw_negatives(const LinkGraph& graph, std::span<const Link> links, const KnownLinks& known,
                                 const std::vector<bool>& usable, Random random) {
  constexpr int kMostTries = 100;
  std::map<const std::vector<int32_t>*, std::vector<int32_t>> pools;
  const auto draw = [&](const std::vector<int32_t>& all) {
    if (usable.empty()) return all[random.below(std::ssize(all))];
    const auto [pool, is_new] = pools.try_emplace(&all);
    if (is_new)
      std::ranges::copy_if(all, std::back_inserter(pool->second), [&](int32_t node) { return usable[node]; });
    return pool->second[random.below(std::ssize(pool->second))];
  };
  std::vector<Link> negatives;
  for (const Link& link : links) {
    for (int tries = 0; tries < kMostTries; ++tries) {
      const Link pair = {draw(graph.sources(link.relation)), draw(graph.candidates(link.relation)),
                         link.relation};
      if (pair.source == pair.target || known.contains(pair)) continue;
      negatives.push_back(pair);
      break;
    }
  }
  return negatives;
}

Negatives listed_negatives(const PairTable& table, Part part, std::span<const Link> positives,
                           const LinkGraph& graph) {
  const std::string& place = table.rows().source;
  std::vector<const Column*> replacements;
  for (const Column& column : table.rows().edge_columns) {
    const std::string name = lower_case(column.name);
    if ((name[0] == 't' || name[0] == 's') && plain_integer(name.substr(1))) replacements.push_back(&column);
  }
  const std::vector<int64_t> rows = rows_for(table, part);
  Negatives negatives = {.each = std::ssize(replacements)};
  if (replacements.empty() || rows.empty()) {
    for (const int64_t row : rows) negatives.pairs.push_back(table.links()[row]);
    return negatives;
  }
  const auto key = [directed = graph.links().directed](const Link& link) {
    return directed || link.source < link.target ? std::tuple(link.source, link.target, link.relation)
                                                 : std::tuple(link.target, link.source, link.relation);
  };
  std::map<std::tuple<int32_t, int32_t, int32_t>, int64_t> row_of;
  for (const int64_t row : rows) row_of.emplace(key(table.links()[row]), row);
  for (const Link& positive : positives) {
    const auto found = row_of.find(key(positive));
    if (found == row_of.end()) {
      fail(place, "it has no row for the ", kPartNames[part], " link from ",
           excerpt(own_id(graph.data(), positive.source)), " to ",
           excerpt(own_id(graph.data(), positive.target)), ", so it was made for another split");
    }
    for (const Column* column : replacements) {
      Link pair = table.links()[found->second];
      const bool is_target = lower_case(column->name)[0] == 't';
      const std::string id = value_text(*column, found->second);
      const int32_t node = table.find(pair.relation, is_target, id);
      if (node < 0)
        fail(place, "pair ", found->second + 1, ": the node ", excerpt(id), " in the column '", column->name,
             "' is not in the graph");
      (is_target ? pair.target : pair.source) = node;
      negatives.pairs.push_back(pair);
    }
  }
  return negatives;
}

}  // namespace napgnn
