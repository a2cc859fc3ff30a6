#pragma once

// Running a learned algorithm, a step at a time.

#include <filesystem>
#include <optional>
#include <string_view>

#include "napgnn/dataset.hpp"
#include "napgnn/device.hpp"

namespace napgnn {

/// Copies share the weights, and any number of threads may start runs at once.
class Reasoner {
 public:
  class Run;

  static Reasoner load(const std::filesystem::path& path, const Device& device = {});

  /// Those that it has learned. `algorithm` below may be empty if there is one.
  std::vector<std::string> algorithms() const;

  /// For a graph algorithm of CLRS-30 or SALSA-CLRS. Weights above 1 are divided by the largest.
  Run start(const Dataset& graph, std::optional<int64_t> source = {},
            const std::string& algorithm = "") const;

  /// For any algorithm in dense mode. `pos` rises from 0, pointers of nodes point to themselves, and the rest
  /// is 0 until it is set.
  Run start_blank(int64_t num_nodes, const std::string& algorithm = "") const;

 private:
  struct Impl;
  explicit Reasoner(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
  std::shared_ptr<const Impl> impl_;
};

/// One run, for one thread at a time. A probe's values are as ProbeType describes them: one for each node,
/// one for each of pairs(), or one in all.
class Reasoner::Run {
 public:
  Run(Run&&) noexcept;
  Run& operator=(Run&&) noexcept;
  ~Run();

  /// What was done to the graph to fit the algorithm, such as scaling its weights.
  const std::vector<std::string>& notes() const;

  void step();
  int64_t steps() const;
  /// Whether the hints have stopped changing. Never, if the model has no hint that is a mask or a category.
  bool settled() const;

  std::vector<std::string> inputs() const;
  std::vector<std::string> hints() const;
  std::vector<std::string> outputs() const;
  /// The (from, to) of an edge probe's values: all pairs by rows, or in sparse mode the edges and the loops.
  std::vector<std::pair<int32_t, int32_t>> pairs() const;

  /// An input, a hint as the last step left it, or an output as decoded from that step.
  std::vector<float> get(std::string_view probe) const;
  /// Replaces an input or a hint, for the next step.
  void set(std::string_view probe, std::span<const float> values);

  /// The processor's memory: [nodes, width], row-major.
  std::vector<float> hidden() const;

 private:
  friend class Reasoner;
  struct Impl;
  explicit Run(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace napgnn
