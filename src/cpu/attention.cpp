// Fused attention. A chunk's logits, statistics, weights and sums are made in one visit, in scratch that
// stays in L1. A hub's pieces are visited once for each statistic, and wait in a buffer in between.

#include <vector>

#include "cpu/chunk_edges.hpp"
#include "cpu/head_passes.hpp"

namespace napgnn::cpu {
namespace {

int64_t scratch_size(int64_t heads) { return kChunkEdges * heads + kMostLanes; }

/// This thread's [kChunkEdges, heads] arrays.
struct Scratch {
  float* logits;   // Or their gradient.
  float* weights;  // Or the normalised logits.
  float* spare;

  explicit Scratch(int64_t heads) {
    thread_local std::vector<float> memory;
    const int64_t size = scratch_size(heads);
    if (std::ssize(memory) < 3 * size) memory.resize(3 * size);
    logits = memory.data();
    weights = logits + size;
    spare = weights + size;
  }
};

template <class Policy, class T>
class AttentionKernel : HeadPasses<Policy, T> {
  using Passes = HeadPasses<Policy, T>;
  using Passes::heads, Passes::constants, Passes::load, Passes::store, Passes::kHeadsAtOnce;
  using Sums = typename Passes::Sums;

 public:
  AttentionKernel(CpuBackend& backend, const Attention& attention, const Adjacency& incoming,
                  const AttentionState& state)
      : Passes{attention.heads, attention.constants},
        backend_(backend),
        kernels_(backend.edge_kernels),
        in_(attention),
        incoming_(CpuAdjacency::of(incoming)),
        state_(state),
        waiting_(backend, incoming_.num_pieces * scratch_size(heads)),
        statistics_(backend, incoming_.num_pieces * heads * kStatistics) {}

  void forward(View out) const {
    const RowResults sums(backend_, incoming_, out);
    const auto sum_values = [&](const Chunk& chunk, const ChunkEdges& edges, float* normalized) {
      edges.scatter(normalized, heads, state_.normalized.data);
      to_message_factors(edges, normalized);
      edges.sum_messages(kernels_, in_.values.nodes, in_.values.edges, normalized, heads, sums.of(chunk));
    };
    for_each_chunk(backend_.threads, incoming_, [&](const Chunk& chunk, const ChunkEdges& edges) {
      float* const logits = chunk.is_piece() ? waiting(chunk.piece) : Scratch(heads).logits;
      if (!edges.gather(in_.logits.data, heads, logits)) find_dots(edges, in_.q, in_.k, logits);
      if (chunk.is_piece()) return;
      normalize_rows(chunk, edges.runs(), logits);
      sum_values(chunk, edges, logits);
    });
    if (incoming_.hubs.empty()) return;
    shape_hubs();
    for_each_piece([&](const Chunk& piece, const ChunkEdges& edges) {
      for (int64_t h = 0; h < heads; h += kHeadsAtOnce) {
        this->rescale(waiting(piece.piece) + h, piece.num_slots, load(statistic(kTotal, piece.piece) + h));
      }
      sum_values(piece, edges, waiting(piece.piece));
    });
    sums.add_up_hubs();
  }

