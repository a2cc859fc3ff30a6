#pragma once

// What the writer and the reader of generated files agree on.

#include <string>
#include <vector>

#include "core/probe.hpp"
#include "datasets/io/array.hpp"

namespace napgnn {

/// What a file says about itself. It holds samples if `probes` is not empty, and otherwise sequences.
struct Description {
  std::string name;  ///< The algorithm or task.
  uint64_t seed = 0;
  int64_t count = 0;
  int64_t nodes = 0;  ///< Of each dense sample or sequence; 0 if the samples are sparse.
  std::vector<Probe> probes;
  int64_t vocabulary = 0, training_length = 0;
};

/// As JSON, with the format's version.
std::string to_text(const Description& description);

/// Errors start with `where`.
Description parse_description(const std::string& where, const std::string& text);

/// The sizes of a file's samples.
struct SampleSizes {
  bool sparse = false;
  std::vector<int32_t> lengths;
  std::vector<int64_t> node_offsets = {0}, edge_offsets = {0};
  int64_t longest = 0;

  void add(int64_t num_nodes, int64_t num_edges, int64_t length);

  /// The floats that a sample takes in the probe's array, with its padding.
  int64_t floats(const Probe& probe, int64_t sample) const;

  Shape shape(const Probe& probe) const;
};

inline std::string array_name(const Probe& probe) {
  return std::string(name_of(probe.stage)) + "_" + probe.name;
}

}  // namespace napgnn
