#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// The names that the CLRS benchmark uses, in the order of the enumerators.
inline constexpr std::string_view kStageNames[] = {"input", "hint", "output"};
inline constexpr std::string_view kLocationNames[] = {"node", "edge", "graph"};
inline constexpr std::string_view kProbeTypeNames[] = {
    "scalar", "mask", "mask_one", "categorical", "pointer", "should_be_permutation", "permutation_pointer"};

inline std::string_view name_of(Stage stage) { return kStageNames[static_cast<int>(stage)]; }
inline std::string_view name_of(Location location) { return kLocationNames[static_cast<int>(location)]; }
inline std::string_view name_of(ProbeType type) { return kProbeTypeNames[static_cast<int>(type)]; }

/// The value of a mask or categorical cell that counts in no loss or score.
inline constexpr float kIgnored = -1;

/// Indices are stored as floats, which hold whole numbers exactly up to here.
inline constexpr int64_t kMostSampleNodes = int64_t{1} << 24;

template <class Count>
Count cells_of(ProbeKind kind, Count num_nodes, Count num_edges) {
  if (kind.location == Location::kGraph || kind.type == ProbeType::kMaskOne) return 1;
  return kind.location == Location::kNode ? num_nodes : num_edges;
}

/// One run of an algorithm.
///
/// Values are compact: a cell holds a number, a class or a node as ProbeType describes, never a one-hot
/// vector, and a kMaskOne probe has a single cell. expand() gives the one-hot form.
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

/// Samples of one algorithm: a batch, a split or a file. Dense ones all have the same number of nodes.
/// Nothing is padded.
struct SampleSet {
  std::string source;  ///< The file or generator, for messages.
  std::string algorithm;
  std::vector<Probe> probes;
  std::vector<Sample> samples;

  int64_t longest() const;  ///< The greatest length.
};

/// The index of the probe called `name`, or -1.
int64_t find_probe(const std::vector<Probe>& probes, std::string_view name);

/// In the benchmark's layout. Plain pointers stay indices there.
inline bool is_one_hot(ProbeType type) {
  return type == ProbeType::kMaskOne || type == ProbeType::kCategorical ||
         type == ProbeType::kPermutationPointer;
}

inline bool is_pointer(ProbeKind kind) {
  return kind.type == ProbeType::kPointer || kind.type == ProbeType::kShouldBePermutation ||
         kind.type == ProbeType::kPermutationPointer;
}

/// The floats that one cell takes in that layout.
int64_t expanded_width(ProbeKind kind, int64_t num_nodes);

/// Writes `cells` in that layout to `out`, which has room for cells.size() * expanded_width(). An ignored
/// categorical cell becomes (0, ..., 0, -1).
void expand(ProbeKind kind, int64_t num_nodes, std::span<const float> cells, float* out);

/// The cells that one frame's logits choose: a mask is 1 where its logit is positive, and the other discrete
/// types take their first greatest logit. Logits are [cells] for scalars and masks, [cells, classes] for
/// categories and [cells, nodes] for nodes, except that a sparse sample's node pointers have one an edge.
std::vector<float> harden(ProbeKind kind, const Sample& sample, std::span<const float> logits);

/// Throws Error, starting with `where`, unless the probes have plain, distinct names and possible kinds, and
/// one is an output.
void check_probes(std::string_view where, const std::vector<Probe>& probes);

/// Throws Error, starting with `where`, unless the edge list is sound and each probe has the right number of
/// values, all within its type's range.
void check_sample(std::string_view where, const std::vector<Probe>& probes, const Sample& sample);

}  // namespace napgnn
