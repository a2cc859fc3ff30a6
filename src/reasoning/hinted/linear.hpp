#pragma once

// The encodings x (of nodes), e (of pairs) and g (of a sample) are never formed. Each is a product of a few
// channels and a matrix of encoder weights, so that matrix is multiplied into every layer that reads the
// encoding, once for a whole unrolled pass. A node's channels are its own values, its sample's, and a 1; a
// pair's are its values and a 1.

#include "nn/parameters.hpp"

namespace napgnn::reasoning {

/// x weight + bias
struct Linear {
  Tensor weight;  ///< NAME.w, [in, out].
  Tensor bias;    ///< NAME.b.
};

/// Makes layers with the benchmark's names: STEM, STEM_1, STEM_2 and so on.
class LinearMaker {
 public:
  LinearMaker(Parameters& parameters, uint64_t seed, std::string stem, Section section = Section::kBody)
      : parameters_(parameters), seed_(seed), stem_(std::move(stem)), section_(section) {}

  /// Weights are normal, cut at twice their deviation, which is 1 / sqrt(fan_in); 0 stands for `in`.
  Linear next(int64_t in, int64_t out, int64_t fan_in = 0, float bias = 0);
  Linear named(const std::string& name, int64_t in, int64_t out, int64_t fan_in = 0, float bias = 0) const;

 private:
  Parameters& parameters_;
  uint64_t seed_;
  std::string stem_;
  Section section_;
  int count_ = 0;
};

/// Turns linear layers that read encodings into matrices that read the channels directly. A bias goes into
/// the row of the channel that is always 1.
class Folding {
 public:
  /// The encodings' matrices: x and g [node channels, dim], and e [pair channels, dim].
  Folding(Tensor x, Tensor g, Tensor e);

  const Tensor& x() const { return x_; }

  /// `layer` reads x and then hidden states, and the optional `of_g` reads g. The result gives their sum from
  /// the nodes' channels and those states.
  Tensor of_nodes(const Linear& layer, const Linear* of_g = nullptr) const;
  Tensor of_graph(const Linear& layer) const;
  /// For the part of a layer that reads e.
  Tensor of_pairs(const Linear& layer) const;
  /// The rest of a layer, which reads what follows x or e. Absent if nothing does.
  Tensor rest(const Linear& layer) const;

 private:
  Tensor fold(const Tensor& encoding, const Tensor& unit, const Linear& layer) const;

  Tensor x_, g_, e_;
  Tensor node_unit_, pair_unit_;  ///< Columns that are 1 at the channel 1.
};

}  // namespace napgnn::reasoning
