// The smaller operations around edge networks: triplets and the log-softmax.

#include "cuda/cuda_backend.hpp"
#include "cuda/elements.cuh"

namespace napgnn::gpu {
namespace {

/// Gives each edge the gradients of the maxima that it won. For an edge into a node, only the edges that
/// `readers` lists under that node need to be searched.
void gather_from_winners(const DeviceStream& stream, const Csr& incoming, const Csr& readers,
                         const int32_t* winners, ConstView d_out, View d) {
  for_each_element(stream.after(d_out, d), "triplet_max_backward", d,
                   [=] __device__(int64_t edge, int64_t c) {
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

void CudaBackend::triplet_max(const Triplets& triplets, const Adjacency& incoming, View out) {
  const Csr csr = incoming.csr;
  for_each_element(stream.after(triplets.first, triplets.second, out), "triplet_max", out,
                   [=] __device__(int64_t edge, int64_t c) {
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
  const int64_t count = segments.csr.num_edges;
  for_each(stream.after(as_row(logits, count), as_row(out, count)), "log_softmax", segments.csr.num_rows,
           [=] __device__(int64_t row) {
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
  const int64_t count = segments.csr.num_edges;
  const Turn turn = stream.after(as_row(out, count), as_row(d_out, count), as_row(d_logits, count));
  for_each(turn, "log_softmax_backward", segments.csr.num_rows, [=] __device__(int64_t row) {
    float sum = 0;
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) sum += d_out[i];
    for (int64_t i = offsets[row]; i < offsets[row + 1]; ++i) d_logits[i] = d_out[i] - expf(out[i]) * sum;
  });
}

}  // namespace napgnn::gpu
