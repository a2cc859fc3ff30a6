#pragma once

// Typed graphs: a column of Role::kType gives each node its type, and another each edge its relation.

#include <array>
#include <unordered_map>

#include "core/options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

inline constexpr const char* kNodeTypeName = "node_type";
inline constexpr const char* kRelationName = "relation";

/// Null if there is none.
const Column* find_types(const std::vector<Column>& columns);

inline bool is_typed(const Dataset& data) {
  return find_types(data.node_columns) != nullptr || find_types(data.edge_columns) != nullptr;
}

/// Empty if `types` is null, or the row has none.
const std::string& type_at(const Column* types, int64_t row);

/// TYPE:ID, or with no type just the id.
std::string typed_id(std::string_view type, std::string_view id);

/// A node's id within its type.
std::string own_id(const Dataset& data, int64_t node);

/// The types in whose rows the column has any value. Empty if that is all of them, or `types` is null.
std::vector<std::string> owning_types(const Column& column, const Column* types);

/// Whether each of `count` rows has one of those types. With no owners, all do.
std::vector<bool> owned_rows(const std::vector<std::string>& owners, const Column* types, int64_t count);

/// Finds nodes by the ids that users give.
class NodesById {
 public:
  explicit NodesById(const Dataset& data);

  /// The id may have its type before it, or stand alone. Negative if there is no such node, or if `type` is
  /// empty and several types have the id.
  int32_t find(const std::string& type, const std::string& id) const;

 private:
  std::unordered_map<std::string, int32_t> typed_, bare_;
};

/// Gives the sources one type and the targets another. A node that is both becomes two, and the new ones come
/// last. The node columns stay with the type that the node table lists.
void separate_ends(Dataset& data, const std::array<std::string, 2>& types);

/// 2 if the columns need what version 1 of the formats of data sets lacks: types, or a label of edges.
int least_format_version(const Dataset& data);

}  // namespace napgnn
