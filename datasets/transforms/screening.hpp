#pragma once

// Columns that look like inputs and would make a score false.

#include <span>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Whether a column of numbers counts or names its rows, as customer numbers do.
bool is_serial_number(const Column& column);

/// Whether, on these rows, the column says all that the label does, or nearly.
bool copies_label(const Column& column, const Column& label, std::span<const int64_t> rows);

/// The same for a column of the prepared edges, and the label of their senders or of their receivers.
bool copies_label_of_an_end(const Dataset& data, const Column& column, const Column& label,
                            std::span<const int64_t> rows);

}  // namespace napgnn
