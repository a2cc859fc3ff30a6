#include "nn/blocks.hpp"

#include "backend/reducers.hpp"
#include "core/fail.hpp"
#include "ops/edges.hpp"
#include "ops/pooling.hpp"
#include "ops/slicing.hpp"

namespace napgnn {
namespace {

class MappedLayer final : public Block {
 public:
  MappedLayer(Parameters& parameters, const std::string& prefix, const BlockConfig& config,
              std::unique_ptr<Block> layer)
      : layer_(std::move(layer)), mix_(parameters, prefix + "mix", config.dim, config.dim) {}

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    return mix_(layer_->forward(x, batch, pass));
  }

 private:
  std::unique_ptr<Block> layer_;
  Linear mix_;
};

}  // namespace

EdgeData edge_data(const InputLinear& map, const GraphBatch& batch) {
  const Tensor features = map(batch.edges);
  return {features, batch.edge_weights, features ? batch.edge_types : std::nullopt};
}

Tensor own_rows(const Tensor& x, const GraphBatch& batch) {
  return take_rows(x, 0, batch.graph.num_receivers());
}

Tensor whole_degrees(const GraphBatch& batch) {
  if (!batch.whole_degrees) return degree_column(batch.graph);
  return {batch.graph.backend(), batch.graph.num_senders(), 1, batch.whole_degrees->edges};
}

MakeBlock with_linear_map(MakeBlock make_layer) {
  return [make_layer = std::move(make_layer)](Parameters& parameters, const std::string& prefix,
                                              const BlockConfig& config) {
    return std::make_unique<MappedLayer>(parameters, prefix, config, make_layer(parameters, prefix, config));
  };
}

SignedPool::SignedPool(Parameters& parameters, const std::string& prefix, const BlockConfig& config,
                       Reducer reducer)
    : reducer_(reducer) {
  if (is_needed(config, reducer))
    weight_ = parameters.matrix(prefix + "signed.weight", config.dim, config.dim, config.dim);
}

bool SignedPool::is_needed(const BlockConfig& config, Reducer reducer) {
  return config.directed && !selects(reducer);
}

Tensor SignedPool::add_to(const Tensor& sum, const Tensor& x, const GraphBatch& batch, EdgeData edges) const {
  if (!weight_) return sum;
  if (!batch.edge_signs) fail("SignedPool", "a directed model needs the sign of each edge");
  edges.weights = batch.edge_signs;
  return add(sum, linear(pool(batch.graph, reducer_, x, edges), weight_));
}

Pooling::Pooling(Parameters& parameters, const std::string& prefix, const BlockConfig& config,
                 Reducer reducer)
    : reducer_(reducer),
      edge_(parameters, prefix + "edge", config.edge_inputs, config.dim, Section::kEdgeInput),
      signed_(parameters, prefix, config, reducer) {}

Tensor Pooling::operator()(const Tensor& x, const GraphBatch& batch) const {
  const EdgeData edges = edge_data(edge_, batch);
  return signed_.add_to(pool(batch.graph, reducer_, x, edges), x, batch, edges);
}

}  // namespace napgnn
