#pragma once

// For a binding that keeps data sets in its own language's arrays.

#include "napgnn/files.hpp"

namespace napgnn {

const std::string& role_name(Role role);
Role role_named(const std::string& name);

/// `unit` is "node", "edge" or "graph".
std::vector<Column>& columns_of(Dataset& data, const std::string& unit);

/// By the one rule for labels. A doubtful one becomes an attribute, so that training asks what it is.
Column label_of_numbers(std::vector<double> values, int64_t width, bool integers);

/// write_dataset(), but it throws an ExistingFileError rather than replace a file.
void write_new_dataset(const Dataset& data, const std::filesystem::path& path, const std::string& format,
                       const Notify& notify);

}  // namespace napgnn
