#include "reasoning/witness/network.hpp"

#include <algorithm>

#include "core/hash.hpp"
#include "core/system_memory.hpp"
#include "ops/dense.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/loss.hpp"
#include "ops/pooling.hpp"
#include "ops/row_chain.hpp"
#include "ops/slicing.hpp"
#include "ops/witness.hpp"
#include "reasoning/witness/features.hpp"

namespace napgnn::reasoning {
namespace {

constexpr int64_t kEmbeddingWidth = 32;
const RowSteps kGelu = {.activation = Activation::kGeluTanh};

int64_t readout_width(ProbeKind kind, int64_t dim) {
  if (kind == kEdgePointer) return 2 * dim;
  if (kind == kEdgeMask) return 2;
  return kind.type == ProbeType::kCategorical ? kind.classes : 1;
}

}  // namespace

std::vector<const Sample*> checked_batch(std::span<const Sample> samples, int64_t dim, int64_t kept_loops) {
  if (samples.empty()) fail("reasoner", "the batch has no samples");
  std::vector<const Sample*> addresses;
  for (const Sample& sample : samples) {
    if (sample.sparse() || sample.num_nodes != samples.front().num_nodes)
      fail("reasoner", "the samples of a witness model's batch must be dense, and of one size");
    addresses.push_back(&sample);
  }
  constexpr double kRowsOfLoop = 12;
  const auto pairs = static_cast<double>(std::ssize(samples) * samples.front().num_edges());
  check_memory(concat("a pass on ", samples.front().num_nodes, " nodes takes"),
               pairs * kRowsOfLoop * static_cast<double>(dim * (kept_loops + 1)) * sizeof(float),
               "use fewer nodes, or a smaller --batch-size or --dim");
  return addresses;
}

WitnessReasoner::Affine WitnessReasoner::make_affine(const std::string& name, int64_t in, int64_t out,
                                                     uint64_t seed, Section section) {
  Affine map = {own_parameters().matrix(name + ".weight", out, in, in, section),
                own_parameters().constant(name + ".bias", out, 0, section)};
  Random random(seed, Stream::kWeights, Hash().add(name).value());
  std::vector<float> values(in * out);
  for (float& value : values)
    value = static_cast<float>(random.normal() / std::sqrt(static_cast<double>(in)));
  map.weight.assign(values);
  return map;
}

WitnessReasoner::WitnessReasoner(Backend& backend, Config given, std::vector<Signature> signatures,
                                 std::vector<Reading> readings, uint64_t seed)
    : Model(backend, std::move(given), std::move(signatures), seed), readings_(std::move(readings)) {
  const int64_t dim = config().dim;
  norm_ = {Tensor::filled(backend, 1, dim, 1), Tensor::filled(backend, 1, dim, 0), 1e-6F};
  judge_ = make_affine("judge", dim, 2 * dim, seed, Section::kBody);
  gate_ = make_affine("gate", dim, dim, seed, Section::kBody);
  out_ = make_affine("out", dim, dim, seed, Section::kBody);
  up_ = make_affine("up", dim, 2 * dim, seed, Section::kBody);
  down_ = make_affine("down", 2 * dim, dim, seed, Section::kBody);
  std::vector<float> spread(dim / 2);
  for (size_t c = 0; c < spread.size(); ++c)
    spread[c] = static_cast<float>(c) / static_cast<float>(spread.size() - 1);
  theta_ = own_parameters().constant("theta", dim / 2, 0);
  theta_.assign(spread);
  own_parameters().spare_last();

  for (size_t a = 0; a < algorithms().size(); ++a) {
    const Signature& algorithm = algorithms()[a];
    const std::string prefix = prefix_of(algorithm);
    const Features widths = feature_widths(algorithm.probes, readings_[a]);
    const auto input = [&](const char* name, int64_t in, int64_t out) {
      return make_affine(prefix + name, in, out, seed, Section::kInput);
    };
    Ends& ends = ends_.emplace_back(Ends{input("pair_hidden", widths.pair_width, kEmbeddingWidth),
                                         input("pair_out", kEmbeddingWidth, dim),
                                         input("pair_direct", widths.pair_width, dim),
                                         input("node_hidden", widths.node_width, kEmbeddingWidth),
                                         input("first", widths.node_width + kEmbeddingWidth, dim),
                                         input("second", widths.node_width + kEmbeddingWidth, dim)});
    for (const Probe& probe : algorithm.probes) {
      const int64_t in = probe.location == Location::kGraph && !is_pointer(probe) ? 2 * dim : dim;
      ends.outputs.push_back(probe.stage != Stage::kOutput
                                 ? Affine()
                                 : make_affine(concat(prefix, "output.", probe.name), in,
                                               readout_width(probe, dim), seed, Section::kHead));
    }
  }
}

int64_t WitnessReasoner::loops_for(size_t algorithm, int64_t nodes) const {
  return std::max<int64_t>(config().loops,
                           std::llround(readings_[algorithm].loops_per_node * static_cast<double>(nodes)));
}

Tensor WitnessReasoner::embed(size_t algorithm, const SampleBatch& batch,
                              std::span<const Sample> samples) const {
  const Ends& ends = ends_[algorithm];
  const Features features = features_of(algorithms()[algorithm].probes, readings_[algorithm], samples);
  const Tensor pairs(batch.backend(), batch.pairs().num_edges(), features.pair_width, features.pairs);
  const Tensor plain(batch.backend(), batch.num_nodes(), features.node_width, features.nodes);
  const Tensor nodes =
      join_columns({plain, chain_rows(plain, {{ends.node_hidden.weight, ends.node_hidden.bias, kGelu}})});
  Tensor state = add(from_receivers(batch.pairs(), linear(nodes, ends.first.weight, ends.first.bias)),
                     from_senders(batch.pairs(), linear(nodes, ends.second.weight, ends.second.bias)));
  state = chain_rows(pairs, {{ends.pair_direct.weight, ends.pair_direct.bias, {.residual = state}}});
  return chain_rows(pairs, {{ends.pair_hidden.weight, ends.pair_hidden.bias, kGelu},
                            {ends.pair_out.weight, ends.pair_out.bias, {.residual = state}}});
}

Tensor WitnessReasoner::loop(const Tensor& state, int64_t nodes) const {
  const Tensor normed = transform_rows(state, norm_);
  const Tensor found = witness(linear(normed, judge_.weight, judge_.bias), theta_, nodes);
  const Tensor updated =
      add_gated(state, linear(normed, gate_.weight, gate_.bias), linear(found, out_.weight, out_.bias));
  return chain_rows(
      updated,
      {{.steps = norm_}, {up_.weight, up_.bias, kGelu}, {down_.weight, down_.bias, {.residual = updated}}});
}

Tensor WitnessReasoner::read_out(const Probe& probe, const Affine& map, const SampleBatch& batch,
                                 const Tensor& normed) const {
  const int64_t n = batch.samples().front()->num_nodes;
  const auto mapped = [&](const Tensor& x) { return linear(x, map.weight, map.bias); };
  if (kEdgePointer == probe) return pivot_logits(mapped(normed), n);
  if (kEdgeMask == probe) {
    // Each direction adds a term, so a symmetric answer is easy to learn, and any other is possible.
    const Tensor terms = mapped(normed);
    return add(take_columns(terms, 0, 1), batch.transposed(take_columns(terms, 1, 1)));
  }
  if (probe.location == Location::kEdge) return mapped(normed);
  if (probe.location == Location::kNode && is_pointer(probe))
    return fold_column(mapped(normed), batch.num_nodes());
  if (probe.location == Location::kGraph && !is_pointer(probe)) {
    std::vector<int32_t> owners(normed.rows());
    for (size_t pair = 0; pair < owners.size(); ++pair) owners[pair] = static_cast<int32_t>(pair / (n * n));
    const Graph members = Graph::segments(batch.backend(), batch.num_samples(), owners);
    return mapped(join_columns(
        {segment_pool(members, Reducer::kMean, normed), segment_pool(members, Reducer::kMax, normed)}));
  }
  std::vector<int32_t> diagonal(batch.num_nodes());
  for (int64_t node = 0; node < batch.num_nodes(); ++node)
    diagonal[node] = static_cast<int32_t>(node * n + node % n);
  const Tensor of_nodes = mapped(pick_rows(normed, diagonal));
  return probe.type == ProbeType::kMaskOne || is_pointer(probe) ? fold_column(of_nodes, batch.num_samples())
                                                                : of_nodes;
}

std::vector<Tensor> WitnessReasoner::logits(size_t algorithm, const SampleBatch& batch,
                                            const Tensor& state) const {
  const std::vector<Probe>& probes = algorithms()[algorithm].probes;
  const Tensor normed = transform_rows(state, norm_);
  std::vector<Tensor> all(probes.size());
  for (size_t i = 0; i < probes.size(); ++i) {
    if (probes[i].stage == Stage::kOutput)
      all[i] = read_out(probes[i], ends_[algorithm].outputs[i], batch, normed);
  }
  return all;
}

Tensor WitnessReasoner::loss(size_t algorithm, std::span<const Sample> samples, int64_t loops,
                             std::span<const Sample> whole_batch, Tensor state) const {
  const std::vector<const Sample*> addresses = checked_batch(samples, config().dim, loops);
  const SampleBatch batch(parameters().backend(), addresses);
  if (!state) state = embed(algorithm, batch, samples);
  for (int64_t i = 0; i < loops; ++i) state = loop(state, samples.front().num_nodes);
  const std::vector<Tensor> all = logits(algorithm, batch, state);
  Tensor total;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i]) continue;
    const Probe& probe = algorithms()[algorithm].probes[i];
    const Scaling& scaling = readings_[algorithm].scalings[i];
    const bool is_number = probe.type == ProbeType::kScalar;
    std::vector<float> targets;
    for (const Sample& sample : samples) {
      for (const float value : sample.values[i])
        targets.push_back(is_number           ? static_cast<float>((value - scaling.shift) / scaling.unit)
                          : value == kIgnored ? NAN
                                              : value);
    }
    const Tensor term = napgnn::loss(is_number                        ? Loss::kSquaredError
                                     : probe.type == ProbeType::kMask ? Loss::kBinaryCrossEntropy
                                                                      : Loss::kCrossEntropy,
                                     all[i], Tensor(batch.backend(), std::ssize(targets), 1, targets),
                                     cell_weight(probe, i, whole_batch.empty() ? samples : whole_batch));
    total = total ? add(total, term) : term;
  }
  return total;
}

