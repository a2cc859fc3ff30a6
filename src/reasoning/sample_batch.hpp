#pragma once

#include <map>
#include <optional>
#include <span>

#include "core/probe.hpp"
#include "ops/graph.hpp"
#include "ops/tensor.hpp"

namespace napgnn::reasoning {

using SampleList = std::span<const Sample* const>;

/// Some of a SampleBatch's pairs, as edges from each pair's second node to its first.
struct Subgraph {
  Graph graph;
  std::optional<Graph> picks;  ///< Absent if it has them all.

  /// The rows of a per-pair tensor that belong to it.
  Tensor pick(const Tensor& of_pairs) const;
};

/// A batch as one disjoint union, alike in both modes. Its pairs (i, j) are the samples' edge cells in their
/// order: all of them in dense mode, and the edge list in sparse mode.
///
/// A probe's tensor has a row for each cell, with a column for each class. A choice of a node has a row for
/// each candidate instead: a node for mask_one, a pair for a node pointer, and a pair and a node for an edge
/// pointer.
class SampleBatch {
 public:
  /// The samples must outlive it.
  SampleBatch(Backend& backend, SampleList samples);

  Backend& backend() const { return pairs_.backend(); }
  SampleList samples() const { return samples_; }
  int64_t num_samples() const { return std::ssize(samples_); }
  int64_t first_node(int64_t sample) const { return node_offsets_[sample]; }
  int64_t first_pair(int64_t sample) const { return pair_offsets_[sample]; }
  int64_t num_nodes() const { return node_offsets_.back(); }

  /// Pair (i, j) is an edge from j to i.
  const Graph& pairs() const { return pairs_; }
  /// The loops, and the pairs whose entry in `linked`, or whose reverse's, is set. An empty one has none set.
  Subgraph subgraph(const std::vector<bool>& linked) const;
  /// The pair (j, i) for each (i, j).
  const std::vector<int32_t>& reverses() const { return reverses_; }
  /// For edge pointers: an edge from each node to each pair of its sample.
  const Graph& triples() const;

  /// Row (i, j) of the result is row (j, i) of the argument.
  Tensor transposed(const Tensor& of_pairs) const;
  /// Gives each node its sample's row.
  Tensor to_nodes(const Tensor& of_samples) const;
  Tensor max_over_nodes(const Tensor& of_nodes) const;
  /// Of an edge pointer P[i, j, k]: its means over i and over j, as two columns for each pair.
  Tensor pointer_means(const Tensor& of_triples) const;

  /// The elements of a probe's tensor that compete in one softmax.
  const Graph& choices(ProbeKind kind) const;

  /// The elements of a sample in a probe's tensor.
  static int64_t elements(ProbeKind kind, const Sample& sample);
  /// Appends one frame of a sample's cells in the tensor's form.
  static void append(ProbeKind kind, const Sample& sample, std::span<const float> cells,
                     std::vector<float>& out);
  Tensor upload(ProbeKind kind, const std::vector<float>& values) const;
  /// The true values. A sample with no such frame gives its last.
  std::vector<float> truth(const Probe& probe, int64_t index, int64_t frame) const;
  /// The likeliest cells of each sample. Throws NotFinite.
  std::vector<std::vector<float>> hardened(ProbeKind kind, const Tensor& logits) const;

 private:
  Graph make_pairs(Backend& backend);
  const Graph& members() const;

  SampleList samples_;
  std::vector<int64_t> node_offsets_ = {0}, pair_offsets_ = {0};
  std::vector<int32_t> firsts_, seconds_, reverses_;
  Graph pairs_;
  // Built when first needed, since most algorithms need few of them.
  mutable std::optional<Graph> reversal_, members_, spread_, triples_, over_first_, over_second_;
  mutable std::map<int64_t, std::map<int, Graph>> classes_;  ///< By the number of cells, and of classes.
};

/// One over the number of a hint's or an output's cells that count in a loss.
float cell_weight(const Probe& probe, size_t index, std::span<const Sample> samples);

}  // namespace napgnn::reasoning
