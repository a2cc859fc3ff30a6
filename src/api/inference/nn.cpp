#include "napgnn/nn.hpp"

#include <algorithm>

#include "backend/reducers.hpp"
#include "core/names.hpp"
#include "devices/devices.hpp"
#include "model_file/weights.hpp"
#include "nn/adam.hpp"
#include "nn/aggregators.hpp"
#include "nn/paper_blocks.hpp"
#include "ops/checks.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/head_products.hpp"
#include "ops/loss.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"

namespace napgnn::nn {

struct detail::Access {
  template <class Object>
  static Object& get(const Handle& handle) {
    if (!handle.object_) fail_usage("napgnn::nn: the object is empty, or was moved from");
    return *static_cast<Object*>(handle.object_.get());
  }
  static bool is_set(const Handle& handle) { return handle.object_ != nullptr; }
  static void set(Handle& handle, std::shared_ptr<void> object) { handle.object_ = std::move(object); }

  template <class Public, class Object = void>
  static Public of(std::shared_ptr<Object> object) {
    Public handle;
    set(handle, std::move(object));
    return handle;
  }
};

namespace {

using detail::Access;

constexpr FileFormat kWeightsFormat = {"napgnn weights", 1};

struct Optimizer {
  napgnn::Adam adam;
  int64_t steps = 0;
};

Backend& inner(const Engine& engine) { return Access::get<Backend>(engine); }
const napgnn::Graph& inner(const Graph& graph) { return Access::get<napgnn::Graph>(graph); }
napgnn::Parameters& inner(const Parameters& parameters) {
  return Access::get<napgnn::Parameters>(parameters);
}
napgnn::Tensor inner(const Tensor& tensor) {
  return Access::is_set(tensor) ? Access::get<napgnn::Tensor>(tensor) : napgnn::Tensor();
}

Tensor outer(napgnn::Tensor tensor) {
  return Access::of<Tensor>(std::make_shared<napgnn::Tensor>(std::move(tensor)));
}

Tensor mean_loss(Loss kind, const Tensor& outputs, std::span<const float> targets) {
  const napgnn::Tensor& x = Access::get<napgnn::Tensor>(outputs);
  const auto present =
      std::count_if(targets.begin(), targets.end(), [](float value) { return !std::isnan(value); });
  return outer(loss(kind, x, {x.backend(), x.rows(), kind == Loss::kCrossEntropy ? 1 : x.cols(), targets},
                    1.F / static_cast<float>(std::max<int64_t>(1, present))));
}

void check_sizes(const std::string& name, int64_t first, int64_t second) {
  if (first < 1 || second < 1)
    fail_usage(name, ": a size is ", std::min(first, second), "; expected at least 1");
}

class OwnLayer final : public napgnn::Block {
 public:
  OwnLayer(napgnn::Parameters& parameters, const std::string& prefix, const BlockConfig& config,
           const MakeEdgeLayer& make, bool reads_edges)
      : layer_([&] {
          auto borrowed = Access::of<Parameters>({std::shared_ptr<void>(), &parameters});
          return make(borrowed, prefix, config.dim);
        }()),
        reads_edges_(reads_edges),
        edge_(parameters, prefix + "edge", config.edge_inputs, config.dim, Section::kEdgeInput),
        signed_(parameters, prefix, config, Reducer::kMean) {
    if (!reads_edges && config.edge_inputs.total() > 0)
      fail_usage(
          "the edges have features, which an aggregator of one's own reads only if "
          "register_edge_aggregator() adds it");
  }

  napgnn::Tensor forward(const napgnn::Tensor& x, const GraphBatch& batch, Pass& /*pass*/) const override {
    const Graph graph = Access::of<Graph>(std::make_shared<napgnn::Graph>(batch.graph));
    const auto or_filled = [&](const napgnn::Tensor& given, int64_t cols, float value) {
      return outer(given ? given : napgnn::Tensor::filled(x.backend(), batch.graph.num_edges(), cols, value));
    };
    Edges edges;
    if (reads_edges_)
      edges = {or_filled(edge_data(edge_, batch).expanded(), x.cols(), 0),
               or_filled(batch.edge_weights, 1, 1), outer(whole_degrees(batch))};
    return signed_.add_to(inner(layer_(graph, outer(x), edges)), x, batch);
  }

