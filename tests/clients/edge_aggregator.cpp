// An aggregator of one's own that reads the edges must learn a label that only they hold.

#include <cstdio>
#include <napgnn/napgnn.hpp>
#include <napgnn/train.hpp>
#include <random>

namespace nn = napgnn::nn;

namespace {

/// A softmax over each receiver's edges, whose logits come from the edges' features.
nn::EdgeLayer edge_softmax(nn::Parameters& parameters, const std::string& prefix, int64_t width) {
  return [score = nn::Linear(parameters, prefix + "score", width, 1)](
             const nn::Graph& graph, const nn::Tensor& x, const nn::Edges& edges) {
    const nn::Tensor mass = exp(scale(score(edges.features), 0.5F));
    const nn::Tensor share = divide(mass, from_receivers(graph, pool_edges(graph, mass, "sum")));
    const nn::Tensor messages = add(from_senders(graph, scale_rows(x, edges.degrees)), edges.features);
    return pool_edges(graph, scale_rows(scale_rows(messages, edges.weights), share), "sum");
  };
}

/// Pairs of nodes. The label is whether the pair's edge is heavy or red, but not both.
napgnn::Dataset pairs(int32_t count) {
  std::mt19937 random(1);
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  std::vector<float> red;
  std::vector<float> weights;
  std::vector<std::string> labels;
  for (int32_t pair = 0; pair < count; ++pair) {
    src.push_back(2 * pair);
    dst.push_back(2 * pair + 1);
    red.push_back(static_cast<float>(random() % 2));
    weights.push_back(random() % 2 == 0 ? 1 : 4);
    labels.insert(labels.end(), 2, (red.back() > 0) != (weights.back() > 1) ? "yes" : "no");
  }
  napgnn::Dataset data = napgnn::Dataset::of_edges(int64_t{2} * count, src, dst);
  data.directed = false;
  data.node_columns = {napgnn::Column::of_text("label", napgnn::Role::kLabel, labels)};
  data.edge_columns = {napgnn::Column::of_numbers("red", napgnn::Role::kFeature, 1, red),
                       napgnn::Column::of_numbers("weight", napgnn::Role::kWeight, 1, weights)};
  return data;
}

}  // namespace

int main() try {
  nn::register_edge_aggregator("edge_softmax", edge_softmax);
  for (const char* block : {"paper", "plain"}) {
    const napgnn::TrainResult result = napgnn::train(pairs(60), {.options = {{"aggregator", "edge_softmax"},
                                                                             {"block", block},
                                                                             {"layers", "2"},
                                                                             {"dim", "16"},
                                                                             {"dropout", "0"},
                                                                             {"epochs", "80"}},
                                                                 .device = {"cpu", 1}});
    std::printf("%s: %g\n", block, result.test.value_or(0));
    if (result.test < 0.99) return 1;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
