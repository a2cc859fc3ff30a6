#pragma once

#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "core/fail.hpp"
#include "core/ranks.hpp"
#include "model_file/tensor_file.hpp"
#include "napgnn/plan.hpp"
#include "nn/parameters.hpp"
#include "train/config_file.hpp"
#include "train/options.hpp"

namespace napgnn {

using Json = nlohmann::ordered_json;

/// The parts of a data set. They index arrays.
enum Part { kTrain, kVal, kTest };
inline constexpr std::array<Part, 3> kParts = {kTrain, kVal, kTest};
inline constexpr std::array<const char*, 3> kPartNames = {"train", "val", "test"};

/// A score for each part that exists.
struct Scores {
  std::string metric;
  std::array<std::optional<double>, 3> of;
};

/// `metric`, each part that exists, and then the object `details`. With a test score there are `metrics`.
Json results_of(const Scores& scores, const Json& details);

using Baselines = std::map<std::string, double>;

/// A score for each group of the test data. NaN where a group is empty, or the metric undefined on it.
struct Breakdown {
  std::string by;  ///< "node degree". Empty if the task has no groups.
  std::vector<std::string> groups;
  std::vector<double> scores;
  std::vector<double> counts;  ///< Of its rows.
};

struct Validation {
  double score = NAN;
  /// Decides between equal scores. A few rows are soon ranked without a fault, long before a model is good.
  double loss = NAN;
};

/// A model with its data, as the one training loop sees them. A step depends on its number and the weights
/// alone, with no state carried from earlier ones; that is what lets a run resume exactly.
class Task {
 public:
  virtual ~Task() = default;

  /// With the task's defaults filled in.
  virtual const TrainOptions& options() const = 0;
  virtual Config config() const = 0;
  virtual const Parameters& parameters() const = 0;
  /// Validation follows each epoch.
  virtual int64_t steps_per_epoch() const = 0;

  /// From now on it takes only this share of each batch.
  virtual void take_share(Shard share, const Notify& /*notify*/) { share_ = share; }

  /// Puts the batch of `step`, from 0, on the device.
  virtual void load_batch(int64_t step) = 0;
  /// The loss on that batch, as [1, 1]. Those of all shares add up to the batch's. Absent for an empty share.
  virtual Tensor loss(int64_t step) = 0;
  /// The metric on that batch, from the outputs of loss(), which adds up likewise. A task on an endless
  /// stream gives it, and its training score is then the best epoch's mean of these.
  virtual double batch_score() { return NAN; }

  virtual std::string metric_name() const = 0;
  virtual bool higher_is_better() const = 0;
  /// With the current weights. Nothing if the part does not exist. Throws Diverged for outputs that are not
  /// finite.
  virtual std::optional<double> score(Part part) = 0;
  /// What picks the best epoch.
  virtual Validation validate() { return {score(kVal).value_or(NAN)}; }
  /// Turns the current weights, which are the best, into the model that is kept.
  virtual void calibrate() {}
  virtual bool has_validation() const { return true; }
  virtual Breakdown breakdown() { return {}; }
  /// After score(kTest): that of each heuristic that needs no training.
  virtual Baselines baselines() const { return {}; }

  /// Changes if the data does.
  virtual uint64_t fingerprint() const = 0;
  /// The metadata of the model file.
  virtual std::map<std::string, std::string> describe_model() const = 0;

  /// The weights of `init` that would mean something else in this task, even where their shapes fit.
  virtual std::vector<Section> outdated_sections(const TensorFile& /*init*/) const { return {}; }

  /// What it will use, for people.
  virtual PlanTable plan() const = 0;
  /// What it reports beside the scores, once those are taken.
  virtual Json details() = 0;
  /// Its own sections of the run's page, likewise. They may cost about as much as `passes` over the data.
  virtual std::string report_sections(int64_t /*passes*/) { return ""; }

 protected:
  Shard share_;
};

/// The numbers blew up. A sweep records this and goes on.
class Diverged : public Error {
 public:
  using Error::Error;
};

}  // namespace napgnn
