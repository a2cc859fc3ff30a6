// GATv2's logits. A pair's row exists only in scratch that stays in L1, or in registers.

#include "cpu/chunk_edges.hpp"
#include "cpu/matmul.hpp"

namespace napgnn::cpu {
namespace {

/// This thread's [kChunkEdges, heads] array.
float* head_scratch(int64_t heads) {
  thread_local ThreadScratch memory;
  return memory.floats(kChunkEdges * heads + kMostLanes);
}

/// Room for a chunk's PairSources.
struct PairStorage {
  PerEdge<const float*> neighbors, edges;

  PairSources sources(const Pairs& pairs, const Chunk& chunk, const ChunkEdges& of_chunk) {
    return {pairs.receivers.row_range(chunk.first_row, chunk.num_rows),
            of_chunk.neighbor_rows(pairs.senders, neighbors), of_chunk.edge_rows(pairs.edges, edges),
            pairs.direction, pairs.heads};
  }
};

/// `direction_shares` has a row for each chunk. It and `d_edges` may be absent.
void find_pair_gradients(CpuBackend& backend, const Pairs& pairs, const CpuAdjacency& adjacency,
                         ConstView d_logits, View d_own, View d_edges, View direction_shares) {
  const RowResults sums(backend, adjacency, d_own);
  for_each_chunk(backend.threads, adjacency, [&](const Chunk& chunk, const ChunkEdges& edges) {
    PairStorage storage;
    PerEdge<float*> targets;
    backend.edge_kernels.pair_gradients(edges.runs(), storage.sources(pairs, chunk, edges),
                                        edges.gather(d_logits.data, pairs.heads, head_scratch(pairs.heads)),
                                        sums.of(chunk), edges.edge_rows(d_edges, targets),
                                        direction_shares.row_range(&chunk - adjacency.chunks.data(), 1).data);
  });
  sums.add_up_hubs();
}

}  // namespace

void CpuBackend::pair_logits(const Pairs& pairs, const Adjacency& incoming, View out) {
  for_each_chunk(threads, CpuAdjacency::of(incoming), [&](const Chunk& chunk, const ChunkEdges& edges) {
    PairStorage storage;
    float* const logits = head_scratch(pairs.heads);
    edge_kernels.pair_logits(edges.runs(), storage.sources(pairs, chunk, edges), logits);
    edges.scatter(logits, pairs.heads, out.data);
  });
}

void CpuBackend::pair_logits_backward(const Pairs& pairs, const Adjacency& incoming,
                                      const Adjacency& outgoing, ConstView d_logits, const PairGrads& grads) {
  const int64_t chunks = std::ssize(CpuAdjacency::of(incoming).chunks);
  const Buffer<float> buffer(*this, chunks * pairs.senders.cols);
  const View shares = buffer.view(chunks, pairs.senders.cols);
  find_pair_gradients(*this, pairs, CpuAdjacency::of(incoming), d_logits, grads.receivers, grads.edges,
                      shares);
  find_pair_gradients(*this, pairs.swapped(), CpuAdjacency::of(outgoing), d_logits, grads.senders, {}, {});
  column_sums(shares, grads.direction);
}

}  // namespace napgnn::cpu
