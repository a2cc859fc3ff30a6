#pragma once

#include <vector>

#include "ops/attention.hpp"

namespace napgnn {

/// A batch of complete graphs with loops. It stores no edges.
class CompleteGraphs {
 public:
  /// Graph g owns the rows [offsets[g], offsets[g + 1]). If there are `copies`, row r stands for copies[r]
  /// nodes with equal features, and gets the sum of their gradients.
  CompleteGraphs(Backend& backend, std::vector<int64_t> offsets, std::vector<float> copies = {});

  int64_t num_graphs() const { return std::ssize(shared_->offsets) - 1; }
  int64_t num_rows() const { return shared_->offsets.back(); }
  const std::vector<int64_t>& offsets() const { return shared_->offsets; }
  const std::vector<float>& copies() const { return shared_->copies; }
  Backend& backend() const { return shared_->device_offsets.backend(); }

  /// The graphs' part of a kernel's arguments.
  CompleteAttention arguments() const;

  /// The same graphs with every edge stored. Not with `copies`.
  Graph with_edges() const;

 private:
  struct Shared {
    Shared(Backend& backend, std::vector<int64_t> host_offsets, std::vector<float> host_copies);

    std::vector<int64_t> offsets;
    std::vector<float> copies;
    Buffer<int64_t> device_offsets;
    Tensor device_copies;
  };
  std::shared_ptr<const Shared> shared_;
};

/// Whose results are wanted. With kFirst an output has a row a graph, and no graph may be empty.
enum class Receivers { kAll, kFirst };

/// What packed_attention() gives with every edge stored. Memory is linear in the rows, and so is time if the
/// weighting has a linear form.
Tensor complete_attention(const CompleteGraphs& graphs, const Tensor& qkv, const AttentionOptions& options,
                          Receivers receivers = Receivers::kAll);

/// What pool() gives with every edge stored, in linear time.
Tensor complete_pool(const CompleteGraphs& graphs, Reducer reducer, const Tensor& x,
                     Receivers receivers = Receivers::kAll);

/// The first row of each graph.
Tensor first_rows(const CompleteGraphs& graphs, const Tensor& x);

}  // namespace napgnn
