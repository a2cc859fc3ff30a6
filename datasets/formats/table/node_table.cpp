#include <cmath>
#include <numeric>

#include "datasets/formats/common/node_index.hpp"
#include "datasets/formats/table/conventions.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/types.hpp"
#include "datasets/transforms/transforms.hpp"

namespace napgnn {
namespace {

/// Finds the nodes of a data set by id.
class NodeFinder {
 public:
  explicit NodeFinder(const Dataset& data) : index_(8 * data.num_nodes()) {
    for (const std::vector<int32_t>* ends : {&data.src, &data.dst}) {
      const std::string id = ends->empty() ? "" : id_at(data.node_ids, ends->front());
      if (id.find(':') != id.npos) spaces_.insert(id.substr(0, id.find(':')));
    }
    for (int64_t node = 0; node < data.num_nodes(); ++node) {
      if (index_.declare(index_.key(id_at(data.node_ids, node))) != node)
        fail(data.source, "the node id ", excerpt(data.node_ids[node]),
             " is repeated, so no table can be joined");
    }
  }

  /// Negative if there is none.
  int64_t find(std::string_view id) { return index_.find(index_.key(id)); }

  /// The id that a field of that column stands for. It is valid until the next call.
  std::string_view id_of(const TableStart& table, size_t column, const Records::Field& field) {
    if (column < table.id_spaces.size() && spaces_.contains(table.id_spaces[column]))
      return storage_ = concat(table.id_spaces[column], ":", field.text);
    return find(field.text) >= 0 ? field.text : table.id(field, storage_);
  }

  /// An unknown id gets the next number.
  int64_t add(std::string_view id) { return index_.declare(index_.key(id)); }

