#include "ops/edges.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

/// Copying a row to its edges and summing the edges of a row are each other's gradients. `grouping` is one of
/// the graph's two.
Tensor to_edges(const char* name, const Graph& graph, const Adjacency& grouping, const Tensor& x) {
  Check(name, graph.backend()).required("x", x, grouping.csr.num_rows, x.cols());
  Tensor out(graph.backend(), graph.num_edges(), x.cols());
  graph.backend().pool_backward(Reducer::kSum, grouping, nullptr, {}, {}, {}, x.view(),
                                {.edges = out.view()});
  if (!recording(x)) return out;
  record(out, [graph, &grouping, d_x = x.gradient()](const Tensor& d_out) {
    const Tensor sums(graph.backend(), grouping.csr.num_rows, d_out.cols());
    graph.backend().pool(Reducer::kSum, grouping, {.edges = d_out.view()}, sums.view(), {});
    d_x.add(sums);
  });
  return out;
}

}  // namespace

Tensor from_senders(const Graph& graph, const Tensor& x) {
  if (!graph.has_senders()) fail("from_senders", "the graph holds segments, with no senders");
  return to_edges("from_senders", graph, graph.outgoing(), x);
}

Tensor from_receivers(const Graph& graph, const Tensor& x) {
  return to_edges("from_receivers", graph, graph.incoming(), x);
}

Tensor pick_rows(const Tensor& x, std::span<const int32_t> rows) {
  const Check present("pick_rows", x);
  return from_receivers(Graph::segments(x.backend(), x.rows(), rows), x);
}

Tensor scale_rows(const Tensor& x, const Tensor& factors) {
  Check("scale_rows", x).constant("factors", factors, x.rows(), 1);
  const auto times = [factors](const Tensor& rows) {
    Tensor out(rows.backend(), rows.rows(), rows.cols());
    rows.backend().scale_rows(rows.view(), factors.data(), out.view());
    return out;
  };
  Tensor out = times(x);
  if (recording(x)) record(out, [times, d_x = x.gradient()](const Tensor& d_out) { d_x.add(times(d_out)); });
  return out;
}

Tensor degree_column(const Graph& graph) {
  return {graph.backend(), graph.num_receivers(), 1, degrees(graph)};
}

std::vector<float> degrees(const Graph& graph) {
  const std::vector<int64_t>& offsets = graph.incoming().on_host().offsets;
  std::vector<float> counts(graph.num_receivers());
  for (size_t row = 0; row < counts.size(); ++row)
    counts[row] = static_cast<float>(offsets[row + 1] - offsets[row]);
  return counts;
}

std::vector<int32_t> edges_by_receiver(const Graph& graph) {
  const std::vector<int64_t>& edges = graph.incoming().on_host().edges;
  if (!edges.empty()) return {edges.begin(), edges.end()};
  std::vector<int32_t> order(graph.num_edges());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace napgnn
