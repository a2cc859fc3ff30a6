#pragma once

// Layers, operations and an optimiser, for a model of one's own. Objects are handles: copies share what they
// stand for. A wrong shape or name throws Error.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "napgnn/device.hpp"

namespace napgnn::nn {

namespace detail {

struct Access;

class Handle {
  friend struct Access;
  std::shared_ptr<void> object_;
};

}  // namespace detail

/// A device and its memory. The arguments of one operation come from one engine.
class Engine : public detail::Handle {
 public:
  explicit Engine(const Device& device = {});
};

/// A row-major float32 matrix.
class Tensor : public detail::Handle {
 public:
  /// Stands for an optional argument that is left out.
  Tensor() = default;
  Tensor(const Engine& engine, int64_t rows, int64_t cols, std::span<const float> values);

  int64_t rows() const;
  int64_t cols() const;
  std::vector<float> values() const;
  /// Overwrites the values.
  void assign(std::span<const float> values) const;
  /// For a parameter: what backward passes have added since the last call, or nothing.
  std::vector<float> take_gradient() const;
};

/// Edges from src[e] to dst[e], prepared once. Parallel edges each count, and no loops are added.
class Graph : public detail::Handle {
 public:
  Graph(const Engine& engine, int64_t num_nodes, std::span<const int32_t> src, std::span<const int32_t> dst);
  /// Senders and receivers are different sets: nodes and their graphs, for a readout.
  Graph(const Engine& engine, int64_t num_senders, int64_t num_receivers, std::span<const int32_t> src,
        std::span<const int32_t> dst);

  int64_t num_receivers() const;

 private:
  friend struct detail::Access;
  Graph() = default;
};

/// While one lives, the operations of its thread record how to pass gradients back.
class Tape : public detail::Handle {
 public:
  Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  /// Adds the gradient of the sum of `loss` to each parameter that it depends on.
  void backward(const Tensor& loss);
};

// Operations.

/// x [rows, in] times the transpose of weight [out, in], plus bias [1, out].
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});
Tensor add(const Tensor& a, const Tensor& b);
Tensor subtract(const Tensor& a, const Tensor& b);
Tensor multiply(const Tensor& a, const Tensor& b);
Tensor divide(const Tensor& a, const Tensor& b);
Tensor exp(const Tensor& x);
Tensor scale(const Tensor& x, float factor);
/// out[i] = factors[i] * x[i], for a column of factors.
Tensor scale_rows(const Tensor& x, const Tensor& factors);
Tensor concat_columns(const Tensor& left, const Tensor& right);
/// out[i] = x[rows[i]]
Tensor pick_rows(const Tensor& x, std::span<const int32_t> rows);
Tensor relu(const Tensor& x);
Tensor gelu(const Tensor& x);
Tensor sigmoid(const Tensor& x);
/// Which elements are dropped depends on `key` alone, so give each step and place its own.
Tensor dropout(const Tensor& x, float rate, uint64_t key);

/// Over each receiver's senders: "sum", "mean", "max" or "min". A receiver with none gets 0.
Tensor pool(const Graph& graph, const Tensor& x, const std::string& reducer);

/// A row for each edge: that of its sender, or of its receiver.
Tensor from_senders(const Graph& graph, const Tensor& x);
Tensor from_receivers(const Graph& graph, const Tensor& x);
/// As pool(), over a row for each edge.
Tensor pool_edges(const Graph& graph, const Tensor& messages, const std::string& reducer);

/// "nap", "softmax" or "non". q is [receivers, width], k and v [senders, width], gain and bias [1, heads].
Tensor attention(const Graph& graph, const Tensor& q, const Tensor& k, const Tensor& v, int64_t heads,
                 const std::string& weighting = "nap", const Tensor& gain = {}, const Tensor& bias = {});

// Losses: the mean over the targets that are not missing, as [1, 1].

/// A class for each row, or -1.
Tensor cross_entropy(const Tensor& logits, std::span<const int32_t> classes);
/// A target for each element, or NaN.
Tensor binary_cross_entropy(const Tensor& logits, std::span<const float> targets);
Tensor squared_error(const Tensor& outputs, std::span<const float> targets);

// Layers.

/// A model's trainable tensors. Each has a name of its own, from which and the seed it draws its start.
class Parameters : public detail::Handle {
 public:
  explicit Parameters(const Engine& engine, uint64_t seed = 0);

  /// Uniform within 1 / sqrt(cols).
  Tensor matrix(const std::string& name, int64_t rows, int64_t cols);
  /// [1, size]
  Tensor constant(const std::string& name, int64_t size, float value);

  /// As a safetensors file.
  void save(const std::filesystem::path& path) const;
  /// Throws unless the file has each tensor, in its shape.
  void load(const std::filesystem::path& path);

 private:
  friend struct detail::Access;
  Parameters() = default;
};

class Linear : public detail::Handle {
 public:
  Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out);
  Tensor operator()(const Tensor& x) const;
};

class LayerNorm : public detail::Handle {
 public:
  LayerNorm(Parameters& parameters, const std::string& name, int64_t width);
  Tensor operator()(const Tensor& x) const;
};

/// One round of message passing as in napgnn's own models, with any aggregator: [nodes, width] in and out.
class Block : public detail::Handle {
 public:
  Block(Parameters& parameters, const std::string& name, const std::string& aggregator, int64_t width,
        int64_t heads = 4);
  Tensor operator()(const Graph& graph, const Tensor& x) const;
};

/// AdamW, over the parameters that exist when it is made.
class Adam : public detail::Handle {
 public:
  /// Gradients are clipped to the joint norm `clip`, unless that is 0.
  explicit Adam(const Parameters& parameters, double weight_decay = 0, double clip = 0);

  /// Takes the gradients, and updates the parameters.
  void step(double learning_rate);
};

/// From the senders' rows, [senders, width], to the receivers', who are the first of them.
using Layer = std::function<Tensor(const Graph& graph, const Tensor& x)>;
/// The names of its parameters must start with `prefix`.
using MakeLayer = std::function<Layer(Parameters& parameters, const std::string& prefix, int64_t width)>;

/// Adds an aggregator for training, comparing and loading models. Call it before any of those begins.
/// The layer sees no inputs or weights of edges, as one of register_edge_aggregator() does. On directed data
/// its graph holds each edge both ways, and napgnn adds a term to its result that tells the two sides apart.
void register_aggregator(const std::string& name, MakeLayer make);

/// What a layer may know of its graph's edges.
struct Edges {
  /// [edges, width]: a learned map of the edges' inputs, and of their direction if they have one. 0 if there
  /// are none.
  Tensor features;
  /// [edges, 1], with a mean of 1 in the training data. 1 if there are none.
  Tensor weights;
  /// [senders, 1]: how many edges each has in the whole graph, its loop included, even if these are a sample.
  Tensor degrees;
};

using EdgeLayer = std::function<Tensor(const Graph& graph, const Tensor& x, const Edges& edges)>;
using MakeEdgeLayer =
    std::function<EdgeLayer(Parameters& parameters, const std::string& prefix, int64_t width)>;

/// As register_aggregator(), for a layer that reads the edges.
void register_edge_aggregator(const std::string& name, MakeEdgeLayer make);

}  // namespace napgnn::nn
