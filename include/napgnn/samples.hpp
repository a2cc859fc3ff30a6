#pragma once

// Runs of an algorithm in memory, as plain data: what a reasoner is trained on. docs/cpp.md describes it.

#include <map>

#include "napgnn/trace.hpp"

namespace napgnn {

enum class Stage { kInput, kHint, kOutput };

/// One named quantity of an algorithm's run.
struct Probe : ProbeKind {
  std::string name;
  Stage stage = Stage::kInput;
  std::string meaning;
  bool per_frame = false;  ///< It has values for each frame: every hint, and an input that changes.

  bool operator==(const Probe&) const = default;
};

template <class Count>
Count cells_of(ProbeKind kind, Count num_nodes, Count num_edges) {
  if (kind.location == Location::kGraph || kind.type == ProbeType::kMaskOne) return 1;
  return kind.location == Location::kNode ? num_nodes : num_edges;
}

/// One run of an algorithm.
///
/// Values are compact: a cell holds a number, a class or a node as ProbeType describes, never a one-hot
/// vector, and a kMaskOne probe has a single cell.
///
/// A dense sample has an edge cell for every ordered pair of nodes. A sparse one has one for each entry of
/// its edge list, which holds both directions of every edge and a loop at every node; its pointers stay on
/// that list.
struct Sample {
  int64_t num_nodes = 0;
  int64_t length = 0;  ///< The number of frames, at least 1, whether or not the hints were kept.

  std::vector<int64_t> offsets;    ///< Sparse only: node i owns the entries [offsets[i], offsets[i + 1]).
  std::vector<int32_t> neighbors;  ///< Each entry's other end, ascending within a node.

  std::vector<std::vector<float>> values;  ///< For each probe: [cells], or [length, cells] if per_frame.

  bool sparse() const { return !offsets.empty(); }
  int64_t num_edges() const { return sparse() ? std::ssize(neighbors) : num_nodes * num_nodes; }

  /// The values that a probe has in one frame.
  int64_t cells(ProbeKind kind) const { return cells_of(kind, num_nodes, num_edges()); }

  /// Frame `index` of a per_frame probe.
  std::span<const float> frame(int64_t probe, int64_t index) const;

  /// The edge cell of the pair (from, to), or -1 if a sparse sample lacks it.
  int64_t entry(int64_t from, int64_t to) const;

  bool operator==(const Sample&) const = default;
};

/// Samples of one algorithm: a batch, a split or a file. Nothing is padded.
struct Samples {
  std::string source;  ///< The file or generator, for messages.
  std::string algorithm;
  std::vector<Probe> probes;
  std::vector<Sample> samples;

  /// With no samples yet. The input `pos` is put first among the probes, unless they have it.
  static Samples of(std::string algorithm, std::vector<Probe> probes);

  /// Adds a dense sample, with each probe's values under its name. `pos` may be left out, and so may the
  /// outputs of a sample that is only to be predicted. Throws Error, and adds nothing, if a value does not
  /// fit.
  void add(int64_t num_nodes, std::map<std::string, std::vector<float>> values);

  /// Those of one probe in one sample.
  const std::vector<float>& values(size_t sample, std::string_view probe) const;

  int64_t longest() const;  ///< The greatest length.
};

/// `count` runs of the algorithm, which take the sizes in turn.
Samples record(const Algorithm& algorithm, const std::vector<int>& sizes, int64_t count, uint64_t seed = 0);

}  // namespace napgnn
