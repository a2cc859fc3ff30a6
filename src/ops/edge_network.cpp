#include "ops/edge_network.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/dense.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

using Winners = std::shared_ptr<Buffer<int32_t>>;

constexpr std::array kTerms = {&EdgeLinear::receivers,       &EdgeLinear::senders, &EdgeLinear::features,
                               &EdgeLinear::feature_weights, &EdgeLinear::weights, &EdgeLinear::bias};

template <class T>
EdgeTerms<T> views_of(const EdgeLinear& layer) {
  return {layer.receivers.view(),       layer.senders.view(), layer.features.view(),
          layer.feature_weights.view(), layer.weights.view(), layer.bias.view()};
}

int64_t width_of(const EdgeLinear& layer) {
  return std::max({layer.receivers.cols(), layer.senders.cols(), layer.feature_weights.cols(),
                   layer.weights.cols(), layer.bias.cols()});
}

void check_sorted(const char* name, const Graph& graph) {
  if (graph.incoming().csr.edges != nullptr) fail(name, "the edges are not sorted by receiver");
}

void check_edges(const char* name, const Graph& graph) {
  check_sorted(name, graph);
  if (!graph.has_senders()) fail(name, "the graph holds segments, with no senders");
  if (graph.num_edges() > std::numeric_limits<int32_t>::max())
    fail(name, graph.num_edges(), " edges; expected at most ", std::numeric_limits<int32_t>::max());
}

void check_layers(const char* name, const Graph& graph, const std::vector<EdgeLinear>& layers) {
  check_edges(name, graph);
  if (layers.empty() || std::ssize(layers) > kMostEdgeLayers)
    fail(name, layers.size(), " layers; expected 1 to ", kMostEdgeLayers);
  if (layers.front().weights) fail(name, "the first layer has weights, but no layer before it");
  const Check check(name, graph.backend());
  for (size_t i = 0; i < layers.size(); ++i) {
    const EdgeLinear& layer = layers[i];
    const int64_t width = width_of(layer);
    if (width == 0) fail(name, "layer ", i, " has no terms");
    check.optional("receivers", layer.receivers, graph.num_receivers(), width)
        .optional("senders", layer.senders, graph.num_senders(), width)
        .optional("bias", layer.bias, 1, width);
    if (layer.features || layer.feature_weights) {
      check.required("features", layer.features, graph.num_edges(), layer.features.cols())
          .required("feature_weights", layer.feature_weights, layer.features.cols(), width);
    }
    if (i > 0) check.required("weights", layer.weights, width_of(layers[i - 1]), width);
  }
}

void run_backward(const Graph& graph, const std::vector<EdgeLinear>& layers, const EdgeNetwork& network,
                  const Tensor& d_out) {
  std::vector<EdgeLinear> parts(layers.size());
  EdgeNetworkGrads grads;
  for (size_t i = 0; i < layers.size(); ++i) {
    for (const auto term : kTerms) {
      const Tensor& of = layers[i].*term;
      parts[i].*term = scratch_for(of.gradient(), graph.backend(), of.rows(), of.cols());
    }
    grads.layers[i] = views_of<float>(parts[i]);
  }
  graph.backend().edge_network_backward(network, graph.incoming(), graph.outgoing(), d_out.view(), grads);
  for (size_t i = 0; i < layers.size(); ++i) {
    for (const auto term : kTerms) (layers[i].*term).gradient().add(parts[i].*term);
  }
}

Tensor run(const char* name, const Graph& graph, const std::vector<EdgeLinear>& layers, bool maximum) {
  check_layers(name, graph, layers);
  Backend& backend = graph.backend();
  EdgeNetwork network = {
      .depth = static_cast<int>(layers.size()), .maximum = maximum, .precision = ProductPrecision::wanted()};
  bool records = false;
  for (size_t i = 0; i < layers.size(); ++i) {
    network.layers[i] = {views_of<const float>(layers[i]), width_of(layers[i])};
    for (const auto term : kTerms) records |= recording(layers[i].*term);
  }
  Tensor out(backend, maximum ? graph.num_receivers() : graph.num_edges(), network.last().width);
  const Tensor kept = records && network.depth == kMostEdgeLayers
                          ? Tensor(backend, graph.num_edges(), network.layers[1].width)
                          : Tensor();
  const Winners winners =
      records && maximum ? std::make_shared<Buffer<int32_t>>(backend, out.size()) : nullptr;
  network.layers[1].kept = kept.view();
  network.winners = winners ? winners->data() : nullptr;
  backend.edge_network(network, graph.incoming(), out.view());
  if (records) {
    record(out, [graph, layers, network, kept, winners](const Tensor& d_out) {
      run_backward(graph, layers, network, d_out);
    });
  }
  return out;
}

}  // namespace

Tensor edge_network(const Graph& graph, const std::vector<EdgeLinear>& layers) {
  return run("edge_network", graph, layers, false);
}

Tensor edge_network_max(const Graph& graph, const std::vector<EdgeLinear>& layers) {
  return run("edge_network_max", graph, layers, true);
}

Tensor triplet_max(const Graph& graph, const Tensor& first, const Tensor& second) {
  check_edges("triplet_max", graph);
  if (graph.num_senders() != graph.num_receivers())
    fail("triplet_max", graph.num_senders(), " senders and ", graph.num_receivers(),
         " receivers; expected as many");
  Backend& backend = graph.backend();
  Check("triplet_max", backend)
      .required("first", first, graph.num_edges(), first.cols())
      .required("second", second, graph.num_edges(), first.cols());
  Tensor out(backend, first.rows(), first.cols());
  if (!recording(first, second)) {
    backend.triplet_max({first.view(), second.view()}, graph.incoming(), out.view());
    return out;
  }
  const Winners winners = std::make_shared<Buffer<int32_t>>(backend, 2 * out.size());
  backend.triplet_max({first.view(), second.view(), winners->data(), winners->data() + out.size()},
                      graph.incoming(), out.view());
  record(out,
         [graph, winners, d_first = first.gradient(), d_second = second.gradient()](const Tensor& d_out) {
           const Tensor first_part(d_out.backend(), d_out.rows(), d_out.cols());
           const Tensor second_part(d_out.backend(), d_out.rows(), d_out.cols());
           d_out.backend().triplet_max_backward({{}, {}, winners->data(), winners->data() + d_out.size()},
                                                graph.incoming(), graph.outgoing(), d_out.view(),
                                                first_part.view(), second_part.view());
           d_first.add(first_part);
           d_second.add(second_part);
         });
  return out;
}

Tensor segment_log_softmax(const Graph& graph, const Tensor& logits) {
  check_sorted("segment_log_softmax", graph);
  Check("segment_log_softmax", graph.backend()).required("logits", logits, logits.rows(), logits.cols());
  if (logits.size() != graph.num_edges())
    fail("segment_log_softmax", logits.size(), " logits; expected ", graph.num_edges(), ", one an edge");
  Tensor out(graph.backend(), logits.rows(), logits.cols());
  graph.backend().log_softmax(graph.incoming(), logits.data(), out.data());
  if (!recording(logits)) return out;
  record(out, [graph, kept = out, d_logits = logits.gradient()](const Tensor& d_out) {
    const Tensor part(graph.backend(), kept.rows(), kept.cols());
    graph.backend().log_softmax_backward(graph.incoming(), kept.data(), d_out.data(), part.data());
    d_logits.add(part);
  });
  return out;
}

}  // namespace napgnn
