// Several threads share a model and a reasoner, and must get the answers of one. CI runs it under TSan.
//
//   concurrent FIXTURES

#include <cstdio>
#include <napgnn/napgnn.hpp>
#include <thread>

namespace {

using napgnn::Column, napgnn::Role;

/// Large enough for the model's own threads to take part.
napgnn::Dataset ring(int32_t nodes) {
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  std::vector<float> features;
  for (int32_t node = 0; node < nodes; ++node) {
    src.push_back(node);
    dst.push_back((node + 1) % nodes);
    features.insert(features.end(), {static_cast<float>(node % 3), static_cast<float>(node % 5), 90});
  }
  napgnn::Dataset graph = napgnn::Dataset::of_edges(nodes, src, dst);
  graph.node_columns = {Column::of_numbers("x", Role::kFeature, 3, features)};
  graph.edge_columns = {Column::of_numbers("x", Role::kFeature, 2, std::vector<float>(2 * nodes, 1))};
  return graph;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::filesystem::path runs = std::filesystem::path(argv[1]) / "runs";
  const auto load = [&](int threads) {
    return std::pair(napgnn::Model::load(runs / "graph-v1", {.threads = threads}),
                     napgnn::Reasoner::load(runs / "reasoner-v1.safetensors", {.threads = threads}));
  };
  const napgnn::Dataset graph = ring(700);
  const auto answers = [&](const auto& models) {
    napgnn::Reasoner::Run run = models.second.start(graph, 0);
    run.step();
    return std::pair(models.first.predict(graph).values.values, run.hidden());
  };
  const auto shared = load(3);
  std::vector<std::vector<decltype(answers(shared))>> found(4);
  {
    std::vector<std::jthread> callers;
    callers.reserve(found.size());
    for (auto& own : found) {
      callers.emplace_back([&] {
        for (int round = 0; round < 8; ++round) own.push_back(answers(shared));
      });
    }
  }
  const auto expected = answers(load(1));
  int wrong = 0;
  for (const auto& own : found) wrong += own == std::vector(8, expected) ? 0 : 1;
  if (wrong > 0) std::fprintf(stderr, "%d threads got other answers than one alone\n", wrong);
  return wrong;
}
