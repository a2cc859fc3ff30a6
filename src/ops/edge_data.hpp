#pragma once

#include <optional>

#include "ops/graph.hpp"
#include "ops/tensor.hpp"

namespace napgnn {

/// A type for each edge of a graph. Copies share it, also between threads.
///
/// In nodes[sender] + features[type] the sender and the type play the same part. So a kernel that gives the
/// gradient of the nodes gives that of the features too, if it runs on to_receivers() with the two swapped.
class EdgeTypes {
 public:
  /// The vectors have an entry for each edge of `graph`.
  EdgeTypes(const Graph& graph, int64_t count, std::vector<int32_t> types, std::vector<int32_t> src,
            std::vector<int32_t> dst);

  int64_t count() const;
  int64_t num_edges() const;

  // On the back end. All but of_edges() are made on first use, so inference seldom pays for them.
  const int32_t* of_edges() const;
  const int32_t* senders() const;
  /// The same edges, sent by their types to their receivers, or to their senders.
  const Graph& to_receivers() const;
  const Graph& to_senders() const;

  /// [count, 1]: the root of each type's number of edges.
  Tensor root_sizes() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

/// Optional per-edge inputs of an aggregation, in the graph's edge order.
struct EdgeData {
  Tensor features;  ///< [edges, width]: added to the sender's message, and in attention to its key too.
  Tensor weights;   ///< [edges, 1]: multiplies the message, never the logit. Gets no gradient.
  std::optional<EdgeTypes> types;  ///< With them `features` is [types, width].

  EdgeRows rows() const { return {features.view(), types ? types->of_edges() : nullptr}; }

  /// Throws unless the features fit the graph and the width.
  void check(const char* operation, const Graph& graph, int64_t width) const;

  /// The features as [edges, width], for a layer that works edge by edge. Absent if they are.
  Tensor expanded() const;
};

}  // namespace napgnn
