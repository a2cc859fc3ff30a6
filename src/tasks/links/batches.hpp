#pragma once

#include "models/graph/graph_model.hpp"
#include "models/links/link_graph.hpp"
#include "tasks/graph/neighbor_sampler.hpp"
#include "tasks/graph/options.hpp"

namespace napgnn {

/// The training batches of links. A batch's own links carry no messages in its step, as a held-out one never
/// does.
class LinkBatches {
 public:
  /// The references must outlive it. With `hides_reverses`, nor do their reverses.
  LinkBatches(const GraphModel& model, LinkGraph& graph, std::vector<Link> links, bool hides_reverses,
              const GraphOptions& options);

  int64_t steps_per_epoch() const { return (std::ssize(links_) - 1) / options_.batch_size + 1; }

  void load(int64_t step, Shard share);

  /// The share's part of the mean loss over the whole batch. Absent if the share is empty.
  Tensor loss(int64_t step) const;

 private:
  /// Links whose targets must beat the same candidates.
  struct Contest {
    std::vector<int32_t> sources, relations, targets, candidates;
    bool has_all_candidates = false;
    Tensor classes;
  };

  std::span<const int64_t> members(int64_t step);
  std::vector<Contest> contests_for(std::span<const Link> links, Random random) const;
  /// Makes the graph that gives the rows of these nodes, and turns each into its row.
  void load_graph(int64_t step, const std::vector<std::vector<int32_t>*>& nodes);
  Tensor contest_loss(const Tensor& rows, const Contest& contest) const;

  const GraphModel& model_;
  LinkGraph& graph_;
  std::vector<Link> links_;
  std::vector<int64_t> edges_, edge_offsets_ = {0};  ///< The edges that each link hides.
  std::vector<int64_t> order_;
  int64_t shuffled_for_ = -1;
  const GraphOptions& options_;
  std::optional<NeighborSampler> sampler_;
  std::optional<Inputs> all_inputs_;

  std::optional<GraphBatch> whole_;
  std::optional<SampledBatch> sampled_;
  std::optional<PairBatch> pairs_;
  Tensor truths_;
  std::vector<Contest> contests_;
  float loss_scale_ = 1, own_share_ = 1;
};

}  // namespace napgnn
