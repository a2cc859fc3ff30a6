#pragma once

#include <memory>
#include <span>
#include <string>

#include "backend/arguments.hpp"
#include "backend/complete.hpp"
#include "backend/edge_network.hpp"
#include "backend/formulas.hpp"
#include "backend/host_csr.hpp"
#include "backend/pairs.hpp"
#include "backend/row_chain.hpp"
#include "backend/scoring.hpp"
#include "backend/witness.hpp"
#include "core/memory_pool.hpp"

namespace napgnn {

/// A Csr's memory, and whatever plan of work its back end made for it.
struct Adjacency {
  virtual ~Adjacency() = default;
  /// The offsets and edges of what build_adjacency() made, with no wait for the device.
  virtual const HostCsr& on_host() const = 0;

  Csr csr;
};

/// A device's memory and kernels. Always owned by a shared_ptr, which its buffers keep alive.
///
/// Arguments were checked by the operation that calls, and every pointer is to this back end's memory unless
/// its name says `host`. Any dimension may be 0. Work may finish after a call returns, in the order of the
/// calls; only download() and synchronize() wait. Every result repeats bit for bit, on any number of threads.
class Backend : public std::enable_shared_from_this<Backend> {
 public:
  virtual ~Backend() = default;

  /// "cpu", or "cuda:0".
  virtual std::string name() const = 0;
  /// The hardware, for people.
  virtual std::string description() const = 0;

  virtual MemoryPool& memory() = 0;
  /// The size of the memory that it has apart from the host's. 0 for the CPU.
  virtual size_t device_bytes() const { return 0; }
  /// `host` may be reused as soon as this returns.
  virtual void upload(const void* host, size_t bytes, void* to) = 0;
  virtual void download(const void* from, size_t bytes, void* host) = 0;
  virtual void synchronize() = 0;
  /// Marks the work of a training step, which is much like that of the last one.
  virtual void begin_step() {}
  virtual void end_step() {}

  /// Groups the edges by `host_rows`, keeping their order within a row. `host_neighbors` is as long, or
  /// empty.
  virtual std::unique_ptr<Adjacency> build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                                     std::span<const int32_t> host_neighbors) = 0;
  /// The same for `count` edges that are in this back end's memory already.
  virtual std::unique_ptr<Adjacency> adopt_edges(int64_t num_rows, int64_t count, const int32_t* rows,
                                                 const int32_t* neighbors) = 0;
  /// Groups the same edges by their neighbor, keeping the order of the slots within a row.
  virtual std::unique_ptr<Adjacency> transpose(const Adjacency& adjacency, int64_t num_neighbors) = 0;

  virtual void fill(float value, View out) = 0;
  /// out = factor * x. `factor` points to one number; absent, it means 1. `out` may be `x`.
  virtual void scale(ConstView x, const float* factor, View out) = 0;
  /// out = a + b. `out` may be `a`.
  virtual void add(ConstView a, ConstView b, View out) = 0;
  /// out[c] = the sum of column c.
  virtual void column_sums(ConstView x, float* out) = 0;
  /// out[c] = the sum over column c of (x - center[c]) y, or with no `y` of (x - center[c])^2.
  virtual void column_dots(ConstView x, const float* center, ConstView y, float* out) = 0;
  virtual void mix_columns(const ColumnMix& mix, View out) = 0;
  /// out[i] = factors[i] x[i]
  virtual void scale_rows(ConstView x, const float* factors, View out) = 0;
  virtual void matmul(const Product& product, View out) = 0;
  /// Whether it has instructions for products of that precision.
  virtual bool has(Precision precision) const = 0;
  /// Promises that a weight, [out, in], keeps its values and its memory for as long as this back end works,
  /// so that it can be laid out for products once. Call it before any other thread uses the back end.
  virtual void freeze(ConstView /*weight*/) {}
  /// `out` is contiguous.
  virtual void transpose_matrix(ConstView x, View out) = 0;

  /// The best stride for a RowStage's product.
  virtual int64_t stride_for(int64_t width) const { return width; }
  /// `residual`, if present, goes to the last stage's transform.
  virtual void chain(const RowChain& chain, ConstView residual, View out) = 0;
  /// d_x = addend + the gradient of x. Either may be absent, and they may be the same.
  virtual void chain_backward(const RowChain& chain, ConstView d_out, ConstView addend, View d_x,
                              std::span<const RowStageGrads> grads) = 0;

  /// Reduces each row's messages; a row with none gets 0. For max and min, `ties` (if present) has the
  /// result's shape, and gets what the back end's backward pass needs to know of the messages that won.
  virtual void pool(Reducer reducer, const Adjacency& incoming, const Messages& messages, View out,
                    View ties) = 0;
  /// `outgoing` is the transpose, present whenever a gradient of senders is wanted. Sum and mean get only the
  /// weights of `messages`, and no `out` or `ties`.
  virtual void pool_backward(Reducer reducer, const Adjacency& incoming, const Adjacency* outgoing,
                             const Messages& messages, ConstView out, ConstView ties, ConstView d_out,
                             const MessageGrads& grads) = 0;

