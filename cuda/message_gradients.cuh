#pragma once

// The backward pass of a reduction over Messages. A Gradient has the `messages`, and at<Read>(sender,
// receiver, edge, column), which is the gradient of nodes[sender] + edges[edge].

#include "cuda/segments.cuh"

namespace napgnn::gpu {

template <class Gradient, class Read>
NAPGNN_KERNEL senders_gradient_kernel(SegmentPlan outgoing, Gradient gradient, View d_nodes) {
  const Csr& csr = outgoing.csr;
  reduce_columns<SumReducer, Read::kSize>(
      outgoing, d_nodes.cols,
      [&](int64_t sender, int64_t slot, int column) {
        return gradient.template at<Read>(sender, csr.neighbors[slot], csr.edge(slot), column);
      },
      [&](const Segment& segment, int column, const auto& sums) {
        store(sums.values, d_nodes.row(segment.row) + column);
      });
}

template <class Gradient, class Read>
NAPGNN_KERNEL edges_gradient_kernel(SegmentPlan incoming, Gradient gradient, View d_edges) {
  const Csr& csr = incoming.csr;
  for_each_segment(incoming, [&](const Team& team, const Segment& segment, int part) {
    const int column = (part * team.column_lanes + team.column_lane) * Read::kSize;
    if (column >= d_edges.cols) return;
    team.visit(
        segment,
        [&](int64_t slot) {
          const int64_t sender = gradient.messages.nodes ? csr.neighbors[slot] : 0;
          return gradient.template at<Read>(sender, segment.row, csr.edge(slot), column);
        },
        [&](int64_t slot, const auto& pack) { store(pack, d_edges.row(csr.edge(slot)) + column); });
  });
}

template <class Read, class Gradient>
void find_message_gradients(Backend& backend, const Turn& turn, const char* name, Read,
                            const Gradient& gradient, const Adjacency& incoming, const Adjacency* outgoing,
                            const MessageGrads& grads) {
  constexpr int kSize = Read::kSize;
  if (grads.nodes) {
    launch_reduction<Reductions<kSize>>(backend, turn, name, senders_gradient_kernel<Gradient, Read>,
                                        SegmentPlan::of_columns(*outgoing, grads.nodes.cols, kSize), gradient,
                                        grads.nodes);
  }
  if (grads.edges) {
    const auto plan = SegmentPlan::of_columns(incoming, grads.edges.cols, kSize);
    launch(turn, name, edges_gradient_kernel<Gradient, Reading<kSize, false>>, plan.blocks(), plan, gradient,
           grads.edges);
  }
}

}  // namespace napgnn::gpu
