// Edge networks: a layer at a time over a bounded run of edges. The runs go in
// order, and within one each sum has one thread, so nothing depends on timing.

#include <algorithm>
#include <deque>

#include "cuda/cuda_backend.hpp"
#include "cuda/elements.cuh"

namespace napgnn::gpu {
namespace {

/// The floats of one layer's results in a run. The emulator's runs are short, so that its tests have several.
constexpr int64_t kRunFloats = kEmulated ? 1 << 10 : 1 << 24;

/// The slots [first, first + count), and matrices with a row for each.
struct Run {
  int64_t first, count;
  CudaBackend& backend;
  Precision precision;
  std::deque<Buffer<float>> buffers;

  View matrix(int64_t width) { return buffers.emplace_back(backend, count * width).view(count, width); }
  template <class T>
  MatrixView<T> of(MatrixView<T> per_edge) const {
    return per_edge.row_range(first, count);
  }
};

template <class Body>
void for_each_run(CudaBackend& backend, const EdgeNetwork& network, int64_t num_edges, const Body& body) {
  int64_t widest = 1;
  for (int i = 0; i < network.depth; ++i) widest = std::max(widest, network.layers[i].width);
  const int64_t step = divide_up(kRunFloats, widest);
  for (int64_t first = 0; first < num_edges; first += step) {
    Run run = {first, std::min(step, num_edges - first), backend, network.precision};
    body(run);
  }
}

/// `before` is relu of the layer before.
void compute_layer(Run& run, const EdgeLayer& layer, const Csr& csr, ConstView before, bool rectify,
                   View out) {
  CudaBackend& backend = run.backend;
  const int64_t first = run.first;
  ConstView addend = {layer.bias.data, out.rows, out.cols, 0};
  if (layer.receivers || layer.senders || layer.features || !layer.weights) {
    const Turn turn = backend.stream.after(layer.receivers, layer.senders, layer.features,
                                           layer.feature_weights, layer.bias, out);
    const bool rectifies_now = rectify && !layer.weights;
    for_each_element(turn, "edge_terms", out, [=] __device__(int64_t e, int64_t c) {
      const int64_t slot = first + e;
      float sum = layer.bias ? layer.bias.data[c] : 0;
      if (layer.receivers) sum += layer.receivers.row(row_of_slot(csr, slot))[c];
      if (layer.senders) sum += layer.senders.row(csr.neighbors[slot])[c];
      for (int64_t f = 0; f < layer.features.cols; ++f)
        sum = fmaf(layer.features.row(slot)[f], layer.feature_weights.row(f)[c], sum);
      out.row(e)[c] = rectifies_now && sum < 0 ? 0.F : sum;
    });
    addend = out;
  }
  if (!layer.weights) return;
  if (backend.multiply({.a = before, .b = layer.weights, .precision = run.precision}, addend, out,
                       {.rectify = rectify}) ||
      !rectify)
    return;
  for_each_element(backend.stream.after(out), "edge_relu", out, [=] __device__(int64_t e, int64_t c) {
    if (out.row(e)[c] < 0) out.row(e)[c] = 0;
  });
}

void merge_maxima(const Run& run, const Csr& csr, ConstView results, int32_t* winners, View out) {
  const int64_t first = run.first;
  for_each_element(run.backend.stream.after(results, out), "edge_maxima", out,
                   [=] __device__(int64_t row, int64_t c) {
                     if (first == 0) out.row(row)[c] = 0;  // For a row with no edges.
                     const int64_t start = csr.offsets[row];
                     const int64_t end = min(csr.offsets[row + 1], first + results.rows);
                     for (int64_t slot = max(start, first); slot < end; ++slot) {
                       const float value = results.row(slot - first)[c];
                       if (slot > start && !replaces_maximum(value, out.row(row)[c])) continue;
                       out.row(row)[c] = value;
                       if (winners) winners[row * out.cols + c] = static_cast<int32_t>(slot - start);
                     }
                   });
}

View spread_to_winners(Run& run, const Csr& csr, const int32_t* winners, ConstView d_out) {
  const int64_t first = run.first;
  const View d = run.matrix(d_out.cols);
  for_each_element(
      run.backend.stream.after(d_out, d), "edge_winners", d, [=] __device__(int64_t e, int64_t c) {
        const int64_t row = row_of_slot(csr, first + e);
        d.row(e)[c] = csr.offsets[row] + winners[row * d.cols + c] == first + e ? d_out.row(row)[c] : 0;
      });
  return d;
}

// The first run sets each gradient, and the later ones add to it.

void add_gradient(const Run& run, ConstView input, ConstView d, View d_weights) {
  run.backend.matmul(
      {.a = input, .b = d, .transpose_a = true, .accumulate = run.first > 0, .precision = run.precision},
      d_weights);
}

void add_term_gradients(Run& run, const EdgeLayer& layer, const Csr& incoming, const Csr& outgoing,
                        ConstView d, const EdgeTerms<float>& grads) {
  CudaBackend& backend = run.backend;
  if (grads.receivers) backend.jobs.push(EdgeSumsJob{incoming, run.first, d, grads.receivers, run.first > 0});
  if (grads.senders) backend.jobs.push(EdgeSumsJob{outgoing, run.first, d, grads.senders, run.first > 0});
  if (grads.features)
    backend.matmul({.a = d, .b = layer.feature_weights, .transpose_b = true}, run.of(grads.features));
  if (grads.feature_weights) add_gradient(run, run.of(layer.features), d, grads.feature_weights);
  if (grads.bias) backend.sum_columns(d, grads.bias.data, run.first > 0);
}

/// The gradient of the layer before, from `d`, that of a layer with `weights`.
View pass_back(Run& run, ConstView d, ConstView weights, ConstView before) {
  const View d_before = run.matrix(before.cols);
  const Product product = {.a = d, .b = weights, .transpose_b = true, .precision = run.precision};
  if (run.backend.multiply(product, {}, d_before, {.gate = before.data})) return d_before;
  const Turn turn = run.backend.stream.after(before, d_before);
  for_each_element(turn, "edge_relu_slope", d_before, [=] __device__(int64_t e, int64_t c) {
    if (!(before.row(e)[c] > 0)) d_before.row(e)[c] = 0;
  });
  return d_before;
}

}  // namespace

void CudaBackend::edge_network(const EdgeNetwork& network, const Adjacency& incoming, View out) {
  if (incoming.csr.num_edges == 0) fill(0, out);
  for_each_run(*this, network, incoming.csr.num_edges, [&](Run& run) {
    View results;
    for (int i = 0; i < network.depth; ++i) {
      const EdgeLayer& layer = network.layers[i];
      const bool last = i + 1 == network.depth;
      const View whole = last && !network.maximum ? out : layer.kept;
      const View target = whole ? run.of(whole) : run.matrix(layer.width);
      compute_layer(run, layer, incoming.csr, results, !last, target);
      results = target;
    }
    if (network.maximum) merge_maxima(run, incoming.csr, results, network.winners, out);
  });
}

void CudaBackend::edge_network_backward(const EdgeNetwork& network, const Adjacency& incoming,
                                        const Adjacency& outgoing, ConstView d_out,
                                        const EdgeNetworkGrads& grads) {
  for (const EdgeTerms<float>& d : grads.layers) {
    for (const View sums : {d.receivers, d.senders, d.feature_weights, d.weights, d.bias}) {
      if (sums && incoming.csr.num_edges == 0) fill(0, sums);
    }
  }
  const Csr& csr = incoming.csr;
  for_each_run(*this, network, csr.num_edges, [&](Run& run) {
    ConstView d =
        network.maximum ? ConstView(spread_to_winners(run, csr, network.winners, d_out)) : run.of(d_out);
    for (int i = network.depth - 1; i > 0; --i) {
      add_term_gradients(run, network.layers[i], csr, outgoing.csr, d, grads.layers[i]);
      const EdgeLayer& earlier = network.layers[i - 1];
      const View before = earlier.kept ? run.of(earlier.kept) : run.matrix(earlier.width);
      if (!earlier.kept) compute_layer(run, earlier, csr, {}, true, before);
      if (grads.layers[i].weights) add_gradient(run, before, d, grads.layers[i].weights);
      d = pass_back(run, d, network.layers[i].weights, before);
    }
    add_term_gradients(run, network.layers[0], csr, outgoing.csr, d, grads.layers[0]);
  });
}

}  // namespace napgnn::gpu
