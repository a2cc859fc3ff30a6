#pragma once

#include "model_file/tensor_file.hpp"
#include "nn/parameters.hpp"

namespace napgnn {

/// Every kind of model shares it; the metadata's `kind` tells them apart. Sequence networks and hinted
/// reasoners need nothing of version 2, so they are written as version 1.
inline constexpr FileFormat kModelFormat = {"napgnn model", 2};

inline constexpr const char* kModelFileName = "model.safetensors";

/// `path` is a model file, or the folder that training wrote.
TensorFile read_model_file(const std::filesystem::path& path);

void store_weights(const std::vector<Parameter>& parameters, TensorFile& file);

/// Throws if one is absent from the file, or has another shape there.
void restore_weights(const TensorFile& file, const std::vector<Parameter>& parameters);

}  // namespace napgnn
