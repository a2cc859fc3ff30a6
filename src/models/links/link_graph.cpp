#include "models/links/link_graph.hpp"

#include "datasets/graph/types.hpp"

namespace napgnn {

LinkGraph::LinkGraph(EncodedGraphs graphs, const LinkEncoding& links)
    : inputs_(std::move(graphs)),
      links_(links),
      known_(links_in(data(), links), links),
      neighborhoods_(inputs_),
      relations_(link_relations(data(), links)) {
  std::vector<int32_t> found;
  for (int32_t node = 0; node < data().num_nodes(); ++node) {
    neighbors(node, found);
    degrees_.push_back(static_cast<int32_t>(found.size()));
  }
  for (const auto end : {&LinkEncoding::Relation::target, &LinkEncoding::Relation::source}) {
    for (const LinkEncoding::Relation& relation : links.relations) {
      const std::string& type = relation.*end;
      const auto [entry, is_new] = nodes_by_type_.try_emplace(type);
      candidates_.push_back(&entry->second);
      if (!is_new) continue;
      const std::vector<bool> owned = owned_rows(std::vector(type.empty() ? 0 : 1, type),
                                                 find_types(data().node_columns), data().num_nodes());
      for (int32_t node = 0; node < data().num_nodes(); ++node) {
        if (owned[node]) entry->second.push_back(node);
      }
    }
  }
}

std::span<const int32_t> LinkGraph::senders(int32_t node) const {
  return std::span(data().src).subspan(neighborhoods_.first_edge(node), neighborhoods_.degree(node));
}

bool LinkGraph::hears(int32_t node, int32_t sender) const {
  const std::span<const int32_t> all = senders(node);
  for (auto at = std::ranges::lower_bound(all, sender); at != all.end() && *at == sender; ++at) {
    if (!neighborhoods_.is_hidden(&*at - data().src.data())) return true;
  }
  return false;
}

void LinkGraph::neighbors(int32_t node, std::vector<int32_t>& found) const {
  found.clear();
  for (const int32_t& sender : senders(node)) {
    const bool repeats = !found.empty() && found.back() == sender;
    if (sender != node && !repeats && !neighborhoods_.is_hidden(&sender - data().src.data()))
      found.push_back(sender);
  }
}

void LinkGraph::common_neighbors(const Link& pair, std::vector<int32_t>& found) const {
  const bool source_is_smaller = degree(pair.source) < degree(pair.target);
  const int32_t larger = source_is_smaller ? pair.target : pair.source;
  neighbors(source_is_smaller ? pair.source : pair.target, found);
  std::erase_if(found, [&](int32_t node) { return node == larger || !hears(larger, node); });
}

void LinkGraph::append_edges_of(const Link& link, bool either_way, std::vector<int64_t>& edges) const {
  const Column* const directions = inputs_.is_directed() && !either_way ? find_directions(data()) : nullptr;
  for (const auto& [from, to] : {std::pair(link.source, link.target), {link.target, link.source}}) {
    const std::span<const int32_t> all = senders(to);
    for (auto at = std::ranges::lower_bound(all, from); at != all.end() && *at == from; ++at) {
      const int64_t edge = &*at - data().src.data();
      const bool is_along = directions == nullptr || (directions->numbers[edge] > 0) == (from == link.source);
      if (relations_[edge] == link.relation && is_along) edges.push_back(edge);
    }
  }
}

LinkGraph::Pairs LinkGraph::pairs(std::span<const Link> links, bool with_common_neighbors) const {
  Pairs pairs;
  std::vector<int32_t> common;
  for (const Link& link : links) {
    if (with_common_neighbors) common_neighbors(link, common);
    for (const int32_t node : common) {
      pairs.common.push_back(node);
      pairs.common_pairs.push_back(static_cast<int32_t>(pairs.src.size()));
      // A hub says less about its neighbours, as in Adamic and Adar's index.
      pairs.common_weights.push_back(1 / std::log1p(static_cast<float>(degree(node))));
    }
    pairs.src.push_back(link.source);
    pairs.dst.push_back(link.target);
    pairs.relations.push_back(link.relation);
  }
  return pairs;
}

PairBatch LinkGraph::Pairs::on(Backend& backend, int64_t nodes) const {
  return {.ends = Graph(backend, nodes, src, dst),
          .relations = relations,
          .common = Graph(backend, nodes, std::ssize(src), common, common_pairs),
          .common_weights = Tensor(backend, std::ssize(common), 1, common_weights)};
}

}  // namespace napgnn
