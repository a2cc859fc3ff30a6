#pragma once

// Where tables come from: text files, Parquet files, a workbook's sheets, or memory.

#include <functional>

#include "datasets/formats/common/read_options.hpp"
#include "datasets/io/input.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Tables that belong together.
struct TableSet {
  std::string place;
  std::vector<std::string> names;
  std::function<TextFile(const std::string& name)> open;
  std::string edges, nodes;  ///< The names of those two, if they are known.
  std::string layout;        ///< The column layout, if napgnn wrote them.
  const char* advice = "name that file, and the other with --node-table";  ///< For a doubt about the edges.
};

/// Finds the edge table and the node table among them, and reads both.
Dataset read_tables(const TableSet& tables, const ReadOptions& options, const Notify& notify);

/// The tables of a folder or an archive. Plain text files count only beside others, or under telling names.
std::vector<std::string> table_names(const Input& input);

/// One of the input's files, in whichever of those formats it has.
TextFile open_table(const Input& input, const std::string& name);

/// The file ReadOptions::node_table.
TextFile open_node_table(const ReadOptions& options);

/// Those of `names` that sound like a table of nodes.
std::vector<std::string> node_tables(const std::vector<std::string>& names);

}  // namespace napgnn
