// Fused attention. A team takes one head of one row through its logits, statistics, weights and sum. Between
// those steps a number for each edge waits in shared memory, or in device memory if the row is long.

#include "backend/weightings.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/segments.cuh"

namespace napgnn::gpu {
namespace {

/// One round of loads for every thread, which is the least that plan_segments() leaves to a typical row.
constexpr int kCachedPerThread = kLoadsInFlight;

struct EdgeCache {
  float numbers[kBlockThreads * kCachedPerThread];
};

/// A team's view of one head of one row, and its number for each edge.
template <class Read>
struct HeadRow {
  static constexpr int kSize = Read::kSize;

  const Attention& in;
  const Csr& csr;
  const Team& team;
  const Segment& segment;
  float* numbers;

  /// `overflow` is [heads, edges].
  NAPGNN_DEVICE HeadRow(const Attention& attention, const Csr& rows, const Team& threads, const Segment& task,
                        float* overflow)
      : in(attention), csr(rows), team(threads), segment(task) {
    float* const cached = shared<EdgeCache>().numbers + (threadIdx.x - team.rank) * kCachedPerThread;
    numbers = degree() <= team.lanes * kCachedPerThread
                  ? cached
                  : overflow + segment.part * csr.num_edges + segment.begin;
  }

  NAPGNN_DEVICE int64_t degree() const { return segment.end - segment.begin; }
  NAPGNN_DEVICE float& number(int64_t slot) const { return numbers[slot - segment.begin]; }
  /// The slot's place in an [edges, heads] array.
  NAPGNN_DEVICE int64_t place(int64_t slot) const { return csr.edge(slot) * in.heads + segment.part; }
  NAPGNN_DEVICE float weight(int64_t slot) const { return Read::weight(in.values.weights, csr.edge(slot)); }

  /// Calls body(slot) once for each slot, and on the same thread every time.
  template <class Body>
  NAPGNN_DEVICE void for_each_slot(const Body& body) const {
#pragma unroll 1
    for (int64_t slot = segment.begin + team.rank; slot < segment.end; slot += team.lanes) body(slot);
  }

  /// number(slot) = own[row] . (nodes[sender] + the edge's features). Every edge's terms are added in the
  /// same order, so equal keys give equal logits.
  NAPGNN_DEVICE void find_dots(ConstView own, ConstView nodes) const {
    for (int first = segment.first_column; first < segment.end_column; first += team.column_lanes * kSize) {
      // A lane past the head's end still has to shuffle. It reads the first column, and adds nothing.
      const bool inside = first + team.column_lane * kSize < segment.end_column;
      const int column = inside ? first + team.column_lane * kSize : first;
      const Pack<kSize> mine = load<kSize>(own.row(segment.row) + column);
      team.visit(
          segment,
          [&](int64_t slot) { return dot(mine, Read::sum(nodes, in.values.edges, csr, slot, column)); },
          [&](int64_t slot, float part) {
            const float total = team.sum_over_columns(inside ? part : 0.F);
            if (team.column_lane == 0)
              number(slot) = first == segment.first_column ? total : number(slot) + total;
          });
    }
    team.sync();
  }

  /// out[row] = the sum of number(slot) * (nodes[sender] + the edge's features)
  NAPGNN_DEVICE void sum_into(View out, ConstView nodes) const {
    team.sum_columns<kSize>(segment, out.row(segment.row), [&](int64_t slot, int column) {
      return Read::sum(nodes, in.values.edges, csr, slot, column) * number(slot);
    });
  }
};

struct Affine {
  float gain, bias;

