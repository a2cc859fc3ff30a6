#pragma once

#include "command.hpp"
#include "tasks/graph/model_data.hpp"

namespace napgnn::cli {

/// The flags that say how to read a user's own data: --from, --node-table, --label, the transforms and so on.
class DataFlags {
 public:
  void add_arguments(std::vector<Argument>& arguments);

  /// Throws a UsageError for a malformed value.
  DataSettings checked() const;

  Dataset load(const std::string& name, Purpose purpose = Purpose::kTrain) const;

  /// Reads it as the model's training data was read.
  Dataset load(const std::string& name, const Encoding& encoding, ModelUse use) const;

 private:
  DataSettings values_;
  std::map<std::string, bool> switches_;
};

}  // namespace napgnn::cli
