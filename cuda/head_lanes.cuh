#pragma once

// A team takes all the heads of a row that a warp can hold. Each thread has one pack of one head.

#include "cuda/segments.cuh"

namespace napgnn::gpu {

struct HeadLayout {
  int heads, head_width;
  int head_lanes;  ///< The threads of one head: a power of two.
  int rounds;      ///< How many parts it takes them to cover it. More than one only if they are a whole warp.

  HeadLayout(int64_t num_heads, int64_t width, int pack_size)
      : heads(narrow(num_heads, "heads")),
        head_width(narrow(width, "columns") / heads),
        head_lanes(lanes_for(divide_up(head_width, pack_size))),
        rounds(static_cast<int>(divide_up(head_width, int64_t{head_lanes} * pack_size))) {}

  SegmentPlan plan(const Adjacency& adjacency) const {
    const int lanes = lanes_for(int64_t{head_lanes} * heads);
    return {adjacency, {lanes, lanes}, divide_up(heads, lanes / head_lanes) * rounds};
  }
};

/// A thread's place in one part of a row. A thread with no columns still has to shuffle, so it reads the
/// first of its head, adds nothing and stores nothing.
template <int kSize>
struct HeadLane {
  const HeadLayout& layout;
  const Team& team;
  int head, column;
  bool inside;
  bool leads;  ///< One thread does for each head, over all the parts.

  NAPGNN_DEVICE HeadLane(const HeadLayout& heads, const Team& threads, int part)
      : layout(heads), team(threads) {
    const int round = layout.rounds == 1 ? 0 : part % layout.rounds;
    const int group = layout.rounds == 1 ? part : part / layout.rounds;
    const int wanted = (group * team.lanes + team.rank) >> (__ffs(layout.head_lanes) - 1);
    head = min(wanted, layout.heads - 1);
    inside = wanted == head && within(round) < layout.head_width;
    column = head * layout.head_width + (inside ? within(round) : 0);
    leads = inside && within(round) == 0;
  }

  /// This thread's share of a sum over its head's columns, for a head of several rounds. Every edge's terms
  /// are added in the same order, so equal keys give equal logits.
  template <class Term>
  NAPGNN_DEVICE float sum_rounds(const Term& term) const {
    float sum = 0;
#pragma unroll 1
    for (int round = 0; round < layout.rounds; ++round) {
      if (within(round) < layout.head_width) sum += term(head * layout.head_width + within(round));
    }
    return sum;
  }

  /// Replaces each share by the sum over the head's threads, which all get the same bits.
  template <int kCount>
  NAPGNN_DEVICE void sum_over_head(Pack<kCount>& shares) const {
#pragma unroll 1
    for (int distance = layout.head_lanes / 2; distance > 0; distance /= 2) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) shares.at[i] += team.from_across(shares.at[i], distance);
    }
  }

 private:
  NAPGNN_DEVICE int within(int round) const {
    return (round * layout.head_lanes + (team.rank & (layout.head_lanes - 1))) * kSize;
  }
};

}  // namespace napgnn::gpu
