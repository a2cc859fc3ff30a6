#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "datasets/graph/plan.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

// A model finds its columns by name, so formats that name none themselves share these.
inline constexpr const char* kFeaturesName = "x";
inline constexpr const char* kLabelName = "y";
inline constexpr const char* kWeightName = "weight";

/// Starts the names of the categorical columns that a matrix of category numbers becomes, as in OGB.
inline constexpr const char* kCodePrefix = "code_";

/// Of Dataset::settings: the metric by which a benchmark is scored.
inline constexpr const char* kUsualMetricKey = "usual_metric";

/// As files spell them, in the order of Role.
const std::vector<std::string>& role_names();

/// One of the three kinds of thing that have columns.
struct Unit {
  const char* name;
  std::vector<Column> Dataset::*columns;
};

inline constexpr std::array<Unit, 3> kUnits = {
    {{"node", &Dataset::node_columns}, {"edge", &Dataset::edge_columns}, {"graph", &Dataset::graph_columns}}};

inline bool is_input(const Column& column) {
  return column.role == Role::kFeature || column.role == Role::kType;
}

inline constexpr int64_t kNewRow = -1;

/// Replaces the rows of `column` by those listed. A kNewRow has weight 1, a missing code, or else `fill`.
void select_rows(Column& column, const std::vector<int64_t>& rows, float fill = 0);

/// The width of the feature columns: categories count as one-hot, except for a code column, and for dates and
/// amounts.
int64_t feature_width(const std::vector<Column>& columns);

/// Whether every number is 0, 1 or missing.
bool holds_only_flags(const std::vector<float>& numbers);

int64_t count_missing(const Column& column);

/// A value of a column of width 1, as text. Empty if it is missing.
std::string value_text(const Column& column, int64_t row);

/// A column of width 1 as categories. 1 and 1.0 are the same one.
Column as_categories(const Column& column);

/// Throws, naming `where`, if a category is no number. "true" and "false" are 1 and 0.
Column as_numbers(const Column& column, std::string_view where);

/// Gives category i the name `names[i]`. Those with one name merge, and an empty name makes a value missing.
void rename_categories(Column& column, const std::vector<std::string>& names);

/// For true, yes, y and 1 and their opposites, in any letter case.
std::optional<bool> truth_of(std::string_view text);

/// Whether the categories are spellings of true and of false, and nothing else.
bool is_two_valued(const std::vector<std::string>& categories);

/// The same for all spellings of a truth value.
std::string truth_key(std::string_view text);

/// Merges categories that differ only in letter case, surrounding spaces or the way to say true or false,
/// under their commonest spelling.
void merge_spellings(Column& column);

void drop_unused_categories(Column& column);

/// The columns' numbers side by side.
Column join_numbers(std::string name, Role role, const std::vector<const Column*>& columns);

/// The column of that name, or else the one that has it in another letter case. Null if there is none.
Column* find_column(std::vector<Column>& columns, std::string_view name);

/// Removes and returns the column of exactly that name.
std::optional<Column> take_column(std::vector<Column>& columns, std::string_view name);

/// Null if there is none.
const Column* find_weight(const Dataset& data);

/// Gives `column` that role, and missing values the weight 1.
void make_weight(Column& column, const std::string& place, const Notify& notify);

/// Why a model could not learn from the column, or nothing if it could.
std::string unfit_as_input(const Column& column);

/// Whether the only reason is that its text has too many different values.
bool is_free_text(const Column& column);

/// Roles for the node or edge columns of a file that gives none, by the rules of docs/own-data.md.
void guess_roles(std::vector<Column>& columns, bool on_edges, const std::string& place, const Notify& notify);

/// The id of a node or graph, given Dataset::node_ids or graph_ids.
inline std::string id_at(const std::vector<std::string>& ids, int64_t row) {
  return ids.empty() ? std::to_string(row) : ids[row];
}

/// The node with that id, or else the one that has that text in a column. Throws a UsageError if there is
/// none.
int64_t node_named(const Dataset& data, const std::string& name);

/// The rows from `first` to `end` in the order of their ids, in which 2 comes before 10.
std::vector<int64_t> id_order(const std::vector<std::string>& ids, int64_t first, int64_t end);

/// Whether every id is written as a plain integer.
bool are_integers(const std::vector<std::string>& ids);

/// Whether the ids are `first`, `first` + 1 and so on.
bool ids_count_from(const std::vector<std::string>& ids, int64_t first);

/// Clears ids that are 0, 1, 2 ..., which is what no ids means.
inline void drop_plain_ids(std::vector<std::string>& ids) {
  if (ids_count_from(ids, 0)) ids.clear();
}

/// The values of a column of width 1 if none is missing or repeated, and otherwise nothing.
std::vector<std::string> as_ids(const Column& column);

}  // namespace napgnn