std::vector<Answer> WitnessReasoner::decode(size_t algorithm, const SampleBatch& batch,
                                            const Tensor& state) const {
  const std::vector<Probe>& probes = algorithms()[algorithm].probes;
  const std::vector<Tensor> all = logits(algorithm, batch, state);
  std::vector<Answer> answers(batch.num_samples(), Answer(probes.size()));
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i]) continue;
    const Scaling& scaling = readings_[algorithm].scalings[i];
    std::vector<std::vector<float>> cells = batch.hardened(probes[i], all[i]);
    for (size_t b = 0; b < answers.size(); ++b) {
      answers[b][i] = std::move(cells[b]);
      if (probes[i].type != ProbeType::kScalar) continue;
      for (float& value : answers[b][i]) value = static_cast<float>(value * scaling.unit + scaling.shift);
    }
  }
  return answers;
}

Tensor WitnessReasoner::state_after(size_t algorithm, std::span<const Sample> samples, int64_t loops) const {
  const std::vector<const Sample*> addresses = checked_batch(samples, config().dim, 0);
  Tensor state = embed(algorithm, {parameters().backend(), addresses}, samples);
  for (int64_t i = 0; i < loops; ++i) state = loop(state, samples.front().num_nodes);
  return state;
}

std::vector<Answer> WitnessReasoner::predict(const Signature& data, std::span<const Sample> samples) const {
  const size_t algorithm = trained_on(data);
  const std::vector<const Sample*> addresses = checked_batch(samples, config().dim, 0);
  return decode(algorithm, {parameters().backend(), addresses},
                state_after(algorithm, samples, loops_for(algorithm, samples.front().num_nodes)));
}

}  // namespace napgnn::reasoning
