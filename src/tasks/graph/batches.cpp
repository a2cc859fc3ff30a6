#include "tasks/graph/batches.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/graph/inference.hpp"
#include "ops/loss.hpp"
#include "ops/slicing.hpp"

namespace napgnn {

GraphBatches::GraphBatches(const GraphModel& model, const LabelledGraphs& data, GraphScorer& scorer,
                           const PartMembers& train, const GraphOptions& options)
    : model_(model),
      data_(data),
      scorer_(scorer),
      train_(train),
      options_(options),
      // It takes a second copy of the graph. Under plan version 1, a resumed run must round as it did.
      trims_last_block_(options.fanout == 0 && !model.network().config().needs_whole_graphs() &&
                        options.norm != "batch" && options.layers > 0 && data.inputs.num_graphs() == 1 &&
                        model.encoding().level == Level::kNode && model.encoding().edges.plan_version > 1 &&
                        !is_large(model, data.inputs, 1)) {
  if (options.fanout > 0)
    sampler_.emplace(data.inputs, model.network().config(), options.fanout, options.seed);
}

std::span<const int64_t> GraphBatches::members(int64_t step) {
  const int64_t epoch = step / steps_per_epoch();
  if (steps_per_epoch() == 1) return everyone();
  auto& [shuffled_for, order] = orders_.at(epoch % 2);
  if (std::exchange(shuffled_for, epoch) != epoch) {
    order = everyone();
    Random(options_.seed, Stream::kBatches, epoch).shuffle(order);
  }
  const int64_t first = step % steps_per_epoch() * options_.batch_size;
  return std::span(order).subspan(first, std::min(options_.batch_size, std::ssize(order) - first));
}

std::vector<float> GraphBatches::targets_of(std::span<const int64_t> members) const {
  const std::vector<int64_t> rows = sampler_            ? std::vector(members.begin(), members.end())
                                    : trims_last_block_ ? train_.rows
                                                        : data_.inputs.output_rows(members);
  return data_.targets_within(train_, rows);
}

std::vector<int64_t> GraphBatches::nodes_of(std::span<const int64_t> members) const {
  if (model_.encoding().level != Level::kEdge) return {members.begin(), members.end()};
  const Dataset& edges = file_edges(data_.inputs.data());
  std::vector<int64_t> nodes;
  for (const int64_t edge : members) nodes.insert(nodes.end(), {edges.src[edge], edges.dst[edge]});
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

SampledBatch GraphBatches::sample(int64_t step, std::span<const int64_t> members) {
  if (!sampler_) return whole_graph_for(model_.backend(), data_.inputs, options_.layers, train_.rows);
  const std::vector<int64_t> nodes = nodes_of(members);
  SampledBatch batch = sampler_->batch(model_.backend(), step, nodes);
  if (model_.encoding().level != Level::kEdge) return batch;
  batch.pairs = data_.inputs.edge_pairs(model_.backend(), members, std::ssize(nodes), [&](int32_t node) {
    return static_cast<int32_t>(std::ranges::lower_bound(nodes, node) - nodes.begin());
  });
  return batch;
}

void GraphBatches::name_rows(const std::vector<int32_t>& names) {
  Backend& backend = model_.backend();
  backend.upload(names.data(), names.size() * sizeof(int32_t),
                 row_names_.emplace(backend, std::ssize(names)).data());
}

void GraphBatches::load(int64_t step, Shard share) {
  const bool never_changes = !sampler_ && steps_per_epoch() == 1;
  if (never_changes && (whole_ || sampled_)) return;
  whole_.reset();
  sampled_.reset();
  const std::span<const int64_t> all = members(step);
  const std::span<const int64_t> own = share.of(all);
  if (!own.empty()) {
    std::vector<float> targets = targets_of(all);
    const auto present =
        std::count_if(targets.begin(), targets.end(), [](float value) { return !std::isnan(value); });
    loss_scale_ = 1.F / static_cast<float>(present);
    own_share_ = static_cast<float>(own.size()) / static_cast<float>(all.size());
    if (own.size() < all.size()) targets = targets_of(own);
    const int64_t width = model_.encoding().target_width();
    targets_ = Tensor(model_.backend(), std::ssize(targets) / width, width, targets);
  }
  if (!own.empty() && (sampler_ || trims_last_block_)) {
    sampled_ = sample(step, own);
    name_rows({sampled_->nodes.begin(), sampled_->nodes.end()});
  } else if (!own.empty()) {
    whole_ = scorer_.batch(own, never_changes);
    const std::vector<int64_t>& offsets = data_.inputs.data().node_offsets;
    int64_t before = 0;  // The rows of the whole batch that other shares hold ahead of this one.
    for (const int64_t graph : all.first(share.first(std::ssize(all))))
      before += offsets[graph + 1] - offsets[graph];
    std::vector<int32_t> names(whole_->graph.num_receivers());
    std::iota(names.begin(), names.end(), static_cast<int32_t>(before));
    name_rows(names);
  }
  if (!sampler_) return;
  // Beside a GPU the cores have nothing else to do.
  const int64_t spare = model_.backend().device_bytes() > 0 ? cores_ / share.count - 1 : 1;
  sampler_->prefetch(step, std::clamp<int64_t>(spare, 1, steps_per_epoch()),
                     [&](int64_t later) { return nodes_of(share.of(members(later))); });
}

Tensor GraphBatches::loss(Loss kind, int64_t step) const {
  if (!whole_ && !sampled_) return {};
  Pass pass = {DropoutSource(static_cast<float>(options_.dropout), options_.seed, step, row_names_->data())};
  pass.input_dropout = static_cast<float>(options_.input_dropout);
  const Tensor outputs =
      whole_ ? model_.network().forward(*whole_, pass) : sampled_->outputs(model_.network(), pass);
  if (pass.penalty)
    pass.penalty = weighted_sum(pass.penalty, Tensor::filled(model_.backend(), 1, 1, own_share_));
  return pass.with_penalty(napgnn::loss(kind, outputs, targets_, loss_scale_));
}

}  // namespace napgnn