  /// The mean square of each row's messages less `means`, which are their means. The rest is as for pool().
  virtual void variance(const Adjacency& incoming, const Messages& messages, ConstView means, View out) = 0;
  virtual void variance_backward(const Adjacency& incoming, const Adjacency* outgoing,
                                 const Messages& messages, ConstView means, ConstView d_out,
                                 const MessageGrads& grads) = 0;

  /// `out` is [edges, heads], contiguous.
  virtual void pair_logits(const Pairs& pairs, const Adjacency& incoming, View out) = 0;
  virtual void pair_logits_backward(const Pairs& pairs, const Adjacency& incoming, const Adjacency& outgoing,
                                    ConstView d_logits, const PairGrads& grads) = 0;

  virtual AttentionMemory attention_memory() const = 0;
  virtual void attend(const Attention& attention, const Adjacency& incoming, View out,
                      const AttentionState& state) = 0;
  virtual void attend_backward(const Attention& attention, const Adjacency& incoming,
                               const Adjacency* outgoing, const AttentionState& state, ConstView d_out,
                               const AttentionGrads& grads) = 0;

  /// out[i] = the formula of the inputs at i, for i below `count`.
  virtual void elementwise(Formula formula, FormulaInputs in, int64_t count, float* out) = 0;

  // In the rest of this group the edges are sorted by receiver, and all matrices are contiguous.
  virtual void edge_network(const EdgeNetwork& network, const Adjacency& incoming, View out) = 0;
  virtual void edge_network_backward(const EdgeNetwork& network, const Adjacency& incoming,
                                     const Adjacency& outgoing, ConstView d_out,
                                     const EdgeNetworkGrads& grads) = 0;
  virtual void triplet_max(const Triplets& triplets, const Adjacency& incoming, View out) = 0;
  /// Gets only the winners of `triplets`.
  virtual void triplet_max_backward(const Triplets& triplets, const Adjacency& incoming,
                                    const Adjacency& outgoing, ConstView d_out, View d_first,
                                    View d_second) = 0;
  /// Over each row's edges, with one number an edge.
  virtual void log_softmax(const Adjacency& segments, const float* logits, float* out) = 0;
  virtual void log_softmax_backward(const Adjacency& segments, const float* out, const float* d_out,
                                    float* d_logits) = 0;
  /// Keeps nothing: the backward pass works its statistics out again.
  virtual void attend_complete(const CompleteAttention& attention, View out) = 0;
  virtual void attend_complete_backward(const CompleteAttention& attention, ConstView d_out,
                                        const CompleteGrads& grads) = 0;

  virtual void witness(const Witnesses& witnesses, View out) = 0;
  virtual void witness_backward(const Witnesses& witnesses, ConstView out, ConstView d_out, View d_judgments,
                                float* d_theta) = 0;
  virtual void pivot_logits(const Pivots& pivots, View out) = 0;
  virtual void pivot_logits_backward(const Pivots& pivots, ConstView d_out, View d_ends) = 0;

  /// `moments` is [rows, 2], contiguous, and present exactly when there is a LayerNorm: each row's mean and
  /// inverse deviation.
  virtual void transform_rows(const RowTransform& transform, ConstView x, ConstView residual, View out,
                              View moments) = 0;
  /// `d_gain` and `d_bias` are present exactly when there is a LayerNorm.
  virtual void transform_rows_backward(const RowTransform& transform, ConstView x, ConstView moments,
                                       ConstView d_out, View d_x, float* d_gain, float* d_bias) = 0;

  /// *out = scale * the sum of the terms, and `d_logits` (if present) its gradient. All are contiguous.
  virtual void loss(Loss loss, ConstView logits, ConstView targets, float scale, float* out,
                    View d_logits) = 0;

  /// Null if the host can as well read the outputs and tally them itself.
  virtual Scorer* scorer() { return nullptr; }

  /// out[i] = the sum of the squares of host_slots[i].grad, and out[host_slots.size()] = the sum of those.
  virtual void squared_norms(std::span<const AdamSlot> host_slots, float* out) = 0;
  virtual void adam(std::span<const AdamSlot> host_slots, const AdamStep& step) = 0;
};

/// `size` uninitialised elements from a back end's pool.
template <class T>
class Buffer {
 public:
  Buffer(Backend& backend, int64_t size)
      : backend_(backend.shared_from_this()), block_(backend.memory().acquire(size * sizeof(T))) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { backend_->memory().release(block_); }

  T* data() const { return static_cast<T*>(block_.data); }
  MatrixView<T> view(int64_t rows, int64_t cols) const { return {data(), rows, cols, cols}; }
  Backend& backend() const { return *backend_; }

 private:
  std::shared_ptr<Backend> backend_;
  MemoryPool::Block block_;
};

}  // namespace napgnn
