#pragma once

// Adds an algorithm to those that napgnn can learn. examples/selection_sort.cpp shows the whole of it.

#include <cstdint>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace napgnn {

/// Where a probe has values: one a node, one an ordered pair of nodes (row-major), or one in all.
enum class Location { kNode, kEdge, kGraph };

/// What each value of a probe is.
enum class ProbeType {
  kScalar,               ///< A real number.
  kMask,                 ///< 0 or 1, or -1 for a cell to ignore.
  kMaskOne,              ///< One chosen node, given as a single index.
  kCategorical,          ///< The index of a class, or -1 for a cell to ignore.
  kPointer,              ///< The index of a node.
  kShouldBePermutation,  ///< Pointers that order all nodes: each to the one before, the first to itself.
  kPermutationPointer,   ///< Pointers that close one cycle through all nodes.
};

struct ProbeKind {
  Location location = Location::kNode;
  ProbeType type = ProbeType::kScalar;
  int classes = 0;  ///< For kCategorical.

  bool operator==(const ProbeKind&) const = default;
};

inline constexpr ProbeKind kNodeScalar = {Location::kNode, ProbeType::kScalar};
inline constexpr ProbeKind kNodeMask = {Location::kNode, ProbeType::kMask};
inline constexpr ProbeKind kOneNode = {Location::kNode, ProbeType::kMaskOne};
inline constexpr ProbeKind kNodePointer = {Location::kNode, ProbeType::kPointer};
inline constexpr ProbeKind kNodeOrder = {Location::kNode, ProbeType::kShouldBePermutation};
inline constexpr ProbeKind kEdgeScalar = {Location::kEdge, ProbeType::kScalar};
inline constexpr ProbeKind kEdgeMask = {Location::kEdge, ProbeType::kMask};
inline constexpr ProbeKind kEdgePointer = {Location::kEdge, ProbeType::kPointer};
inline constexpr ProbeKind kGraphScalar = {Location::kGraph, ProbeType::kScalar};
inline constexpr ProbeKind kGraphMask = {Location::kGraph, ProbeType::kMask};

constexpr ProbeKind categorical(Location location, int classes) {
  return {location, ProbeType::kCategorical, classes};
}

/// Records one run of an algorithm. Every run must declare the same probes in the same order, and record at
/// least one output, and one frame if it has hints. A probe's name is made of letters, digits and
/// underscores; its meaning is shown by `napgnn info`. Misuse throws Error.
class Trace {
 public:
  using Value = std::variant<int, double, std::span<const int>, std::span<const double>>;
  using Variable =
      std::variant<const int*, const double*, const std::vector<int>*, const std::vector<double>*>;

  /// Comes first. It adds the input `pos`, i / num_nodes, which an input of that name replaces.
  virtual void start(int num_nodes) = 0;

  virtual void input(std::string_view name, ProbeKind kind, Value value, std::string_view meaning) = 0;

  /// Has every frame read `variable`, which must outlive the last one. Hints come before the first frame.
  virtual void hint(std::string_view name, ProbeKind kind, Variable variable, std::string_view meaning) = 0;

  /// Records what each hint's variable holds now.
  virtual void frame() = 0;

  virtual void output(std::string_view name, ProbeKind kind, Value value, std::string_view meaning) = 0;

 protected:
  ~Trace() = default;
};

/// Random numbers that are the same on every platform, and the same as those of NumPy's RandomState(seed).
class Draws {
 public:
  explicit Draws(uint32_t seed) : engine_(seed) {}

  /// Stream `index` of the many that `seed` names. NumPy has no twin of these.
  Draws(uint64_t seed, uint64_t index);

  uint32_t word();

  /// In [0, 1).
  double uniform();

  /// `count` draws in [low, high).
  std::vector<double> uniforms(int64_t count, double low = 0, double high = 1);

  /// In [0, bound). A bound of 1 draws nothing.
  int below(int bound);

  /// `count` draws, each 1 with the given probability and otherwise 0.
  std::vector<int> coins(int64_t count, double probability);

  std::vector<int> permutation(int count);

 private:
  std::mt19937 engine_;
};

struct Algorithm {
  std::string name;
  int min_size = 1;
  /// Draws an input of the given size, and runs on it. It must take all its randomness from the Draws.
  std::function<void(Trace&, Draws&, int size)> run;
};

/// Writes `samples` runs at one size to an .h5 or .npz file, which the napgnn command takes as a DATASET.
void generate(const Algorithm& algorithm, int size, int64_t samples, uint32_t seed, const std::string& path);

}  // namespace napgnn
