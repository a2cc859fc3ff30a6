// GATv2's logits. A pair's row is made in registers, forward and backward.

#include "cuda/cuda_backend.hpp"
#include "cuda/head_lanes.cuh"

namespace napgnn::gpu {
namespace {

/// The rows of the Csr are the `receivers` of the pairs.
template <int kSize>
NAPGNN_DEVICE Pack<kSize> pair_at(const Pairs& pairs, const Csr& csr, int64_t row, int64_t slot, int column) {
  const Pack<kSize> ends = load<kSize>(pairs.receivers.row(row) + column) +
                           load<kSize>(pairs.senders.row(csr.neighbors[slot]) + column);
  return pairs.edges ? ends + load<kSize>(pairs.edges.row(csr.edge(slot)) + column) : ends;
}

template <int kSize>
NAPGNN_DEVICE Pack<kSize> slopes_at(const Pack<kSize>& pair) {
  return make_pack<kSize>([&](int i) { return pair.at[i] < 0 ? kPairSlope : 1.F; });
}

template <int kSize>
NAPGNN_KERNEL pair_logits_kernel(SegmentPlan plan, HeadLayout layout, Pairs pairs, View out) {
  for_each_segment(plan, [&](const Team& team, const Segment& segment, int part) {
    if (part % layout.rounds != 0) return;
    const HeadLane<kSize> lane(layout, team, part);
#pragma unroll 1
    for (int64_t first = segment.begin; first < segment.end; first += kLoadsInFlight) {
      const auto share = [&](int64_t slot, int column) {
        const Pack<kSize> pair =
            pair_at<kSize>(pairs, plan.csr, segment.row, min(slot, segment.end - 1), column);
        return dot(load<kSize>(pairs.direction + column), pair * slopes_at(pair));
      };
      auto logits = make_pack<kLoadsInFlight>([&](int i) { return share(first + i, lane.column); });
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) {
        if (!lane.inside) logits.at[i] = 0;
        if (layout.rounds > 1)
          logits.at[i] = lane.sum_rounds([&](int column) { return share(first + i, column); });
      }
      lane.sum_over_head(logits);
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) {
        if (lane.leads && first + i < segment.end)
          out.row(plan.csr.edge(first + i))[lane.head] = logits.at[i];
      }
    }
  });
}

template <int kSize>
struct PairSums {
  Pack<kSize> d_pairs;  ///< Not yet multiplied by the direction.
  Pack<kSize> d_direction;
};

/// `d_edges` and `direction_shares`, which has a row for each of the Csr's, may be absent.
template <int kSize>
NAPGNN_KERNEL pair_gradients_kernel(SegmentPlan plan, HeadLayout layout, Pairs pairs, ConstView d_logits,
                                    View d_own, View d_edges, View direction_shares) {
  using Sums = PairSums<kSize>;
  struct Fetched {
    Pack<kSize> pair;
    float d_logit;
  };
  const auto fold = [&](const Team& team, const Segment& segment, int part) {
    const HeadLane<kSize> lane(layout, team, part);
    Sums sums = {};
    if (!lane.inside) return sums;
    const Pack<kSize> direction = load<kSize>(pairs.direction + lane.column);
    team.visit(
        segment,
        [&](int64_t slot) {
          return Fetched{pair_at<kSize>(pairs, plan.csr, segment.row, slot, lane.column),
                         d_logits.row(plan.csr.edge(slot))[lane.head]};
        },
        [&](int64_t slot, const Fetched& edge) {
          const Pack<kSize> d_pair = slopes_at(edge.pair) * edge.d_logit;
          sums = {sums.d_pairs + d_pair, sums.d_direction + d_pair * edge.pair};
          if (d_edges) store(d_pair * direction, d_edges.row(plan.csr.edge(slot)) + lane.column);
        });
    return sums;
  };
  const auto merge = [](const Sums& a, const Sums& b) {
    return Sums{a.d_pairs + b.d_pairs, a.d_direction + b.d_direction};
  };
  reduce_rows<Sums>(plan, fold, merge,
                    [&](const Team& team, const Segment& segment, int part, const Sums& sums) {
                      const HeadLane<kSize> lane(layout, team, part);
                      if (!lane.inside) return;
                      store(sums.d_pairs * load<kSize>(pairs.direction + lane.column),
                            d_own.row(segment.row) + lane.column);
                      if (direction_shares)
                        store(sums.d_direction, direction_shares.row(segment.row) + lane.column);
                    });
}

template <class Body>
void with_layout(const Pairs& pairs, const Body& body) {
  const int64_t width = pairs.senders.cols;
  with_pack_size(packs_fit(width / pairs.heads, pairs.receivers, pairs.senders, pairs.edges, pairs.direction),
                 [&]<int kSize>(PackSize<kSize> size) { body(size, HeadLayout(pairs.heads, width, kSize)); });
}

}  // namespace

void CudaBackend::pair_logits(const Pairs& pairs, const Adjacency& incoming, View out) {
  with_layout(pairs, [&]<int kSize>(PackSize<kSize>, const HeadLayout& layout) {
    const SegmentPlan plan = layout.plan(incoming);
    launch(stream, "pair_logits", pair_logits_kernel<kSize>, plan.blocks(), plan, layout, pairs, out);
  });
}

void CudaBackend::pair_logits_backward(const Pairs& pairs, const Adjacency& incoming,
                                       const Adjacency& outgoing, ConstView d_logits,
                                       const PairGrads& grads) {
  constexpr const char* kName = "pair_logits_backward";
  const Buffer<float> buffer(*this, grads.receivers.size());
  const View shares = buffer.view(grads.receivers.rows, grads.receivers.cols);
  with_layout(pairs, [&]<int kSize>(PackSize<kSize>, const HeadLayout& layout) {
    launch_reduction<PairSums<kSize>>(*this, stream, kName, pair_gradients_kernel<kSize>,
                                      layout.plan(incoming), layout, pairs, d_logits, grads.receivers,
                                      grads.edges, shares);
    launch_reduction<PairSums<kSize>>(*this, stream, kName, pair_gradients_kernel<kSize>,
                                      layout.plan(outgoing), layout, pairs.swapped(), d_logits, grads.senders,
                                      View(), View());
  });
  column_sums(shares, grads.direction);
}

}  // namespace napgnn::gpu
