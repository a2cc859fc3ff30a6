// Attention in single passes over the edges: one forward, and backward one by receiver and one by sender.
// Each pass works the logits out again from the rows that it gathers anyway, so nothing is kept for an edge.

#include <cfloat>

#include "backend/weightings.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/head_lanes.cuh"

namespace napgnn::gpu {
namespace {

/// All that is kept of one head of one receiver.
struct alignas(16) RowStatistics {
  float origin, center, scale, inverse_count;

  template <class Policy>
  NAPGNN_DEVICE float normalized(float logit, WeightingConstants constants) const {
    return Policy::shape((logit - origin) - center, constants) * scale;
  }
};
static_assert(sizeof(RowStatistics) == kCudaAttentionMemory.statistics * sizeof(float));

/// The arguments of every kernel.
struct AttentionPass {
  Attention in;
  HeadLayout layout;
  RowStatistics* statistics;  ///< [receivers, heads]
  ConstView d_out;
  View sums;  ///< As AttentionGrads::affine: the sums over a row of d_weight * z, and of d_weight.
};

/// One thread's view of the edges of a segment. `kBySender` says that the rows of the Csr are senders.
template <class Policy, class Read, bool kBackward, bool kBySender = false>
struct EdgeWalk {
  static constexpr int kSize = Read::kSize;
  static constexpr bool kPlain = Read::kPlain;
  static constexpr int kBatch = kPlain ? kLoadsInFlight : kLoadsInFlight / 2;

  struct Receiver {
    RowStatistics statistics;
    float sum, dot;
  };

  struct Edge {
    int64_t receiver, number;
    Pack<kSize> query, key, value, d_out;  ///< The key and the value include the edge's features.
    float weight;                          ///< The caller's, which multiplies the value.
    float logit, d_weight;                 ///< Of the whole head.
    Receiver of_receiver;                  ///< Only by sender, where it is gathered with the rest.
  };

  const AttentionPass& pass;
  const Attention& in;
  const Csr& csr;
  const Segment& segment;
  HeadLane<kSize> lane;
  Pack<kSize> own_first = {}, own_second = {};  ///< The row's query and d_out, or its key and value.

  NAPGNN_DEVICE EdgeWalk(const AttentionPass& arguments, const Csr& rows, const Team& team,
                         const Segment& task, int part)
      : pass(arguments), in(arguments.in), csr(rows), segment(task), lane(arguments.layout, team, part) {
    own_first = read(kBySender ? in.k : in.q, segment.row, lane.column);
    if constexpr (kBackward)
      own_second = read(kBySender ? in.values.nodes : pass.d_out, segment.row, lane.column);
  }

  NAPGNN_DEVICE static Pack<kSize> read(ConstView matrix, int64_t row, int column) {
    return kPlain || matrix ? load<kSize>(matrix.row(row) + column) : Pack<kSize>{};
  }

  /// With only this thread's shares of the logit and of d_weight.
  NAPGNN_DEVICE Edge fetch(int64_t slot) const {
    const int64_t other = kPlain || csr.neighbors ? csr.neighbors[slot] : 0;
    const int64_t sender = kBySender ? segment.row : other;
    Edge edge = {kBySender ? other : segment.row, csr.edge(slot)};
    edge.query = kBySender ? read(in.q, other, lane.column) : own_first;
    edge.key = kBySender ? own_first : read(in.k, other, lane.column);
    edge.value = kBySender ? own_second : read(in.values.nodes, other, lane.column);
    edge.d_out = kBySender ? read(pass.d_out, other, lane.column) : own_second;
    if constexpr (kBySender) edge.of_receiver = receiver(other);
    if (!kPlain && in.values.edges) {
      const Pack<kSize> features = load<kSize>(in.values.edges.row(edge.number) + lane.column);
      edge.key = edge.key + features;
      edge.value = edge.value + features;
    }
    edge.weight = Read::weight(in.values.weights, edge.number);
    edge.logit = lane.inside ? dot(edge.query, edge.key) : 0.F;
    edge.d_weight = lane.inside ? dot(edge.d_out, edge.value) : 0.F;
    if (kPlain || pass.layout.rounds == 1) return edge;
    const auto share = [&](ConstView of_receivers, ConstView of_senders) {
      return lane.sum_rounds([&](int column) {
        return dot(read(of_receivers, edge.receiver, column),
                   Read::sum(of_senders, in.values.edges, sender, edge.number, column));
      });
    };
    if (in.q) edge.logit = share(in.q, in.k);
    if constexpr (kBackward) edge.d_weight = share(pass.d_out, in.values.nodes);
    return edge;
  }

