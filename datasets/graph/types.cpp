#include "datasets/graph/types.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/borrowed_numbers.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

bool has_value(const Column& column, int64_t row, std::vector<float>& numbers) {
  if (column.categorical) return column.codes[row] != kMissingCode;
  column.read_rows(row, 1, numbers.data());
  return !std::ranges::all_of(numbers, [](float value) { return std::isnan(value); });
}

/// 0 or 1: the end whose column has the name of the node table's ids, as movieId may.
std::optional<int> end_named_by_node_table(const Dataset& data) {
  const std::vector<std::string> ends = split_at(lower_case(value_of(data.settings, "endpoints")), ',');
  const auto named = std::ranges::find(ends, lower_case(value_of(data.settings, "id_column")));
  return named == ends.end() ? std::nullopt : std::optional(static_cast<int>(named - ends.begin()));
}

/// The end whose nodes have more values.
int end_with_columns(const Dataset& data, const std::vector<std::array<bool, 2>>& uses) {
  std::array<int64_t, 2> described = {};
  for (const Column& column : data.node_columns) {
    std::vector<float> numbers(column.width);
    for (int64_t node = 0; node < data.num_nodes(); ++node) {
      if (!has_value(column, node, numbers)) continue;
      if (uses[node][0] && uses[node][1]) {
        fail(data.source, "the id ", excerpt(id_at(data.node_ids, node)),
             " is a source and a target, and nothing shows which of them the node table describes; name its "
             "id "
             "column as the edge table names that end, or write a schema.json");
      }
      for (const int end : {0, 1}) described[end] += uses[node][end] ? 1 : 0;
    }
  }
  return described[0] > described[1] ? 0 : 1;
}

}  // namespace

const Column* find_types(const std::vector<Column>& columns) {
  const auto found = std::ranges::find(columns, Role::kType, &Column::role);
  return found == columns.end() ? nullptr : &*found;
}

const std::string& type_at(const Column* types, int64_t row) {
  static const std::string none;
  return types == nullptr || types->codes[row] == kMissingCode ? none : types->categories[types->codes[row]];
}

std::string typed_id(std::string_view type, std::string_view id) {
  return std::string(type).append(type.empty() ? "" : ":").append(id);
}

std::string own_id(const Dataset& data, int64_t node) {
  std::string id = id_at(data.node_ids, node);
  const std::string prefix = typed_id(type_at(find_types(data.node_columns), node), "");
  if (id.starts_with(prefix)) id.erase(0, prefix.size());
  return id;
}

std::vector<std::string> owning_types(const Column& column, const Column* types) {
  if (types == nullptr || types->name == column.name) return {};
  std::vector<bool> owns(types->categories.size());
  std::vector<float> numbers(column.width);
  for (int64_t row = 0; row < column.rows(); ++row) {
    const int32_t type = types->codes[row];
    if (type != kMissingCode && !owns[type]) owns[type] = has_value(column, row, numbers);
  }
  std::vector<std::string> owners;
  for (size_t type = 0; type < owns.size(); ++type) {
    if (owns[type]) owners.push_back(types->categories[type]);
  }
  if (owners.size() == owns.size()) owners.clear();
  return owners;
}

std::vector<bool> owned_rows(const std::vector<std::string>& owners, const Column* types, int64_t count) {
  std::vector<bool> owned(count, true);
  if (owners.empty() || types == nullptr) return owned;
  std::vector<bool> owns;
  for (const std::string& type : types->categories)
    owns.push_back(std::ranges::any_of(owners, [&](const auto& one) { return folded(one) == folded(type); }));
  for (int64_t row = 0; row < count; ++row)
    owned[row] = types->codes[row] != kMissingCode && owns[types->codes[row]];
  return owned;
}

NodesById::NodesById(const Dataset& data) {
  const Column* const types = find_types(data.node_columns);
  for (int32_t node = 0; node < data.num_nodes(); ++node) {
    const std::string id = own_id(data, node);
    typed_.emplace(typed_id(type_at(types, node), id), node);
    if (types == nullptr) continue;
    if (const auto [entry, is_new] = bare_.emplace(id, node); !is_new) entry->second = -1;
  }
}

int32_t NodesById::find(const std::string& type, const std::string& id) const {
  if (const auto found = typed_.find(typed_id(type, id)); found != typed_.end()) return found->second;
  const auto& others = type.empty() ? bare_ : typed_;
  const auto found = id.starts_with(typed_id(type, "")) ? others.find(id) : others.end();
  return found == others.end() ? -1 : found->second;
}

void separate_ends(Dataset& data, const std::array<std::string, 2>& types) {
  if (data.num_graphs() != 1) fail(data.source, "--end-types needs a single graph");
  std::vector<std::array<bool, 2>> uses(data.num_nodes());
  for (int64_t e = 0; e < data.num_edges(); ++e) uses[data.src[e]][0] = uses[data.dst[e]][1] = true;
  const std::optional<int> named = end_named_by_node_table(data);
  const int listed = named ? *named : end_with_columns(data, uses);
  std::vector<int64_t> rows(data.num_nodes());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::string> ids(rows.size());
  std::vector<std::string> node_types(rows.size());
  std::vector<int32_t> as_other(rows.begin(), rows.end());
  for (int64_t node = 0; node < data.num_nodes(); ++node) {
    const bool is_listed =
        uses[node][listed] || (named && !data.node_lines.empty() && data.node_lines[node] > 0);
    const bool splits = is_listed && uses[node][1 - listed];
    node_types[node] = types[uses[node][1 - listed] && !splits ? 1 - listed : listed];
    ids[node] = typed_id(node_types[node], id_at(data.node_ids, node));
    if (!splits) continue;
    as_other[node] = static_cast<int32_t>(rows.size());
    rows.push_back(kNewRow);
    ids.push_back(typed_id(node_types.emplace_back(types[1 - listed]), id_at(data.node_ids, node)));
  }
  for (int32_t& node : listed == 0 ? data.dst : data.src) node = as_other[node];
  own_numbers(data);
  for (Column& column : data.node_columns) select_rows(column, rows, NAN);
  if (!data.node_lines.empty()) data.node_lines.resize(rows.size());
  data.node_offsets.back() = std::ssize(rows);
  data.node_ids = std::move(ids);
  data.node_columns.push_back(Column::of_text(kNodeTypeName, Role::kType, node_types));
}

int least_format_version(const Dataset& data) {
  return is_typed(data) || std::ranges::any_of(data.edge_columns, &Column::is_label) ? 2 : 1;
}

}  // namespace napgnn
