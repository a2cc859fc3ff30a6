// Both products are NON's kernel, whose weights are its logits over the root of the degree.

#include "ops/head_products.hpp"

#include "ops/attention.hpp"
#include "ops/checks.hpp"
#include "ops/dense.hpp"
#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/slicing.hpp"
#include "ops/tape.hpp"

namespace napgnn {

Tensor weighted_by_head(const Graph& graph, const Tensor& shares, const Tensor& values,
                        const Tensor& weights) {
  const AttentionOptions options = {.weighting = Weighting::kNon, .heads = shares.cols(), .logit_scale = 1};
  return scale_rows(attention_with_logits(graph, shares, values, options, weights),
                    root_of_variance(degree_column(graph)));
}

Tensor edge_dots(const Graph& graph, const Tensor& of_receivers, const Tensor& of_senders, int64_t heads) {
  Check("edge_dots", of_senders)
      .required("of_receivers", of_receivers, graph.num_receivers(), of_senders.cols());
  // The dots are the gradient of a weighted sum with respect to its shares, and the other way round.
  const auto differentiate = [graph, upstream = of_receivers.detached()](const Tensor& shares,
                                                                         const Tensor& values) {
    Tape inner;
    const Tensor sums = weighted_by_head(graph, shares, values);
    inner.backward(sums, upstream);
    return sums.detached();
  };
  Tensor shares = Tensor::filled(graph.backend(), graph.num_edges(), heads, 0);
  differentiate(shares.require_gradient(), of_senders.detached());
  Tensor out = shares.gradient().take();
  if (!recording(of_receivers, of_senders)) return out;
  record(out, [differentiate, of_senders, d_receivers = of_receivers.gradient()](const Tensor& d_out) {
    Tensor values = of_senders.detached();
    d_receivers.add(differentiate(d_out.detached(), values.require_gradient()));
    of_senders.gradient().add(values.gradient().take());
  });
  return out;
}

Tensor repeat_columns(const Tensor& x, int64_t times) {
  const Tensor copies = affine(reshaped(x, x.size(), 1), Tensor::filled(x.backend(), 1, times, 1));
  return reshaped(copies, x.rows(), x.cols() * times);
}

}  // namespace napgnn
