#pragma once

// What every family of reasoners offers. hinted/, witness/ and discrete/ each hold one.

#include <memory>

#include "core/fail.hpp"
#include "nn/parameters.hpp"
#include "reasoning/config.hpp"

namespace napgnn::reasoning {

/// Values for each probe, as in Sample::values. Empty for those that are not predicted.
using Answer = std::vector<std::vector<float>>;

/// A model gave NaN or infinity, from which no answer can be read.
class NotFinite : public Error {
 public:
  using Error::Error;
};

/// The input of one run. Of the sample's hints, only the first frame is read.
struct Problem {
  Sample sample;
  /// Sparse only: the edge cells that are there just as the reverse of a one-way edge. Empty if none is.
  std::vector<bool> missing;
};

/// A run on one sample whose length is not known. The model must outlive it.
class SteppedRun {
 public:
  SteppedRun(std::vector<Probe> probes, Sample sample)
      : probes_(std::move(probes)), sample_(std::move(sample)) {}
  SteppedRun(const SteppedRun&) = delete;
  SteppedRun& operator=(const SteppedRun&) = delete;
  virtual ~SteppedRun() = default;

  const std::vector<Probe>& probes() const { return probes_; }
  const Sample& sample() const { return sample_; }

  virtual void step() = 0;
  virtual int64_t steps() const = 0;
  virtual bool settled() const = 0;
  /// Where to stop if it does not settle. Nothing if it never can.
  virtual std::optional<int64_t> most_steps() const = 0;
  /// `asked`, or else most_steps(). Throws a UsageError if there is neither.
  int64_t step_limit(std::optional<int64_t> asked) const;
  /// Steps until it has settled, or has taken `limit` steps in all, by default most_steps(). It stops early
  /// if `after_step` returns false.
  void finish(std::optional<int64_t> limit = {}, const std::function<bool()>& after_step = {});
  /// The processor's memory, a row for each node.
  virtual std::vector<float> hidden() const = 0;

  /// The cells of the hints that the last step predicted.
  virtual Answer hints() const = 0;
  /// Those of the outputs, after a step.
  Answer outputs() const;

  /// Of any probe, as they stand.
  std::vector<float> cells(size_t probe) const;
  /// For an input or a hint. Throws if the cells are not of its number and range.
  void set(size_t probe, std::span<const float> cells);

 private:
  virtual Answer decode() const = 0;
  /// The sample has new cells for it.
  virtual void replace(size_t probe) = 0;

  std::vector<Probe> probes_;
  Sample sample_;
};

/// The weights of a reasoner for one algorithm or several. With several, the names of each one's own
/// parameters start with "ALGORITHM.".
class Model {
 public:
  virtual ~Model() = default;

  const Config& config() const { return config_; }
  const std::vector<Signature>& algorithms() const { return algorithms_; }
  const Parameters& parameters() const { return parameters_; }

  /// `name` may have its suite in front, and may be empty if the model knows only one.
  size_t choose_algorithm(const std::string& name) const;

  /// The outputs of samples that have the probes of `data`. Dense ones have one size. Throws Error if the
  /// model was not trained on such, and NotFinite.
  virtual std::vector<Answer> predict(const Signature& data, std::span<const Sample> samples) const = 0;
  virtual std::unique_ptr<SteppedRun> start(size_t algorithm, Problem problem) const = 0;

 protected:
  /// Throws as check_config() does.
  Model(Backend& backend, Config config, std::vector<Signature> algorithms, uint64_t seed);
  Model(Model&&) = default;

  std::string prefix_of(const Signature& algorithm) const;
  /// Each throws if there is none: the first of that name, and the second with those probes too.
  size_t named_like(const Signature& data) const;
  size_t trained_on(const Signature& data) const;

  Parameters& own_parameters() { return parameters_; }

 private:
  Config config_;
  std::vector<Signature> algorithms_;
  Parameters parameters_;
};

}  // namespace napgnn::reasoning
