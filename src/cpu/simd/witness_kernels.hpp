#pragma once

#include "backend/witness.hpp"

namespace napgnn::cpu {

/// The nodes [first, first + count) of one sample, whose node 0 is number `base` of the batch.
struct NodeRun {
  int64_t base, first, count;
};

/// `bits` is [all nodes * words, width], and holds words: for each node, [a(node, k) > 0] and then
/// [b(k, node) > 0] of the counting channels.
struct WitnessKernels {
  /// Writes the nodes' costs and bits.
  void (*judge)(const Witnesses& witnesses, NodeRun nodes, View bits);
  /// Writes the pairs that start at the nodes.
  void (*combine)(const Witnesses& witnesses, NodeRun nodes, ConstView bits, View out);
  /// For the whole sample from node `base` on.
  void (*backward)(const Witnesses& witnesses, int64_t base, ConstView out, ConstView d_out, View d_judgments,
                   float* d_theta);

  void (*pivot_logits)(const Pivots& pivots, NodeRun nodes, View out);
  void (*pivot_logits_backward)(const Pivots& pivots, NodeRun nodes, ConstView d_out, View d_ends);
};

WitnessKernels best_witness_kernels();

}  // namespace napgnn::cpu
