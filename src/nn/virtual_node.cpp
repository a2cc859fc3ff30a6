#include "nn/virtual_node.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "ops/pooling.hpp"

namespace napgnn {

VirtualNode::VirtualNode(Parameters& parameters, int64_t dim, int64_t layers)
    : start_(parameters.constant("virtual.start", dim, 0)) {
  for (int64_t layer = 0; layer + 1 < layers; ++layer) {
    const std::string prefix = concat("virtual.", layer, ".");
    updates_.push_back({{parameters, prefix + "first", dim, 2 * dim},
                        {parameters, prefix + "norm1", 2 * dim},
                        {parameters, prefix + "second", 2 * dim, dim},
                        {parameters, prefix + "norm2", dim}});
  }
}

VirtualNode::State VirtualNode::start(const GraphBatch& batch) const {
  if (!batch.complete) fail("VirtualNode", "it needs to know each graph's nodes");
  const int64_t count = batch.complete->num_graphs();
  std::vector<int32_t> graphs;
  for (int32_t graph = 0; graph < count; ++graph) graphs.resize(batch.complete->offsets()[graph + 1], graph);
  std::vector<int32_t> nodes(graphs.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  Backend& backend = start_.backend();
  return {Graph(backend, count, std::ssize(nodes), graphs, nodes), Graph::segments(backend, count, graphs),
          affine(Tensor::filled(backend, count, 1, 1), start_)};
}

Tensor VirtualNode::exchange(const Tensor& x, size_t layer, State& state) const {
  Tensor informed = add(x, pool(state.to_nodes, Reducer::kSum, state.rows));
  if (layer >= updates_.size()) return informed;
  const Update& update = updates_[layer];
  const RowSteps relu = {.activation = Activation::kRelu};
  state.rows =
      chain_rows(add(state.rows, segment_pool(state.to_graphs, Reducer::kSum, informed)),
                 {update.first.then(update.norm1.then(relu)), update.second.then(update.norm2.then(relu))});
  return informed;
}

}  // namespace napgnn