 private:
  EdgeLayer layer_;
  bool reads_edges_;
  InputLinear edge_;
  SignedPool signed_;
};

void register_own(const std::string& name, MakeEdgeLayer make, bool reads_edges) {
  const MakeBlock make_layer = [make = std::move(make), reads_edges](napgnn::Parameters& parameters,
                                                                     const std::string& prefix,
                                                                     const BlockConfig& config) {
    return std::make_unique<OwnLayer>(parameters, prefix, config, make, reads_edges);
  };
  napgnn::register_aggregator({.name = name,
                               .make_block = in_matched_block(make_layer),
                               .takes_edge_inputs = reads_edges,
                               .holds_edge_rows = reads_edges,
                               .make_layer = make_layer});
}

}  // namespace

Engine::Engine(const Device& device) { Access::set(*this, open_device(device.name, device.threads, {})); }

Tensor::Tensor(const Engine& engine, int64_t rows, int64_t cols, std::span<const float> values)
    : Tensor(outer({inner(engine), rows, cols, values})) {}
int64_t Tensor::rows() const { return inner(*this).rows(); }
int64_t Tensor::cols() const { return inner(*this).cols(); }
std::vector<float> Tensor::values() const { return inner(*this).to_host(); }
void Tensor::assign(std::span<const float> values) const {
  Access::get<napgnn::Tensor>(*this).assign(values);
}
std::vector<float> Tensor::take_gradient() const { return inner(*this).gradient().take().to_host(); }

Graph::Graph(const Engine& engine, int64_t num_nodes, std::span<const int32_t> src,
             std::span<const int32_t> dst)
    : Graph(engine, num_nodes, num_nodes, src, dst) {}
Graph::Graph(const Engine& engine, int64_t num_senders, int64_t num_receivers, std::span<const int32_t> src,
             std::span<const int32_t> dst) {
  Access::set(*this, std::make_shared<napgnn::Graph>(inner(engine), num_senders, num_receivers, src, dst));
}
int64_t Graph::num_receivers() const { return inner(*this).num_receivers(); }

Tape::Tape() { Access::set(*this, std::make_shared<napgnn::Tape>()); }
void Tape::backward(const Tensor& loss) { Access::get<napgnn::Tape>(*this).backward(inner(loss)); }

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  return outer(napgnn::linear(inner(x), inner(weight), inner(bias)));
}
Tensor add(const Tensor& a, const Tensor& b) { return outer(napgnn::add(inner(a), inner(b))); }
Tensor subtract(const Tensor& a, const Tensor& b) { return outer(napgnn::subtract(inner(a), inner(b))); }
Tensor multiply(const Tensor& a, const Tensor& b) { return outer(napgnn::multiply(inner(a), inner(b))); }
Tensor divide(const Tensor& a, const Tensor& b) { return outer(napgnn::divide(inner(a), inner(b))); }
Tensor exp(const Tensor& x) { return outer(exponential(inner(x))); }
Tensor scale(const Tensor& x, float factor) { return outer(scaled(inner(x), factor)); }
Tensor scale_rows(const Tensor& x, const Tensor& factors) {
  const napgnn::Tensor column = inner(factors);
  Check("scale_rows", inner(x)).required("factors", column, x.rows(), 1);
  return outer(column.gradient() ? napgnn::multiply(inner(x), repeat_columns(column, x.cols()))
                                 : napgnn::scale_rows(inner(x), column));
}
Tensor concat_columns(const Tensor& left, const Tensor& right) {
  return outer(napgnn::concat_columns(inner(left), inner(right)));
}
Tensor pick_rows(const Tensor& x, std::span<const int32_t> rows) {
  return outer(napgnn::pick_rows(inner(x), rows));
}
Tensor relu(const Tensor& x) { return outer(transform_rows(inner(x), {.activation = Activation::kRelu})); }
Tensor gelu(const Tensor& x) { return outer(transform_rows(inner(x), {.activation = Activation::kGelu})); }
Tensor sigmoid(const Tensor& x) { return outer(napgnn::sigmoid(inner(x))); }
Tensor dropout(const Tensor& x, float rate, uint64_t key) {
  return outer(transform_rows(inner(x), {.dropout = {rate, random_word(key, 0)}}));
}

Tensor pool(const Graph& graph, const Tensor& x, const std::string& reducer) {
  return outer(napgnn::pool(inner(graph), enum_named<Reducer>(kReducerNames, reducer), inner(x)));
}

Tensor from_senders(const Graph& graph, const Tensor& x) {
  return outer(napgnn::from_senders(inner(graph), inner(x)));
}
Tensor from_receivers(const Graph& graph, const Tensor& x) {
  return outer(napgnn::from_receivers(inner(graph), inner(x)));
}
Tensor pool_edges(const Graph& graph, const Tensor& messages, const std::string& reducer) {
  return outer(segment_pool(inner(graph), enum_named<Reducer>(kReducerNames, reducer), inner(messages)));
}

