#pragma once

// From the rows of two nodes to an answer about the pair. docs/links.md has the formulas.

#include "nn/blocks.hpp"

namespace napgnn {

/// A hidden row for each labelled edge, from its ends and its own inputs.
class EdgeDecoder {
 public:
  /// If not `directed`, the two ends share their weights.
  EdgeDecoder(Parameters& parameters, int64_t dim, InputWidths inputs, bool directed);

  Tensor operator()(const Tensor& nodes, const PairBatch& pairs) const;

 private:
  Linear product_;
  Tensor source_, target_;
  InputLinear own_;
};

struct LinkConfig {
  enum class Decoder { kDot, kCommon, kNcn };
  static constexpr std::string_view kDecoderNames[] = {"dot", "common", "ncn"};

  Decoder decoder = Decoder::kDot;
  bool directed = false;
  int64_t relations = 1;
};

/// A logit for each pair. Relation r + LinkConfig::relations is r seen from its target.
class LinkDecoder {
 public:
  LinkDecoder(Parameters& parameters, int64_t dim, const LinkConfig& config);

  bool reads_common_neighbors() const { return config_.decoder != LinkConfig::Decoder::kDot; }
  /// Whether a pair with no common neighbour scores the product of its query and its target's row.
  bool is_a_product() const { return config_.decoder != LinkConfig::Decoder::kNcn; }

  /// The rows that the rest reads, from the last block's. They have about one length, or else hubs would be
  /// everyone's best match.
  Tensor rows(const Tensor& x) const { return transform_rows(x, norm_); }

  /// From a row and a relation for each source.
  Tensor queries(const Tensor& sources, std::span<const int32_t> relations) const;

  /// [queries, targets]: their scores where is_a_product().
  Tensor products(const Tensor& queries, const Tensor& targets) const;

  /// [1, kPriors]: what some heuristics are multiplied by, to be added to its scores. They start at 0 and get
  /// no gradient.
  const Tensor& prior_weights() const { return prior_weights_; }
  static constexpr size_t kPriors = 2;

  /// What each node adds as a common neighbour. Absent if none is read.
  Tensor as_neighbors(const Tensor& nodes) const;

  /// [pairs, 1]. `neighbors` is from as_neighbors().
  Tensor operator()(const Tensor& nodes, const Tensor& neighbors, const PairBatch& pairs) const;

 private:
  struct Mlp {
    Mlp(Parameters& parameters, const std::string& name, int64_t in, int64_t hidden, int64_t out);
    Tensor operator()(const Tensor& x) const;

    Linear first;
    LayerNorm norm;
    Linear second;
  };

  LinkConfig config_;
  RowSteps norm_;
  Tensor bias_, gains_, offsets_;
  std::optional<Mlp> neighbor_, sum_, last_;
  std::optional<Linear> product_;
  Tensor votes_, prior_weights_;
};

}  // namespace napgnn
