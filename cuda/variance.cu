// The variance of each row's messages, from their differences to a mean that is known.

#include "cuda/cuda_backend.hpp"
#include "cuda/message_gradients.cuh"

namespace napgnn::gpu {
namespace {

template <class Read>
NAPGNN_KERNEL variance_kernel(SegmentPlan plan, Messages messages, ConstView means, View out) {
  constexpr int kSize = Read::kSize;
  reduce_columns<SumReducer, kSize>(
      plan, out.cols,
      [&](int64_t row, int64_t slot, int column) {
        const Pack<kSize> gap =
            Read::message(messages, plan.csr, slot, column) - load<kSize>(means.row(row) + column);
        return gap * gap;
      },
      [&](const Segment& segment, int column, const Reductions<kSize>& sums) {
        store(sums.values * MeanReducer::share(segment.degree()), out.row(segment.row) + column);
      });
}

struct VarianceGradient {
  Csr incoming;
  Messages messages;
  ConstView means, d_out;

  /// The gradient of nodes[sender] + edges[edge].
  template <class Read>
  NAPGNN_DEVICE Pack<Read::kSize> at(int64_t sender, int64_t receiver, int64_t edge, int column) const {
    constexpr int kSize = Read::kSize;
    const Pack<kSize> gap =
        Read::message(messages, sender, edge, column) - load<kSize>(means.row(receiver) + column);
    return gap * load<kSize>(d_out.row(receiver) + column) *
           (2 * MeanReducer::share(incoming.degree(receiver)) * Read::weight(messages.weights, edge));
  }
};

}  // namespace

void CudaBackend::variance(const Adjacency& incoming, const Messages& messages, ConstView means, View out) {
  with_reading(packs_fit(out.cols, messages.nodes, messages.edges, means, out), is_plain(messages),
               [&]<class Read>(Read) {
                 launch_reduction<Reductions<Read::kSize>>(
                     *this, stream, "variance", variance_kernel<Read>,
                     SegmentPlan::of_columns(incoming, out.cols, Read::kSize), messages, means, out);
               });
}

void CudaBackend::variance_backward(const Adjacency& incoming, const Adjacency* outgoing,
                                    const Messages& messages, ConstView means, ConstView d_out,
                                    const MessageGrads& grads) {
  const bool widest =
      packs_fit(d_out.cols, messages.nodes, messages.edges, means, d_out, grads.nodes, grads.edges);
  with_reading(widest, is_plain(messages), [&](auto read) {
    find_message_gradients(*this, stream, "variance_backward", read,
                           VarianceGradient{incoming.csr, messages, means, d_out}, incoming, outgoing, grads);
  });
}

}  // namespace napgnn::gpu