  /// The edges from the slot `first` on. The last before `end` stands in for those past it.
  template <int kCount>
  NAPGNN_DEVICE void fetch_batch(int64_t first, int64_t end, Edge (&edges)[kCount]) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) edges[i] = fetch(min(first + i, end - 1));
    auto dots = make_pack < kBackward ? 2 * kCount : kCount > ([&](int i) {
                                                       return i < kCount ? edges[i % kCount].logit
                                                                         : edges[i % kCount].d_weight;
                                                     });
    lane.sum_over_head(dots);
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      edges[i].logit = !kPlain && in.logits ? in.logits.row(edges[i].number)[lane.head] : dots.at[i];
      if constexpr (kBackward) edges[i].d_weight = dots.at[kCount + i] * edges[i].weight;
    }
  }

  /// Calls body(edges, how many of them count).
  template <class Body>
  NAPGNN_DEVICE void for_each_batch(const Body& body) const {
#pragma unroll 1
    for (int64_t slot = segment.begin; slot < segment.end; slot += kBatch) {
      Edge edges[kBatch];
      fetch_batch(slot, segment.end, edges);
      body(edges, static_cast<int>(min(int64_t{kBatch}, segment.end - slot)));
    }
  }

  template <class Body>
  NAPGNN_DEVICE void for_each_edge(const Body& body) const {
    for_each_batch([&](const Edge(&edges)[kBatch], int count) {
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (i < count) body(edges[i]);
      }
    });
  }

  NAPGNN_DEVICE RowStatistics statistics(int64_t receiver) const {
    return pass.statistics[receiver * in.heads + lane.head];
  }

  /// Once the backward pass by receiver is done.
  NAPGNN_DEVICE Receiver receiver(int64_t row) const {
    return {statistics(row), pass.sums.row(row)[in.heads + lane.head], pass.sums.row(row)[lane.head]};
  }

  /// What the edge's value is multiplied by, and the gradient of its logit.
  struct Factors {
    float of_value, d_logit;
  };
  NAPGNN_DEVICE Factors factors(const Edge& edge, const Receiver& to, float gain, float bias) const {
    const RowStatistics& row = to.statistics;
    const float z = row.normalized<Policy>(edge.logit, in.constants);
    return {
        fmaf(gain, z, bias) * edge.weight,
        gain * Policy::d_logit(z, edge.d_weight, to.sum, to.dot, row.scale, row.inverse_count, in.constants)};
  }
};

NAPGNN_DEVICE float gain_of(const Attention& in, int head) { return in.gain ? in.gain[head] : 1.F; }
NAPGNN_DEVICE float bias_of(const Attention& in, int head) { return in.gain ? in.bias[head] : 0.F; }

/// Sums over the edges so far, about the center of their logits. They are restated whenever that moves, as in
/// Welford's variance and the online softmax, so nothing is a difference of two large sums.
template <class Policy, int kSize>
struct RunningSums {
  float origin, count, merged, center, mass;
  Pack<kSize> shaped, plain;  ///< Of the values times shape(logit), and of the values.

  /// For when `merged` covers `total` logits. The floor keeps a run of masked logits from giving NaN.
  NAPGNN_DEVICE void move_center(float total, WeightingConstants constants) {
    const float moved = fmaxf(Policy::finish_center(merged, total), -FLT_MAX);
    const Recentering change = Policy::recenter(count > 0 ? moved - center : 0.F, mass, count, constants);
    shaped = shaped * change.factor;
    if constexpr (Policy::kCenter == Center::kMean) add_scaled(shaped, change.addend, plain);
    mass = change.mass;
    center = moved;
  }
};

