// The smaller operations around edge networks: element-wise formulas, triplets and the log-softmax.

#include "cuda/activations.cuh"
#include "cuda/cuda_backend.hpp"
#include "cuda/elements.cuh"

namespace napgnn::gpu {
namespace {

NAPGNN_DEVICE float evaluate(Formula formula, float a, float b, float c) {
  if (formula == Formula::kNegative) return -a;
  if (formula == Formula::kExp) return expf(a);
  if (formula == Formula::kSigmoid) return sigmoid(a).value;
  if (formula == Formula::kProduct) return a * b;
  if (formula == Formula::kLeaky) return b < 0 ? a * kLeakySlope : a;
  if (formula == Formula::kSigmoidSlope) return a * b * (1 - b);
  if (formula == Formula::kRemainder) return a * (1 - b);
  if (formula == Formula::kGap) return a * (b - c);
  if (formula == Formula::kSteepLeaky) return b < 0 ? a * kSteepLeakySlope : a;
  if (formula == Formula::kTanh) return tanhf(a);
  if (formula == Formula::kTanhSlope) return a * (1 - b * b);
  if (formula == Formula::kRoot) return a <= kLeastVariance ? 0.F : sqrtf(a);
  if (formula == Formula::kRootSlope) return b == 0 ? 0.F : a / (b + b);
  return fmaf(a, b, (1 - a) * c);
}

/// Gives each edge the gradients of the maxima that it won. For an edge into a node, only the edges that
/// `readers` lists under that node need to be searched.
void gather_from_winners(const DeviceStream& stream, const Csr& incoming, const Csr& readers,
                         const int32_t* winners, ConstView d_out, View d) {
  for_each_element(stream, "triplet_max_backward", d, [=] __device__(int64_t edge, int64_t c) {
    const int64_t node = row_of_slot(incoming, edge);
    float sum = 0;
    for (int64_t slot = readers.offsets[node]; slot < readers.offsets[node + 1]; ++slot) {
      const int64_t reader = readers.edge(slot);
      if (winners[reader * d.cols + c] == edge) sum += d_out.row(reader)[c];
    }
    d.row(edge)[c] = sum;
  });
}

}  // namespace

void CudaBackend::elementwise(Formula formula, FormulaInputs in, int64_t count, float* out) {
  for_each(stream, "elementwise", count,
           [=] __device__(int64_t i) { out[i] = evaluate(formula, in.a[i], in.b[i], in.c[i]); });
}

void CudaBackend::triplet_max(const Triplets& triplets, const Adjacency& incoming, View out) {
  const Csr csr = incoming.csr;
  for_each_element(stream, "triplet_max", out, [=] __device__(int64_t edge, int64_t c) {
    float best = 0;
    int32_t first = -1;
    int32_t second = -1;
    for_each_shared_neighbor(
        csr, csr.neighbors[edge], row_of_slot(csr, edge), [&](int64_t left, int64_t right) {
          const float value = triplets.first.row(left)[c] + triplets.second.row(right)[c];
          if (first >= 0 && !replaces_maximum(value, best)) return;
          best = value;
          first = static_cast<int32_t>(left);
          second = static_cast<int32_t>(right);
        });
    out.row(edge)[c] = best;
    if (triplets.first_winners == nullptr) return;
    triplets.first_winners[edge * out.cols + c] = first;
    triplets.second_winners[edge * out.cols + c] = second;
  });
}

void CudaBackend::triplet_max_backward(const Triplets& triplets, const Adjacency& incoming,
                                       const Adjacency& outgoing, ConstView d_out, View d_first,
                                       View d_second) {
  gather_from_winners(stream, incoming.csr, outgoing.csr, triplets.first_winners, d_out, d_first);
  gather_from_winners(stream, incoming.csr, incoming.csr, triplets.second_winners, d_out, d_second);
}

void CudaBackend::log_softmax(const Adjacency& segments, const float* logits, float* out) {
  const int64_t* offsets = segments.csr.offsets;
  for_each(stream, "log_softmax", segments.csr.num_rows, [=] __device__(int64_t row) {
    float top = -INFINITY;
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) top = fmaxf(top, logits[i]);
    float mass = 0;
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) mass += expf(logits[i] - top);
    const float shift = logf(mass);
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) out[i] = logits[i] - top - shift;
  });
}

void CudaBackend::log_softmax_backward(const Adjacency& segments, const float* out, const float* d_out,
                                       float* d_logits) {
  const int64_t* offsets = segments.csr.offsets;
  for_each(stream, "log_softmax_backward", segments.csr.num_rows, [=] __device__(int64_t row) {
    float sum = 0;
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) sum += d_out[i];
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) d_logits[i] = d_out[i] - expf(out[i]) * sum;
  });
}

void CudaBackend::transpose_matrix(ConstView x, View out) {
  for_each_element(stream, "transpose_matrix", out, [=] __device__(int64_t row, int64_t column) {
    out.row(row)[column] = x.row(column)[row];
  });
}

}  // namespace napgnn::gpu
