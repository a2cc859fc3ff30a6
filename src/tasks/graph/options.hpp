#pragma once

#include "models/graph/encoding.hpp"
#include "nn/network.hpp"
#include "train/config_file.hpp"
#include "train/options.hpp"

namespace napgnn {

/// Of the options that only links have.
inline constexpr const char* kLinksGroup = "Links";

struct GraphOptions : TrainOptions {
  std::string block = "paper";
  std::string norm = "none";
  std::string skip = "none";
  std::string head = "linear";
  bool virtual_node = false;
  int64_t walk_steps = 0;
  std::string learned_rows = "none";
  double input_dropout = 0;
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

  std::string decoder = "dot";
  int64_t candidates = 0;
  std::string negatives = "drawn";
  bool val_messages = false;

  /// The part of the network that the options decide, and not the data. Throws a UsageError if they do not go
  /// together.
  NetworkConfig network() const;

  /// As a run stores them, with the options of the data that the model keeps.
  Config config(const Encoding& encoding) const;

  static const OptionFields<GraphOptions>& fields();
  /// Those, and the options of the data.
  static const OptionTable& table();
};

}  // namespace napgnn