  void backward_by_receiver(ConstView d_out, const AttentionGrads& grads) const {
    const RowResults d_q(backend_, incoming_, grads.q);
    const auto use_logit_gradient = [&](const Chunk& chunk, const ChunkEdges& edges, const float* d_logits,
                                        float* normalized) {
      edges.scatter(d_logits, heads, grads.logits.data);
      edges.sum_messages(kernels_, in_.k, in_.values.edges, d_logits, heads, d_q.of(chunk));
      if (grads.values.edges) write_edge_gradients(edges, d_out, d_logits, normalized, grads.values.edges);
    };
    for_each_chunk(backend_.threads, incoming_, [&](const Chunk& chunk, const ChunkEdges& edges) {
      const Scratch scratch(heads);
      float* const d_weights = chunk.is_piece() ? waiting(chunk.piece) : scratch.logits;
      find_dots(edges, d_out, in_.values.nodes, d_weights);
      apply_edge_weights(edges, d_weights);
      float* const normalized = edges.gather(state_.normalized.data, heads, scratch.weights);
      if (chunk.is_piece()) return sum_piece_gradient(chunk, normalized, d_weights);
      differentiate_rows(chunk, edges.runs(), normalized, d_weights, grads.affine);
      use_logit_gradient(chunk, edges, d_weights, normalized);
    });
    if (incoming_.hubs.empty()) return;
    for_each_hub_head([&](const Hub& hub, int64_t h) {
      const Sums sums = {this->sum(statistic(kPart, hub.first_piece) + h, hub.num_pieces),
                         this->sum(statistic(kSecondPart, hub.first_piece) + h, hub.num_pieces)};
      broadcast(hub, kTotal, h, sums.dot);
      broadcast(hub, kSecondTotal, h, sums.sum);
      store_affine_share(grads.affine, hub.row, h, sums);
    });
    for_each_piece([&](const Chunk& piece, const ChunkEdges& edges) {
      float* const normalized = edges.gather(state_.normalized.data, heads, Scratch(heads).weights);
      for (int64_t h = 0; h < heads; h += kHeadsAtOnce) {
        const Sums sums = {load(statistic(kTotal, piece.piece) + h),
                           load(statistic(kSecondTotal, piece.piece) + h)};
        differentiate_run(piece.first_row, h, normalized, waiting(piece.piece), piece.num_slots, sums);
      }
      use_logit_gradient(piece, edges, waiting(piece.piece), normalized);
    });
    d_q.add_up_hubs();
  }

  void backward_by_sender(const CpuAdjacency& outgoing, ConstView d_out, const AttentionGrads& grads) const {
    // A pass for each, so that the cache holds one gathered matrix at a time.
    const auto gather_into = [&](View gradient, ConstView from, const float* per_edge, bool normalized) {
      if (!gradient) return;
      const RowResults sums(backend_, outgoing, gradient);
      for_each_chunk(backend_.threads, outgoing, [&](const Chunk& chunk, const ChunkEdges& edges) {
        float* const factors = edges.gather(per_edge, heads, Scratch(heads).weights);
        if (normalized) to_message_factors(edges, factors);
        edges.sum_messages(kernels_, from, {}, factors, heads, sums.of(chunk));
      });
      sums.add_up_hubs();
    };
    gather_into(grads.k, in_.q, grads.logits.data, false);
    gather_into(grads.values.nodes, d_out, state_.normalized.data, true);
  }

 private:
  /// [pieces, heads] arrays: what each piece found, and what its whole hub found.
  enum Statistic { kPart, kSecondPart, kTotal, kSecondTotal, kStatistics };

  float* statistic(Statistic which, int64_t piece) const {
    return statistics_.data() + (which * incoming_.num_pieces + piece) * heads;
  }
  float* waiting(int64_t piece) const { return waiting_.data() + piece * scratch_size(heads); }

  void broadcast(const Hub& hub, Statistic which, int64_t head, T value) const {
    for (int64_t i = 0; i < hub.num_pieces; ++i) store(value, statistic(which, hub.first_piece + i) + head);
  }

  template <class Body>
  void for_each_piece(const Body& body) const {
    for_each_chunk(backend_.threads, incoming_, body, incoming_.num_pieces);
  }

  template <class Body>
  void for_each_hub_head(const Body& body) const {
    backend_.threads.for_each(1, [&](int64_t) {
      for (const Hub& hub : incoming_.hubs) {
        for (int64_t h = 0; h < heads; h += kHeadsAtOnce) body(hub, h);
      }
    });
  }

