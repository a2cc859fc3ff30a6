#include "ops/pooling.hpp"

#include "backend/reducers.hpp"
#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

/// Where the gradients of some messages collect, and the values that finding them needs.
struct KeptMessages {
  Tensor nodes;
  EdgeData edges;
  Gradient d_nodes, d_features;

  /// Calls find(the transpose or null, the messages, the gradients to write): once, or with types twice.
  template <class Find>
  void add_gradients(const Graph& graph, int64_t width, const Find& find) const {
    Backend& backend = graph.backend();
    const Tensor node_part = scratch_for(d_nodes, backend, graph.num_senders(), width);
    const Tensor edge_part =
        scratch_for(d_features, backend, edges.types ? edges.types->count() : graph.num_edges(), width);
    const View d_edges = edges.types ? View() : edge_part.view();
    if (node_part || d_edges) {
      find(node_part ? &graph.outgoing() : nullptr,
           Messages{nodes.view(), edges.rows(), edges.weights.data()},
           MessageGrads{node_part.view(), d_edges});
    }
    if (edges.types && edge_part) {
      const EdgeRows senders = {nodes.view(), nodes ? edges.types->senders() : nullptr};
      find(&edges.types->to_receivers().outgoing(),
           Messages{edges.features.view(), senders, edges.weights.data()}, MessageGrads{edge_part.view()});
    }
    d_nodes.add(node_part);
    d_features.add(edge_part);
  }
};

Tensor pool_messages(const Graph& graph, Reducer reducer, const Tensor& nodes, const EdgeData& edges) {
  Backend& backend = graph.backend();
  const int64_t width = nodes ? nodes.cols() : edges.features.cols();
  const bool records = recording(nodes, edges.features);
  Tensor out(backend, graph.num_receivers(), width);
  const Tensor ties = records && selects(reducer) ? Tensor(backend, out.rows(), width) : Tensor();
  backend.pool(reducer, graph.incoming(), {nodes.view(), edges.rows(), edges.weights.data()}, out.view(),
               ties.view());
  if (!records) return out;

  // Only max and min need the values again, to find which messages won.
  const auto keep = [&](const Tensor& tensor) { return ties ? tensor.detached() : Tensor(); };
  const KeptMessages kept = {keep(nodes),
                             {keep(edges.features), edges.weights, edges.types},
                             nodes.gradient(),
                             edges.features.gradient()};
  record(out, [graph, reducer, ties, kept, kept_out = keep(out)](const Tensor& d_out) {
    kept.add_gradients(graph, d_out.cols(),
                       [&](const Adjacency* outgoing, const auto& messages, const auto& grads) {
                         graph.backend().pool_backward(reducer, graph.incoming(), outgoing, messages,
                                                       kept_out.view(), ties.view(), d_out.view(), grads);
                       });
  });
  return out;
}

void check_messages(const char* name, const Graph& graph, const Tensor& x, const EdgeData& edges) {
  if (!graph.has_senders()) fail(name, "the graph holds segments, with no senders; use segment_pool");
  Check(name, graph.backend())
      .required("x", x, graph.num_senders(), x.cols())
      .constant("the edge weights", edges.weights, graph.num_edges(), 1);
  edges.check(name, graph, x.cols());
}

}  // namespace

Tensor pool(const Graph& graph, Reducer reducer, const Tensor& x, const EdgeData& edges) {
  check_messages("pool", graph, x, edges);
  return pool_messages(graph, reducer, x, edges);
}

Tensor pool_variance(const Graph& graph, const Tensor& x, const EdgeData& edges, const Tensor& means) {
  check_messages("pool_variance", graph, x, edges);
  Check("pool_variance", x).required("means", means, graph.num_receivers(), x.cols());
  Tensor out(x.backend(), means.rows(), means.cols());
  x.backend().variance(graph.incoming(), {x.view(), edges.rows(), edges.weights.data()}, means.view(),
                       out.view());
  if (!recording(x, edges.features)) return out;
  const KeptMessages kept = {x, edges, x.gradient(), edges.features.gradient()};
  record(out, [graph, kept, kept_means = means.detached()](const Tensor& d_out) {
    kept.add_gradients(graph, d_out.cols(),
                       [&](const Adjacency* outgoing, const auto& messages, const auto& grads) {
                         graph.backend().variance_backward(graph.incoming(), outgoing, messages,
                                                           kept_means.view(), d_out.view(), grads);
                       });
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
