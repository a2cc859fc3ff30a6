#pragma once

#include <functional>
#include <memory>
#include <span>

#include "reasoning/config.hpp"
#include "tasks/kinds.hpp"
#include "tasks/reasoner/options.hpp"
#include "train/task.hpp"

namespace napgnn {

/// Whether DATASET names algorithms, such as "clrs:bfs,dijkstra" or "clrs" for all 30, or a file of their
/// samples.
bool is_reasoning_data(const std::string& dataset);

/// The samples of one algorithm, in the mode and with the rewrites that the options ask for.
class AlgorithmData {
 public:
  virtual ~AlgorithmData() = default;

  virtual const reasoning::Signature& signature() const = 0;
  /// Whether SALSA-CLRS's metrics apply, rather than CLRS's score.
  virtual bool scored_by_graph() const = 0;
  /// Changes if the data does.
  virtual uint64_t fingerprint() const = 0;

  /// Training batch number `index`, from 0. Dense samples in it have one size.
  virtual std::vector<Sample> batch(int64_t index, int64_t count) const = 0;
  /// Gives each sample on which the part is scored, one at a time. A `size` other than 0 replaces the part's
  /// own.
  virtual void for_each(Part part, int size, const std::function<void(Sample)>& visit) const = 0;
};

using AlgorithmList = std::vector<std::unique_ptr<AlgorithmData>>;

/// What DATASET names, before any option is known.
class ReasoningSource {
 public:
  explicit ReasoningSource(const DataSource& data);

  int64_t num_algorithms() const { return file_ ? 1 : std::ssize(generators_); }
  /// Samples in memory count as a file.
  bool is_file() const { return file_ != nullptr; }
  /// Whether it is dense samples that have no hints, and do not say how many steps they took.
  bool has_only_outputs() const;
  /// Whether any of the data has no dense form.
  bool sparse() const;

  /// A file's samples are split 80, 10 and 10 in a hundred, in their order.
  AlgorithmList for_training(const ReasonerOptions& options) const;
  /// A file's samples are rewritten as those of `known` were. All are for the test, unless their fingerprint
  /// is `trained_on`.
  AlgorithmList for_scoring(const ReasonerOptions& options, const std::vector<reasoning::Signature>& known,
                            const std::string& trained_on) const;

 private:
  AlgorithmList generated(const ReasonerOptions& options) const;

  std::vector<std::string> generators_;
  std::shared_ptr<const Samples> file_;
};

}  // namespace napgnn
