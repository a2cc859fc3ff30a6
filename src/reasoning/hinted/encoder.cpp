#include "reasoning/hinted/encoder.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "ops/dense.hpp"
#include "ops/slicing.hpp"

namespace napgnn::reasoning {

Encoder::Encoder(Parameters& parameters, const std::string& prefix, const std::vector<Probe>& probes,
                 const Config& config, const Start& start)
    : backend_(&parameters.backend()), dim_(config.dim) {
  const bool reads_hints = find_named(hint_uses(), "use of hints", config.hints).encoded;
  for (size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    const bool hint = probe.stage == Stage::kHint;
    if (probe.stage == Stage::kOutput || (hint && !reads_hints)) continue;
    LinearMaker maker(parameters, start.seed, prefix + probe.name + "_enc_linear", Section::kInput);
    const bool narrow = hint && probe.type == ProbeType::kScalar && start.narrow_scalar_hints;
    Entry entry = {i, probe, is_pointer(probe) ? Location::kEdge : probe.location};
    entry.layers.push_back(
        maker.next(probe.type == ProbeType::kCategorical ? probe.classes : 1, dim_, narrow ? dim_ : 0));
    if (is_pointer(probe) && probe.location == Location::kEdge) entry.layers.push_back(maker.next(1, dim_));
    entries_.push_back(std::move(entry));
  }
}

bool Encoder::reads(size_t probe) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.probe == probe; });
}

/// A row for each channel of the locations `rows`, which is 0 unless it belongs to `encoded`; then the
/// biases.
Tensor Encoder::matrix(std::initializer_list<Location> rows, Location encoded) const {
  std::vector<Tensor> parts;
  Tensor bias = Tensor::filled(*backend_, 1, dim_, 0);
  for (const Location home : rows) {
    for (const Entry& entry : entries_) {
      if (entry.home != home) continue;
      for (const Linear& layer : entry.layers) {
        parts.push_back(home == encoded ? layer.weight
                                        : Tensor::filled(*backend_, layer.weight.rows(), dim_, 0));
        if (home == encoded) bias = add(bias, layer.bias);
      }
    }
  }
  parts.push_back(bias);
  return join_rows(parts);
}

Folding Encoder::folding() const {
  using enum Location;
  return {matrix({kNode, kGraph}, kNode), matrix({kNode, kGraph}, kGraph), matrix({kEdge}, kEdge)};
}

Channels Encoder::channels(const SampleBatch& batch, const std::vector<Tensor>& values) const {
  std::vector<Tensor> of_nodes, of_pairs, of_samples;
  for (const Entry& entry : entries_) {
    const Tensor& value = values[entry.probe];
    if (entry.home == Location::kEdge) {
      of_pairs.push_back(entry.layers.size() > 1 ? batch.pointer_means(value) : value);
    } else {
      (entry.home == Location::kNode ? of_nodes : of_samples).push_back(value);
    }
  }
  if (!of_samples.empty()) of_nodes.push_back(batch.to_nodes(join_columns(of_samples)));
  of_nodes.push_back(Tensor::filled(*backend_, batch.num_nodes(), 1, 1));
  of_pairs.push_back(Tensor::filled(*backend_, batch.pairs().num_edges(), 1, 1));
  return {join_columns(of_nodes), join_columns(of_pairs)};
}

Subgraph Encoder::adjacency(const SampleBatch& batch, const std::vector<Tensor>& values) const {
  std::vector<bool> linked(batch.pairs().num_edges());
  for (const Entry& entry : entries_) {
    const bool points = is_pointer(entry.kind) && entry.kind.location == Location::kNode;
    if (!points && entry.kind != kEdgeMask) continue;
    const std::vector<float> value = values[entry.probe].to_host();
    for (size_t pair = 0; pair < linked.size(); ++pair) {
      if (value[pair] + value[batch.reverses()[pair]] > (points ? 0.5F : 0.F)) linked[pair] = true;
    }
  }
  return batch.subgraph(linked);
}

}  // namespace napgnn::reasoning
