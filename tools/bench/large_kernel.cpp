// Checks kernels where edges x width is above 2^31, against float64 on rows from the start to the end. It
// needs 11 GB, which is why it is not a test.

#include <cstdio>

#include "core/random.hpp"
#include "cpu/cpu.hpp"
#include "ops/attention.hpp"
#include "ops/edges.hpp"
#include "ops/pooling.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

constexpr int64_t kNodes = 340'000;
constexpr int64_t kDegree = 50;
constexpr int64_t kWidth = 128;
constexpr int64_t kEdges = kNodes * kDegree;
static_assert(kEdges * kWidth > int64_t{1} << 31);

/// NAP with one head, where an edge's features are its sender's row again, and so keys and values are 2x.
std::vector<double> plain_nap(ConstView x, std::span<const int32_t> senders, int64_t node) {
  std::vector<double> logits;
  double mean = 0;
  for (const int32_t sender : senders) {
    double& logit = logits.emplace_back();
    for (int64_t c = 0; c < kWidth; ++c) logit += 2.0 * x.row(node)[c] * x.row(sender)[c];
    mean += logit / kDegree;
  }
  double variance = 0;
  for (const double logit : logits) variance += (logit - mean) * (logit - mean) / kDegree;
  std::vector<double> out(kWidth);
  for (int64_t e = 0; e < kDegree; ++e) {
    for (int64_t c = 0; c < kWidth; ++c)
      out[c] += (logits[e] - mean) / std::sqrt(variance + 1e-6) * 2 * x.row(senders[e])[c];
  }
  return out;
}

double largest_error() {
  const std::shared_ptr<Backend> backend = make_cpu_backend();
  Random random(1);
  std::vector<int32_t> src(kEdges);
  std::vector<int32_t> dst(kEdges);
  for (int64_t e = 0; e < kEdges; ++e) {
    src[e] = static_cast<int32_t>(random.below(kNodes));
    dst[e] = static_cast<int32_t>(e / kDegree);
  }
  const Graph graph(*backend, kNodes, src, dst);
  Tensor x(*backend, kNodes, kWidth);
  for (int64_t i = 0; i < x.size(); ++i) x.data()[i] = static_cast<float>(2 * random.uniform() - 1);

  const Tensor nap = attention(graph, x, x, x, {}, {from_senders(graph, x)});
  // The gradient of this sum, with x as d_out, passes through a row for each edge. It is the sum of x over a
  // sender's receivers.
  Tape tape;
  const Tensor sums = segment_pool(graph, Reducer::kSum, from_senders(graph, x.require_gradient()));
  tape.backward(sums, x);
  const Tensor d_x = x.gradient().take();

  double error = 0;
  for (int64_t node = kNodes - 1; node >= 0; node -= 4999) {
    const std::span<const int32_t> senders = std::span(src).subspan(node * kDegree, kDegree);
    const std::vector<double> expected = plain_nap(x.view(), senders, node);
    std::vector<double> sum(kWidth);
    std::vector<double> gradient(kWidth);
    for (int64_t e = 0; e < kEdges; ++e) {
      for (int64_t c = 0; dst[e] == node && c < kWidth; ++c) sum[c] += x.view().row(src[e])[c];
      for (int64_t c = 0; src[e] == node && c < kWidth; ++c) gradient[c] += x.view().row(dst[e])[c];
    }
    for (int64_t c = 0; c < kWidth; ++c) {
      for (const double gap : {nap.view().row(node)[c] - expected[c], sums.view().row(node)[c] - sum[c],
                               d_x.view().row(node)[c] - gradient[c]})
        error = std::isnan(gap) ? INFINITY : std::max(error, std::abs(gap));
    }
  }
  return error;
}

}  // namespace
}  // namespace napgnn

int main() {
  const double error = napgnn::largest_error();
  std::printf("%ld edges x %ld: the largest error is %.1e\n", napgnn::kEdges, napgnn::kWidth, error);
  return error < 1e-4 ? 0 : 1;
}