  NAPGNN_DEVICE Affine(const Attention& in, int head)
      : gain(in.gain ? in.gain[head] : 1.F), bias(in.gain ? in.bias[head] : 0.F) {}
  NAPGNN_DEVICE float operator()(float normalized) const { return fmaf(gain, normalized, bias); }
};

/// Replaces the logits of a non-empty row by the factors of its values.
template <class Policy, class Read>
NAPGNN_DEVICE void weigh(const HeadRow<Read>& row, const AttentionState& state) {
  const WeightingConstants constants = row.in.constants;
  const auto count = static_cast<float>(row.degree());
  const float origin = Policy::origin(row.number(row.segment.begin));
  float merged = Policy::kCenterStart;
  row.for_each_slot([&](int64_t slot) { merged = Policy::merge_center(merged, row.number(slot) - origin); });
  // No thread overwrites the first logit before all have read it, because this reduction is also a barrier.
  merged = row.team.reduce(merged, [](float a, float b) { return Policy::merge_center(a, b); });
  const float center = Policy::finish_center(merged, count);

  float mass = 0;
  row.for_each_slot([&](int64_t slot) {
    const float shaped = Policy::shape((row.number(slot) - origin) - center, constants);
    row.number(slot) = shaped;
    mass += Policy::mass(shaped);
  });
  const float scale = Policy::row_scale(row.team.sum(mass), count, constants);
  if (state.row_scales && row.team.rank == 0) state.row_scales.row(row.segment.row)[row.segment.part] = scale;

  const Affine affine(row.in, row.segment.part);
  row.for_each_slot([&](int64_t slot) {
    const float normalized = row.number(slot) * scale;
    if (state.normalized) state.normalized.data[row.place(slot)] = normalized;
    row.number(slot) = affine(normalized) * row.weight(slot);
  });
  row.team.sync();
}

template <class Policy, class Read>
NAPGNN_KERNEL_FITTING(Read::kBlocks)
attend_kernel(SegmentPlan plan, Attention in, View out, AttentionState state, float* overflow) {
  for_each_segment(plan, [&](const Team& team, const Segment& segment) {
    const HeadRow<Read> row(in, plan.csr, team, segment, overflow);
    if (in.logits) {
      row.for_each_slot([&](int64_t slot) { row.number(slot) = in.logits.data[row.place(slot)]; });
      team.sync();
    } else {
      row.find_dots(in.q, in.k);
    }
    if (row.degree() > 0) weigh<Policy>(row, state);
    row.sum_into(out, in.values.nodes);
  });
}

/// Replaces d_out . value by the gradient of the logit.
template <class Policy, class Read>
NAPGNN_DEVICE void differentiate(const HeadRow<Read>& row, const AttentionState& state,
                                 const AttentionGrads& grads) {
  const int head = row.segment.part;
  float sum = 0;
  float dot = 0;
  row.for_each_slot([&](int64_t slot) {
    const float d_weight = row.number(slot) * row.weight(slot);
    row.number(slot) = d_weight;
    sum += d_weight;
    dot = fmaf(d_weight, state.normalized.data[row.place(slot)], dot);
  });
  sum = row.team.sum(sum);
  dot = row.team.sum(dot);
  if (grads.affine && row.team.rank == 0) {
    grads.affine.row(row.segment.row)[head] = dot;
    grads.affine.row(row.segment.row)[row.in.heads + head] = sum;
  }
  if (row.degree() == 0) return;
  const float gain = Affine(row.in, head).gain;
  const float scale = state.row_scales.row(row.segment.row)[head];
  const float inverse_count = 1.F / static_cast<float>(row.degree());
  row.for_each_slot([&](int64_t slot) {
    const int64_t place = row.place(slot);
    const float d_logit = gain * Policy::d_logit(state.normalized.data[place], row.number(slot), sum, dot,
                                                 scale, inverse_count, row.in.constants);
    row.number(slot) = d_logit;
    grads.logits.data[place] = d_logit;
  });
  row.team.sync();
}

template <class Policy, class Read>
NAPGNN_KERNEL_FITTING(Read::kBlocks)
attend_receivers_kernel(SegmentPlan plan, Attention in, AttentionState state, ConstView d_out,
                        AttentionGrads grads, float* overflow) {
  constexpr int kSize = Read::kSize;
  for_each_segment(plan, [&](const Team& team, const Segment& segment) {
    const HeadRow<Read> row(in, plan.csr, team, segment, overflow);
    row.find_dots(d_out, in.values.nodes);
    differentiate<Policy>(row, state, grads);
    if (grads.q) row.sum_into(grads.q, in.k);
    if (!grads.values.edges) return;
    // An edge's features are part of its value and, where the logits come from keys, of its key.
    const Affine affine(in, segment.part);
    team.map_columns<kSize>(
        segment, [&](int64_t slot) { return grads.values.edges.row(plan.csr.edge(slot)); },
        [&](int64_t slot, int column) {
          const Pack<kSize> of_value = load<kSize>(d_out.row(segment.row) + column) *
                                       (affine(state.normalized.data[row.place(slot)]) * row.weight(slot));
          return in.q ? of_value + load<kSize>(in.q.row(segment.row) + column) * row.number(slot) : of_value;
        });
  });
}

/// Gathers over the transpose what a scatter with atomics would add up.
template <class Read>
NAPGNN_KERNEL_FITTING(Read::kBlocks)
attend_senders_kernel(SegmentPlan outgoing, Attention in, AttentionState state, ConstView d_out,
                      AttentionGrads grads) {
  constexpr int kSize = Read::kSize;
  const Csr& csr = outgoing.csr;
  for_each_segment(outgoing, [&](const Team& team, const Segment& segment) {
    if (grads.k) {
      team.sum_columns<kSize>(segment, grads.k.row(segment.row), [&](int64_t slot, int column) {
        return load<kSize>(in.q.row(csr.neighbors[slot]) + column) *
               grads.logits.row(csr.edges[slot])[segment.part];
      });
    }
    if (!grads.values.nodes) return;
    const Affine affine(in, segment.part);
    team.sum_columns<kSize>(segment, grads.values.nodes.row(segment.row), [&](int64_t slot, int column) {
      const int64_t edge = csr.edges[slot];
      return load<kSize>(d_out.row(csr.neighbors[slot]) + column) *
             (affine(state.normalized.row(edge)[segment.part]) * Read::weight(in.values.weights, edge));
    });
  });
}

}  // namespace

void CudaBackend::attend(const Attention& attention, const Adjacency& incoming, View out,
                         const AttentionState& state) {
  const Messages& values = attention.values;
  const int64_t head_width = out.cols / attention.heads;
  const Buffer<float> overflow(*this, attention.heads * incoming.csr.num_edges);
  const bool widest = packs_fit(head_width, attention.q, attention.k, values.nodes, values.edges, out);
  with_reading(widest, is_plain(values), [&]<class Read>(Read) {
    const SegmentPlan plan = plan_segments(stream, incoming, out.cols, head_width, Read::kSize);
    with_policy(attention.weighting, [&]<class Policy>(Policy) {
      launch(stream, "attend", attend_kernel<Policy, Read>, plan.blocks(), plan, attention, out, state,
             overflow.data());
    });
  });
}

void CudaBackend::attend_backward(const Attention& attention, const Adjacency& incoming,
                                  const Adjacency* outgoing, const AttentionState& state, ConstView d_out,
                                  const AttentionGrads& grads) {
  const Messages& values = attention.values;
  const int64_t head_width = d_out.cols / attention.heads;
  const Buffer<float> overflow(*this, attention.heads * incoming.csr.num_edges);
  const bool widest = packs_fit(head_width, attention.q, attention.k, values.nodes, values.edges, d_out,
                                grads.q, grads.k, grads.values.nodes, grads.values.edges);
  with_reading(widest, is_plain(values), [&]<class Read>(Read) {
    const SegmentPlan receivers = plan_segments(stream, incoming, d_out.cols, head_width, Read::kSize);
    with_policy(attention.weighting, [&]<class Policy>(Policy) {
      launch(stream, "attend_backward", attend_receivers_kernel<Policy, Read>, receivers.blocks(), receivers,
             attention, state, d_out, grads, overflow.data());
    });
    if (outgoing == nullptr) return;
    const SegmentPlan senders = plan_segments(stream, *outgoing, d_out.cols, head_width, Read::kSize);
    launch(stream, "attend_backward", attend_senders_kernel<Read>, senders.blocks(), senders, attention,
           state, d_out, grads);
  });
}

}  // namespace napgnn::gpu
