#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/table/conventions.hpp"
#include "datasets/formats/table/look_alikes.hpp"
#include "datasets/formats/table/matrix.hpp"
#include "datasets/formats/table/pair_reader.hpp"
#include "datasets/formats/table/python_dictionary.hpp"
#include "datasets/formats/table/survey.hpp"
#include "datasets/formats/table/table_files.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn {
namespace {

using Names = TableStart::Names;

bool is_number(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  return parse_number(text).has_value();
}

/// Whether the column is a word in the first row and a number in the others.
bool word_above_numbers(const std::vector<TableStart::Row>& rows, size_t column) {
  if (is_number(rows[0].fields[column]) || spells_missing(rows[0].fields[column])) return false;
  int64_t numbers = 0;
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    if (column >= row->fields.size() || spells_missing(row->fields[column])) continue;
    if (!is_number(row->fields[column])) return false;
    ++numbers;
  }
  return numbers > 0;
}

/// Whether a later row has one of the first row's ends, which in triples lie in three columns.
bool first_ends_recur(const TableStart& table, size_t columns) {
  const Names& first = table.rows[0].fields;
  Records records = table.records();
  for (records.next(); records.next();) {
    for (size_t i = 0; i < std::min(records.fields().size(), columns); ++i) {
      if (records.fields()[i].text == first[0] || records.fields()[i].text == first[1]) return true;
      if (i == 0 && columns > 2 && first.size() > 2 && records.fields()[0].text == first[2]) return true;
    }
  }
  return false;
}

/// pandas calls columns 0, 1 and so on, after an index with no name.
bool has_numbered_columns(const TableStart& table) {
  const Names& first = table.rows[0].fields;
  const size_t skipped = first[0].empty() ? 1 : 0;
  for (size_t i = skipped; i < first.size(); ++i) {
    if (first[i] != std::to_string(i - skipped)) return false;
  }
  return skipped == 1 ||
         (table.rows.size() > 1 &&
          std::none_of(table.rows.begin() + 1, table.rows.end(), [](const TableStart::Row& row) {
            return is_number(row.fields[0]) || (row.fields.size() > 1 && is_number(row.fields[1]));
          }));
}

bool has_header(const TextFile& file, const TableStart& table, bool headed, const ReadOptions& options,
                const Notify& notify) {
  const Names& first = table.rows[0].fields;
  if (first.size() < 2) return false;
  const Names& trained = options.usual_endpoints;
  if (trained.size() == 2 &&
      std::max(find_name(first, trained[0]), find_name(first, trained[1])) < first.size())
    return true;
  const bool any_number = std::any_of(first.begin(), first.end(), is_number);
  if (usual_ends(first) && (headed || !any_number)) return true;
  if (options.follows_conventions() && has_numbered_columns(table)) return true;
  if (any_number || first.back().starts_with('{')) return false;
  if (first[0].empty()) return true;
  for (size_t i = 2; i < first.size(); ++i) {
    if (word_above_numbers(table.rows, i)) return true;
  }
  if (table.rows.size() == 1 || first_ends_recur(table, options.follows_conventions() ? 3 : 2)) return false;
  if (word_above_numbers(table.rows, 0) && word_above_numbers(table.rows, 1)) return true;
  if (headed && (options.plan_version < 2 || !names_ends(first))) {
    notify(
        concat(file.place_of(table.rows[0].position), ": ", excerpt(first[0]), " and ", excerpt(first[1]),
               " occur nowhere else, so the line is taken as a header; give --header no if it is an edge"));
  }
  return headed;
}

/// Says what the columns of a file with no header are, where their values show that.
void name_bare_columns(const TableStart& table, const Ends& ends, Names& names) {
  if (ends[0] + ends[1] == 2 && holds_triples(table)) names[1] = "relation";
  for (size_t i = std::max(ends[0], ends[1]) + 1; i < names.size(); ++i) {
    if (holds_unix_times(table, i) || mostly(table, i, is_date)) return void(names[i] = "time");
  }
}

/// Where senders and receivers are numbered apart, what keeps their ids apart.
std::array<std::string, 2> id_prefixes(const TableStart& table, const Ends& ends) {
  if (konect_says(table.comments, "bip")) return {"left", "right"};
  if (std::max(ends[0], ends[1]) >= table.id_spaces.size()) return {};
  const std::string &from = table.id_spaces[ends[0]], &to = table.id_spaces[ends[1]];
  if (from == to || from.empty() || to.empty()) return {};
  return {from + ":", to + ":"};
}

