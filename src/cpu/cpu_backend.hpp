#pragma once

#include <map>

#include "backend/backend.hpp"
#include "cpu/cpu.hpp"
#include "cpu/scratch.hpp"
#include "cpu/simd/column_kernels.hpp"
#include "cpu/simd/kernels.hpp"
#include "cpu/simd/network_kernels.hpp"
#include "cpu/simd/product_kernels.hpp"
#include "cpu/simd/small_product.hpp"
#include "cpu/simd/winner_kernels.hpp"
#include "cpu/simd/witness_kernels.hpp"
#include "cpu/threads.hpp"

namespace napgnn::cpu {

/// Cuts each operation into tasks, and hands them to the vector kernels of one target.
class CpuBackend final : public Backend {
 public:
  CpuBackend(int thread_count, HostTeam host, std::optional<MemoryPool::Source> memory);

  std::string name() const override { return "cpu"; }
  std::string description() const override;

  MemoryPool& memory() override { return memory_; }
  void upload(const void* host, size_t bytes, void* to) override;
  void download(const void* from, size_t bytes, void* host) override;
  void synchronize() override {}

  std::unique_ptr<Adjacency> build_adjacency(int64_t num_rows, std::span<const int32_t> host_rows,
                                             std::span<const int32_t> host_neighbors) override;
  std::unique_ptr<Adjacency> adopt_edges(int64_t num_rows, int64_t count, const int32_t* rows,
                                         const int32_t* neighbors) override {
    return build_adjacency(num_rows, {rows, rows + count}, {neighbors, neighbors + count});
  }
  std::unique_ptr<Adjacency> transpose(const Adjacency& adjacency, int64_t num_neighbors) override;

  void fill(float value, View out) override;
  void scale(ConstView x, const float* factor, View out) override;
  void add(ConstView a, ConstView b, View out) override;
  void column_sums(ConstView x, float* out) override;
  void column_dots(ConstView x, const float* center, ConstView y, float* out) override;
  void mix_columns(const ColumnMix& mix, View out) override;
  void scale_rows(ConstView x, const float* factors, View out) override;
  void matmul(const Product& product, View out) override;
  void freeze(ConstView weight) override;
  /// The packed transpose of a frozen weight, in float32, or null.
  const Packed* frozen(ConstView weight) const;
  void transpose_matrix(ConstView x, View out) override;
  bool has(Precision precision) const override {
    return precision == Precision::kFloat32 ||
           (precision == Precision::kBfloat16 && product_kernels.has_bfloat16);
  }

  void chain(const RowChain& chain, ConstView residual, View out) override;
  void chain_backward(const RowChain& chain, ConstView d_out, ConstView addend, View d_x,
                      std::span<const RowStageGrads> grads) override;

  void pool(Reducer reducer, const Adjacency& incoming, const Messages& messages, View out,
            View ties) override;
  void pool_backward(Reducer reducer, const Adjacency& incoming, const Adjacency* outgoing,
                     const Messages& messages, ConstView out, ConstView ties, ConstView d_out,
                     const MessageGrads& grads) override;
  void variance(const Adjacency& incoming, const Messages& messages, ConstView means, View out) override;
  void variance_backward(const Adjacency& incoming, const Adjacency* outgoing, const Messages& messages,
                         ConstView means, ConstView d_out, const MessageGrads& grads) override;
  void pair_logits(const Pairs& pairs, const Adjacency& incoming, View out) override;
  void pair_logits_backward(const Pairs& pairs, const Adjacency& incoming, const Adjacency& outgoing,
                            ConstView d_logits, const PairGrads& grads) override;
  AttentionMemory attention_memory() const override { return kCpuAttentionMemory; }
  void attend(const Attention& attention, const Adjacency& incoming, View out,
              const AttentionState& state) override;
  void attend_backward(const Attention& attention, const Adjacency& incoming, const Adjacency* outgoing,
                       const AttentionState& state, ConstView d_out, const AttentionGrads& grads) override;
  void attend_complete(const CompleteAttention& attention, View out) override;
  void attend_complete_backward(const CompleteAttention& attention, ConstView d_out,
                                const CompleteGrads& grads) override;

  void elementwise(Formula formula, FormulaInputs in, int64_t count, float* out) override;
  void edge_network(const EdgeNetwork& network, const Adjacency& incoming, View out) override;
  void edge_network_backward(const EdgeNetwork& network, const Adjacency& incoming, const Adjacency& outgoing,
                             ConstView d_out, const EdgeNetworkGrads& grads) override;
  void triplet_max(const Triplets& triplets, const Adjacency& incoming, View out) override;
  void triplet_max_backward(const Triplets& triplets, const Adjacency& incoming, const Adjacency& outgoing,
                            ConstView d_out, View d_first, View d_second) override;
  void log_softmax(const Adjacency& segments, const float* logits, float* out) override;
  void log_softmax_backward(const Adjacency& segments, const float* out, const float* d_out,
                            float* d_logits) override;

  void witness(const Witnesses& witnesses, View out) override;
  void witness_backward(const Witnesses& witnesses, ConstView out, ConstView d_out, View d_judgments,
                        float* d_theta) override;
  void pivot_logits(const Pivots& pivots, View out) override;
  void pivot_logits_backward(const Pivots& pivots, ConstView d_out, View d_ends) override;

  void transform_rows(const RowTransform& transform, ConstView x, ConstView residual, View out,
                      View moments) override;
  void transform_rows_backward(const RowTransform& transform, ConstView x, ConstView moments, ConstView d_out,
                               View d_x, float* d_gain, float* d_bias) override;
  void loss(Loss loss, ConstView logits, ConstView targets, float scale, float* out, View d_logits) override;
  void squared_norms(std::span<const AdamSlot> host_slots, float* out) override;
  void adam(std::span<const AdamSlot> host_slots, const AdamStep& step) override;

  const Threads threads;
  const EdgeKernels edge_kernels = best_edge_kernels();
  const RowKernels row_kernels = best_row_kernels();
  const FlatKernels flat_kernels = best_flat_kernels();
  const NetworkKernels network_kernels = best_network_kernels();
  const SegmentKernels segment_kernels = best_segment_kernels();
  const ProductKernels product_kernels = best_product_kernels();
  const WinnerKernels winner_kernels = best_winner_kernels();
  const ColumnKernels column_kernels = best_column_kernels();
  const WitnessKernels witness_kernels = best_witness_kernels();
  const SmallProduct small_product = best_small_product();

 private:
  struct Frozen {
    ThreadScratch memory;  // A Buffer would keep its own back end alive.
    Packed packed;
  };

  MemoryPool memory_;
  std::map<const float*, Frozen> frozen_;
};

}  // namespace napgnn::cpu
