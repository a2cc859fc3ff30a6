#pragma once

// How a witness model reads an algorithm's numbers. It is chosen before training, and stored with the model.

#include <span>

#include "reasoning/config.hpp"

namespace napgnn::reasoning {

struct Scaling {
  /// What is done within each sample first, so that the numbers do not drift with its size.
  enum class Rule {
    kNone,
    kOverNodes,     ///< They count nodes, so they are divided by n.
    kTimesNodes,    ///< They sum to 1, so they are multiplied by n.
    kOverLightest,  ///< Weights whose unit does not matter are divided by the median of each node's lightest.
    kOrderOnly,  ///< They only number the nodes, and crowd together as n grows, so the network is not given
                 ///< them.
  };
  static constexpr std::string_view kRuleNames[] = {"none", "over_nodes", "times_nodes", "over_lightest",
                                                    "order_only"};

  Rule rule = Rule::kNone;
  /// The network then sees, or for an output gives, (x - shift) / unit.
  double shift = 0, unit = 1;

  /// The factor that the rule gives a sample of that size.
  double factor(int64_t nodes) const;
};

struct Reading {
  std::vector<Scaling> scalings;  ///< For each probe.
  /// A sample of n nodes gets at least this times n loops, for algorithms that no shortcut can speed up.
  double loops_per_node = 0;
  /// Whether it is given how far apart two items are. That helps where the answer is about spans of an array,
  /// but elsewhere a model may count with it in a way that fails on longer ones.
  bool distances = false;
};

/// The shifts and units are the means and deviations of `samples`. The rest is what
/// is known to suit a benchmark's algorithm of that name.
Reading choose_reading(const Signature& algorithm, std::span<const Sample> samples);

}  // namespace napgnn::reasoning