  /// out[e, h] = own[receiver] . (nodes[sender] + the edge's features)
  void find_dots(const ChunkEdges& edges, ConstView own, ConstView nodes, float* out) const {
    PerEdge<const float*> own_rows;
    PerEdge<const float*> other_rows;
    edges.own_rows(own, own_rows);
    if (edges.neighbor_rows(nodes, other_rows)) {
      kernels_.head_dots(own_rows.data(), other_rows.data(), edges.size(), own.cols, heads, out);
    }
    if (!edges.edge_rows(in_.values.edges, other_rows)) return;
    const View total = {out, edges.size(), heads, heads};
    const View part = nodes ? View{Scratch(heads).spare, edges.size(), heads, heads} : total;
    kernels_.head_dots(own_rows.data(), other_rows.data(), edges.size(), own.cols, heads, part.data);
    if (nodes) backend_.flat_kernels.add(total, part, total);
  }

  void apply_edge_weights(const ChunkEdges& edges, float* per_head) const {
    if (in_.values.weights == nullptr) return;
    for (int64_t e = 0; e < edges.size(); ++e) {
      const float weight = in_.values.weights[edges.edge(e)];
      for (int64_t i = e * heads; i < (e + 1) * heads; i += kHeadsAtOnce)
        store(load(per_head + i) * weight, per_head + i);
    }
  }

  /// From normalised logits to what each edge's value is multiplied by.
  void to_message_factors(const ChunkEdges& edges, float* normalized) const {
    for (int64_t h = 0; in_.gain && h < heads; h += kHeadsAtOnce) {
      this->apply_affine(normalized + h, edges.size(), load(in_.gain + h), load(in_.bias + h));
    }
    apply_edge_weights(edges, normalized);
  }

  T finish_scale(int64_t row, int64_t head, T mass) const {
    const T scale = Policy::row_scale(mass, static_cast<float>(incoming_.csr.degree(row)), constants);
    if (state_.statistics) store(scale, state_.statistics.row(row) + head);
    return scale;
  }

  void normalize_rows(const Chunk& chunk, Runs runs, float* logits) const {
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      const int64_t count = runs.offsets[row + 1] - runs.offsets[row];
      for (int64_t h = 0; count > 0 && h < heads; h += kHeadsAtOnce) {
        float* const run = logits + runs.offsets[row] * heads + h;
        const T origin = Policy::origin(load(run));
        const T center =
            Policy::finish_center(this->merge_centers(run, count, origin), static_cast<float>(count));
        this->rescale(run, count,
                      finish_scale(chunk.first_row + row, h, this->shape(run, count, origin, center)));
      }
    }
  }

  /// normalize_rows for the hubs, all but the rescaling: the scale is left in kTotal.
  void shape_hubs() const {
    constexpr Statistic kOrigin = kSecondTotal;
    for_each_hub_head([&](const Hub& hub, int64_t h) {
      broadcast(hub, kOrigin, h, Policy::origin(load(waiting(hub.first_piece) + h)));
    });
    const auto find_parts = [&](const auto& pass) {
      backend_.threads.for_each(incoming_.num_pieces, [&](int64_t piece) {
        for (int64_t h = 0; h < heads; h += kHeadsAtOnce) {
          const T origin = load(statistic(kOrigin, piece) + h);
          store(pass(waiting(piece) + h, incoming_.chunks[piece].num_slots, origin,
                     statistic(kTotal, piece) + h),
                statistic(kPart, piece) + h);
        }
      });
    };
    find_parts([&](float* run, int64_t count, T origin, const float*) {
      return this->merge_centers(run, count, origin);
    });
    for_each_hub_head([&](const Hub& hub, int64_t h) {
      const T merged = this->merge_centers(statistic(kPart, hub.first_piece) + h, hub.num_pieces, T{});
      broadcast(hub, kTotal, h,
                Policy::finish_center(merged, static_cast<float>(incoming_.csr.degree(hub.row))));
    });
    find_parts([&](float* run, int64_t count, T origin, const float* center) {
      return this->shape(run, count, origin, load(center));
    });
    for_each_hub_head([&](const Hub& hub, int64_t h) {
      const T mass = this->sum(statistic(kPart, hub.first_piece) + h, hub.num_pieces);
      broadcast(hub, kTotal, h, finish_scale(hub.row, h, mass));
    });
  }

