#pragma once

#include "train/options.hpp"

namespace napgnn {

struct GraphOptions : TrainOptions {
  std::string readout = "mean+sum";
  bool global = false;
  int64_t fanout = 0;
  std::string metric = "auto";
  int64_t split = 0;
  int64_t folds = 0;
  bool unseen = false;
  bool directed = false;
  bool one_way = false;
  bool no_self_loops = false;

  static const OptionFields<GraphOptions>& fields();
  /// Those, and the options of the data.
  static const OptionTable& table();
};

}  // namespace napgnn
