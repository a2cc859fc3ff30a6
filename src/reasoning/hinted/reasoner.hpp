#pragma once

#include <optional>

#include "reasoning/hinted/decoder.hpp"
#include "reasoning/hinted/encoder.hpp"
#include "reasoning/hinted/processor.hpp"
#include "reasoning/model.hpp"

namespace napgnn::reasoning {

/// The weights of an encode-process-decode model: one processor, and encoders and decoders for each
/// algorithm. loss.hpp trains it and inference.hpp runs it.
///
/// Parameters have the benchmark's names.
class HintedReasoner final : public Model {
 public:
  /// One algorithm's own weights.
  struct Ends {
    Encoder encoder;
    std::vector<std::optional<Decoder>> decoders;  ///< For each probe.
  };

  HintedReasoner(Backend& backend, Config config, std::vector<Signature> algorithms, const Start& start);

  const Processor& processor() const { return *processor_; }
  const Ends& ends(size_t algorithm) const { return ends_[algorithm]; }

  std::vector<Answer> predict(const Signature& data, std::span<const Sample> samples) const override;
  std::unique_ptr<SteppedRun> start(size_t algorithm, Problem problem) const override;

 private:
  std::unique_ptr<Processor> processor_;
  std::vector<Ends> ends_;
};

}  // namespace napgnn::reasoning
