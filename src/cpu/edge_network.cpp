// Cuts edge networks, and the smaller operations around them, into tasks.

#include <algorithm>
#include <bit>
#include <deque>
#include <vector>

#include "cpu/cpu_backend.hpp"

namespace napgnn::cpu {
namespace {

constexpr int64_t kLeastTaskEdges = 4 * kTileEdges;
constexpr int64_t kMostTasks = 256;
/// Few, because each task has its own copy of the weights' gradients to clear and add up.
constexpr int64_t kMostBackwardTasks = 8;

/// Runs of rows with about as many edges each. Their number is a power of two, to divide evenly among
/// threads.
std::vector<RowRange> cut_rows(const Csr& csr, int64_t least_edges, int64_t most_tasks) {
  const auto tasks = static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>(std::clamp<int64_t>(csr.num_edges / least_edges, 1, most_tasks))));
  std::vector<RowRange> ranges;
  int64_t first = 0;
  for (int64_t task = 1; task <= tasks; ++task) {
    const int64_t* cut =
        std::lower_bound(csr.offsets, csr.offsets + csr.num_rows, csr.num_edges * task / tasks);
    const int64_t end = task == tasks ? csr.num_rows : cut - csr.offsets;
    if (end > first) ranges.push_back({first, end});
    first = end;
  }
  return ranges;
}

template <class Body>
void for_each_range(const Threads& threads, const Csr& csr, int64_t least_edges, const Body& body) {
  const std::vector<RowRange> ranges = cut_rows(csr, least_edges, kMostTasks);
  threads.for_each(std::ssize(ranges), [&](int64_t task) { body(ranges[task]); });
}

int64_t tile_floats(const EdgeNetwork& network) {
  int64_t widths = 0;
  for (int i = 0; i < network.depth; ++i) widths += network.layers[i].width;
  return kTileEdges * widths;
}

/// Matrices that live as long as this does.
class NetworkScratch {
 public:
  explicit NetworkScratch(Backend& backend) : backend_(backend) {}

  View matrix(int64_t rows, int64_t cols) {
    return buffers_.emplace_back(backend_, rows * cols).view(rows, cols);
  }

  /// Absent unless `wanted` is present.
  View zeros(View wanted, int64_t rows, int64_t cols) {
    if (!wanted) return {};
    const View view = matrix(rows, cols);
    std::fill_n(view.data, view.size(), 0.F);
    return view;
  }

 private:
  Backend& backend_;
  std::deque<Buffer<float>> buffers_;
};

struct BackwardTask {
  explicit BackwardTask(Backend& backend) : scratch(backend) {}

  NetworkScratch scratch;
  LayerSums sums[kMostEdgeLayers];

  /// In a batch of graphs a task's senders lie in a few graphs, so it keeps sums for that range alone.
  void prepare(const EdgeNetwork& network, const Csr& csr, RowRange rows, const EdgeNetworkGrads& grads) {
    int32_t lowest = INT32_MAX;
    int32_t highest = -1;
    for (int64_t slot = csr.offsets[rows.first]; slot < csr.offsets[rows.end]; ++slot) {
      lowest = std::min(lowest, csr.neighbors[slot]);
      highest = std::max(highest, csr.neighbors[slot]);
    }
    lowest = std::min(lowest, highest + 1);
    for (int i = 0; i < network.depth; ++i) {
      const EdgeTerms<float>& d = grads.layers[i];
      const int64_t width = network.layers[i].width;
      if (d.receivers) std::fill(d.receivers.row(rows.first), d.receivers.row(rows.end), 0.F);
      sums[i] = {.receivers = d.receivers,
                 .features = d.features,
                 .senders = scratch.zeros(d.senders, highest + 1 - lowest, width),
                 .feature_weights = scratch.zeros(d.feature_weights, d.feature_weights.rows, width),
                 .transposed_weights_sum = scratch.zeros(d.weights, width, d.weights.rows),
                 .bias = scratch.zeros(d.bias, 1, width),
                 .first_sender = lowest};
    }
  }
};

}  // namespace

void CpuBackend::edge_network(const EdgeNetwork& network, const Adjacency& incoming, View out) {
  for_each_range(threads, incoming.csr, kLeastTaskEdges, [&](RowRange rows) {
    const Buffer<float> scratch(*this, tile_floats(network));
    network_kernels.forward(network, incoming.csr, rows, scratch.data(), out);
  });
}

