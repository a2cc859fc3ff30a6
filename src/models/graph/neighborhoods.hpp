#pragma once

#include "models/graph/encoded_graphs.hpp"

namespace napgnn {

/// Some receivers and their edges, on the host: what one block needs to give those receivers' rows.
struct GraphPart {
  int64_t num_senders = 0, num_receivers = 0;
  std::vector<int32_t> src, dst;
  HostInputs edges;
  std::optional<std::vector<float>> weights, signs;
  WholeDegrees degrees;

  /// It has no inputs of nodes.
  GraphBatch on(Backend& backend) const;
};

/// Which of a receiver's edges to keep. The choice depends on the key and the receiver alone.
struct Sampling {
  int64_t fanout = 0;  ///< That many, uniformly and without replacement. 0 keeps all.
  uint64_t key = 0;
  float growth = 0;  ///< As in Aggregator.
};

/// Cuts parts out of a data set. One thread at a time may use it, and a copy shares what does not change.
class Neighborhoods {
 public:
  /// `graphs` must outlive it.
  explicit Neighborhoods(const EncodedGraphs& graphs);

  /// A node's incoming edges run from its first to that of the next node, in the order of their senders.
  int64_t first_edge(int64_t node) const { return offsets_[node]; }
  /// With the hidden ones.
  int64_t degree(int64_t node) const { return offsets_[node + 1] - offsets_[node]; }

  /// Leaves these edges, and no others, out of the parts from now on.
  void hide(std::span<const int64_t> edges);
  bool is_hidden(int64_t edge) const { return !hidden_.empty() && is_hidden_[edge] != 0; }

  /// `nodes` are the distinct receivers. The senders that are not among them are appended. With `receivers`,
  /// only the first so many are receivers.
  GraphPart part_for(std::vector<int64_t>& nodes, const Sampling& sampling,
                     std::optional<int64_t> receivers = {});

 private:
  const EncodedGraphs& graphs_;
  std::shared_ptr<int64_t[]> offsets_;
  std::shared_ptr<float[]> weight_sums_;  ///< Null without weights.
  std::vector<int32_t> places_;           ///< Each node's place in `nodes`, during a call.
  std::vector<int64_t> hidden_;
  std::vector<uint8_t> is_hidden_;
};

}  // namespace napgnn
