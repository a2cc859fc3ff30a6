#include "nn/plain_block.hpp"

namespace napgnn {
namespace {

class PlainBlock final : public Block {
 public:
  PlainBlock(const Aggregator& aggregator, Parameters& parameters, const std::string& prefix,
             const BlockConfig& config, PlainParts parts)
      : layer_(aggregator.make_layer(parameters, prefix, config)),
        adds_input_(parts.skip == PlainParts::Skip::kIdentity),
        activation_(parts.activates ? Activation::kRelu : Activation::kIdentity) {
    if (parts.skip == PlainParts::Skip::kLearned)
      skip_.emplace(parameters, prefix + "skip", config.dim, config.dim);
    if (parts.norm == PlainParts::Norm::kLayer) layer_norm_ = {parameters, prefix + "norm", config.dim};
    if (parts.norm == PlainParts::Norm::kBatch) batch_norm_.emplace(parameters, prefix + "norm", config.dim);
  }

  Tensor forward(const Tensor& x, const GraphBatch& batch, Pass& pass) const override {
    Tensor sum = layer_->forward(x, batch, pass);
    if (skip_) sum = chain_rows(own_rows(x, batch), {skip_->then({.residual = sum})});
    if (adds_input_) sum = add(sum, own_rows(x, batch));
    if (batch_norm_) sum = (*batch_norm_)(sum);
    return layer_norm_(sum, {.activation = activation_, .dropout = pass.dropout.next()});
  }

 private:
  std::unique_ptr<Block> layer_;
  bool adds_input_;
  Activation activation_;
  std::optional<Linear> skip_;
  LayerNorm layer_norm_;
  std::optional<BatchNorm> batch_norm_;
};

}  // namespace

std::unique_ptr<Block> make_block(const Aggregator& aggregator, Parameters& parameters,
                                  const std::string& prefix, const BlockConfig& config) {
  if (!config.plain) return aggregator.make_block(parameters, prefix, config);
  return std::make_unique<PlainBlock>(aggregator, parameters, prefix, config, *config.plain);
}

}  // namespace napgnn
