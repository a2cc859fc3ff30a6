#pragma once

#include <functional>

#include "core/random.hpp"
#include "reasoning/config.hpp"
#include "reasoning/hinted/linear.hpp"
#include "reasoning/sample_batch.hpp"

namespace napgnn::reasoning {

/// What decoders read after a step.
struct DecoderInputs {
  const SampleBatch& batch;
  Tensor y;         ///< The nodes' channels, and their hidden states before and after the step.
  Tensor incoming;  ///< As in StepInputs.
  Tensor triplets;  ///< Absent if the processor has none.
};

/// The decoder of one hint or output.
class Decoder {
 public:
  /// Gives the logits, as the probe's tensor. Those of a permutation still need sinkhorn().
  using Folded = std::function<Tensor(const DecoderInputs&)>;

  /// `triplet_layer` is the processor's, and must outlive this.
  Decoder(Parameters& parameters, const std::string& prefix, const Probe& probe, int64_t dim,
          const Linear* triplet_layer, uint64_t seed);

  static bool reads_pairs(ProbeKind kind) { return is_pointer(kind) || kind.location == Location::kEdge; }

  Folded fold(const Folding& folding) const;

 private:
  Folded fold_graph(const Folding& folding) const;
  Folded fold_pairs(const Folding& folding) const;

  ProbeKind kind_;
  const Linear* triplet_layer_;
  std::vector<Linear> layers_;
};

/// Log-probabilities of a node pointer whose rows and columns both nearly sum to 1, and whose diagonal is
/// ruled out (Mena et al., arXiv 1802.08665). With `noise`, Gumbel noise is added first.
Tensor sinkhorn(const SampleBatch& batch, const Tensor& logits, int rounds, Random* noise = nullptr);

}  // namespace napgnn::reasoning
