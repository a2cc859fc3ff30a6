#pragma once

// Options that list columns, as in --features "age,word*".

#include "core/options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

struct ListedColumn {
  Column* column;
  std::vector<Column>* owner;
};

/// The columns that the option lists, among those of `units` ("node", "edge", "graph"). "word*" is every
/// column that starts so, but the label and the weight. Throws if one is not there.
std::vector<ListedColumn> listed_columns(Dataset& data, const Options& options, const char* option,
                                         const std::vector<std::string>& units);

/// In a typed graph, makes each COLUMN in the options' lists TYPE.COLUMN, for every type that has it.
void add_type_names(const Dataset& data, Options& options);

/// Whether the option lists a column of that name.
bool lists_column(const Options& options, const char* option, const std::string& name);

/// Invalidates every pointer to a column.
void remove_columns(const std::vector<ListedColumn>& listed);

/// Throws a UsageError, naming `flag`, unless it holds one value a row.
void require_single(const Column& column, const char* flag);

}  // namespace napgnn