 private:
  NodeIndex index_;
  std::set<std::string> spaces_;  ///< What stands before a colon in the first edge's ids.
  std::string storage_;
};

/// The column that names the most different nodes, unless one that names any is called "id".
size_t choose_id_column(const TextFile& file, const TableStart& table, const TableStart::Names& names,
                        const ReadOptions& options, NodeFinder& finder) {
  if (const size_t given = given_id_column(names, options); given < names.size()) return given;
  if (!options.id_column.empty())
    fail(file.place(), "it has no column '", options.id_column, "' for ",
         options.from_schema ? "schema.json" : "--id-column", ", only ", short_list(names));
  std::vector<std::set<int64_t>> matches(names.size());
  for (const TableStart::Row& row : table.rows) {
    for (size_t i = 0; i < std::min(names.size(), row.fields.size()); ++i) {
      if (const int64_t node = finder.find(finder.id_of(table, i, {row.fields[i]})); node >= 0)
        matches[i].insert(node);
    }
  }
  const auto rank = [&](size_t i) {
    const bool any = !matches[i].empty();
    return std::tuple(any, is_id_name(names[i]), !names[i].starts_with("unnamed"), matches[i].size());
  };
  size_t best = 0;
  for (size_t i = 1; i < names.size(); ++i) best = rank(i) > rank(best) ? i : best;
  return best;
}

/// A firm may be called Total, and a true total is at least as large as each of its parts.
bool is_too_small_for_a_sum(const TableStart& table, const std::vector<Records::Field>& fields) {
  if (lower_case(fields[0].text).starts_with("average")) return false;
  bool any = false;
  for (size_t i = 1; i < fields.size(); ++i) {
    if (fields[i].text.empty()) return false;
    const double value = parse_number(fields[i].text).value_or(NAN);
    if (std::isnan(value)) continue;
    const auto holds = [&](const auto& test) {
      return std::any_of(table.rows.begin(), table.rows.end(), [&](const TableStart::Row& row) {
        return i < row.fields.size() && test(parse_number(row.fields[i]).value_or(0));
      });
    };
    if (holds([](double part) { return part < 0; }) || !holds([value](double part) { return part > value; }))
      return false;
    any = true;
  }
  return any;
}

}  // namespace

std::vector<Column> join_node_table(Dataset& data, const TextFile& file, const ReadOptions& options,
                                    const Notify& notify) {
  const auto has_id = [](const TableStart::Names& names) {
    return std::any_of(names.begin(), names.end(), is_id_name);
  };
  TableStart table(file, options, has_id, notify);
  NodeFinder finder(data);
  const TableStart::Row& first = table.rows[0];
  if (table.header_is_certain() || has_id(first.fields) ||
      (finder.find(first.fields[0]) < 0 && !parse_number(first.fields[0]))) {
    table.take_header();
  } else {
    table.take_commented_header();
  }
  const TableStart::Names names = table.column_names();
  const size_t id_column = choose_id_column(file, table, names, options, finder);
  table.expect_ids({id_column});

  const size_t type_column =
      data.settings.erase(kTypedIdsKey) > 0 ? find_name(names, options.node_type) : names.size();
  Attributes attributes("node");
  for (size_t i = 0; i < names.size(); ++i) {
    if (i != id_column) attributes.column(names[i]);
  }
  const int64_t before = data.num_nodes();
  std::vector<int64_t> nodes;  // Of each row. New nodes count on from `before`.
  std::vector<bool> listed(before);
  std::vector<std::string> new_ids;
  std::vector<int64_t> lines;  // Of each row.
  size_t counted_to = 0;
  for (Records records = table.records(); table.next_row(records);) {
    const std::string_view opening = records.fields()[0].text;
    if (options.follows_conventions() && names_summary(opening) && finder.find(opening) < 0 &&
        !is_too_small_for_a_sum(table, records.fields()) &&
        (id_column == 0 || id_column >= records.fields().size() ||
         records.fields()[id_column].text.empty())) {
      notify(concat(file.place_of(records.position()), ": left out: the row ", excerpt(opening),
                    ", which sums up the others"));
      continue;
    }
    table.check_width(records);
    std::string id(finder.id_of(table, id_column, records.fields()[id_column]));
    if (id.empty())
      file.fail_at(records.position(), "the id, in the column '", names[id_column], "', is empty");
    if (type_column < names.size()) id = typed_id(records.fields()[type_column].text, id);
    const int64_t node = finder.add(id);
    if (node == std::ssize(listed)) {
      if (data.num_graphs() > 1) file.fail_at(records.position(), "no graph has the node ", excerpt(id));
      listed.push_back(false);
      new_ids.emplace_back(id);
    }
    if (listed[node]) file.fail_at(records.position(), "the id ", excerpt(id), " is repeated");
    listed[node] = true;
    for (size_t i = 0; i < names.size(); ++i) {
      const Records::Field& field = records.fields()[i];
      if (i == id_column || field.text.empty()) continue;
      attributes.set(i - (i > id_column ? 1 : 0), std::ssize(nodes), table.cell(field), field.text);
    }
    nodes.push_back(node);
    lines.push_back((lines.empty() ? 1 : lines.back()) +
                    file.count_line_ends(counted_to, records.position()));
    counted_to = records.position();
  }
  if (before > 0 && nodes.size() == new_ids.size()) {
    fail(file.place(), "no id in its column '", names[id_column],
         "' is a node of the edges, which have ids such as ", excerpt(id_at(data.node_ids, 0)),
         "; give --id-column if the ids are in another column");
  }
  std::vector<Column> columns = std::move(attributes).finish(std::ssize(nodes), table.context(notify));

  std::vector<int64_t> rows(nodes.size());  // For each node as it will be, its row of the table.
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::string> absent;
  for (int64_t node = 0; node < before; ++node) {
    if (listed[node]) continue;
    absent.push_back(excerpt(id_at(data.node_ids, node)));
    nodes.push_back(node);
    rows.push_back(kNewRow);
  }
  if (!absent.empty()) {
    notify(concat(file.place(), ": it has no row for ", counted(std::ssize(absent), "node"),
                  ", whose values are missing: ", short_list(absent)));
  }
  if (data.num_graphs() > 1) {
    const std::vector<int64_t> by_row = rows;
    for (size_t i = 0; i < nodes.size(); ++i) rows[nodes[i]] = by_row[i];
  } else {
    std::vector<std::string> ids(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
      ids[i] = nodes[i] < before ? id_at(data.node_ids, nodes[i]) : new_ids[nodes[i] - before];
      if (nodes[i] >= before) nodes[i] = kNewRow;
    }
    select_nodes(data, nodes, {0, std::ssize(nodes)});
    drop_plain_ids(data.node_ids = std::move(ids));
  }
  for (Column& column : columns) select_rows(column, rows, NAN);
  data.node_table = file.place();
  data.node_lines.clear();
  for (const int64_t row : rows) data.node_lines.push_back(row == kNewRow ? 0 : lines[row]);
  if (options.plan_version >= 2) data.settings["id_column"] = names[id_column];
  return columns;
}

}  // namespace napgnn
