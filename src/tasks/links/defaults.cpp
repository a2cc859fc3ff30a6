// The numbers were chosen on validation scores; docs/links.md names the data sets.

#include "tasks/links/defaults.hpp"

#include "tasks/graph/defaults.hpp"
#include "tasks/links/ranking.hpp"

namespace napgnn {

std::string usual_negatives(const LinkEncoding& links, const std::string& metric) {
  return links.is_bipartite() || links.relations.size() > 1 || needs_all_candidates(metric) ? "all" : "drawn";
}

GraphOptions link_defaults(const Dataset& data, const LinkEncoding& links, int64_t num_links,
                           const GraphOptions& asked, const Options& given) {
  constexpr int64_t kMostSteps = 4000;
  constexpr int64_t kMostLogits = 1 << 24;
  GraphOptions options = usual_graph_options();
  const bool plain = given.contains("block") ? asked.block == "plain" : !needs_paper_block(asked);
  options.block = plain ? "plain" : "paper";
  options.epsilon = 1;
  options.negatives = usual_negatives(links, asked.metric);
  options.learned_rows = "all";
  int64_t batches = 8;
  if (links.is_bipartite()) {
    options.dim = 64;
    options.layers = 2;
    // With less, some runs never get beyond recommending what is popular.
    options.skip = plain ? "identity" : "none";
    options.lr = 0.02;
    options.epochs = 50;
    options.candidates = 512;
  } else if (links.relations.size() > 1) {
    options.dim = 256;
    options.layers = 1;
    options.skip = plain ? "identity" : "none";
    options.dropout = 0.3;
    options.lr = 0.02;
    options.epochs = 30;
    options.candidates = 2048;
    batches = 16;
  } else {
    options.dim = 128;
    options.layers = 1;
    options.lr = 0.005;
    options.epochs = 20;
    options.decoder = asked.candidates > 0 ? "dot" : "common";
    options.average = 0.5;  // A few hundred pairs would pick an epoch by chance.
    if (has_wide_inputs(data)) {
      options.learned_rows = "featureless";
      options.input_dropout = 0.5;
    }
  }
  if (value_of(given, "decoder", "dot") != "dot") options.candidates = 0;
  const int64_t candidates = given.contains("candidates") ? asked.candidates : options.candidates;
  options.batch_size = std::min(num_links / batches + 1,
                                asked.fanout > 0 ? 1024 : kMostLogits / std::max<int64_t>(64, candidates));
  options.epochs = std::clamp<int64_t>(kMostSteps / (num_links / options.batch_size + 1), 3, options.epochs);
  return options;
}

}  // namespace napgnn
