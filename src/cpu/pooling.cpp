#include <bit>

#include "backend/reducers.hpp"
#include "cpu/chunk_edges.hpp"

namespace napgnn::cpu {
namespace {

/// Room for a chunk's MessageSources.
struct MessageStorage {
  PerEdge<const float*> nodes, edges;
  PerEdge<float> weights;

  /// `node_rows` is null, or points into `nodes`.
  MessageSources sources(const ChunkEdges& chunk, const Messages& messages, Sources node_rows) {
    const Sources edge_rows = chunk.edge_rows(messages.edges, edges);
    return {node_rows ? node_rows : edge_rows, node_rows ? edge_rows : nullptr,
            chunk.gather(messages.weights, 1, weights.data())};
  }
};

template <class Policy>
void add_messages(CpuBackend& backend, const CpuAdjacency& incoming, const Messages& messages, View out) {
  const auto finish = [&](int64_t row) {
    const float share = Policy::share(incoming.csr.degree(row));
    if (share != 1) backend.flat_kernels.scale(out.row_range(row, 1), share, out.row_range(row, 1));
  };
  const RowResults sums(backend, incoming, out);
  for_each_chunk(backend.threads, incoming, [&](const Chunk& chunk, const ChunkEdges& edges) {
    PerEdge<float> weights;
    edges.sum_messages(backend.edge_kernels, messages.nodes, messages.edges,
                       edges.gather(messages.weights, 1, weights.data()), 1, sums.of(chunk));
    if (chunk.is_piece()) return;
    for (int64_t row = 0; row < chunk.num_rows; ++row) finish(chunk.first_row + row);
  });
  sums.add_up_hubs();
  for (const Hub& hub : incoming.hubs) finish(hub.row);
}

template <class Policy>
void add_messages_backward(CpuBackend& backend, const CpuAdjacency& incoming, const Adjacency* outgoing,
                           const float* weights, ConstView d_out, const MessageGrads& grads) {
  // Null stands for all ones.
  const auto factors_of = [&](const ChunkEdges& edges, PerEdge<float>& factors, const auto& receiver_of) {
    if constexpr (std::is_same_v<Policy, SumReducer>) return edges.gather(weights, 1, factors.data());
    for (int64_t row = 0; row < edges.runs().num_rows; ++row) {
      for (int64_t e = edges.runs().offsets[row]; e < edges.runs().offsets[row + 1]; ++e) {
        factors[e] =
            Policy::share(incoming.csr.degree(receiver_of(row, e))) * (weights ? weights[edges.edge(e)] : 1);
      }
    }
    return factors.data();
  };
  if (grads.edges) {
    for_each_chunk(backend.threads, incoming, [&](const Chunk& chunk, const ChunkEdges& edges) {
      PerEdge<float> factors;
      PerEdge<const float*> sources;
      PerEdge<float*> targets;
      const auto receiver_of = [&](int64_t row, int64_t) { return chunk.first_row + row; };
      backend.edge_kernels.scaled_copies(edges.own_rows(d_out, sources),
                                         factors_of(edges, factors, receiver_of), edges.size(), d_out.cols, 1,
                                         false, edges.edge_rows(grads.edges, targets));
    });
  }
  if (!grads.nodes) return;
  const RowResults sums(backend, CpuAdjacency::of(*outgoing), grads.nodes);
  for_each_chunk(backend.threads, CpuAdjacency::of(*outgoing),
                 [&](const Chunk& chunk, const ChunkEdges& edges) {
                   PerEdge<float> factors;
                   const auto receiver_of = [&](int64_t, int64_t e) { return edges.neighbor(e); };
                   edges.sum_messages(backend.edge_kernels, d_out, {},
                                      factors_of(edges, factors, receiver_of), 1, sums.of(chunk));
                 });
  sums.add_up_hubs();
}

template <class Policy>
void select_messages(CpuBackend& backend, const CpuAdjacency& incoming, const Messages& messages, View out,
                     View ties) {
  const RowResults values(backend, incoming, out);
  const RowResults counts(backend, incoming, ties);
  for_each_chunk(backend.threads, incoming, [&](const Chunk& chunk, const ChunkEdges& edges) {
    MessageStorage storage;
    backend.edge_kernels.select(
        std::is_same_v<Policy, MaxReducer>, edges.runs(),
        storage.sources(edges, messages, edges.neighbor_rows(messages.nodes, storage.nodes)),
        values.of(chunk), counts.of(chunk));
  });
  backend.threads.for_each(std::ssize(incoming.hubs), [&](int64_t index) {
    const Hub& hub = incoming.hubs[index];
    for (int64_t c = 0; c < out.cols; ++c) {
      Reduction total = Policy::start();
      for (int64_t piece = 0; piece < hub.num_pieces; ++piece) {
        total = Policy::merge(
            total, {values.partials(hub).row(piece)[c], ties ? counts.partials(hub).row(piece)[c] : 0});
      }
      out.row(hub.row)[c] = Policy::finish(total, incoming.csr.degree(hub.row));
      if (ties) ties.row(hub.row)[c] = total.ties;
    }
  });
}

/// `kernel` finds an edge's gradient from its message and its receiver's rows of `out` and `shares`. One pass
/// gives both gradients: by sender if the senders' is wanted, and otherwise by receiver.
void gather_message_gradients(CpuBackend& backend, decltype(EdgeKernels::select_backward) kernel,
                              const Adjacency& incoming, const Adjacency* outgoing, const Messages& messages,
                              ConstView out, ConstView shares, const MessageGrads& grads) {
  const bool by_sender = bool(grads.nodes);
  const CpuAdjacency& adjacency = CpuAdjacency::of(by_sender ? *outgoing : incoming);
  const auto sender_rows = by_sender ? &ChunkEdges::own_rows : &ChunkEdges::neighbor_rows;
  const auto receiver_rows = by_sender ? &ChunkEdges::neighbor_rows : &ChunkEdges::own_rows;
  const RowResults sums(backend, adjacency, by_sender ? grads.nodes : View{.cols = out.cols});
  for_each_chunk(backend.threads, adjacency, [&](const Chunk& chunk, const ChunkEdges& edges) {
    MessageStorage storage;
    PerEdge<const float*> results;
    PerEdge<const float*> share_rows;
    PerEdge<float*> targets;
    kernel(edges.runs(),
           storage.sources(edges, messages, (edges.*sender_rows)(messages.nodes, storage.nodes)),
           (edges.*receiver_rows)(out, results), (edges.*receiver_rows)(shares, share_rows), sums.of(chunk),
           edges.edge_rows(grads.edges, targets));
  });
  sums.add_up_hubs();
}

void select_messages_backward(CpuBackend& backend, const Adjacency& incoming, const Adjacency* outgoing,
                              const Messages& messages, ConstView out, ConstView ties, ConstView d_out,
                              const MessageGrads& grads) {
  const Buffer<float> buffer(backend, out.size());
  const View shares = buffer.view(out.rows, out.cols);
  backend.threads.for_each_tile(out.rows, tile_rows(out.cols), [&](int64_t, int64_t first, int64_t count) {
    backend.flat_kernels.divide(d_out.row_range(first, count), ties.row_range(first, count),
                                shares.row_range(first, count));
  });

  gather_message_gradients(backend, backend.edge_kernels.select_backward, incoming, outgoing, messages, out,
                           shares, grads);
}

/// out[row] = factor * x[row] / the row's degree, which counts as at least 1.
void divide_by_degrees(CpuBackend& backend, const Csr& csr, ConstView x, float factor, View out) {
  backend.threads.for_each_tile(out.rows, tile_rows(out.cols), [&](int64_t, int64_t first, int64_t count) {
    for (int64_t row = first; row < first + count; ++row)
      backend.flat_kernels.scale(x.row_range(row, 1), factor * MeanReducer::share(csr.degree(row)),
                                 out.row_range(row, 1));
  });
}

/// Below this mean degree a vector step for each edge is quicker than a scalar one for each element.
bool remembers_winners(const Adjacency& incoming, const Messages& messages) {
  constexpr int64_t kLeastDegree = 16;
  return messages.nodes && !messages.edges && messages.weights == nullptr &&
         incoming.csr.num_edges >= kLeastDegree * incoming.csr.num_rows;
}

template <class Policy>
void select_winners(CpuBackend& backend, const CpuAdjacency& incoming, ConstView nodes, View out,
                    View winners) {
  const RowResults values(backend, incoming, out);
  const RowResults names(backend, incoming, winners);
  for_each_chunk(backend.threads, incoming, [&](const Chunk& chunk, const ChunkEdges& edges) {
    backend.winner_kernels.select(std::is_same_v<Policy, MaxReducer>, edges.runs(),
                                  incoming.csr.neighbors + chunk.first_slot, nodes, values.of(chunk),
                                  names.of(chunk));
  });
  backend.threads.for_each(std::ssize(incoming.hubs), [&](int64_t index) {
    const Hub& hub = incoming.hubs[index];
    for (int64_t c = 0; c < out.cols; ++c) {
      Reduction total = Policy::start();
      int64_t best = 0;
      for (int64_t piece = 0; piece < hub.num_pieces; ++piece) {
        const Reduction merged = Policy::merge(total, Policy::lift(values.partials(hub).row(piece)[c]));
        if (merged.value != total.value) best = piece;
        total = merged;
      }
      out.row(hub.row)[c] = total.value;
      if (!winners) continue;
      const int32_t of_piece = std::bit_cast<int32_t>(names.partials(hub).row(best)[c]);
      winners.row(hub.row)[c] = std::bit_cast<float>(std::isnan(total.value) ? kNoWinner
                                                     : total.ties > 1        ? kTied
                                                                             : of_piece);
    }
  });
}

/// A task owns a few columns. It sums them in a narrow buffer, since the rows of a wide matrix would not
/// share cache lines.
void scatter_to_winners(CpuBackend& backend, const Adjacency& incoming, ConstView nodes, ConstView out,
                        ConstView winners, ConstView d_out, View d_nodes) {
  backend.threads.for_each_tile(out.cols, kMostLanes, [&](int64_t, int64_t first, int64_t count) {
    const Buffer<float> buffer(backend, d_nodes.rows * count);
    const View sums = buffer.view(d_nodes.rows, count);
    std::fill_n(sums.data, sums.size(), 0.F);
    backend.winner_kernels.scatter(incoming.csr, nodes.column_range(first, count),
                                   out.column_range(first, count), winners.column_range(first, count),
                                   d_out.column_range(first, count), sums);
    backend.flat_kernels.scale(sums, 1, d_nodes.column_range(first, count));
  });
}

}  // namespace

void CpuBackend::pool(Reducer reducer, const Adjacency& incoming, const Messages& messages, View out,
                      View ties) {
  with_policy(reducer, [&]<class Policy>(Policy) {
    if constexpr (Policy::kSelects) {
      if (remembers_winners(incoming, messages))
        return select_winners<Policy>(*this, CpuAdjacency::of(incoming), messages.nodes, out, ties);
      select_messages<Policy>(*this, CpuAdjacency::of(incoming), messages, out, ties);
    } else {
      add_messages<Policy>(*this, CpuAdjacency::of(incoming), messages, out);
    }
  });
}

void CpuBackend::pool_backward(Reducer reducer, const Adjacency& incoming, const Adjacency* outgoing,
                               const Messages& messages, ConstView out, ConstView ties, ConstView d_out,
                               const MessageGrads& grads) {
  with_policy(reducer, [&]<class Policy>(Policy) {
    if constexpr (Policy::kSelects) {
      if (grads.nodes && remembers_winners(incoming, messages))
        return scatter_to_winners(*this, incoming, messages.nodes, out, ties, d_out, grads.nodes);
      select_messages_backward(*this, incoming, outgoing, messages, out, ties, d_out, grads);
    } else {
      add_messages_backward<Policy>(*this, CpuAdjacency::of(incoming), outgoing, messages.weights, d_out,
                                    grads);
    }
  });
}

void CpuBackend::variance(const Adjacency& incoming, const Messages& messages, ConstView means, View out) {
  const RowResults sums(*this, CpuAdjacency::of(incoming), out);
  for_each_chunk(threads, CpuAdjacency::of(incoming), [&](const Chunk& chunk, const ChunkEdges& edges) {
    MessageStorage storage;
    edge_kernels.squared_gaps(
        edges.runs(), storage.sources(edges, messages, edges.neighbor_rows(messages.nodes, storage.nodes)),
        means.row_range(chunk.first_row, chunk.num_rows), sums.of(chunk));
  });
  sums.add_up_hubs();
  divide_by_degrees(*this, incoming.csr, out, 1, out);
}

void CpuBackend::variance_backward(const Adjacency& incoming, const Adjacency* outgoing,
                                   const Messages& messages, ConstView means, ConstView d_out,
                                   const MessageGrads& grads) {
  const Buffer<float> buffer(*this, d_out.size());
  const View shares = buffer.view(d_out.rows, d_out.cols);
  divide_by_degrees(*this, incoming.csr, d_out, 2, shares);
  gather_message_gradients(*this, edge_kernels.gaps_backward, incoming, outgoing, messages, means, shares,
                           grads);
}

}  // namespace napgnn::cpu
