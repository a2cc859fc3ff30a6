#include "datasets/formats/table/tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/csv.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/formats/common/node_index.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/transforms/transforms.hpp"

namespace napgnn {
namespace {

using Row = TableStart::Row;

constexpr size_t kSampledRows = 1000;
constexpr size_t kMostTitleRows = 10;

bool starts_with_number(const Row& row) { return parse_number(row.fields[0]).has_value(); }

size_t usual_width(const std::vector<Row>& rows) {
  std::map<size_t, int64_t> counts;
  size_t width = 0;
  for (const Row& row : rows) {
    if (++counts[row.width] >= counts[width]) width = row.width;
  }
  return width;
}

size_t count_title_rows(const std::vector<Row>& rows, size_t width, char delimiter,
                        const std::function<bool(const TableStart::Names&)>& is_header) {
  const size_t limit = std::min(kMostTitleRows, rows.size() - 1);
  for (size_t i = 0; i <= limit && !(rows[i].width == width && starts_with_number(rows[i])); ++i) {
    if (rows[i].width == width && is_header(rows[i].fields)) return i;
  }
  size_t count = 0;
  for (; count < limit && !starts_with_number(rows[count]); ++count) {
    const bool lone = rows[count].fields.size() == 1 && width > 1;
    const bool prose = delimiter == ' ' && rows[count].width != width && starts_with_number(rows.back());
    if (!lone && !prose) break;
  }
  return count;
}

bool is_id_name(std::string_view name) {
  std::string word = lower_case(name);
  std::erase_if(word, [](char letter) { return !is_letter(letter); });
  return word == "id" || word == "node" || word == "nodeid" || word == "idid" || word == "vertex";
}

/// Finds the nodes of a data set by id.
class NodeFinder {
 public:
  explicit NodeFinder(const Dataset& data) : index_(8 * data.num_nodes()) {
    for (int64_t node = 0; node < data.num_nodes(); ++node) {
      if (index_.declare(index_.key(id_at(data.node_ids, node))) != node)
        fail(data.source, "the node id ", excerpt(data.node_ids[node]),
             " is repeated, so no table can be joined");
    }
  }

  /// Negative if there is none.
  int64_t find(std::string_view id) { return index_.find(index_.key(id)); }

  /// An unknown id gets the next number.
  int64_t add(std::string_view id) { return index_.declare(index_.key(id)); }

