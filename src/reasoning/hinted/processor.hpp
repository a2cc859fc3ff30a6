#pragma once

#include <functional>
#include <memory>

#include "reasoning/config.hpp"
#include "reasoning/hinted/linear.hpp"
#include "reasoning/sample_batch.hpp"

namespace napgnn::reasoning {

/// What one step of a processor reads.
struct StepInputs {
  const Subgraph& edges;  ///< Along which messages pass.
  const Tensor& z;        ///< The nodes' channels, then `hidden`.
  const Tensor& hidden;
  const Tensor& outgoing;  ///< The pairs' channels: row (i, j) has those of e_ij.
  const Tensor& incoming;  ///< Row (i, j) has those of e_ji.
};

/// A processor's weights, folded with one algorithm's encoders.
struct FoldedProcessor {
  /// Gives the next hidden state.
  std::function<Tensor(const StepInputs&)> step;
  /// From z and `incoming`: the maxima of the triplets, laid out as `incoming`. Empty if there are none.
  std::function<Tensor(const SampleBatch&, const Tensor& z, const Tensor& incoming)> triplets;
};

class Processor {
 public:
  virtual ~Processor() = default;

  /// Only decoders of pairs read the triplets, so without those they can be left out.
  virtual FoldedProcessor fold(const Folding& folding, bool with_triplets) const = 0;
  /// The layer whose relu turns the triplets' maxima into a state of the pairs. Null if there are none.
  virtual const Linear* triplet_layer() const { return nullptr; }
};

std::unique_ptr<Processor> make_processor(Parameters& parameters, const Config& config, const Start& start);

}  // namespace napgnn::reasoning