  void store_affine_share(View shares, int64_t row, int64_t head, Sums sums) const {
    if (!shares) return;
    store(sums.dot, shares.row(row) + head);
    store(sums.sum, shares.row(row) + heads + head);
  }

  void differentiate_run(int64_t row, int64_t head, const float* normalized, float* d_weights, int64_t count,
                         Sums sums) const {
    const T gain = in_.gain ? load(in_.gain + head) : T{} + 1.F;
    this->to_logit_gradient(normalized + head, d_weights + head, count, sums,
                            load(state_.statistics.row(row) + head), gain, incoming_.csr.degree(row));
  }

  void differentiate_rows(const Chunk& chunk, Runs runs, const float* normalized, float* d_weights,
                          View shares) const {
    for (int64_t row = 0; row < runs.num_rows; ++row) {
      const int64_t start = runs.offsets[row] * heads;
      const int64_t count = runs.offsets[row + 1] - runs.offsets[row];
      for (int64_t h = 0; h < heads; h += kHeadsAtOnce) {
        const Sums sums = this->gradient_sums(normalized + start + h, d_weights + start + h, count);
        store_affine_share(shares, chunk.first_row + row, h, sums);
        if (count > 0)
          differentiate_run(chunk.first_row + row, h, normalized + start, d_weights + start, count, sums);
      }
    }
  }

  void sum_piece_gradient(const Chunk& piece, const float* normalized, const float* d_weights) const {
    for (int64_t h = 0; h < heads; h += kHeadsAtOnce) {
      const Sums sums = this->gradient_sums(normalized + h, d_weights + h, piece.num_slots);
      store(sums.dot, statistic(kPart, piece.piece) + h);
      store(sums.sum, statistic(kSecondPart, piece.piece) + h);
    }
  }

  /// An edge's features are part of its value and, where the logits come from keys, of its key.
  void write_edge_gradients(const ChunkEdges& edges, ConstView d_out, const float* d_logits,
                            float* normalized, View d_edges) const {
    PerEdge<const float*> sources;
    PerEdge<float*> targets;
    edges.edge_rows(d_edges, targets);
    to_message_factors(edges, normalized);
    kernels_.scaled_copies(edges.own_rows(d_out, sources), normalized, edges.size(), d_out.cols, heads, false,
                           targets.data());
    if (!edges.own_rows(in_.q, sources)) return;
    kernels_.scaled_copies(sources.data(), d_logits, edges.size(), d_out.cols, heads, true, targets.data());
  }

  CpuBackend& backend_;
  const EdgeKernels& kernels_;
  const Attention& in_;
  const CpuAdjacency& incoming_;
  const AttentionState& state_;
  Buffer<float> waiting_;
  Buffer<float> statistics_;
};

template <class Body>
void with_kernel(CpuBackend& backend, const Attention& attention, const Adjacency& incoming,
                 const AttentionState& state, const Body& body) {
  with_policy(attention.weighting, [&]<class Policy>(Policy) {
    if (attention.heads % 4 == 0) {
      body(AttentionKernel<Policy, Float4>(backend, attention, incoming, state));
    } else {
      body(AttentionKernel<Policy, float>(backend, attention, incoming, state));
    }
  });
}

}  // namespace

void CpuBackend::attend(const Attention& attention, const Adjacency& incoming, View out,
                        const AttentionState& state) {
  with_kernel(*this, attention, incoming, state, [&](const auto& kernel) { kernel.forward(out); });
}

void CpuBackend::attend_backward(const Attention& attention, const Adjacency& incoming,
                                 const Adjacency* outgoing, const AttentionState& state, ConstView d_out,
                                 const AttentionGrads& grads) {
  with_kernel(*this, attention, incoming, state, [&](const auto& kernel) {
    kernel.backward_by_receiver(d_out, grads);
    if (outgoing) kernel.backward_by_sender(CpuAdjacency::of(*outgoing), d_out, grads);
  });
}

}  // namespace napgnn::cpu
