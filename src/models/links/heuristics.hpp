#pragma once

// Scores of pairs that need no training. The graph must outlive them.

#include "models/links/scorers.hpp"

namespace napgnn {

struct Heuristic {
  std::string name;
  std::unique_ptr<LinkScorer> scorer;
};

/// Those of common neighbours, unless the links are bipartite and so have none; popularity; and the priors
/// that apply.
std::vector<Heuristic> heuristics(const LinkGraph& graph);

/// The heuristics that a model adds to its scores, since a narrow row cannot hold their detail. In the order
/// of LinkDecoder::prior_weights().
struct Prior {
  const char* name;
  bool (*applies)(const LinkGraph& graph);
  std::unique_ptr<LinkScorer> (*make)(const LinkGraph& graph);
};

const std::array<Prior, LinkDecoder::kPriors>& priors();

/// How many rare words two nodes and their neighbours share: the cosine of their neighbourhoods' sparse
/// inputs, weighted by inverse document frequency, plus half that of their own.
Prior word_similarity();

/// How often a pair with the edges that these two nodes have between them has the relation too, as a
/// logarithm of the odds. It finds that marriage is mutual, and that a capital lies in its country.
Prior related_links();

}  // namespace napgnn
