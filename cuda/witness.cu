// A thread takes one channel of one pair, so a warp's loads along the third nodes are coalesced.

#include "cuda/activations.cuh"
#include "cuda/cuda_backend.hpp"
#include "cuda/elements.cuh"

namespace napgnn::gpu {
namespace {

/// A pair's two ends, as numbered within its sample.
struct PairPlace {
  int64_t n, base, u, v;

  NAPGNN_DEVICE PairPlace(int64_t pair, int64_t nodes)
      : n(nodes), base(pair / (n * n) * n), u(pair / n - base), v(pair % n) {}

  NAPGNN_DEVICE int64_t row(int64_t from, int64_t to) const { return (base + from) * n + to; }
};

/// Columns [0, half) are about a(u, v), and the rest about b(v, u).
NAPGNN_DEVICE void judge(const Witnesses& w, uint32_t* bits, int64_t pair, int64_t column) {
  const PairPlace at(pair, w.nodes);
  const bool is_b = column >= w.half();
  const auto judged = [&](int64_t k) {
    return w.judgments.row(is_b ? at.row(k, at.u) : at.row(at.u, k)) + column + (is_b ? w.half() : 0);
  };
  const float x = judged(at.v)[w.half()];
  w.costs.row(pair)[column] = fmaxf(-x, 0) + log1pf(expf(-fabsf(x)));
  if (at.v % kWitnessBits != 0) return;
  uint32_t word = 0;
  for (int64_t k = at.v; k < at.n && k < at.v + kWitnessBits; ++k) word = 2 * word + (*judged(k) > 0 ? 1 : 0);
  bits[((at.base + at.u) * w.words() + at.v / kWitnessBits) * w.width() + column] = word;
}

NAPGNN_DEVICE void count_witnesses(const Witnesses& w, const uint32_t* bits, int64_t pair, int64_t c,
                                   float* out) {
  const PairPlace at(pair, w.nodes);
  const uint32_t* a = bits + (at.base + at.u) * w.words() * w.width() + c;
  const uint32_t* b = bits + (at.base + at.v) * w.words() * w.width() + w.half() + c;
  int gap = 0;
  for (int64_t word = 0; word < w.words(); ++word, a += w.width(), b += w.width())
    gap += __popc(*a & *b) - __popc(a[w.quarter()] & b[w.quarter()]);
  out[c] = gap > 0 ? 1 : 0;
  out[w.quarter() + c] = gap == 0 ? 1 : 0;
  if (w.gaps) w.gaps.row(pair)[c] = static_cast<float>(gap);
}

NAPGNN_DEVICE void find_best_witness(const Witnesses& w, int64_t pair, int64_t c, float* out) {
  const PairPlace at(pair, w.nodes);
  const float theta = w.clipped_theta(c);
  float least = INFINITY;
  int winner = 0;
  for (int k = 0; k < at.n; ++k) {
    const float p = w.costs.row(at.row(at.u, k))[c];
    const float q = w.costs.row(at.row(at.v, k))[w.half() + c];
    const float cost = fmaf(theta, fminf(p, q), fmaxf(p, q));
    if (cost < least) winner = k;
    least = fminf(cost, least);
  }
  out[w.half() + c] = expf(-least);
  if (w.winners) w.winners.row(pair)[c] = static_cast<float>(winner);
}

/// What each pair passes back: to its d, to its winner's two costs, and to theta.
struct PairShares {
  View gaps, p, q, theta;

  NAPGNN_DEVICE void find(const Witnesses& w, const float* out, const float* d_out, int64_t pair,
                          int64_t c) const {
    if (c < w.quarter()) {
      const Tangent soft = sigmoid(w.gaps.row(pair)[c]);
      gaps.row(pair)[c] = soft.slope * (d_out[c] + (4 - 8 * soft.value) * d_out[w.quarter() + c]);
    }
    const PairPlace at(pair, w.nodes);
    const auto k = static_cast<int64_t>(w.winners.row(pair)[c]);
    const float first = w.costs.row(at.row(at.u, k))[c];
    const float second = w.costs.row(at.row(at.v, k))[w.half() + c];
    const float d_cost = -d_out[w.half() + c] * out[w.half() + c];
    const float slope = slope_of_cost(first, second, w.clipped_theta(c));
    p.row(pair)[c] = d_cost * slope;
    q.row(pair)[c] = d_cost * (1 + w.clipped_theta(c) - slope);
    theta.row(pair)[c] = d_cost * fminf(first, second);
  }

