#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace napgnn {

/// What a reader would otherwise work out from the file.
struct ReadOptions {
  std::string format;
  std::string node_table;  ///< A file with a row a node, joined by id.

  // For tables and edge lists.
  char delimiter = 0;  ///< A space stands for any run of spaces and tabs.
  char decimal = 0;
  std::optional<bool> header;
  std::vector<std::string> endpoints;  ///< The columns of the sender and the receiver.
  std::string id_column;

  /// Columns that are text even if they look like numbers, each as text_column_key() gives it.
  std::set<std::string> text_columns;

  /// Node features of at least this many bytes stay in an HDF5 file, as Column::borrowed. Never by default.
  int64_t least_borrowed_bytes = INT64_MAX;
};

/// For training and predicting. Below it, a copy in memory costs little.
inline constexpr int64_t kLargeFeatureBytes = 16 << 20;

}  // namespace napgnn
