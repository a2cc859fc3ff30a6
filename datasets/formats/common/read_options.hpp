#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "datasets/graph/plan.hpp"

namespace napgnn {

/// What a reader would otherwise work out from the file.
struct ReadOptions {
  std::string format;
  std::string node_table;  ///< A file with a row a node, joined by id.

  std::string encoding;  ///< Of text files that neither are UTF-8 nor say what they are.
  /// Of the rules by which choices are made. A stored run keeps its own.
  int plan_version = kPlanVersion;
  /// If set, it gains every file that is opened, so that no output can replace one.
  std::vector<std::filesystem::path>* files_read = nullptr;

  /// napgnn wrote the file, so it means exactly what it says.
  bool own_file = false;
  /// Whether the habits of other programs and of people apply, such as 2.0 for the id 2.
  bool follows_conventions() const { return plan_version >= 2 && !own_file; }

  // For tables and edge lists.
  std::vector<std::string> sheets;  ///< Of a workbook: that of the edges, and perhaps that of the nodes.
  char delimiter = 0;               ///< A space stands for any run of spaces and tabs.
  char decimal = 0;
  bool comma_lists = false;  ///< "1,5" is two numbers, as DGL has it.
  std::optional<bool> header;
  std::vector<std::string> endpoints;  ///< The columns of the sender and the receiver.
  std::string id_column;
  /// The two as a model's training data had them. They apply only to a file that has those columns.
  std::vector<std::string> usual_endpoints;
  std::string usual_id_column;
  /// A schema names those columns. A row that lacks an end is then counted and left out, since a table of
  /// things often has a column that only some of them fill.
  bool from_schema = false;
  /// Of the node table. If the edge table has a column of types for each end, ids count within their type.
  std::string node_type;

  /// Columns that are text even if they look like numbers, each as text_column_key() gives it.
  std::set<std::string> text_columns;

  /// Node features of at least this many bytes stay in an HDF5 file, as Column::borrowed. Never by default.
  int64_t least_borrowed_bytes = INT64_MAX;
};

}  // namespace napgnn
