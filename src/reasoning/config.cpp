#include "reasoning/config.hpp"

#include "backend/weightings.hpp"
#include "core/fail.hpp"
#include "core/names.hpp"

namespace napgnn::reasoning {
namespace {

void check_probe(const Config& config, const std::string& algorithm, const Probe& probe) {
  if (!is_pointer(probe)) return;
  const bool permutes = probe.type == ProbeType::kPermutationPointer;
  if (probe.location == Location::kGraph || (permutes && probe.stage == Stage::kHint)) {
    fail_usage(algorithm, ": '", probe.name, "' is a ", name_of(probe.location), " ", name_of(probe.type),
               " ", name_of(probe.stage), ", which the reasoner does not take");
  }
  if (config.sparse && (permutes || probe.location == Location::kEdge)) {
    fail_usage(algorithm, " cannot run in sparse mode: '", probe.name, "' ",
               permutes ? "orders all the nodes" : "points from each pair of nodes to a third",
               ", so it leaves the edges");
  }
}

void check_witness(const Config& config, const std::vector<Signature>& algorithms) {
  if (config.sparse)
    fail_usage(
        "witness works on all pairs of nodes, so it has no sparse mode; for salsa: data try --processor "
        "discrete");
  if (config.dim % 4 != 0) fail_usage("--dim is ", config.dim, "; witness needs a multiple of 4");
  if (config.loops < 1) fail_usage("there must be at least one loop");
  for (const Signature& algorithm : algorithms) {
    for (const Probe& probe : algorithm.probes) {
      if (probe.stage == Stage::kInput && (probe.per_frame || kEdgePointer == probe)) {
        fail_usage(algorithm.name, ": witness cannot read '", probe.name, "', which ",
                   probe.per_frame ? "changes from frame to frame" : "points from each pair to a third node");
      }
    }
  }
}

}  // namespace

const ProcessorKind& Config::kind() const { return find_named(processors(), "processor", processor); }

const std::vector<ProcessorKind>& processors() {
  using enum ProcessorKind::Family;
  using enum ProcessorKind::Reach;
  static const std::vector<ProcessorKind> table = {{"deepsets", kMessages, kSelf},
                                                   {"mpnn", kMessages, kAll},
                                                   {"gmpnn", kMessages, kAll, false, true},
                                                   {"pgn", kMessages, kAdjacent},
                                                   {"gpgn", kMessages, kAdjacent, false, true},
                                                   {"triplet_mpnn", kMessages, kAll, true},
                                                   {"triplet_gmpnn", kMessages, kAll, true, true},
                                                   {"triplet_pgn", kMessages, kAdjacent, true},
                                                   {"triplet_gpgn", kMessages, kAdjacent, true, true},
                                                   {"gat", kGat, kAdjacent},
                                                   {"gat_full", kGat, kAll},
                                                   {"gatv2", kGatV2, kAdjacent},
                                                   {"gatv2_full", kGatV2, kAll},
                                                   {"witness", kWitness, kAll},
                                                   {"discrete", kDiscrete, kAdjacent}};
  return table;
}

const std::vector<MessageAggregator>& message_aggregators() {
  static const std::vector<MessageAggregator> table = [] {
    std::vector<MessageAggregator> all = {
        {"max", Reducer::kMax}, {"sum", Reducer::kSum}, {"mean", Reducer::kMean}, {"min", Reducer::kMin}};
    for (const WeightingTraits& traits : kWeightings) all.push_back({std::string(traits.name), traits.id});
    return all;
  }();
  return table;
}

const std::vector<HintUse>& hint_uses() {
  static const std::vector<HintUse> table = {
      {"encoded_decoded", true, true}, {"decoded_only", false, true}, {"none", false, false}};
  return table;
}

const std::vector<HintFeedback>& hint_feedbacks() {
  static const std::vector<HintFeedback> table = {{"soft", false, false, false},
                                                  {"hard", true, true, true},
                                                  {"hard_on_eval", false, true, false},
                                                  {"hard_discrete", true, true, false}};
  return table;
}

void check_config(const Config& config, const std::vector<Signature>& algorithms) {
  const ProcessorKind& kind = config.kind();
  const MessageAggregator& aggregator =
      find_named(message_aggregators(), "message aggregator", config.aggregator);
  find_named(hint_uses(), "use of hints", config.hints);
  find_named(hint_feedbacks(), "hint feedback", config.hint_feedback);
  if (kind.is_hinted() && kind.family != ProcessorKind::Family::kMessages && config.aggregator != "softmax") {
    fail_usage(kind.name, " always weighs by softmax; --aggregator ", config.aggregator,
               " needs a message-passing processor, such as mpnn");
  }
  if (config.dim < 1 || config.triplet_features < 1) fail_usage("the widths must be at least 1");
  if (std::holds_alternative<Weighting>(aggregator.rule) &&
      (config.heads < 1 || config.dim % config.heads != 0))
    fail_usage(config.heads, " heads do not divide the width ", config.dim, "; change --heads or --dim");
  if (algorithms.empty()) fail_usage("a reasoner needs at least one algorithm");
  for (size_t i = 0; i < algorithms.size(); ++i) {
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (algorithms[earlier].name == algorithms[i].name) fail_usage(algorithms[i].name, " is named twice");
    }
    if (!kind.is_hinted()) continue;
    for (const Probe& probe : algorithms[i].probes) check_probe(config, algorithms[i].name, probe);
  }
  if (kind.is_discrete() && !config.sparse) fail_usage("discrete works on edges, so it has no dense mode");
  if (kind.family == ProcessorKind::Family::kWitness) check_witness(config, algorithms);
}

}  // namespace napgnn::reasoning
