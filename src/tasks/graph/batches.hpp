#pragma once

#include "core/system_limits.hpp"
#include "tasks/graph/neighbor_sampler.hpp"
#include "tasks/graph/scorer.hpp"

namespace napgnn {

/// The training batches of a graph task: whole graphs or, with a fanout, nodes with sampled neighbourhoods.
class GraphBatches {
 public:
  /// The arguments must outlive it.
  GraphBatches(const GraphModel& model, const LabelledGraphs& data, GraphScorer& scorer,
               const PartMembers& train, const GraphOptions& options);

  int64_t steps_per_epoch() const { return (std::ssize(everyone()) - 1) / options_.batch_size + 1; }

  void load(int64_t step, Shard share);

  /// The share's part of the mean loss over the whole batch. Absent if the share is empty.
  Tensor loss(Loss kind, int64_t step) const;

 private:
  const std::vector<int64_t>& everyone() const { return options_.fanout > 0 ? train_.rows : train_.graphs; }
  /// The graphs, nodes or edges of the whole batch. Valid until the next call.
  std::span<const int64_t> members(int64_t step);
  /// NaN for rows outside the training part, which the loss leaves out.
  std::vector<float> targets_of(std::span<const int64_t> members) const;
  /// Those that sampled members need: themselves, or the ends of edges, ascending.
  std::vector<int64_t> nodes_of(std::span<const int64_t> members) const;
  SampledBatch sample(int64_t step, std::span<const int64_t> members);
  void name_rows(const std::vector<int32_t>& names);

  const GraphModel& model_;
  const LabelledGraphs& data_;
  GraphScorer& scorer_;
  const PartMembers& train_;
  const GraphOptions& options_;
  std::optional<NeighborSampler> sampler_;

  bool trims_last_block_;
  int cores_ = usable_cpus();
  /// Of an even epoch and an odd one, since sampling runs ahead.
  std::array<std::pair<int64_t, std::vector<int64_t>>, 2> orders_ = {{{-1, {}}, {-1, {}}}};

  std::optional<GraphBatch> whole_;
  std::optional<SampledBatch> sampled_;
  std::optional<Buffer<int32_t>> row_names_;
  Tensor targets_;
  float loss_scale_ = 1;
  float own_share_ = 1;
};

}  // namespace napgnn
