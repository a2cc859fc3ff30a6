#include "reasoning/reasoner.hpp"

#include "core/names.hpp"

namespace napgnn::reasoning {

Reasoner::Reasoner(Backend& backend, Config config, std::vector<Signature> algorithms, const Start& start)
    : config_(std::move(config)), algorithms_(std::move(algorithms)), parameters_(backend, start.seed) {
  check_config(config_, algorithms_);
  processor_ = make_processor(parameters_, config_, start);
  const bool decodes_hints = find_named(hint_uses(), "use of hints", config_.hints).decoded;
  for (const Signature& algorithm : algorithms_) {
    const std::string prefix = algorithms_.size() > 1 ? algorithm.name + "." : "";
    Ends ends = {Encoder(parameters_, prefix, algorithm.probes, config_, start)};
    for (const Probe& probe : algorithm.probes) {
      std::optional<Decoder>& decoder = ends.decoders.emplace_back();
      if (probe.stage == Stage::kOutput || (probe.stage == Stage::kHint && decodes_hints))
        decoder.emplace(parameters_, prefix, probe, config_.dim, processor_->triplet_layer(), start.seed);
    }
    ends_.push_back(std::move(ends));
  }
}

}  // namespace napgnn::reasoning
