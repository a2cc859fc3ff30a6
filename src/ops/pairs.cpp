#include "ops/pairs.hpp"

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {

Tensor pair_logits(const Graph& graph, const Tensor& receivers, const Tensor& senders, const Tensor& features,
                   const Tensor& direction, int64_t heads) {
  Backend& backend = graph.backend();
  const int64_t width = senders.cols();
  if (!graph.has_senders()) fail("pair_logits", "the graph holds segments, with no senders");
  Check("pair_logits", backend)
      .required("senders", senders, graph.num_senders(), width)
      .required("receivers", receivers, graph.num_receivers(), width)
      .optional("the edge features", features, graph.num_edges(), width)
      .required("direction", direction, 1, width);
  if (heads < 1 || width < 1 || width % heads != 0)
    fail("pair_logits", heads, " heads do not divide the width ", width);
  const Pairs pairs = {heads, receivers.view(), senders.view(), features.view(), direction.data()};
  Tensor out(backend, graph.num_edges(), heads);
  backend.pair_logits(pairs, graph.incoming(), out.view());
  if (!recording(receivers, senders, features, direction)) return out;
  record(out, [graph, pairs, receivers, senders, features, direction](const Tensor& d_out) {
    const auto like = [&](const Tensor& of) { return Tensor(graph.backend(), of.rows(), of.cols()); };
    const Tensor d_receivers = like(receivers);
    const Tensor d_senders = like(senders);
    const Tensor d_features = features.gradient() ? like(features) : Tensor();
    const Tensor d_direction = like(direction);
    graph.backend().pair_logits_backward(
        pairs, graph.incoming(), graph.outgoing(), d_out.view(),
        {d_receivers.view(), d_senders.view(), d_features.view(), d_direction.data()});
    receivers.gradient().add(d_receivers);
    senders.gradient().add(d_senders);
    features.gradient().add(d_features);
    direction.gradient().add(d_direction);
  });
  return out;
}

}  // namespace napgnn
