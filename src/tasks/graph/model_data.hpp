#pragma once

#include "datasets/load/settings.hpp"
#include "models/graph/encoding.hpp"

namespace napgnn {

enum class ModelUse { kScore, kPredict };

/// Reads data as the model's training data was read: with the settings that the model kept, under those
/// `given`, and with each column as text or as numbers as it was then.
Dataset load_for_model(const std::string& name, const DataSettings& given, const Encoding& encoding,
                       ModelUse use, const Notify& notify);

}  // namespace napgnn
