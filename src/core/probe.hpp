#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "napgnn/samples.hpp"

namespace napgnn {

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

/// The index of the probe called `name`, or -1.
int64_t find_probe(const std::vector<Probe>& probes, std::string_view name);

/// Whether the probes are the same but for their meanings.
bool same_probes(const std::vector<Probe>& a, const std::vector<Probe>& b);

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

/// Both checks, on what a user has put together. Unless `whole`, a sample may leave outputs and hints empty.
void check_samples(const Samples& set, bool whole);

/// The input `pos`, where nobody gives another: each node's index over their number.
std::vector<float> default_positions(int64_t num_nodes);

}  // namespace napgnn
