// The numbers were chosen on validation scores; docs/links.md names the data sets.

#include "tasks/links/defaults.hpp"

#include "datasets/graph/columns.hpp"
#include "tasks/links/ranking.hpp"

namespace napgnn {
namespace {

bool ranks_targets(const LinkEncoding& links) { return links.is_bipartite() || links.relations.size() > 1; }

}  // namespace

std::string usual_negatives(const LinkEncoding& links, const std::string& metric) {
  return ranks_targets(links) || needs_all_candidates(metric) ? "all" : "drawn";
}

GraphOptions link_defaults(const Dataset& data, const LinkEncoding& links, int64_t num_links,
                           const GraphOptions& asked, const Options& given) {
  GraphOptions options;
  options.schedule = "cosine";
  options.warmup = 0.05;
  options.clip = 1;
  options.epsilon = 1;
  options.layers = 1;
  options.dim = 128;
  options.lr = 0.005;
  options.epochs = 50;
  options.batch_size = num_links / 8 + 1;
  options.negatives = usual_negatives(links, asked.metric);
  options.learned_rows = feature_width(data.node_columns) >= 256 ? "featureless" : "all";
  options.decoder = ranks_targets(links) || asked.candidates > 0 ? "dot" : "common";
  if (ranks_targets(links) && value_of(given, "decoder", "dot") == "dot") options.candidates = 2048;
  return options;
}

}  // namespace napgnn
