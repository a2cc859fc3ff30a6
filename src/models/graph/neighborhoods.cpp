#include "models/graph/neighborhoods.hpp"

#include <algorithm>
#include <numeric>

namespace napgnn {
namespace {

constexpr int32_t kNoPlace = -1;
constexpr size_t kLookAhead = 16;  // Edges whose cache misses are in flight at once.

/// Appends `count` of the `total` edges from `first`, in order, by Floyd's algorithm.
void choose_edges(Random random, int64_t first, int64_t total, int64_t count, std::vector<int64_t>& edges) {
  const int64_t start = std::ssize(edges);
  for (int64_t last = total - count; last < total; ++last) {
    const int64_t drawn = first + random.below(last + 1);
    const auto place = std::lower_bound(edges.begin() + start, edges.end(), drawn);
    if (place != edges.end() && *place == drawn) {
      edges.push_back(first + last);
    } else {
      edges.insert(place, drawn);
    }
  }
}

}  // namespace

GraphBatch GraphPart::on(Backend& backend) const {
  GraphBatch batch = {.graph = Graph(backend, num_senders, num_receivers, src, dst),
                      .edge_weights = weights ? Tensor(backend, std::ssize(src), 1, *weights) : Tensor(),
                      .whole_degrees = degrees,
                      .edge_signs = signs ? Tensor(backend, std::ssize(src), 1, *signs) : Tensor()};
  edges.set_as_edges(batch, src, dst);
  return batch;
}

Neighborhoods::Neighborhoods(const EncodedGraphs& graphs)
    : graphs_(graphs),
      offsets_(std::make_shared<int64_t[]>(graphs.data().num_nodes() + 1)),
      places_(graphs.data().num_nodes(), kNoPlace) {
  const std::vector<int32_t>& dst = graphs.data().dst;
  for (const int32_t node : dst) ++offsets_[node + 1];
  std::partial_sum(offsets_.get(), offsets_.get() + places_.size() + 1, offsets_.get());
  if (!graphs.edge_weights()) return;
  weight_sums_ = std::make_shared<float[]>(places_.size());
  for (size_t e = 0; e < dst.size(); ++e) weight_sums_[dst[e]] += (*graphs.edge_weights())[e];
}

void Neighborhoods::hide(std::span<const int64_t> edges) {
  is_hidden_.resize(graphs_.data().num_edges());
  for (const int64_t edge : hidden_) is_hidden_[edge] = 0;
  hidden_.clear();
  for (const int64_t edge : edges) {
    if (is_hidden_[edge] == 0) hidden_.push_back(edge);
    is_hidden_[edge] = 1;
  }
}

GraphPart Neighborhoods::part_for(std::vector<int64_t>& nodes, const Sampling& sampling,
                                  std::optional<int64_t> receivers) {
  GraphPart part = {.num_receivers = receivers.value_or(std::ssize(nodes))};
  for (auto place = static_cast<int32_t>(part.num_receivers); place < std::ssize(nodes); ++place)
    places_[nodes[place]] = place;
  const bool corrects = sampling.fanout > 0 && sampling.growth > 0;
  if (corrects || graphs_.edge_weights()) part.weights.emplace();
  std::vector<int64_t> edges;
  for (int32_t place = 0; place < part.num_receivers; ++place) {
    const int64_t node = nodes[place];
    if (place + kLookAhead < nodes.size()) __builtin_prefetch(&offsets_[nodes[place + kLookAhead]]);
    places_[node] = place;
    float factor = 1;
    if (sampling.fanout > 0 && degree(node) > sampling.fanout) {
      choose_edges(Random(sampling.key, Stream::kNeighbors, node), offsets_[node], degree(node),
                   sampling.fanout, edges);
      if (corrects)
        factor =
            std::pow(static_cast<float>(degree(node)) / static_cast<float>(sampling.fanout), sampling.growth);
    } else {
      edges.resize(edges.size() + degree(node));
      std::iota(edges.end() - degree(node), edges.end(), offsets_[node]);
    }
    if (!hidden_.empty()) {
      size_t kept = part.dst.size();
      for (size_t i = kept; i < edges.size(); ++i) {  // With no branch, since the hidden ones are random.
        edges[kept] = edges[i];
        kept += 1 - is_hidden_[edges[i]];
      }
      edges.resize(kept);
    }
    part.dst.resize(edges.size(), place);
    if (part.weights) part.weights->resize(edges.size(), factor);
  }

  part.src.resize(edges.size());
  for (size_t i = 0; i < edges.size(); ++i) part.src[i] = graphs_.data().src[edges[i]];
  for (size_t i = 0; i < edges.size(); ++i) {
    if (i + kLookAhead < edges.size()) __builtin_prefetch(&places_[part.src[i + kLookAhead]]);
    int32_t& place = places_[part.src[i]];
    if (place == kNoPlace) {
      place = static_cast<int32_t>(nodes.size());
      nodes.push_back(part.src[i]);
    }
    part.src[i] = place;
  }
  for (size_t i = 0; graphs_.edge_weights() && i < edges.size(); ++i)
    (*part.weights)[i] *= (*graphs_.edge_weights())[edges[i]];
  if (graphs_.is_directed())
    part.signs = graphs_.edge_signs(edges, part.weights ? std::span(*part.weights) : std::span<float>());
  part.edges = graphs_.edges().gather_by_type(edges);

  part.num_senders = std::ssize(nodes);
  part.degrees = {std::vector<float>(nodes.size()), std::vector<float>(nodes.size())};
  for (size_t i = 0; i < nodes.size(); ++i) {
    part.degrees.edges[i] = static_cast<float>(degree(nodes[i]));
    part.degrees.weights[i] = !weight_sums_ ? part.degrees.edges[i] : weight_sums_[nodes[i]];
  }
  for (size_t i = 0; i < hidden_.size(); ++i) {
    if (i + kLookAhead < hidden_.size()) __builtin_prefetch(&graphs_.data().dst[hidden_[i + kLookAhead]]);
    const int64_t edge = hidden_[i];
    const int32_t place = places_[graphs_.data().dst[edge]];
    if (place == kNoPlace) continue;
    part.degrees.edges[place] -= 1;
    part.degrees.weights[place] -= graphs_.edge_weights() ? (*graphs_.edge_weights())[edge] : 1;
  }
  for (const int64_t node : nodes) places_[node] = kNoPlace;
  return part;
}

}  // namespace napgnn
