#pragma once

#include "model_file/tensor_file.hpp"
#include "models/graph/encoded_graphs.hpp"
#include "nn/network.hpp"

namespace napgnn {

inline constexpr const char* kGraphModelKind = "graph network";

/// The encoding of a graph model, from read_model_file().
Encoding stored_encoding(const TensorFile& file);

/// A network for nodes, graphs, edges or links, with the encoding of its inputs and label.
class GraphModel {
 public:
  /// Untrained. The widths of the inputs and outputs in `config` are replaced by those of `encoding`.
  GraphModel(Backend& backend, const NetworkConfig& config, Encoding encoding, uint64_t seed);

  /// From read_model_file().
  static GraphModel load(Backend& backend, const TensorFile& file);

  /// The metadata that load() needs beside the weights.
  std::map<std::string, std::string> describe() const;

  const Encoding& encoding() const { return encoding_; }
  void set_threshold(double threshold) { encoding_.threshold = threshold; }
  const Network& network() const { return network_; }
  Backend& backend() const { return network_.parameters().backend(); }

 private:
  Encoding encoding_;
  Network network_;
};

}  // namespace napgnn