  /// a(u, v) is read by the pairs (u, m), with v as their third node, and b(u, v) by the pairs (m, v).
  NAPGNN_DEVICE float gather(const Witnesses& w, int64_t pair, int64_t column) const {
    const PairPlace at(pair, w.nodes);
    const bool is_b = column >= w.width();
    const int64_t c = column % w.half();
    const auto reader = [&](int64_t m) { return is_b ? at.row(m, at.v) : at.row(at.u, m); };
    const float x = w.judgments.row(pair)[column];
    float sum = 0;
    if (column % w.width() >= w.half()) {
      const auto third = static_cast<float>(is_b ? at.u : at.v);
      for (int64_t m = 0; m < at.n; ++m)
        sum += w.winners.row(reader(m))[c] == third ? (is_b ? q : p).row(reader(m))[c] : 0;
      return -sum * sigmoid(-x).value;
    }
    for (int64_t m = 0; m < at.n; ++m) {
      const float other =
          is_b ? w.judgments.row(at.row(m, at.u))[c] : w.judgments.row(at.row(at.v, m))[w.width() + c];
      sum += other > 0 ? gaps.row(reader(m))[c % w.quarter()] : 0;
    }
    return (c < w.quarter() ? sum : -sum) * sigmoid(x).slope;
  }
};

}  // namespace

void CudaBackend::witness(const Witnesses& witnesses, View out) {
  const Witnesses w = witnesses;
  const Buffer<uint32_t> buffer(*this, out.rows / w.nodes * w.words() * w.width());
  uint32_t* const bits = buffer.data();
  for_each_element(stream, "judge", w.costs,
                   [=] __device__(int64_t pair, int64_t column) { judge(w, bits, pair, column); });
  for_each_element(stream, "witness", out.column_range(0, w.half()), [=] __device__(int64_t pair, int64_t c) {
    if (c < w.quarter()) count_witnesses(w, bits, pair, c, out.row(pair));
    find_best_witness(w, pair, c, out.row(pair));
  });
}

void CudaBackend::witness_backward(const Witnesses& witnesses, ConstView out, ConstView d_out,
                                   View d_judgments, float* d_theta) {
  const Witnesses w = witnesses;
  const int64_t half = w.half();
  const Buffer<float> buffer(*this, out.rows * 4 * half);
  const auto part = [&](int64_t index) {
    return buffer.view(out.rows, 4 * half).column_range(index * half, half);
  };
  const PairShares shares = {part(0), part(1), part(2), part(3)};
  for_each_element(stream, "witness_shares", shares.p, [=] __device__(int64_t pair, int64_t c) {
    shares.find(w, out.row(pair), d_out.row(pair), pair, c);
  });
  for_each_element(stream, "witness_backward", d_judgments, [=] __device__(int64_t pair, int64_t column) {
    d_judgments.row(pair)[column] = shares.gather(w, pair, column);
  });
  column_sums(shares.theta, d_theta);
}

void CudaBackend::pivot_logits(const Pivots& pivots, View out) {
  const Pivots of = pivots;
  for_each_element(stream.after(of.ends, out), "pivot_logits", out, [=] __device__(int64_t pair, int64_t k) {
    const PairPlace at(pair, of.nodes);
    const int64_t width = of.ends.cols / 2;
    float sum = 0;
    for (int64_t c = 0; c < width; ++c)
      sum = fmaf(of.ends.row(at.row(at.u, k))[c], of.ends.row(at.row(k, at.v))[width + c], sum);
    out.row(pair)[k] = of.scale * sum;
  });
}

void CudaBackend::pivot_logits_backward(const Pivots& pivots, ConstView d_out, View d_ends) {
  const Pivots of = pivots;
  for_each_element(
      stream.after(of.ends, d_out, d_ends), "pivot_logits_backward", d_ends,
      [=] __device__(int64_t pair, int64_t c) {
        const PairPlace at(pair, of.nodes);
        const int64_t width = of.ends.cols / 2;
        float sum = 0;
        for (int64_t m = 0; m < at.n; ++m) {
          sum = c < width
                    ? fmaf(d_out.row(at.row(at.u, m))[at.v], of.ends.row(at.row(at.v, m))[width + c], sum)
                    : fmaf(d_out.row(at.row(m, at.v))[at.u], of.ends.row(at.row(m, at.u))[c - width], sum);
        }
        d_ends.row(pair)[c] = of.scale * sum;
      });
}

}  // namespace napgnn::gpu
