#include "tasks/graph/neighbor_sampler.hpp"

#include <algorithm>

namespace napgnn {

Tensor SampledBatch::outputs(const Network& network, Pass& pass) const {
  Tensor x = network.encode(inputs, pass);
  for (size_t layer = 0; layer < parts.size(); ++layer)
    x = network.blocks()[layer]->forward(x, parts[layer], pass);
  return network.head(x, pairs);
}

SampledBatch whole_graph_for(Backend& backend, const EncodedGraphs& graphs, int64_t layers,
                             std::vector<int64_t> targets) {
  // Ascending runs keep the locality of the graph's own order.
  std::vector<int64_t> nodes = targets;
  for (int64_t node = 0; node < graphs.data().num_nodes(); ++node) {
    if (!std::binary_search(targets.begin(), targets.end(), node)) nodes.push_back(node);
  }
  Neighborhoods neighborhoods(graphs);
  SampledBatch batch = {nodes, graphs.nodes().gather(nodes).on(backend)};
  if (layers > 1) batch.parts.resize(layers - 1, neighborhoods.part_for(nodes, {}).on(backend));
  batch.parts.push_back(neighborhoods.part_for(nodes, {}, std::ssize(targets)).on(backend));
  return batch;
}

NeighborSampler::NeighborSampler(const EncodedGraphs& graphs, const NetworkConfig& network, int64_t fanout,
                                 uint64_t seed)
    : graphs_(graphs),
      neighborhoods_(graphs),
      layers_(network.layers),
      sampling_{fanout, seed, checked_aggregator(network.aggregator, network.block).growth} {}

NeighborSampler::Drawn NeighborSampler::draw(Neighborhoods& neighborhoods, int64_t step,
                                             std::vector<int64_t> nodes) const {
  Random keys(sampling_.key, Stream::kNeighbors, step);
  std::vector<GraphPart> parts(layers_);
  for (auto part = parts.rbegin(); part != parts.rend(); ++part)
    *part = neighborhoods.part_for(nodes, {sampling_.fanout, keys.word(), sampling_.growth});
  HostInputs inputs = graphs_.nodes().gather(nodes);
  return {std::move(nodes), std::move(inputs), std::move(parts)};
}

void NeighborSampler::prefetch(int64_t step, int64_t count,
                               const std::function<std::vector<int64_t>(int64_t)>& targets_of) {
  while (std::ssize(workers_) < count) workers_.push_back({neighborhoods_});
  for (int64_t later = step + 1; later <= step + count; ++later) {
    Worker& worker = workers_[later % count];
    if (worker.step == later && worker.drawn.valid()) continue;
    std::vector<int64_t> targets = targets_of(later);
    worker.drawn = {};
    worker.step = later;
    worker.drawn = std::async(std::launch::async | std::launch::deferred, &NeighborSampler::draw, this,
                              std::ref(worker.neighborhoods), later, std::move(targets));
  }
}

SampledBatch NeighborSampler::batch(Backend& backend, int64_t step, std::span<const int64_t> targets) {
  const auto ready = std::find_if(workers_.begin(), workers_.end(),
                                  [&](const Worker& one) { return one.step == step && one.drawn.valid(); });
  Drawn drawn = ready != workers_.end() ? ready->drawn.get()
                                        : draw(neighborhoods_, step, {targets.begin(), targets.end()});
  SampledBatch batch = {std::move(drawn.nodes), drawn.inputs.on(backend)};
  for (const GraphPart& part : drawn.parts) batch.parts.push_back(part.on(backend));
  return batch;
}

}  // namespace napgnn