 private:
  NodeIndex index_;
};

/// The column that names the most different nodes, unless one that names any is called "id".
size_t choose_id_column(const TextFile& file, const TableStart& table, const TableStart::Names& names,
                        const ReadOptions& options, NodeFinder& finder) {
  if (const size_t given = given_id_column(names, options); given < names.size()) return given;
  if (!options.id_column.empty())
    fail(file.place(), "it has no column '", options.id_column, "' for --id-column, only ",
         short_list(names));
  std::vector<std::set<int64_t>> matches(names.size());
  for (const Row& row : table.rows) {
    for (size_t i = 0; i < std::min(names.size(), row.fields.size()); ++i) {
      if (const int64_t node = finder.find(row.fields[i]); node >= 0) matches[i].insert(node);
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

}  // namespace

TableStart::TableStart(const TextFile& file, const ReadOptions& options,
                       const std::function<bool(const Names&)>& is_header, const Notify& notify)
    : file_(file) {
  const std::string opening = lower_case(trimmed(file.text().substr(0, 200)));
  for (const char* tag : {"<!doctype", "<html", "<?xml", "<head", "<body", "<!--"}) {
    if (opening.starts_with(tag))
      fail(file.place(), "the content is an HTML page or otherwise not an edge list or table");
  }
  if (opening.starts_with("version https://git-lfs"))
    fail(file.place(), "it is a Git LFS pointer, not the data");
  delimiter = options.delimiter != 0 ? options.delimiter : choose_delimiter(file, start_);
  for (Records sample(file, delimiter, start_, true); rows.size() < kSampledRows && sample.next();) {
    if (sample.is_comment()) {
      if (rows.empty()) comments.emplace_back(sample.fields()[0].text);
      continue;
    }
    Row& row = rows.emplace_back(Row{{}, sample.position(), sample.fields().size()});
    for (const Records::Field& field : sample.fields()) row.fields.emplace_back(field.text);
    while (row.fields.back().empty()) row.fields.pop_back();
    if (sample.fault() != nullptr) file.fail_at(sample.position(), sample.fault());
  }
  if (rows.empty()) fail(file.place(), "the file is empty, but for blank lines and comments");
  width = usual_width(rows);
  if (const size_t titles = count_title_rows(rows, width, delimiter, is_header)) {
    notify(concat(file.place_of(rows[0].position),
                  ": skipped as a title: ", excerpt(join(rows[0].fields, " ")),
                  titles > 1 ? " and " + counted(static_cast<int64_t>(titles) - 1, "more line") : ""));
    rows.erase(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(titles));
  }
  start_ = rows[0].position;
  width = usual_width(rows);
  // Columns at the end that are empty throughout are a spreadsheet's padding.
  size_t filled = 0;
  for (const Row& row : rows) filled = std::max(filled, row.fields.size());
  width = std::min(width, filled);
}

void TableStart::take_header() {
  header = std::move(rows[0].fields);
  width = std::max(header.size(), std::min(width, rows[0].width));
  header.resize(width);
  rows.erase(rows.begin());
  header_is_row_ = true;
}

void TableStart::take_commented_header() {
  if (comments.empty() || delimiter == ' ' || delimiter == '\t') return;
  const TextFile line(comments.back().substr(1), file_.place());
  Records names(line, delimiter, 0, false);
  if (!names.next() || names.fields().size() != width) return;
  for (const Records::Field& field : names.fields()) header.emplace_back(field.text);
}

Records TableStart::records() const {
  // In a table with a header, "#tag" may well be a name.
  Records all(file_, delimiter, start_, delimiter == ' ' || !header_is_row_);
  if (header_is_row_) all.next();
  return all;
}

bool TableStart::next_row(Records& records) const {
  while (records.next()) {
    const char first = file_.text()[records.position()];
    if (records.is_comment() || ((first == '#' || first == '%') && records.fields().size() != width))
      continue;
    if (records.fault() != nullptr) file_.fail_at(records.position(), records.fault());
    if (!header_is_row_) return true;
    for (Records::Field& field : records.fields()) field.text = unguard_formula(field.text);
    return true;
  }
  return false;
}

void TableStart::check_width(Records& records) const {
  std::vector<Records::Field>& fields = records.fields();
  while (fields.size() > width && fields.back().text.empty()) fields.pop_back();
  if (fields.size() == width) return;
  file_.fail_at(records.position(), counted(std::ssize(fields), "value"), " where ", width,
                width == 1 ? " was" : " were", " expected; if '",
                delimiter == '\t' ? "\\t" : std::string(1, delimiter),
                "' is not what separates them, give --delimiter");
}

TableStart::Names TableStart::column_names() const {
  Names names(width);
  std::set<std::string> taken;
  for (size_t i = 0; i < width; ++i) {
    names[i] = header.empty() ? concat("column_", i + 1) : std::string(unguard_formula(trimmed(header[i])));
    if (names[i].empty() || names[i].starts_with("Unnamed: ")) names[i] = concat("unnamed_", i + 1);
    while (!taken.insert(names[i]).second) names[i] += concat("_", i + 1);
  }
  return names;
}

Attributes::Context TableStart::context(const ReadOptions& options, const Notify& notify) const {
  return {file_.place(), options, notify, delimiter == ';', [this](int64_t row) {
            Records all = records();
            while (next_row(all) && row > 0) --row;
            return file_.place_of(all.position());
          }};
}

size_t find_name(const TableStart::Names& names, std::string_view wanted) {
  const auto same = [lower = lower_case(wanted)](const std::string& name) {
    return lower_case(name) == lower;
  };
  return std::find_if(names.begin(), names.end(), same) - names.begin();
}

size_t given_id_column(const TableStart::Names& names, const ReadOptions& options) {
  return find_name(names, options.id_column.empty() ? options.usual_id_column : options.id_column);
}

TextFile open_node_table(const ReadOptions& options) {
  Input input(options.node_table, options.files_read, options.encoding);
  if (input.chosen().empty() && input.names().size() == 1) input.choose(input.names()[0]);
  return open_text(input);
}

std::vector<Column> join_node_table(Dataset& data, const TextFile& file, const ReadOptions& options,
                                    const Notify& notify) {
  const auto has_id = [](const TableStart::Names& names) {
    return std::any_of(names.begin(), names.end(), is_id_name);
  };
  TableStart table(file, options, has_id, notify);
  NodeFinder finder(data);
  const Row& first = table.rows[0];
  if (has_id(first.fields) || (finder.find(first.fields[0]) < 0 && !starts_with_number(first))) {
    table.take_header();
  } else {
    table.take_commented_header();
  }
  const TableStart::Names names = table.column_names();
  const size_t id_column = choose_id_column(file, table, names, options, finder);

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
    table.check_width(records);
    const std::string_view id = records.fields()[id_column].text;
    if (id.empty())
      file.fail_at(records.position(), "the id, in the column '", names[id_column], "', is empty");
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
      attributes.set(i - (i > id_column ? 1 : 0), std::ssize(nodes),
                     field.quoted ? Cell::kQuotedField : Cell::kField, field.text);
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
  std::vector<Column> columns =
      std::move(attributes).finish(std::ssize(nodes), table.context(options, notify));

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
