#pragma once

#include "reasoning/config.hpp"
#include "train/options.hpp"

namespace napgnn {

struct ReasonerOptions : TrainOptions {
  std::string protocol = "generalist";
  std::string processor = "triplet_gmpnn";
  std::string mode = "auto";
  std::string hints = "encoded_decoded";
  std::string hint_feedback = "soft";
  double teacher_forcing = 0;
  int64_t triplet_features = 8;
  int64_t loops = 8;
  double loops_per_node = -1;
  int64_t nodes = 0;
  int64_t val_every = 50;
  int64_t val_samples = -1;
  int64_t test_samples = -1;
  std::string family = "er";

  static const OptionFields<ReasonerOptions>& fields();

  const reasoning::ProcessorKind& processor_kind() const { return model_config().kind(); }
  reasoning::Config model_config() const;
};

}  // namespace napgnn