void CpuBackend::edge_network_backward(const EdgeNetwork& network, const Adjacency& incoming,
                                       const Adjacency&, ConstView d_out, const EdgeNetworkGrads& grads) {
  NetworkScratch shared(*this);
  View transposed[kMostEdgeLayers];
  for (int i = 1; i < network.depth; ++i) {
    transposed[i] = shared.matrix(network.layers[i].width, network.layers[i - 1].width);
    transpose_matrix(network.layers[i].weights, transposed[i]);
  }
  const std::vector<RowRange> ranges = cut_rows(incoming.csr, 2 * kLeastTaskEdges, kMostBackwardTasks);
  std::deque<BackwardTask> tasks;
  for (size_t i = 0; i < ranges.size(); ++i) tasks.emplace_back(*this);
  threads.for_each(std::ssize(ranges), [&](int64_t index) {
    BackwardTask& task = tasks[index];
    task.prepare(network, incoming.csr, ranges[index], grads);
    for (int i = 0; i < network.depth; ++i) task.sums[i].transposed_weights = transposed[i];
    const Buffer<float> tiles(*this, 2 * tile_floats(network));
    network_kernels.backward(network, incoming.csr, ranges[index], tiles.data(), d_out, task.sums);
  });

  for (int i = 0; i < network.depth; ++i) {
    const EdgeTerms<float>& d = grads.layers[i];
    const std::pair<View, View LayerSums::*> totals[] = {
        {d.senders, &LayerSums::senders},
        {d.feature_weights, &LayerSums::feature_weights},
        {d.weights ? transposed[i] : View(), &LayerSums::transposed_weights_sum},
        {d.bias, &LayerSums::bias}};
    threads.for_each(std::ssize(totals), [&](int64_t index) {
      const auto [total, member] = totals[index];
      if (!total) return;
      std::fill_n(total.data, total.size(), 0.F);
      for (const BackwardTask& task : tasks) {
        const View part = task.sums[i].*member;
        const View rows =
            total.row_range(member == &LayerSums::senders ? task.sums[i].first_sender : 0, part.rows);
        flat_kernels.add(rows, part, rows);
      }
    });
    if (d.weights) transpose_matrix(transposed[i], d.weights);
  }
}

void CpuBackend::triplet_max(const Triplets& triplets, const Adjacency& incoming, View out) {
  for_each_range(threads, incoming.csr, kLeastTaskEdges,
                 [&](RowRange rows) { segment_kernels.triplet_max(triplets, incoming.csr, rows, out); });
}

void CpuBackend::triplet_max_backward(const Triplets& triplets, const Adjacency&, const Adjacency&,
                                      ConstView d_out, View d_first, View d_second) {
  // Each element takes one addition here, against one for each node in the forward pass, so finer tasks would
  // not pay.
  threads.for_each(2, [&](int64_t task) {
    const View d = task == 0 ? d_first : d_second;
    const int32_t* winners = task == 0 ? triplets.first_winners : triplets.second_winners;
    std::fill_n(d.data, d.size(), 0.F);
    for (int64_t e = 0; e < d.rows; ++e, winners += d.cols) {
      for (int64_t c = 0; c < d.cols; ++c) {
        if (winners[c] >= 0) d.row(winners[c])[c] += d_out.row(e)[c];
      }
    }
  });
}

void CpuBackend::log_softmax(const Adjacency& segments, const float* logits, float* out) {
  for_each_range(threads, segments.csr, 8 * kLeastTaskEdges,
                 [&](RowRange rows) { segment_kernels.log_softmax(segments.csr, rows, logits, out); });
}

void CpuBackend::log_softmax_backward(const Adjacency& segments, const float* out, const float* d_out,
                                      float* d_logits) {
  for_each_range(threads, segments.csr, 8 * kLeastTaskEdges, [&](RowRange rows) {
    segment_kernels.log_softmax_backward(segments.csr, rows, out, d_out, d_logits);
  });
}

void CpuBackend::elementwise(Formula formula, FormulaInputs in, int64_t count, float* out) {
  constexpr int64_t kTaskElements = 8192;
  threads.for_each_tile(count, kTaskElements, [&](int64_t, int64_t first, int64_t size) {
    segment_kernels.elementwise(formula, {in.a + first, in.b + first, in.c + first}, size, out + first);
  });
}

}  // namespace napgnn::cpu