template <class Policy, class Read>
NAPGNN_KERNEL attend_kernel(SegmentPlan plan, AttentionPass pass, View out) {
  using Walk = EdgeWalk<Policy, Read, false>;
  using Sums = RunningSums<Policy, Read::kSize>;
  const WeightingConstants constants = pass.in.constants;
  const auto fold = [&](const Team& team, const Segment& segment, int part) {
    const Walk walk(pass, plan.csr, team, segment, part);
    Sums sums = {.merged = Policy::kCenterStart};
    const bool starts_row = segment.begin == segment.whole.begin;
    if (!starts_row) {
      typename Walk::Edge first[1];
      walk.fetch_batch(segment.whole.begin, segment.whole.end, first);
      sums.origin = Policy::origin(first[0].logit);
    }
    walk.for_each_batch([&](const auto& edges, int count) {
      if (starts_row && sums.count == 0) sums.origin = Policy::origin(edges[0].logit);
#pragma unroll
      for (int i = 0; i < Walk::kBatch; ++i) {
        if (i < count) sums.merged = Policy::merge_center(sums.merged, edges[i].logit - sums.origin);
      }
      sums.move_center(sums.count + static_cast<float>(count), constants);
      sums.count += static_cast<float>(count);
#pragma unroll
      for (int i = 0; i < Walk::kBatch; ++i) {
        if (i >= count) continue;
        const float u = Policy::shape((edges[i].logit - sums.origin) - sums.center, constants);
        sums.mass += Policy::mass(u);
        add_scaled(sums.shaped, u * edges[i].weight, edges[i].value);
        add_scaled(sums.plain, edges[i].weight, edges[i].value);
      }
    });
    return sums;
  };
  const auto merge = [&](Sums a, Sums b) {
    const float count = a.count + b.count;
    a.merged = b.merged = Policy::merge_center(a.merged, b.merged);
    a.move_center(count, constants);
    b.move_center(count, constants);
    return Sums{a.origin, count, a.merged, a.center, a.mass + b.mass, a.shaped + b.shaped, a.plain + b.plain};
  };
  reduce_rows<Sums>(
      plan, fold, merge, [&](const Team& team, const Segment& segment, int part, const Sums& sums) {
        const HeadLane<Read::kSize> lane(pass.layout, team, part);
        const float scale = sums.count > 0 ? Policy::row_scale(sums.mass, sums.count, constants) : 0.F;
        Pack<Read::kSize> result = sums.shaped * (scale * gain_of(pass.in, lane.head));
        if (pass.in.gain) add_scaled(result, bias_of(pass.in, lane.head), sums.plain);
        if (lane.inside) store(result, out.row(segment.row) + lane.column);
        if (lane.leads && pass.statistics)
          pass.statistics[segment.row * pass.in.heads + lane.head] = {sums.origin, sums.center, scale,
                                                                      1.F / sums.count};
      });
}

/// The gradient of a logit is linear in its d_weight and in the row's two sums, which are not known until the
/// row ends. So the keys are summed once for each of the three.
template <int kSize>
struct QuerySums {
  float sum, dot;
  Pack<kSize> of_own, of_sum, of_dot;
};

template <class Policy, class Read>
NAPGNN_KERNEL attend_receivers_kernel(SegmentPlan plan, AttentionPass pass, View d_q) {
  using Sums = QuerySums<Read::kSize>;
  const auto fold = [&](const Team& team, const Segment& segment, int part) {
    const EdgeWalk<Policy, Read, true> walk(pass, plan.csr, team, segment, part);
    const RowStatistics row = walk.statistics(segment.row);
    Sums sums = {};
    walk.for_each_edge([&](const auto& edge) {
      const float z = row.normalized<Policy>(edge.logit, pass.in.constants);
      const auto d_logit = [&](float d_weight, float sum, float dot) {
        return Policy::d_logit(z, d_weight, sum, dot, row.scale, row.inverse_count, pass.in.constants);
      };
      sums.sum += edge.d_weight;
      sums.dot = fmaf(edge.d_weight, z, sums.dot);
      // A lone edge's three terms would cancel to their rounding error, which a large scale magnifies.
      if (row.inverse_count == 1)
        return add_scaled(sums.of_own, d_logit(edge.d_weight, sums.sum, sums.dot), edge.key);
      add_scaled(sums.of_own, d_logit(edge.d_weight, 0, 0), edge.key);
      add_scaled(sums.of_sum, d_logit(0, 1, 0), edge.key);
      add_scaled(sums.of_dot, d_logit(0, 0, 1), edge.key);
    });
    return sums;
  };
  const auto merge = [](const Sums& a, const Sums& b) {
    return Sums{a.sum + b.sum, a.dot + b.dot, a.of_own + b.of_own, a.of_sum + b.of_sum, a.of_dot + b.of_dot};
  };
  reduce_rows<Sums>(plan, fold, merge, [&](const Team& team, const Segment& segment, int part, Sums sums) {
    const HeadLane<Read::kSize> lane(pass.layout, team, part);
    if (lane.leads) {
      pass.sums.row(segment.row)[lane.head] = sums.dot;
      pass.sums.row(segment.row)[pass.in.heads + lane.head] = sums.sum;
    }
    add_scaled(sums.of_own, sums.sum, sums.of_sum);
    add_scaled(sums.of_own, sums.dot, sums.of_dot);
    if (lane.inside && d_q)
      store(sums.of_own * gain_of(pass.in, lane.head), d_q.row(segment.row) + lane.column);
  });
}

