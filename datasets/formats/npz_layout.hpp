#pragma once

// The npz files that napgnn writes. They use PyTorch Geometric's names where it has any, and an array of
// their own that says what each of the others is.

#include "datasets/formats/format.hpp"
#include "datasets/io/npy.hpp"

namespace napgnn::formats::npz {

inline constexpr const char* kNpzLayoutFile = "napgnn_layout.npy";

/// Keeps doubles where the array has them.
Column column_from_array(std::string name, Role role, int64_t width, const NpyArray& array);

Dataset read_own_npz(const Input& input, const Notify& notify);
void write_npz(const Dataset& data, const Destination& destination, const Notify& notify);

}  // namespace napgnn::formats::npz
