#pragma once

// The first half of the data plan: the split, the label and the inputs of data that has been read. The
// model's Encoding is the second half.

#include "datasets/load/data_options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

enum class DataUse {
  kRead,     ///< Only what the options ask. Text stays text, and "standardise" changes the values.
  kConvert,  ///< Also settles the roles, since the written file states them.
  kTrain,    ///< Also finds the label, makes numbers of dates and amounts, and leaves out serial numbers.
  kScore,    ///< As kRead, but a doubtful split is refused, and the label's kind is left to the model.
};

/// `options` are from take_data_options(). Those that a model should keep are added to `data.settings`.
void apply_plan(Dataset& data, const Options& options, DataUse use, const Notify& notify);

/// load_dataset(), and then apply_plan().
Dataset load_and_plan(const std::string& name, const Options& options, DataUse use, const Notify& notify);

}  // namespace napgnn
