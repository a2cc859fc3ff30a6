#include "bench/workloads.hpp"

#include <algorithm>

#include "backend/reducers.hpp"
#include "core/names.hpp"
#include "datasets/graph/labels.hpp"
#include "ops/loss.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"

namespace napgnn::bench {
namespace {

bool attends(const std::string& aggregator) {
  return std::ranges::count(kWeightings, aggregator, &WeightingTraits::name) > 0;
}

Tensor random_tensor(Backend& backend, int64_t rows, int64_t cols, Random& random) {
  std::vector<float> values(rows * cols);
  for (float& value : values) value = static_cast<float>(2 * random.uniform() - 1);
  return {backend, rows, cols, values};
}

}  // namespace

bool is_fused(const std::string& aggregator) {
  return attends(aggregator) || std::ranges::count(kReducerNames, aggregator) > 0;
}

Aggregation::Aggregation(Graph graph, std::string aggregator, int64_t width, int64_t heads)
    : graph_(std::move(graph)), aggregator_(std::move(aggregator)), heads_(heads) {
  Backend& backend = graph_.backend();
  Random random(1);
  for (const char* name : attends(aggregator_) ? std::vector{"q", "k", "v"} : std::vector{"v"})
    inputs_.push_back({name, random_tensor(backend, graph_.num_senders(), width, random).require_gradient()});
  for (const char* name : {"gain", "bias"}) {
    if (attends(aggregator_) && find_named(kWeightings, "weighting", aggregator_).has_affine)
      inputs_.push_back({name, Tensor::filled(backend, 1, heads, 1).require_gradient()});
  }
  d_out_ = random_tensor(backend, graph_.num_receivers(), width, random);
}

std::vector<Tensor> Aggregation::run() const {
  const auto input = [this](size_t index) {
    return index < inputs_.size() ? inputs_[index].value : Tensor();
  };
  Tape tape;
  std::vector<Tensor> results = {
      attends(aggregator_) ? attention(graph_, input(0), input(1), input(2),
                                       {.weighting = find_named(kWeightings, "weighting", aggregator_).id,
                                        .heads = heads_,
                                        .gain = input(3),
                                        .bias = input(4)})
                           : pool(graph_, enum_named<Reducer>(kReducerNames, aggregator_), input(0))};
  tape.backward(results[0], d_out_);
  for (const Parameter& one : inputs_) results.push_back(one.value.gradient().take());
  return results;
}

double Aggregation::bytes() const {
  const bool selects = aggregator_ == "max" || aggregator_ == "min";
  const double rows_an_edge = attends(aggregator_) ? 6 : selects ? 3 : 2;
  return rows_an_edge * (graph_.num_edges() + graph_.num_receivers()) * d_out_.cols() * sizeof(float);
}

Batch::Batch(Backend& backend, Dataset data, int64_t graphs) {
  if (!find_label(data)) {
    Random random(1);
    std::vector<int32_t> codes(data.num_nodes());
    for (int32_t& code : codes) code = static_cast<int32_t>(random.below(2));
    data.node_columns.push_back(Column::of_codes("random label", Role::kLabel, {"0", "1"}, std::move(codes)));
  }
  const Label label = require_label(data);
  std::vector<int64_t> members(std::min(graphs, data.num_graphs()));
  for (int64_t i = 0; i < std::ssize(members); ++i) members[i] = i * data.num_graphs() / std::ssize(members);
  encoding = fit_encoding(data, {}, members, labelled_rows(*label.column));
  const std::vector<float> all = encode_targets(data.source, *label.column, label.level, encoding);
  const EncodedGraphs encoded(std::move(data), encoding, [](const std::string& /*note*/) {});
  inputs = encoded.batch(backend, members);
  const int64_t width = encoding.target_width();
  std::vector<float> chosen;
  for (const int64_t row : encoded.output_rows(members))
    chosen.insert(chosen.end(), all.begin() + row * width, all.begin() + (row + 1) * width);
  targets = Tensor(backend, std::ssize(chosen) / width, width, chosen);
}

TrainingStep::TrainingStep(const Batch& batch, const NetworkConfig& config)
    : batch_(batch),
      model_(batch.targets.backend(), config, batch.encoding, 0),
      adam_(network().parameters(), {}) {}

float TrainingStep::run() {
  constexpr Loss kOfAnswer[] = {Loss::kCrossEntropy, Loss::kBinaryCrossEntropy, Loss::kSquaredError};
  Backend& backend = model_.backend();
  backend.begin_step();
  Tape tape;
  Pass pass;
  const Tensor outputs = network().forward(*batch_.inputs, pass);
  const Tensor cost =
      pass.with_penalty(loss(kOfAnswer[static_cast<int>(batch_.encoding.answer)], outputs, batch_.targets,
                             1.F / static_cast<float>(batch_.targets.size())));
  tape.backward(cost);
  adam_.step(++steps_, kRate);
  backend.end_step();
  return cost.to_host()[0];
}

ProductsAlone::ProductsAlone(const Batch& batch, const Network& network) {
  const GraphBatch& inputs = *batch.inputs;
  Backend& backend = inputs.graph.backend();
  Random random(1);
  // Layers of one shape share their matrices, so that as much as possible stays in the cache.
  std::map<std::array<int64_t, 3>, Tensor> shared;
  const auto matrix = [&](int64_t use, int64_t rows, int64_t cols) {
    Tensor& tensor = shared[{use, rows, cols}];
    return tensor ? tensor : tensor = random_tensor(backend, rows, cols, random);
  };
  for (const Parameter& parameter : network.parameters().list()) {
    if (parameter.is_vector || !parameter.name.ends_with(".weight")) continue;
    const bool of_nodes = parameter.name.starts_with("input.");
    const bool of_edges = parameter.name.ends_with(".edge.weight");
    if ((of_nodes && inputs.nodes.nonzeros) || (of_edges && inputs.edges.nonzeros)) continue;
    const int64_t rows = parameter.name.starts_with("head.") ? batch.targets.rows()
                         : of_edges                          ? inputs.graph.num_edges()
                                                             : inputs.graph.num_receivers();
    const int64_t out = parameter.value.rows();
    const int64_t in = parameter.value.cols();
    layers_.push_back({matrix(0, rows, in), parameter.value, matrix(1, rows, out), matrix(2, out, in),
                       of_nodes || of_edges ? Tensor() : matrix(3, rows, in)});
  }
}

void ProductsAlone::run() const {
  for (const Layer& layer : layers_) {
    Backend& backend = layer.x.backend();
    backend.matmul({.a = layer.x.view(), .b = layer.weight.view(), .transpose_b = true}, layer.y.view());
    backend.matmul({.a = layer.y.view(), .b = layer.x.view(), .transpose_a = true}, layer.d_weight.view());
    if (layer.d_x) backend.matmul({.a = layer.y.view(), .b = layer.weight.view()}, layer.d_x.view());
  }
}

double ProductsAlone::flops() const {
  double total = 0;
  for (const Layer& layer : layers_) total += (layer.d_x ? 6.0 : 4.0) * layer.x.rows() * layer.weight.size();
  return total;
}

}  // namespace napgnn::bench
