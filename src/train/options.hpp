#pragma once

#include "backend/backend.hpp"
#include "core/options.hpp"

namespace napgnn {

/// What decides the result of any run. A kind of task adds its own options, and replaces these defaults.
struct TrainOptions {
  std::string aggregator = "nap";
  int64_t dim = 64;
  int64_t layers = 3;
  int64_t heads = 4;
  double bias_init = 1;
  double epsilon = 1e-6;
  double dropout = 0;
  double init_scale = 0;

  std::string optimizer = "adamw";
  double lr = 1e-3;
  double weight_decay = 0;
  std::string schedule = "constant";
  double warmup = 0;
  double clip = 0;
  bool clip_each = false;
  double adam_epsilon = 1e-8;
  int64_t epochs = 100;
  int64_t steps = 0;  ///< If not 0, it stands in for `epochs`.
  int64_t patience = 0;
  int64_t batch_size = 32;
  bool bfloat16 = false;
  bool tf32 = false;
  int64_t seed = 0;
  /// If above 0, the model is the mean of the weights over this last share of the steps, and validation picks
  /// nothing. Only the kinds that list it offer it.
  double average = 0;

  static const OptionFields<TrainOptions>& fields();

  /// Of training's products. Throws a UsageError if the back end has no such products.
  Precision precision_on(const Backend& backend) const;
};

/// For an option whose default the help cannot give.
Option by_data(Option option);

/// `values`, which are TrainOptions or a kind's own, with those of `options` that they have.
template <class Values>
Values with_options(Values values, const Options& options) {
  // Either one, once chosen, clears the default of the other.
  if (options.contains("epochs") || options.contains("steps")) values.epochs = values.steps = 0;
  values = Values::fields().read(std::move(values), options);
  if (values.epochs > 0 && values.steps > 0) fail_usage("give --epochs or --steps, not both");
  return values;
}

/// The reverse of with_options(), exactly.
template <class Values>
Options to_options(const Values& values) {
  Options options = Values::fields().spell(values);
  if (options.contains("epochs")) options.erase(values.steps > 0 ? "epochs" : "steps");
  return options;
}

}  // namespace napgnn