/// The columns that give the type of each end, as source_type does beside source.
std::optional<Ends> end_type_columns(const Names& names, const Ends& ends, const ReadOptions& options) {
  for (const auto& [source, target] : {std::pair(names[ends[0]], names[ends[1]]), {"source", "target"}}) {
    const Ends found = {find_name(names, source + "_type"), find_name(names, target + "_type")};
    if (!options.node_type.empty() && std::max(found[0], found[1]) < names.size()) return found;
  }
  return std::nullopt;
}

bool is_summary(const std::vector<Records::Field>& fields, const Ends& ends) {
  const size_t last = std::max(ends[0], ends[1]);
  return (last >= fields.size() || fields[last].text.empty()) && names_summary(fields[0].text);
}

/// Gephi gives each edge a Type.
void take_direction(Dataset& data, const std::string& place, const Notify& notify) {
  const Column* const type = find_column(data.edge_columns, "Type");
  if (type == nullptr || !type->categorical) return;
  std::set<std::string> words;
  for (const std::string& category : type->categories) words.insert(lower_case(category));
  if (words == std::set<std::string>{"directed", "undirected"})
    return notify(place + ": some edges are undirected; all are read as directed, and the column says which");
  if (words.size() != 1 || (!words.contains("directed") && !words.contains("undirected"))) return;
  data.directed = words.contains("directed");
  take_column(data.edge_columns, std::string(type->name));
}

}  // namespace

bool names_endpoints(const TextFile& file, const ReadOptions& options) {
  const auto is_header = [&options](const Names& names) {
    if (!options.endpoints.empty()) return std::count(names.begin(), names.end(), options.endpoints[1]) > 0;
    return options.plan_version >= 2 ? names_ends(names) : usual_ends(names).has_value();
  };
  return is_header(TableStart(file, options, is_header, [](const std::string& /*note*/) {}).rows[0].fields);
}

