// Adds an aggregator from outside the library, and compares it with two of the built-in ones.
//
//   example_own_aggregator DATASET FOLDER

#include <cstdio>
#include <napgnn/napgnn.hpp>
#include <napgnn/train.hpp>
#include <numeric>

namespace nn = napgnn::nn;

namespace {

/// Each node learns, feature by feature, how to mix its neighbours' maximum with their mean. A layer is made
/// of operations, and so gets its gradient, and runs on every device.
nn::Layer gated_pool(nn::Parameters& parameters, const std::string& prefix, int64_t width) {
  return [gate = nn::Linear(parameters, prefix + "gate", width, width)](const nn::Graph& graph,
                                                                        const nn::Tensor& x) {
    std::vector<int32_t> receivers(graph.num_receivers());
    std::iota(receivers.begin(), receivers.end(), 0);
    const nn::Tensor share = sigmoid(gate(pick_rows(x, receivers)));
    const nn::Tensor mean = pool(graph, x, "mean");
    return add(mean, multiply(share, subtract(pool(graph, x, "max"), mean)));
  };
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw napgnn::UsageError("expected DATASET FOLDER");
  nn::register_aggregator("gated", gated_pool);
  const napgnn::CompareResult result = napgnn::compare(
      argv[1],
      {.out = argv[2],
       .options = {{"aggregators", "gated,max,mean"}, {"seeds", "3"}, {"layers", "2"}, {"epochs", "20"}},
       .notify = [](const std::string& note) { std::fprintf(stderr, "%s\n", note.c_str()); }});
  for (const auto& entry : result.ranking)
    std::printf("%-6s %.4f +- %.4f\n", entry.name.c_str(), entry.score, entry.margin);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
