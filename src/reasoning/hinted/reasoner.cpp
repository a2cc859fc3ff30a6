#include "reasoning/hinted/reasoner.hpp"

#include "core/names.hpp"

namespace napgnn::reasoning {

HintedReasoner::HintedReasoner(Backend& backend, Config given, std::vector<Signature> signatures,
                               const Start& start)
    : Model(backend, std::move(given), std::move(signatures), start.seed) {
  processor_ = make_processor(own_parameters(), config(), start);
  const bool decodes_hints = find_named(hint_uses(), "use of hints", config().hints).decoded;
  for (const Signature& algorithm : algorithms()) {
    const std::string prefix = prefix_of(algorithm);
    Ends ends = {Encoder(own_parameters(), prefix, algorithm.probes, config(), start)};
    for (const Probe& probe : algorithm.probes) {
      std::optional<Decoder>& decoder = ends.decoders.emplace_back();
      if (probe.stage == Stage::kOutput || (probe.stage == Stage::kHint && decodes_hints))
        decoder.emplace(own_parameters(), prefix, probe, config().dim, processor_->triplet_layer(),
                        start.seed);
    }
    ends_.push_back(std::move(ends));
  }
}

}  // namespace napgnn::reasoning
