#include "cpu/matmul.hpp"

namespace napgnn::cpu {
namespace {

/// Calls body(a NodeRun) as tasks that cover every node.
template <class Body>
void for_each_node_run(const Threads& threads, int64_t pairs, int64_t nodes, const Body& body) {
  constexpr int64_t kRunNodes = 16;
  const int64_t runs = divide_up(nodes, kRunNodes);
  threads.for_each(pairs / (nodes * nodes) * runs, [&](int64_t task) {
    const int64_t first = task % runs * kRunNodes;
    body(NodeRun{task / runs * nodes, first, std::min(kRunNodes, nodes - first)});
  });
}

}  // namespace

void CpuBackend::witness(const Witnesses& witnesses, View out) {
  const int64_t rows = out.rows / witnesses.nodes * witnesses.words();
  const Buffer<float> buffer(*this, rows * out.cols);
  const View bits = buffer.view(rows, out.cols);
  for_each_node_run(threads, out.rows, witnesses.nodes,
                    [&](NodeRun run) { witness_kernels.judge(witnesses, run, bits); });
  for_each_node_run(threads, out.rows, witnesses.nodes,
                    [&](NodeRun run) { witness_kernels.combine(witnesses, run, bits, out); });
}

void CpuBackend::witness_backward(const Witnesses& witnesses, ConstView out, ConstView d_out,
                                  View d_judgments, float* d_theta) {
  const int64_t samples = out.rows / (witnesses.nodes * witnesses.nodes);
  const Buffer<float> buffer(*this, samples * witnesses.half());
  const View parts = buffer.view(samples, witnesses.half());
  threads.for_each(samples, [&](int64_t sample) {
    witness_kernels.backward(witnesses, sample * witnesses.nodes, out, d_out, d_judgments, parts.row(sample));
  });
  column_sums(parts, d_theta);
}

void CpuBackend::pivot_logits(const Pivots& pivots, View out) {
  for_each_node_run(threads, out.rows, pivots.nodes,
                    [&](NodeRun run) { witness_kernels.pivot_logits(pivots, run, out); });
}

void CpuBackend::pivot_logits_backward(const Pivots& pivots, ConstView d_out, View d_ends) {
  for_each_node_run(threads, d_out.rows, pivots.nodes,
                    [&](NodeRun run) { witness_kernels.pivot_logits_backward(pivots, run, d_out, d_ends); });
}

}  // namespace napgnn::cpu
