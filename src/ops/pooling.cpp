#include "ops/pooling.hpp"

#include "backend/reducers.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

Tensor pool_messages(const Graph& graph, Reducer reducer, const Tensor& nodes, const EdgeData& edges) {
  Backend& backend = graph.backend();
  const int64_t width = nodes ? nodes.cols() : edges.features.cols();
  const bool records = recording(nodes, edges.features);
  Tensor out(backend, graph.num_receivers(), width);
  const Tensor ties = records && selects(reducer) ? Tensor(backend, out.rows(), width) : Tensor();
  backend.pool(reducer, graph.incoming(), {nodes.view(), edges.features.view(), edges.weights.data()},
               out.view(), ties.view());
  if (!records) return out;

  // Only max and min need the values again, to find which messages won.
  const auto kept = [&](const Tensor& tensor) { return ties ? tensor.detached() : Tensor(); };
  record(out, [graph, reducer, ties, weights = edges.weights, kept_nodes = kept(nodes),
               kept_edges = kept(edges.features), kept_out = kept(out), d_nodes = nodes.gradient(),
               d_edges = edges.features.gradient()](const Tensor& d_out) {
    const Tensor node_part = scratch_for(d_nodes, graph.backend(), graph.num_senders(), d_out.cols());
    const Tensor edge_part = scratch_for(d_edges, graph.backend(), graph.num_edges(), d_out.cols());
    graph.backend().pool_backward(reducer, graph.incoming(), d_nodes ? &graph.outgoing() : nullptr,
                                  {kept_nodes.view(), kept_edges.view(), weights.data()}, kept_out.view(),
                                  ties.view(), d_out.view(), {node_part.view(), edge_part.view()});
    d_nodes.add(node_part);
    d_edges.add(edge_part);
  });
  return out;
}

void check_messages(const char* name, const Graph& graph, const Tensor& x, const EdgeData& edges) {
  if (!graph.has_senders()) fail(name, "the graph holds segments, with no senders; use segment_pool");
  Check(name, graph.backend())
      .required("x", x, graph.num_senders(), x.cols())
      .optional("the edge features", edges.features, graph.num_edges(), x.cols())
      .constant("the edge weights", edges.weights, graph.num_edges(), 1);
}

}  // namespace

Tensor pool(const Graph& graph, Reducer reducer, const Tensor& x, const EdgeData& edges) {
  check_messages("pool", graph, x, edges);
  return pool_messages(graph, reducer, x, edges);
}

Tensor pool_variance(const Graph& graph, const Tensor& x, const EdgeData& edges, const Tensor& means) {
  check_messages("pool_variance", graph, x, edges);
  Check("pool_variance", x).required("means", means, graph.num_receivers(), x.cols());
  const Messages messages = {x.view(), edges.features.view(), edges.weights.data()};
  Tensor out(x.backend(), means.rows(), means.cols());
  x.backend().variance(graph.incoming(), messages, means.view(), out.view());
  if (!recording(x, edges.features)) return out;
  record(out, [graph, messages, x, edges, kept_means = means.detached()](const Tensor& d_out) {
    const Tensor node_part = scratch_for(x.gradient(), x.backend(), x.rows(), x.cols());
    const Tensor edge_part = scratch_for(edges.features.gradient(), x.backend(), graph.num_edges(), x.cols());
    x.backend().variance_backward(graph.incoming(), node_part ? &graph.outgoing() : nullptr, messages,
                                  kept_means.view(), d_out.view(), {node_part.view(), edge_part.view()});
    x.gradient().add(node_part);
    edges.features.gradient().add(edge_part);
  });
  return out;
}

Tensor segment_pool(const Graph& graph, Reducer reducer, const Tensor& messages, const Tensor& weights) {
  Check("segment_pool", graph.backend())
      .required("messages", messages, graph.num_edges(), messages.cols())
      .constant("weights", weights, graph.num_edges(), 1);
  return pool_messages(graph, reducer, {}, {messages, weights});
}

}  // namespace napgnn