template <int kSize>
struct SenderSums {
  Pack<kSize> d_key, d_value;
};

/// Gathers over the transpose what a scatter with atomics would add up.
template <class Policy, class Read>
NAPGNN_KERNEL attend_senders_kernel(SegmentPlan outgoing, AttentionPass pass, View d_k, View d_v) {
  using Sums = SenderSums<Read::kSize>;
  const auto fold = [&](const Team& team, const Segment& segment, int part) {
    const EdgeWalk<Policy, Read, true, true> walk(pass, outgoing.csr, team, segment, part);
    const float gain = gain_of(pass.in, walk.lane.head);
    const float bias = bias_of(pass.in, walk.lane.head);
    Sums sums = {};
    walk.for_each_edge([&](const auto& edge) {
      const auto factors = walk.factors(edge, edge.of_receiver, gain, bias);
      add_scaled(sums.d_key, factors.d_logit, edge.query);
      add_scaled(sums.d_value, factors.of_value, edge.d_out);
    });
    return sums;
  };
  const auto merge = [](const Sums& a, const Sums& b) {
    return Sums{a.d_key + b.d_key, a.d_value + b.d_value};
  };
  reduce_rows<Sums>(outgoing, fold, merge,
                    [&](const Team& team, const Segment& segment, int part, const Sums& sums) {
                      const HeadLane<Read::kSize> lane(pass.layout, team, part);
                      if (lane.inside && d_k) store(sums.d_key, d_k.row(segment.row) + lane.column);
                      if (lane.inside && d_v) store(sums.d_value, d_v.row(segment.row) + lane.column);
                    });
}

/// For a caller who asks for the weights.
template <class Policy, class Read>
NAPGNN_KERNEL normalized_kernel(SegmentPlan plan, AttentionPass pass, View normalized) {
  for_each_segment(plan, [&](const Team& team, const Segment& segment, int part) {
    const EdgeWalk<Policy, Read, false> walk(pass, plan.csr, team, segment, part);
    const RowStatistics row = walk.statistics(segment.row);
    walk.for_each_edge([&](const auto& edge) {
      if (walk.lane.leads)
        normalized.row(edge.number)[walk.lane.head] = row.normalized<Policy>(edge.logit, pass.in.constants);
    });
  });
}

/// An edge's features are part of its value and, where the logits come from keys, of its key.
template <class Policy, class Read>
NAPGNN_KERNEL attend_edges_kernel(SegmentPlan plan, AttentionPass pass, View d_logits, View d_edges) {
  for_each_segment(plan, [&](const Team& team, const Segment& segment, int part) {
    const EdgeWalk<Policy, Read, true> walk(pass, plan.csr, team, segment, part);
    const auto& lane = walk.lane;
    const auto receiver = walk.receiver(segment.row);
    walk.for_each_edge([&](const auto& edge) {
      const auto factors =
          walk.factors(edge, receiver, gain_of(pass.in, lane.head), bias_of(pass.in, lane.head));
      if (lane.leads && d_logits) d_logits.row(edge.number)[lane.head] = factors.d_logit;
      Pack<Read::kSize> d_features = edge.d_out * factors.of_value;
      if (pass.in.q) add_scaled(d_features, factors.d_logit, edge.query);
      if (lane.inside && d_edges) store(d_features, d_edges.row(edge.number) + lane.column);
    });
  });
}

