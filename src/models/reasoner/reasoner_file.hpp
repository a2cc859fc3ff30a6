#pragma once

#include "model_file/tensor_file.hpp"
#include "reasoning/reasoner.hpp"

namespace napgnn {

bool holds_reasoner(const TensorFile& file);

/// The metadata that load_reasoner() needs beside the weights.
std::map<std::string, std::string> describe_reasoner(const reasoning::Reasoner& model);

/// From read_model_file().
reasoning::Reasoner load_reasoner(Backend& backend, const TensorFile& file);

}  // namespace napgnn
