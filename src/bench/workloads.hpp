#pragma once

// The work that `napgnn bench` and the peer benchmark time.

#include "models/graph/graph_model.hpp"
#include "nn/adam.hpp"

namespace napgnn::bench {

/// Whether the aggregator is one fused kernel.
bool is_fused(const std::string& aggregator);

/// A fused aggregator's forward and backward pass, on random numbers.
class Aggregation {
 public:
  Aggregation(Graph graph, std::string aggregator, int64_t width, int64_t heads);

  /// Named v, or q, k and v, and for NAP gain and bias.
  const std::vector<Parameter>& inputs() const { return inputs_; }
  const Tensor& d_out() const { return d_out_; }

  /// The output, and then the gradient of each input.
  std::vector<Tensor> run() const;

  /// The bytes of the neighbors' rows that it gathers, and of the rows that it reads and writes in order.
  double bytes() const;

 private:
  Graph graph_;
  std::string aggregator_;
  int64_t heads_;
  std::vector<Parameter> inputs_;
  Tensor d_out_;
};

/// One batch, read as training would read it. Its graphs are evenly spaced, since files often sort them by
/// class.
struct Batch {
  /// `data` has its edges prepared. Without a label it gets a random one of two classes.
  Batch(Backend& backend, Dataset data, int64_t graphs);

  Encoding encoding;
  std::optional<GraphBatch> inputs;
  Tensor targets;
};

/// Forward, backward and Adam's update, without dropout.
class TrainingStep {
 public:
  static constexpr double kRate = 1e-3;

  /// `batch` must outlive it.
  TrainingStep(const Batch& batch, const NetworkConfig& config);

  const Network& network() const { return model_.network(); }

  /// Returns the loss.
  float run();

 private:
  const Batch& batch_;
  GraphModel model_;
  Adam adam_;
  int64_t steps_ = 0;
};

/// The matrix products of a step, with nothing between them. For the fused aggregators, all of whose products
/// have a row for each node or graph.
class ProductsAlone {
 public:
  ProductsAlone(const Batch& batch, const Network& network);

  void run() const;
  double flops() const;

 private:
  struct Layer {
    Tensor x, weight, y, d_weight;
    Tensor d_x;  ///< Absent for the inputs.
  };
  std::vector<Layer> layers_;
};

}  // namespace napgnn::bench
