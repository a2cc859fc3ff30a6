// The optimiser against a plain loop, and whole training steps.

#include <algorithm>

#include "nn/adam.hpp"
#include "nn/network.hpp"
#include "ops/loss.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"
#include "suite/suite.hpp"
#include "suite/training.hpp"

namespace napgnn::test {
namespace {

using Doubles = std::vector<double>;

struct PlainAdam {
  Doubles value, mean, variance;

  void step(const std::vector<float>& gradient, double norm, const AdamOptions& options, int count,
            double rate) {
    mean.resize(value.size());
    variance.resize(value.size());
    for (size_t i = 0; i < value.size(); ++i) {
      double g = gradient[i] * (options.max_norm > 0 ? std::min(1.0, options.max_norm / norm) : 1);
      if (options.decoupled) {
        value[i] -= rate * options.weight_decay * value[i];
      } else {
        g += options.weight_decay * value[i];
      }
      mean[i] += (1 - options.beta1) * (g - mean[i]);
      variance[i] += (1 - options.beta2) * (g * g - variance[i]);
      value[i] -= rate * mean[i] / (1 - std::pow(options.beta1, count)) /
                  (std::sqrt(variance[i] / (1 - std::pow(options.beta2, count))) + options.epsilon);
    }
  }
};

void compare_adam(Backend& backend, const AdamOptions& options) {
  Parameters parameters(backend, 1);
  const Tensors values = {parameters.matrix("large", 90, 101, 1), parameters.vector("small", 3, 1)};
  const Tensor unused = parameters.constant("unused", 2, 7);
  std::vector<PlainAdam> plain;
  for (const Tensor& value : values) {
    const std::vector<float> start = value.to_host();
    plain.push_back({Doubles(start.begin(), start.end())});
  }
  Adam adam(parameters, options);
  Random random(2);
  for (int count = 1; count <= 4; ++count) {
    std::vector<Input> gradients;
    Doubles squares(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      gradients.push_back(
          normal_input(random, values[i].rows(), values[i].cols(), count % 2 == 0 ? 1e-3 : 3));
      values[i].gradient().add(gradients[i].on(backend));
      for (const double g : gradients[i].values) squares[i] += g * g;
    }
    adam.step(count, 0.1);
    for (size_t i = 0; i < values.size(); ++i) {
      const double norm = std::sqrt(options.clip_each ? squares[i] : squares[0] + squares[1]);
      plain[i].step(gradients[i].values, norm, options, count, 0.1);
      expect_close(concat("Adam, step ", count), values[i].to_host(), plain[i].value, 1e-5);
    }
  }
  expect_close("a parameter with no gradient", unused.to_host(), {7, 7}, 0);
}

void check_adam(Backend& backend) {
  compare_adam(backend, {});
  compare_adam(backend, {.epsilon = 1e-3, .weight_decay = 0.1, .max_norm = 1});
  compare_adam(backend, {.weight_decay = 0.1, .decoupled = true, .max_norm = 1, .clip_each = true});
}

void check_training(Backend& backend) {
  const EdgeList edges = random_edges(24, 24, 90, 1);
  for (const Aggregator& aggregator : aggregators()) {
    const TrainingTrace trace = train_briefly(backend, aggregator.name, edges, 8, 12);
    expect(trace.losses.back() < 0.8 * trace.losses.front(), aggregator.name + " to lower its loss");
    expect(trace.allocations.back() == trace.allocations[2], aggregator.name + " to reuse its memory");
  }
}

}  // namespace

TrainingTrace train_briefly(Backend& backend, const std::string& aggregator, const EdgeList& edges,
                            int64_t dim, int steps) {
  constexpr int64_t kClasses = 3;
  const int64_t nodes = edges.num_receivers;
  Random random(3);
  EdgeList codes = {"", kClasses, nodes};
  Input labels(nodes, 1);
  for (int32_t node = 0; node < nodes; ++node) {
    codes.src.push_back(static_cast<int32_t>(random.below(kClasses)));
    codes.dst.push_back(node);
    labels.values[node] = node % 5 == 0 ? NAN : static_cast<float>(codes.src.back());
  }
  const GraphBatch batch = {.graph = edges.on(backend),
                            .nodes = {normal_input(random, nodes, 5).on(backend), codes.on(backend)},
                            .edges = {normal_input(random, edges.size(), 2).on(backend)},
                            .edge_weights = normal_input(random, edges.size(), 1).on(backend)};
  const Tensor targets = labels.on(backend);
  const Network network(
      backend,
      {.aggregator = aggregator,
       .block = {.dim = dim, .heads = 2, .epsilon = 1e-2F, .bias_init = 1, .edge_inputs = {2, 0}},
       .layers = 2,
       .node_inputs = {5, kClasses},
       .outputs = kClasses},
      4);
  Adam adam(network.parameters(), {.weight_decay = 0.01, .decoupled = true, .max_norm = 1});
  TrainingTrace trace;
  for (int step = 0; step < steps; ++step) {
    backend.begin_step();
    Tape tape;
    const Tensor cost = loss(Loss::kCrossEntropy, network.forward(batch, DropoutSource(0.1F, 5, step)),
                             targets, 1.F / static_cast<float>(nodes));
    tape.backward(cost);
    adam.step(step + 1, 0.02);
    backend.end_step();
    trace.losses.push_back(cost.to_host()[0]);
    trace.allocations.push_back(backend.memory().source_allocations());
  }
  for (const Parameter& parameter : network.parameters().list()) {
    const std::vector<float> values = parameter.value.to_host();
    trace.weights.insert(trace.weights.end(), values.begin(), values.end());
  }
  return trace;
}

void add_training_checks(Suite& suite) {
  suite.insert(suite.end(), {{"Adam", check_adam}, {"training", check_training}});
}

}  // namespace napgnn::test
