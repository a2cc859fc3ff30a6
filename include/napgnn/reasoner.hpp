#pragma once

// Running a learned algorithm, a step at a time.

#include <filesystem>
#include <optional>
#include <string_view>

#include "napgnn/dataset.hpp"
#include "napgnn/device.hpp"
#include "napgnn/samples.hpp"

namespace napgnn {

/// An answer on a graph, judged as a whole.
struct Verdict {
  bool valid =
      false;  ///< It is a thing of the right kind, such as a tree that reaches all that can be reached.
  bool correct =
      false;         ///< It is as good as the true answer too, from which it may differ where there are ties.
  std::string text;  ///< For people.
  std::map<std::string, double> figures;  ///< Those that apply, such as `cost` and `best_cost`.
};

/// Copies share the weights, and any number of threads may start runs at once.
class Reasoner {
 public:
  class Run;

  static Reasoner load(const std::filesystem::path& path, const Device& device = {});

  /// Those that it has learned. `algorithm` below may be empty if there is one.
  std::vector<std::string> algorithms() const;

  /// What one of them reads and gives.
  const std::vector<Probe>& probes(const std::string& algorithm = "") const;

  /// The samples, with the model's probes and its outputs. Theirs may be absent.
  Samples predict(const Samples& samples) const;

  /// On a graph, as `napgnn predict` does. `source` is a node's position, or its name.
  Run start(const Dataset& graph, std::optional<int64_t> source = {},
            const std::string& algorithm = "") const;
  Run start_from(const Dataset& graph, const std::string& source, const std::string& algorithm = "") const;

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
  /// Whether its work is done. Never, for a model that predicts no hint that is a mask or a category, and is
  /// neither a witness nor a discrete one.
  bool settled() const;
  /// Where `napgnn predict` would stop it if it did not settle. Throws for a model that never can.
  int64_t most_steps() const;
  /// Steps until it has settled, or has taken `max_steps` in all, by default most_steps().
  void finish(std::optional<int64_t> max_steps = {});

  /// For an algorithm of the benchmarks on a graph, whose inputs are unchanged. Otherwise they throw.
  Verdict verdict() const;
  std::vector<float> truth(std::string_view output) const;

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
