// Sum, mean, max and min. A team reduces one row's messages, over as many columns as a warp holds.

#include "cuda/cuda_backend.hpp"
#include "cuda/message_gradients.cuh"

namespace napgnn::gpu {
namespace {

// Max and min find their winners again by equality, so both passes must round a message alike. They do: it is
// a sum and then a product, and the build never fuses a product into the next sum.

template <class Policy, class Read>
NAPGNN_KERNEL_FITTING(Read::kPlain ? 3 : 2)
pool_kernel(SegmentPlan plan, Messages messages, View out, View ties) {
  constexpr int kSize = Read::kSize;
  reduce_columns<Policy, kSize>(
      plan, out.cols,
      [&](int64_t, int64_t slot, int column) { return Read::message(messages, plan.csr, slot, column); },
      [&](const Segment& segment, int column, const Reductions<kSize>& totals) {
        store(make_pack<kSize>([&](int i) { return Policy::finish(totals[i], segment.degree()); }),
              out.row(segment.row) + column);
        if (ties) store(totals.ties, ties.row(segment.row) + column);
      });
}

template <class Policy>
struct PoolGradient {
  Csr incoming;
  Messages messages;
  ConstView out;
  ConstView shares;  ///< d_out, which for max and min has been divided among the ties.

  /// The gradient of nodes[sender] + edges[edge].
  template <class Read>
  NAPGNN_DEVICE Pack<Read::kSize> at(int64_t sender, int64_t receiver, int64_t edge, int column) const {
    constexpr int kSize = Read::kSize;
    const float weight = Read::weight(messages.weights, edge);
    const Pack<kSize> share = load<kSize>(shares.row(receiver) + column);
    if constexpr (Policy::kSelects) {
      const Pack<kSize> message = Read::message(messages, sender, edge, column);
      const Pack<kSize> winner = load<kSize>(out.row(receiver) + column);
      return make_pack<kSize>([&](int i) { return message.at[i] == winner.at[i] ? share.at[i] : 0.F; }) *
             weight;
    } else {
      return share * (Policy::share(incoming.degree(receiver)) * weight);
    }
  }
};

}  // namespace

void CudaBackend::pool(Reducer reducer, const Adjacency& incoming, const Messages& messages, View out,
                       View ties) {
  const Turn turn = stream.after(messages.nodes, messages.edges,
                                 as_row(messages.weights, incoming.csr.num_edges), out, ties);
  const bool widest = packs_fit(out.cols, messages.nodes, messages.edges, out, ties);
  with_policy(reducer, [&]<class Policy>(Policy) {
    with_reading(widest, is_plain(messages), [&]<class Read>(Read) {
      launch_reduction<Reductions<Read::kSize>>(*this, turn, "pool", pool_kernel<Policy, Read>,
                                                SegmentPlan::of_columns(incoming, out.cols, Read::kSize),
                                                messages, out, ties);
    });
  });
}

void CudaBackend::pool_backward(Reducer reducer, const Adjacency& incoming, const Adjacency* outgoing,
                                const Messages& messages, ConstView out, ConstView ties, ConstView d_out,
                                const MessageGrads& grads) {
  // Dividing first, for each row, saves each edge a division and a third gather.
  const Buffer<float> divided(*this, ties ? d_out.size() : 0);
  const ConstView shares = ties ? ConstView(divided.view(d_out.rows, d_out.cols)) : d_out;
  if (ties) divide(d_out, ties, divided.view(d_out.rows, d_out.cols));
  const Turn turn =
      stream.after(messages.nodes, messages.edges, as_row(messages.weights, incoming.csr.num_edges), out,
                   shares, grads.nodes, grads.edges);
  const bool widest =
      packs_fit(d_out.cols, messages.nodes, messages.edges, out, shares, grads.nodes, grads.edges);
  with_policy(reducer, [&]<class Given>(Given) {
    using Policy = std::conditional_t<Given::kSelects, MaxReducer, Given>;  // Min's gradient is the same.
    with_reading(widest, is_plain(messages), [&](auto read) {
      find_message_gradients(*this, turn, "pool_backward", read,
                             PoolGradient<Policy>{incoming.csr, messages, out, shares}, incoming, outgoing,
                             grads);
    });
  });
}

}  // namespace napgnn::gpu