/// Calls body(Policy{}, Read{}, the layout). The inputs alone choose the packs, since the backward pass must
/// round each logit as the forward pass did.
template <class Body>
void with_kernel(const Attention& in, int64_t width, const Body& body) {
  const int64_t head_width = width / in.heads;
  const bool plain = is_plain(in.values) && !in.logits && head_width <= int64_t{kWarpThreads} * kWidestPack;
  with_reading(
      packs_fit(head_width, in.q, in.k, in.values.nodes, in.values.edges), plain, [&]<class Read>(Read read) {
        with_policy(in.weighting,
                    [&](auto policy) { body(policy, read, HeadLayout(in.heads, width, Read::kSize)); });
      });
}

/// Once the inputs, and `others`, are ready.
template <class... Views>
Turn attention_turn(const DeviceStream& stream, const Attention& in, const Csr& csr, const Views&... others) {
  return stream.after(in.q, in.k, in.logits, in.values.nodes, in.values.edges,
                      as_row(in.values.weights, csr.num_edges), as_row(in.gain, in.heads),
                      as_row(in.bias, in.heads), others...);
}

}  // namespace

void CudaBackend::attend(const Attention& attention, const Adjacency& incoming, View out,
                         const AttentionState& state) {
  const Turn turn = attention_turn(stream, attention, incoming.csr, out, state.normalized, state.statistics);
  with_kernel(attention, out.cols, [&]<class Policy, class Read>(Policy, Read, const HeadLayout& layout) {
    const AttentionPass pass = {attention, layout, reinterpret_cast<RowStatistics*>(state.statistics.data)};
    const SegmentPlan plan = layout.plan(incoming);
    launch_reduction<RunningSums<Policy, Read::kSize>>(*this, turn, "attend", attend_kernel<Policy, Read>,
                                                       plan, pass, out);
    if (state.normalized)
      launch(turn, "attend", normalized_kernel<Policy, Reading<Read::kSize, false>>, plan.blocks(), plan,
             pass, state.normalized);
  });
}

void CudaBackend::attend_backward(const Attention& attention, const Adjacency& incoming,
                                  const Adjacency* outgoing, const AttentionState& state, ConstView d_out,
                                  const AttentionGrads& grads) {
  constexpr const char* kName = "attend_backward";
  const AlignedInput upstream(*this, d_out, d_out.cols % kWidestPack == 0);
  const Buffer<float> own_sums(*this, grads.affine ? 0 : d_out.rows * 2 * attention.heads);
  const View sums = grads.affine ? grads.affine : own_sums.view(d_out.rows, 2 * attention.heads);
  const Turn turn = attention_turn(stream, attention, incoming.csr, state.statistics, upstream.view, sums,
                                   grads.q, grads.k, grads.logits, grads.values.nodes, grads.values.edges);
  with_kernel(attention, d_out.cols, [&]<class Policy, class Read>(Policy, Read, const HeadLayout& layout) {
    constexpr int kSize = Read::kSize;
    const AttentionPass pass = {attention, layout, reinterpret_cast<RowStatistics*>(state.statistics.data),
                                upstream.view, sums};
    const SegmentPlan plan = layout.plan(incoming);
    launch_reduction<QuerySums<kSize>>(*this, turn, kName, attend_receivers_kernel<Policy, Read>, plan, pass,
                                       grads.q);
    if (outgoing != nullptr) {
      launch_reduction<SenderSums<kSize>>(*this, turn, kName, attend_senders_kernel<Policy, Read>,
                                          layout.plan(*outgoing), pass, grads.k, grads.values.nodes);
    }
    if (grads.logits || grads.values.edges) {
      launch(turn, kName, attend_edges_kernel<Policy, Reading<kSize, false>>, plan.blocks(), plan, pass,
             grads.logits, grads.values.edges);
    }
  });
}

}  // namespace napgnn::gpu
