#pragma once

#include <cstdint>
#include <string_view>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// A seeded 60/20/20 split of the labelled nodes or graphs, class by class if the label is categorical. Every
/// class keeps a member for training, unless that would leave validation or test empty. With three labels or
/// more no part is empty. Throws if nothing is labelled.
Split random_split(const Dataset& data, uint64_t seed);

/// A column named "split" that says "train", "val", "test" or nothing for each of `rows`.
Column split_column(const Split& split, int64_t rows);

/// Whether every value of the column names a part, in one of the usual spellings, or none.
bool names_parts(const Column& column);

/// The reverse of split_column(). Throws, naming `where`, unless names_parts().
Split split_of(const Column& column, Level level, std::string_view where);

}  // namespace napgnn
