#pragma once

#include <string>
#include <variant>
#include <vector>

#include "backend/arguments.hpp"
#include "core/probe.hpp"

namespace napgnn::reasoning {

/// What --processor names.
struct ProcessorKind {
  enum class Family { kMessages, kGat, kGatV2, kWitness, kDiscrete };
  /// The senders that a node aggregates in dense mode. In sparse mode the last two both mean its neighbors
  /// and itself.
  enum class Reach { kSelf, kAdjacent, kAll };

  std::string name;
  Family family;
  Reach reach;
  bool triplets = false;
  bool gated = false;

  /// Whether it is an encode-process-decode model, which takes a step for each frame of the hints.
  bool is_hinted() const { return family != Family::kWitness && family != Family::kDiscrete; }
  bool is_discrete() const { return family == Family::kDiscrete; }
};
const std::vector<ProcessorKind>& processors();

/// What --aggregator names, for the message-passing processors.
struct MessageAggregator {
  std::string name;
  std::variant<Reducer, Weighting> rule;
};
const std::vector<MessageAggregator>& message_aggregators();

/// What --hints names.
struct HintUse {
  std::string name;
  bool encoded, decoded;
};
const std::vector<HintUse>& hint_uses();

/// What --hint-feedback names: whether a predicted hint returns as its likeliest value or as probabilities.
struct HintFeedback {
  std::string name;
  bool hard_in_training, hard_in_evaluation;
  bool detaches_scalars;  ///< In training.
};
const std::vector<HintFeedback>& hint_feedbacks();

/// All that shapes a reasoner's answers, beside its weights. The names are those of the tables above.
struct Config {
  std::string processor = "triplet_gmpnn";
  std::string aggregator = "max";
  std::string hints = "encoded_decoded";
  std::string hint_feedback = "soft";
  int64_t dim = 128;
  int64_t heads = 1;
  int64_t triplet_features = 8;
  float epsilon = 1e-6F;  ///< NAP's.
  bool sparse = false;
  int64_t loops = 8;  ///< Of a witness model.

  const ProcessorKind& kind() const;
};

/// How the weights start.
struct Start {
  uint64_t seed = 0;
  bool narrow_scalar_hints = true;  ///< Their encoders have the deviation 1 / sqrt(dim), rather than 1.
  float nap_bias = 1;
};

/// An algorithm, as a model knows it.
struct Signature {
  std::string name;
  std::vector<Probe> probes;
};

/// Throws a UsageError for an unknown name, sizes that do not fit together, or a probe that the mode cannot
/// hold.
void check_config(const Config& config, const std::vector<Signature>& algorithms);

}  // namespace napgnn::reasoning
