#include "nn/aggregators.hpp"

#include "core/fail.hpp"
#include "core/names.hpp"
#include "nn/attention_variants.hpp"
#include "nn/message_layers.hpp"
#include "nn/paper_blocks.hpp"

namespace napgnn {
namespace {

std::vector<Aggregator> built_in_aggregators() {
  std::vector<Aggregator> table = paper_aggregators();
  for (Aggregator& layer : message_layers()) {
    if (!layer.make_layer) layer.make_layer = layer.make_block;
    layer.make_block = in_matched_block(layer.make_block);
    table.push_back(layer);
  }
  for (Aggregator& variant : attention_variants()) {
    variant.make_block = in_attention_block(variant.make_layer);
    table.push_back(variant);
  }
  return table;
}

std::vector<Aggregator>& registry() {
  static std::vector<Aggregator> table = built_in_aggregators();
  return table;
}

}  // namespace

const std::vector<Aggregator>& aggregators() { return registry(); }

void register_aggregator(Aggregator aggregator) {
  for (const Aggregator& known : registry()) {
    if (known.name == aggregator.name) fail("register_aggregator", "the name '", known.name, "' is taken");
  }
  registry().push_back(std::move(aggregator));
}

const Aggregator& checked_aggregator(const std::string& name, const BlockConfig& config) {
  const Aggregator& aggregator = find_named(aggregators(), "aggregator", name);
  if ((aggregator.has_heads || config.global) && (config.heads < 1 || config.dim % config.heads != 0)) {
    fail_usage(config.heads, " heads do not divide the width ", config.dim, "; change --heads or --dim");
  }
  if (config.plain && (!aggregator.make_layer || config.global))
    fail_usage(config.global ? "--global" : name, " needs --block paper");
  return aggregator;
}

}  // namespace napgnn
