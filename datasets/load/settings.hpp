#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "datasets/formats/common/read_options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// What a user chose about their data, as text, under the names of data_options(). A switch is "true".
using DataSettings = std::map<std::string, std::string>;

/// One row of the table from which the flags and their help come.
struct DataOption {
  /// What a model does with a setting of its training.
  enum class Kept {
    kNever,       ///< It describes one file.
    kForScoring,  ///< It applies again when the model is scored.
    kAlways,      ///< And when it predicts.
    kInModel,     ///< The model's encoding holds the outcome, so it cannot be given again.
  };

  std::string name;
  std::string value_name;  ///< Empty for a switch.
  std::string help;
  Kept kept = Kept::kNever;

  /// "--node-table"
  std::string flag() const;
};

const std::vector<DataOption>& data_options();

/// The settings that concern reading. Throws a UsageError for any setting that is unknown or malformed.
ReadOptions read_options(const DataSettings& settings);

/// For data that is not a graph data set. Throws a UsageError if there is any setting.
void require_no_settings(const DataSettings& settings, const std::string& dataset);

enum class Purpose {
  kKeep,   ///< "standardise" changes the values.
  kTrain,  ///< It is left to the model; and with no label given, a column with a label's usual name is taken.
};

/// Chooses the label, inputs, weight and splits of data that has been read, and then transforms it.
void apply_settings(Dataset& data, const DataSettings& settings, Purpose purpose, const Notify& notify);

/// load_dataset(), and then apply_settings().
Dataset load_with_settings(const std::string& name, const DataSettings& settings, Purpose purpose,
                           const Notify& notify);

}  // namespace napgnn
