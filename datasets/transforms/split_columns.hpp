#pragma once

// A split as the columns of a table give it: words, 0/1/2, or masks.

#include <optional>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// A column named "split" that says "train", "val", "test" or nothing for each of `rows`.
Column split_column(const Split& split, int64_t rows);

/// The split that the plan left among the edges' columns, if any.
std::optional<Split> edge_split(const Dataset& data);

/// Whether every value of the column is a usual word for a part, or for none.
bool names_parts(const Column& column);

/// Whether its name or its values show that it is meant as a split, though it may have slips.
bool is_meant_as_split(const Column& column);

/// The reverse of split_column(). Throws, naming `where`, the value and its line, if one names no part.
/// `lines` is Dataset::node_lines, or empty.
Split split_of(const Column& column, Level level, std::string_view where,
               std::span<const int64_t> lines = {});

/// The columns such as train_mask and is_test.
std::vector<Column*> find_masks(std::vector<Column>& columns);

/// With no mask for training, or only that one, the other rows make the missing part.
Split split_of_masks(const std::vector<Column*>& masks, Level level, std::string_view where,
                     std::span<const int64_t> lines);

}  // namespace napgnn
