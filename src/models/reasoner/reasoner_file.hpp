#pragma once

#include "model_file/tensor_file.hpp"
#include "reasoning/model.hpp"

namespace napgnn {

inline constexpr const char* kReasonerKind = "reasoner";

/// The metadata that load_reasoner() needs beside the weights.
std::map<std::string, std::string> describe_reasoner(const reasoning::Model& model);

/// From read_model_file().
std::unique_ptr<reasoning::Model> load_reasoner(Backend& backend, const TensorFile& file);

}  // namespace napgnn
