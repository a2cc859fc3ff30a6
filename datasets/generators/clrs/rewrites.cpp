#include "datasets/generators/clrs/rewrites.hpp"

#include <algorithm>

#include "datasets/generators/clrs/sparse.hpp"

namespace napgnn::clrs {
namespace {

void randomize(std::vector<float>& pos, Draws& random) {
  std::vector<double> draws = random.uniforms(std::ssize(pos));
  size_t run_start = 0;
  for (size_t i = 1; i <= pos.size(); ++i) {
    if (i < pos.size() && pos[i] != 0) continue;
    std::sort(draws.begin() + run_start, draws.begin() + i);
    run_start = i;
  }
  std::copy(draws.begin(), draws.end(), pos.begin());
}

/// Points the first node of an order at the last, and returns the first.
float close_cycle(std::vector<float>& pred) {
  size_t first = 0;
  std::vector<bool> followed(pred.size());
  for (size_t node = 0; node < pred.size(); ++node) {
    const auto before = static_cast<size_t>(pred[node]);
    if (before == node) {
      first = node;
    } else {
      followed[before] = true;
    }
  }
  pred[first] = static_cast<float>(std::find(followed.begin(), followed.end(), false) - followed.begin());
  return static_cast<float>(first);
}

}  // namespace

Rewriter::Rewriter(const std::vector<Probe>& probes, Rewrites rewrites, bool constant_pred) {
  for (const Probe& probe : probes) {
    if (rewrites.random_pos && probe.name == "pos") {
      changes_.push_back(Change::kRandomPos);
      probes_.push_back({probe, probe.name, probe.stage, "a random number that rises with the node's index"});
    } else if (rewrites.pred_as_input && constant_pred && probe.name == "pred_h") {
      changes_.push_back(Change::kFirstFrame);
      probes_.push_back({probe, "pred", Stage::kInput, probe.meaning});
    } else if (rewrites.permutations && probe.stage == Stage::kOutput && kNodeOrder == probe) {
      changes_.push_back(Change::kCycle);
      const ProbeKind cycle = {Location::kNode, ProbeType::kPermutationPointer};
      probes_.push_back({cycle, probe.name, probe.stage, probe.meaning + "; the first points to the last"});
      probes_.push_back({kOneNode, probe.name + "_mask", probe.stage, "the first in that order"});
    } else if (rewrites.drop_hints && probe.stage == Stage::kHint) {
      changes_.push_back(Change::kDrop);
    } else {
      changes_.push_back(Change::kNone);
      probes_.push_back(probe);
    }
  }
}

void Rewriter::apply(Sample& sample, Draws& positions) const {
  std::vector<std::vector<float>> rewritten;
  rewritten.reserve(probes_.size());
  for (size_t i = 0; i < changes_.size(); ++i) {
    if (changes_[i] == Change::kDrop) continue;
    std::vector<float>& values = rewritten.emplace_back(std::move(sample.values[i]));
    if (changes_[i] == Change::kRandomPos) randomize(values, positions);
    if (changes_[i] == Change::kFirstFrame)
      values = std::vector(values.begin(), values.begin() + sample.num_nodes);
    if (changes_[i] == Change::kCycle) rewritten.push_back({close_cycle(values)});
  }
  sample.values = std::move(rewritten);
}

void conform(Samples& set, const std::vector<Probe>& wanted, bool sparse) {
  const auto wants = [&](const auto& test) { return std::any_of(wanted.begin(), wanted.end(), test); };
  const Rewriter rewriter(
      set.probes,
      {.pred_as_input = wants([](const Probe& p) { return p.name == "pred" && p.stage == Stage::kInput; }),
       .permutations = wants([](const Probe& p) { return p.type == ProbeType::kPermutationPointer; }),
       .drop_hints = !wants([](const Probe& p) { return p.stage == Stage::kHint; })},
      find_probe(set.probes, "pred") < 0);
  set.probes = rewriter.probes();
  Draws unused(0);
  for (Sample& sample : set.samples) {
    rewriter.apply(sample, unused);
    if (sparse) make_sparse(set.source, set.probes, sample);
  }
}

}  // namespace napgnn::clrs