Dataset read_edge_table(const TextFile& file, bool headed, const ReadOptions& options, const Notify& notify,
                        const TextFile* node_table) {
  const bool known_bare = options.header.has_value() && !*options.header;
  const auto is_header = [&](const Names& names) {
    return !known_bare &&
           (headed && options.plan_version >= 2 ? names_ends(names) : usual_ends(names).has_value());
  };
  TableStart table(file, options, is_header, notify);
  const bool conventions = options.follows_conventions();
  std::string doubt;  // It would only distract from a refusal.
  const Notify hold = [&doubt](const std::string& note) { doubt = note; };
  if (conventions && options.endpoints.empty() && options.format != "edgelist") {
    if (std::optional<Dataset> matrix = read_if_matrix(file, table, notify)) return std::move(*matrix);
  }
  if (options.header && file.origin() != TextFile::Origin::kFrame
          ? *options.header
          : table.header_is_certain() || has_header(file, table, headed, options, hold)) {
    table.take_header();
  } else if (!known_bare) {
    table.take_commented_header();
  }
  if (conventions && !known_bare && starts_with_counts(table)) {
    notify(file.place_of(table.rows[0].position) +
           ": skipped as the numbers of nodes and edges; give --header no if it is an edge");
    table.skip_row();
  }
  if (conventions && options.endpoints.empty()) refuse_adjacency_list(file, table);
  if (table.width < 2) {
    file.fail_at(
        table.rows.empty() ? 0 : table.rows[0].position,
        "1 value where an edge needs two; if the values are separated in some rare way, give --delimiter");
  }
  const bool bare = table.header.empty();
  Names names = table.column_names();
  std::optional<TextFile> named_table;
  if (!options.node_table.empty() && options.endpoints.empty() && options.plan_version >= 2 &&
      names.size() > 2)
    node_table = &named_table.emplace(open_node_table(options));
  const Ends ends = choose_ends(file, table, node_table, options, notify);
  named_table.reset();
  table.expect_ids({ends[0], ends[1]});
  if (!doubt.empty()) notify(doubt);
  if (bare && table.delimiter == ' ' && table.width == 2) names.emplace_back();
  if (bare && names.size() > 2 && std::max(ends[0], ends[1]) == 1) {
    const auto weighs = [](const TableStart::Row& row) {
      return row.fields.size() > 2 && is_number(row.fields[2]);
    };
    if (table.width == 2 ||
        2 * std::count_if(table.rows.begin(), table.rows.end(), weighs) >= std::ssize(table.rows))
      names[2] = kWeightName;
  }
  if (bare && conventions) name_bare_columns(table, ends, names);
  const std::array<std::string, 2> prefixes =
      conventions ? id_prefixes(table, ends) : std::array<std::string, 2>();

  const std::optional<Ends> types = end_type_columns(names, ends, options);
  const auto is_of_an_end = [&](size_t i) {
    return i == ends[0] || i == ends[1] || (types && (i == (*types)[0] || i == (*types)[1]));
  };
  int64_t open_edges = 0;
  std::string first_open;

  GraphBuilder graph(file, GraphBuilder::Nodes::kImplied);
  if (table.rows.size() > 1) {
    const size_t sampled_bytes = table.rows.back().position - table.rows.front().position;
    graph.reserve_edges(file.text().size() / sampled_bytes * table.rows.size());
  }
  constexpr size_t kUnused = -1;
  std::vector<size_t> columns(names.size(), kUnused);
  for (size_t i = 0; !bare && i < names.size(); ++i) {
    if (!is_of_an_end(i)) columns[i] = graph.edges.column(names[i]);
  }
  std::optional<PairReader> pairs;
  if (table.width == 2 && ends == Ends{0, 1} && prefixes[0].empty())
    pairs.emplace(file, table.delimiter, graph);
  std::array<std::string, 2> storage;
  for (Records records = table.records();;) {
    if (pairs) pairs->take(records);
    if (!table.next_row(records)) break;
    const std::vector<Records::Field>& fields = records.fields();
    if (conventions && is_summary(fields, ends)) {
      notify(concat(file.place_of(records.position()), ": left out: the row ", excerpt(fields[0].text),
                    ", which sums up the others"));
      continue;
    }
    const bool dictionary =
        bare && fields.size() == 3 && !fields[2].quoted && fields[2].text.starts_with('{');
    // NetworkX leaves out the weight of an edge that has none.
    const bool optional_weight = bare && table.delimiter == ' ' && names.size() == 3 &&
                                 names[2] == kWeightName &&
                                 (fields.size() == 2 || (fields.size() == 3 && parse_number(fields[2].text)));
    if (!(dictionary || optional_weight) || std::max(ends[0], ends[1]) > 1) table.check_width(records);
    const bool is_open = fields[ends[0]].text.empty() || fields[ends[1]].text.empty();
    if (is_open && options.from_schema) {
      if (open_edges++ == 0) first_open = file.place_of(records.position());
      continue;
    }
    if (is_open)
      file.fail_at(records.position(), "the edge lacks its ",
                   fields[ends[0]].text.empty() ? "source" : "target");
    const auto id = [&](size_t end) -> std::string_view {
      const Records::Field& field = fields[ends[end]];
      if (conventions && !field.quoted && is_rounded_id(field.text))
        file.fail_at(records.position(), "the id ", excerpt(field.text),
                     " has lost digits, since a spreadsheet took it for a number; save that column as text");
      const std::string_view text = table.id(field, storage[end]);
      if (types) return storage[end] = typed_id(fields[(*types)[end]].text, text);
      return prefixes[end].empty() ? text : storage[end] = prefixes[end] + std::string(text);
    };
    const int64_t row = graph.add_edge(id(0), id(1), 0);
    if (dictionary) {
      read_python_dictionary(fields[2].text, file, records.position(), graph.edges, row);
      continue;
    }
    for (size_t i = 0; i < fields.size(); ++i) {
      if (is_of_an_end(i) || fields[i].text.empty()) continue;
      if (columns[i] == kUnused) columns[i] = graph.edges.column(names[i]);
      graph.edges.set(columns[i], row, table.cell(fields[i]), fields[i].text);
    }
  }
  graph.end_graph("", !says_undirected(table.comments));
  Dataset data = std::move(graph).finish(table.context(notify));
  if (open_edges > 0) {
    notify(concat(first_open, ": left out: ", counted(open_edges, "row"), ", from this one on, with no '",
                  names[ends[0]], "' or no '", names[ends[1]], "'"));
  }
  if (types) data.settings[kTypedIdsKey] = "true";
  take_direction(data, file.place(), notify);
  const std::string endpoints = concat(table.column_names()[ends[0]], ",", table.column_names()[ends[1]]);
  // The flag cannot spell a name that has a comma.
  if (options.plan_version >= 2 && std::count(endpoints.begin(), endpoints.end(), ',') == 1)
    data.settings["endpoints"] = endpoints;
  return data;
}

}  // namespace napgnn
