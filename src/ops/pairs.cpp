#include "ops/pairs.hpp"

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {

Tensor pair_logits(const Graph& graph, const Tensor& receivers, const Tensor& senders, const EdgeData& edges,
                   const Tensor& direction, int64_t heads) {
  Backend& backend = graph.backend();
  const int64_t width = senders.cols();
  if (!graph.has_senders()) fail("pair_logits", "the graph holds segments, with no senders");
  Check("pair_logits", backend)
      .required("senders", senders, graph.num_senders(), width)
      .required("receivers", receivers, graph.num_receivers(), width)
      .required("direction", direction, 1, width);
  edges.check("pair_logits", graph, width);
  if (heads < 1 || width < 1 || width % heads != 0)
    fail("pair_logits", heads, " heads do not divide the width ", width);
  const Pairs pairs = {heads, receivers.view(), senders.view(), edges.rows(), direction.data()};
  Tensor out(backend, graph.num_edges(), heads);
  backend.pair_logits(pairs, graph.incoming(), out.view());
  if (!recording(receivers, senders, edges.features, direction)) return out;
  record(out, [graph, pairs, receivers, senders, edges, direction](const Tensor& d_out) {
    const Tensor& features = edges.features;
    const auto like = [&](const Tensor& of) { return Tensor(graph.backend(), of.rows(), of.cols()); };
    const Tensor d_receivers = like(receivers);
    const Tensor d_senders = like(senders);
    const Tensor d_features = features.gradient() ? like(features) : Tensor();
    const Tensor d_direction = like(direction);
    if (edges.types && d_features) {
      const Graph& by_type = edges.types->to_receivers();
      graph.backend().pair_logits_backward({pairs.heads,
                                            pairs.receivers,
                                            features.view(),
                                            {pairs.senders, edges.types->senders()},
                                            pairs.direction},
                                           by_type.incoming(), by_type.outgoing(), d_out.view(),
                                           {d_receivers.view(), d_features.view(), {}, d_direction.data()});
    }
    graph.backend().pair_logits_backward(
        pairs, graph.incoming(), graph.outgoing(), d_out.view(),
        {d_receivers.view(), d_senders.view(), edges.types ? View() : d_features.view(), d_direction.data()});
    receivers.gradient().add(d_receivers);
    senders.gradient().add(d_senders);
    features.gradient().add(d_features);
    direction.gradient().add(d_direction);
  });
  return out;
}

}  // namespace napgnn
