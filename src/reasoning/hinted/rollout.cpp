#include "reasoning/hinted/rollout.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "ops/edge_network.hpp"
#include "ops/elementwise.hpp"
#include "ops/slicing.hpp"

namespace napgnn::reasoning {
namespace {

Tensor softened(const SampleBatch& batch, ProbeKind kind, const Tensor& logits) {
  if (kind.type == ProbeType::kMask) return sigmoid(logits);
  return probabilities(segment_log_softmax(batch.choices(kind), logits));
}

Tensor hardened(const SampleBatch& batch, ProbeKind kind, const Tensor& logits) {
  const std::vector<std::vector<float>> cells = batch.hardened(kind, logits);
  std::vector<float> values;
  for (size_t b = 0; b < cells.size(); ++b) SampleBatch::append(kind, *batch.samples()[b], cells[b], values);
  return batch.upload(kind, values);
}

void check_step_fits(std::span<const Sample> samples, const Config& config,
                     const std::vector<Probe>& probes) {
  constexpr double kPairFloats = 40;   // The indices, the channels and the logits.
  constexpr double kTripleFloats = 8;  // The same, for edge pointers.
  const auto dim = static_cast<double>(config.dim);
  const double message_floats = config.aggregator == "max" ? 0 : dim;
  const bool has_triples =
      std::any_of(probes.begin(), probes.end(), [](const Probe& probe) { return kEdgePointer == probe; });
  double floats = 0;
  for (const Sample& sample : samples) {
    const double triple_floats = has_triples ? kTripleFloats * sample.num_nodes + 2 * dim : 0;
    floats +=
        sample.num_edges() * (kPairFloats + message_floats + triple_floats) + 8 * dim * sample.num_nodes;
  }
  check_memory(concat("a step on ", samples.front().num_nodes, " nodes takes"), floats * sizeof(float),
               concat("use fewer nodes", config.sparse ? "" : ", or sparse mode"));
}

std::vector<const Sample*> longest_first(std::span<const Sample> samples, const Config& config,
                                         const std::vector<Probe>& probes) {
  if (samples.empty()) fail("reasoner", "the batch has no samples");
  std::vector<const Sample*> order;
  for (const Sample& sample : samples) {
    if (sample.sparse() != config.sparse || sample.values.size() != probes.size())
      fail("reasoner", "sample ", order.size(), " does not have the model's mode and probes");
    if (!config.sparse && sample.num_nodes != samples.front().num_nodes)
      fail("reasoner", "the samples of a dense batch differ in size");
    order.push_back(&sample);
  }
  check_step_fits(samples, config, probes);
  std::stable_sort(order.begin(), order.end(),
                   [](const Sample* a, const Sample* b) { return a->length > b->length; });
  return order;
}

}  // namespace

Rollout::Rollout(const HintedReasoner& model, size_t algorithm, std::span<const Sample> samples,
                 bool training)
    : config_(model.config()),
      probes_(model.algorithms()[algorithm].probes),
      encoder_(model.ends(algorithm).encoder),
      reach_(config_.kind().reach),
      reads_hints_(find_named(hint_uses(), "use of hints", config_.hints).encoded),
      samples_(longest_first(samples, config_, probes_)),
      whole_(std::make_shared<SampleBatch>(model.parameters().backend(), samples_)),
      running_(whole_),
      values_(probes_.size()),
      hidden_(Tensor::filled(whole_->backend(), whole_->num_nodes(), config_.dim, 0)) {
  const HintFeedback& feedback = find_named(hint_feedbacks(), "hint feedback", config_.hint_feedback);
  hardens_ = training ? feedback.hard_in_training : feedback.hard_in_evaluation;
  detaches_ = feedback.detaches_scalars;
  const Folding folding = encoder_.folding();
  bool reads_pairs = false;
  for (size_t i = 0; i < probes_.size(); ++i) {
    const std::optional<Decoder>& decoder = model.ends(algorithm).decoders[i];
    decoders_.push_back(decoder ? decoder->fold(folding) : nullptr);
    reads_pairs |= decoder && Decoder::reads_pairs(probes_[i]);
    if (encoder_.reads(i)) values_[i] = whole_->upload(probes_[i], whole_->truth(probes_[i], i, 0));
  }
  processor_ = model.processor().fold(folding, reads_pairs);
}

void Rollout::keep(int64_t count) {
  const SampleBatch& old = *running_;
  if (count == old.num_samples()) return;
  const int64_t nodes = old.first_node(count);
  const auto rest = [](const Tensor& x, int64_t first) { return take_rows(x, first, x.rows() - first); };
  finished_.push_back(
      {rest(last_.z, nodes), rest(last_.hidden, nodes), rest(last_.incoming, old.first_pair(count))});
  last_ = {};
  if (count == 0) return;
  hidden_ = take_rows(hidden_, 0, nodes);
  for (size_t i = 0; i < values_.size(); ++i) {
    if (!values_[i]) continue;
    int64_t elements = 0;
    for (int64_t b = 0; b < count; ++b) elements += SampleBatch::elements(probes_[i], *samples_[b]);
    values_[i] = take_rows(values_[i], 0, elements / values_[i].cols());
  }
  running_ = std::make_shared<SampleBatch>(old.backend(), old.samples().first(count));
}

bool Rollout::drop_finished() {
  const auto count = std::count_if(samples_.begin(), samples_.end(),
                                   [&](const Sample* sample) { return steps_of(*sample) > steps_; });
  if (count > 0) keep(count);
  return count > 0;
}

Subgraph Rollout::message_edges() const {
  if (reach_ == ProcessorKind::Reach::kSelf) return running_->subgraph({});
  if (reach_ == ProcessorKind::Reach::kAll || config_.sparse) return {running_->pairs()};
  return encoder_.adjacency(*running_, values_);
}

void Rollout::step() {
  const SampleBatch& batch = *running_;
  for (size_t i = 0; i < probes_.size(); ++i) {
    if (steps_ > 0 && probes_[i].stage == Stage::kInput && probes_[i].per_frame)
      values_[i] = batch.upload(probes_[i], batch.truth(probes_[i], i, steps_));
  }
  const Channels channels = encoder_.channels(batch, values_);
  last_ = {.z = join_columns({channels.nodes, hidden_}), .incoming = batch.transposed(channels.pairs)};
  last_.hidden = hidden_ =
      processor_.step({message_edges(), last_.z, hidden_, channels.pairs, last_.incoming});
  ++steps_;
}

std::vector<Tensor> Rollout::decode(Stage stage, const SampleBatch& batch, const Snapshot& snapshot) const {
  std::vector<Tensor> logits(probes_.size());
  DecoderInputs in = {.batch = batch, .incoming = snapshot.incoming};
  for (size_t i = 0; i < probes_.size(); ++i) {
    if (probes_[i].stage != stage || !decoders_[i]) continue;
    if (!in.y) in.y = join_columns({snapshot.z, snapshot.hidden});
    if (!in.triplets && processor_.triplets && Decoder::reads_pairs(probes_[i]))
      in.triplets = processor_.triplets(batch, snapshot.z, snapshot.incoming);
    logits[i] = decoders_[i](in);
  }
  return logits;
}

std::vector<Tensor> Rollout::hint_logits() const { return decode(Stage::kHint, *running_, last_); }

void Rollout::feed_back(const std::vector<Tensor>& logits) {
  for (size_t i = 0; reads_hints_ && i < probes_.size(); ++i) {
    if (!logits[i]) continue;
    if (probes_[i].type == ProbeType::kScalar) {
      values_[i] = detaches_ ? logits[i].detached() : logits[i];
    } else {
      values_[i] = (hardens_ ? hardened : softened)(*running_, probes_[i], logits[i]);
    }
  }
}

void Rollout::force(const std::vector<bool>& chosen) {
  const SampleBatch& batch = *running_;
  for (size_t i = 0; reads_hints_ && i < probes_.size(); ++i) {
    const Probe& probe = probes_[i];
    if (probe.stage != Stage::kHint) continue;
    std::vector<float> shares;
    for (int64_t b = 0; b < batch.num_samples(); ++b)
      shares.resize(shares.size() + SampleBatch::elements(probe, *samples_[b]), chosen[b] ? 1 : 0);
    values_[i] =
        blend(batch.upload(probe, shares), batch.upload(probe, batch.truth(probe, i, steps_)), values_[i]);
  }
}

void Rollout::replace(size_t probe, std::span<const float> cells) {
  if (!values_[probe]) return;
  std::vector<float> values;
  SampleBatch::append(probes_[probe], *samples_.front(), cells, values);
  values_[probe] = running_->upload(probes_[probe], values);
}

std::vector<Tensor> Rollout::output_logits() {
  keep(0);
  const auto joined = [&](Tensor Snapshot::*member) {
    std::vector<Tensor> parts;
    for (auto group = finished_.rbegin(); group != finished_.rend(); ++group)
      parts.push_back((*group).*member);
    return join_rows(parts);
  };
  return decode(Stage::kOutput, *whole_,
                {joined(&Snapshot::z), joined(&Snapshot::hidden), joined(&Snapshot::incoming)});
}

}  // namespace napgnn::reasoning
