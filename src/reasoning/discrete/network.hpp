#pragma once

// A reduction of discrete neural algorithmic reasoning (arXiv 2402.11628). No number enters the network: it
// fills a table of what a node does, given its state and the type of an edge. machine.hpp runs that.

#include "reasoning/discrete/examples.hpp"
#include "reasoning/discrete/machine.hpp"
#include "reasoning/model.hpp"

namespace napgnn::reasoning {

/// The algorithms share no weights.
class DiscreteReasoner final : public Model {
 public:
  /// Only the algorithms' names are read, since each has the probes of its declaration.
  DiscreteReasoner(Backend& backend, Config config, const std::vector<Signature>& algorithms, uint64_t seed);

  /// The mean over the examples of -ln of the chance that a candidate is picked and does the right thing.
  Tensor loss(size_t algorithm, std::span<const discrete::Example> examples) const;
  /// Throws NotFinite.
  discrete::Table table(size_t algorithm) const;

  std::vector<Answer> predict(const Signature& data, std::span<const Sample> samples) const override;
  std::unique_ptr<SteppedRun> start(size_t algorithm, Problem problem) const override;

 private:
  struct Network {
    const discrete::Declaration* algorithm;
    Tensor pairs;  ///< The features of each.
    Tensor hidden_weight, hidden_bias, out_weight, out_bias;

    /// For each pair: its score, the logits of the next state, and those of the choice.
    Tensor logits() const;
  };

  std::vector<Network> networks_;
};

/// Whether the table does what the example shows, whichever of tied candidates wins.
bool explains(const discrete::Table& table, const discrete::Example& example);

}  // namespace napgnn::reasoning