Tensor attention(const Graph& graph, const Tensor& q, const Tensor& k, const Tensor& v, int64_t heads,
                 const std::string& weighting, const Tensor& gain, const Tensor& bias) {
  return outer(napgnn::attention(inner(graph), inner(q), inner(k), inner(v),
                                 {.weighting = find_named(kWeightings, "weighting", weighting).id,
                                  .heads = heads,
                                  .gain = inner(gain),
                                  .bias = inner(bias)}));
}

Tensor cross_entropy(const Tensor& logits, std::span<const int32_t> classes) {
  std::vector<float> targets;
  for (const int32_t target : classes) {
    if (target < -1 || target >= logits.cols())
      fail("cross_entropy", "row ", targets.size(), " has the class ", target, "; expected -1 to ",
           logits.cols() - 1);
    targets.push_back(target < 0 ? NAN : static_cast<float>(target));
  }
  return mean_loss(Loss::kCrossEntropy, logits, targets);
}
Tensor binary_cross_entropy(const Tensor& logits, std::span<const float> targets) {
  return mean_loss(Loss::kBinaryCrossEntropy, logits, targets);
}
Tensor squared_error(const Tensor& outputs, std::span<const float> targets) {
  return mean_loss(Loss::kSquaredError, outputs, targets);
}

Parameters::Parameters(const Engine& engine, uint64_t seed) {
  Access::set(*this, std::make_shared<napgnn::Parameters>(inner(engine), seed));
}
Tensor Parameters::matrix(const std::string& name, int64_t rows, int64_t cols) {
  check_sizes(name, rows, cols);
  return outer(inner(*this).matrix(name, rows, cols, cols));
}
Tensor Parameters::constant(const std::string& name, int64_t size, float value) {
  return outer(inner(*this).constant(name, size, value));
}
void Parameters::save(const std::filesystem::path& path) const {
  TensorFile file;
  store_weights(inner(*this).list(), file);
  write_tensor_file(path, kWeightsFormat, file);
}
void Parameters::load(const std::filesystem::path& path) {
  restore_weights(read_tensor_file(path, kWeightsFormat), inner(*this).list());
}

Linear::Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out) {
  check_sizes(name, in, out);
  Access::set(*this, std::make_shared<napgnn::Linear>(inner(parameters), name, in, out));
}
Tensor Linear::operator()(const Tensor& x) const {
  return outer(Access::get<napgnn::Linear>(*this)(inner(x)));
}

LayerNorm::LayerNorm(Parameters& parameters, const std::string& name, int64_t width) {
  check_sizes(name, width, width);
  Access::set(*this, std::make_shared<napgnn::LayerNorm>(inner(parameters), name, width));
}
Tensor LayerNorm::operator()(const Tensor& x) const {
  return outer(Access::get<napgnn::LayerNorm>(*this)(inner(x)));
}

Block::Block(Parameters& parameters, const std::string& name, const std::string& aggregator, int64_t width,
             int64_t heads) {
  check_sizes(name, width, heads);
  const BlockConfig config = {.dim = width, .heads = heads, .bias_init = 1};
  Access::set(*this,
              checked_aggregator(aggregator, config).make_block(inner(parameters), name + ".", config));
}
Tensor Block::operator()(const Graph& graph, const Tensor& x) const {
  if (inner(graph).num_senders() != x.rows() || graph.num_receivers() != x.rows())
    fail("Block", "x has ", x.rows(),
         " rows; expected one for each node, of a graph whose senders are its receivers");
  Pass pass;
  return outer(
      Access::get<napgnn::Block>(*this).forward(Access::get<napgnn::Tensor>(x), {inner(graph)}, pass));
}

Adam::Adam(const Parameters& parameters, double weight_decay, double clip) {
  Access::set(*this,
              std::make_shared<Optimizer>(Optimizer{
                  {inner(parameters), {.weight_decay = weight_decay, .decoupled = true, .max_norm = clip}}}));
}
void Adam::step(double learning_rate) {
  auto& optimizer = Access::get<Optimizer>(*this);
  optimizer.adam.step(++optimizer.steps, learning_rate);
}

void register_aggregator(const std::string& name, MakeLayer make) {
  register_own(
      name,
      [make = std::move(make)](Parameters& parameters, const std::string& prefix, int64_t width) {
        return [layer = make(parameters, prefix, width)](const Graph& graph, const Tensor& x, const Edges&) {
          return layer(graph, x);
        };
      },
      false);
}

void register_edge_aggregator(const std::string& name, MakeEdgeLayer make) {
  register_own(name, std::move(make), true);
}

}  // namespace napgnn::nn
