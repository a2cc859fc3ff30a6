#include "datasets/formats/table/look_alikes.hpp"

#include "datasets/formats/table/conventions.hpp"
#include "datasets/formats/table/survey.hpp"

namespace napgnn {
namespace {

bool has_any_word(const std::string& name, std::initializer_list<std::string_view> wanted) {
  const TableStart::Names words = words_of(name);
  return std::find_first_of(words.begin(), words.end(), wanted.begin(), wanted.end()) != words.end();
}

bool names_a_node(const std::string& name) {
  return has_any_word(name, {"id", "node", "vertex", "parent", "child", "manager", "boss", "supervisor",
                             "friend", "neighbor", "neighbour", "next", "previous", "ref", "partner"});
}

/// Whether two columns could be the ends of edges, in a table whose column `key` names each row.
bool could_be_ends(const TableStart& table, const std::vector<Survey>& values, Ends pair, size_t key,
                   bool key_is_id) {
  const TableStart::Names& names = table.header;
  const auto [i, j] = pair;
  const auto differs = [&](const TableStart::Row& row) {
    return std::max(pair[0], pair[1]) < row.fields.size() && row.fields[pair[0]] != row.fields[pair[1]];
  };
  if (!may_hold_ids(table, i) || !may_hold_ids(table, j) ||
      2 * std::count_if(table.rows.begin(), table.rows.end(), differs) < std::ssize(table.rows))
    return false;
  const size_t shared = values[i].shared_with(values[j]);
  const size_t fewer = std::min(values[i].distinct.size(), values[j].distinct.size());
  const bool both_named = names_a_node(names[i]) && names_a_node(names[j]);
  if (i != key)
    return both_named ||
           (i == key + 1 && j == key + 2 &&
            (values[i].numbers ? 2 : 5) * shared >= std::max<size_t>(fewer, table.width == 3 ? 1 : 4) &&
            !(values[i].numbers && has_any_word(names[i], {"x", "age", "label", "class"})));
  // Small numbers are ids by accident.
  if (values[j].numbers && key_is_id && !both_named) return false;
  return (shared > 0 && 5 * shared >= fewer) || (names_a_node(names[j]) && !has_any_word(names[j], {"id"})) ||
         (both_named && !is_id_name(names[i]));
}

bool opens_bracket(const std::string& text) {
  return (text.starts_with('(') && text.find(')') == text.npos) ||
         (text.starts_with('[') && text.find(']') == text.npos);
}

/// Such as 00260622, which is an id and no amount.
bool holds_padded_numbers(const TableStart& table, size_t column) {
  return mostly(table, column, [](const std::string& text) {
    return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  });
}

/// Whether the receivers and the column after them are mostly zeros and ones, as the cells of a matrix are.
bool ends_are_cells(const TableStart& table, size_t receivers) {
  constexpr size_t kFewCounts = 12;
  const auto is_flag = [](const std::string& text) {
    return parse_number(text) == 0 || parse_number(text) == 1;
  };
  const auto has_zero = [&](const TableStart::Row& row) {
    return receivers + 1 < row.fields.size() && parse_number(row.fields[receivers + 1]) == 0;
  };
  const size_t next = receivers + 1;
  return table.width > 3 && table.rows.size() > 2 && mostly(table, receivers, is_flag) &&
         mostly(table, next, is_flag) && std::any_of(table.rows.begin(), table.rows.end(), has_zero) &&
         survey(table, {receivers}, kMostSurveyedRows)[receivers].distinct.size() <= kFewCounts;
}

/// Whether each first word nearly always has the same second word after it, as a first name has.
bool first_words_go_together(const TableStart& table) {
  std::set<std::string> firsts;
  std::set<std::pair<std::string, std::string>> pairs;
  for (const TableStart::Row& row : table.rows) {
    firsts.insert(row.fields[0]);
    pairs.emplace(row.fields[0], row.fields.size() > 1 ? row.fields[1] : "");
  }
  return 2 * pairs.size() <= table.rows.size() && 4 * pairs.size() <= 5 * firsts.size();
}

/// Each row starts with another node, and the rows differ in length.
bool is_adjacency_list(const TableStart& table) {
  if (mostly(table, 0, [](const std::string& text) { return text.ends_with(':'); })) return true;
  std::set<std::string> firsts;
  std::map<size_t, size_t> lengths;
  for (const TableStart::Row& row : table.rows) {
    if (!firsts.insert(row.fields[0]).second || row.fields.back().starts_with('{')) return false;
    ++lengths[row.fields.size()];
  }
  const auto lists_nodes = [&](const TableStart::Row& row) {
    const TableStart::Names items = split_at(row.fields.back(), ',');
    return row.fields.size() == 2 && items.size() > 1 &&
           std::all_of(items.begin(), items.end(),
                       [&](const std::string& item) { return firsts.contains(std::string(trimmed(item))); });
  };
  if (std::any_of(table.rows.begin(), table.rows.end(), lists_nodes)) return true;
  // Rows of two and of three values may also be edges of which some have a weight.
  const auto ends_with_node = [&](const TableStart::Row& row) {
    return row.fields.size() < 3 || firsts.contains(row.fields.back());
  };
  return lengths.size() > 2 ||
         (lengths.size() == 2 && lengths.rbegin()->first > 2 && lengths.rbegin()->second > 1 &&
          std::all_of(table.rows.begin(), table.rows.end(), ends_with_node));
}

}  // namespace

void refuse_node_table(const TextFile& file, const TableStart& table) {
  const TableStart::Names& names = table.header;
  if (names.empty() || table.rows.size() < 2 || suggests_ends(names)) return;
  const Columns columns = first_columns(table.width);
  const std::vector<Survey> values = survey(table, columns, kMostSurveyedRows);
  size_t key = std::find_if(names.begin(), names.end(), is_id_name) - names.begin();
  if (key >= columns.size())
    key = (names[0].empty() || lower_case(names[0]).starts_with("unnamed")) && values[0].numbers ? 1 : 0;
  const bool key_is_id =
      names[key].empty() || is_id_name(names[key]) || has_any_word(names[key], {"id", "name", "key"});
  if (values[key].distinct.size() < values[key].count || !may_hold_ids(table, key) ||
      (!key_is_id && values[key].count < kFewValues))
    return;
  for (const size_t i : columns) {
    for (const size_t j : columns) {
      if (i != j && j != key && (i == key || i < j) && could_be_ends(table, values, {i, j}, key, key_is_id))
        return;
    }
  }
  fail(file.place(), "it looks like a table of nodes, with one row for each '", table.column_names()[key],
       "'; give it with --node-table, beside the file of the edges; or if its rows are edges, give "
       "--endpoints FROM,TO");
}

void refuse_adjacency_list(const TextFile& file, const TableStart& table) {
  if (!table.header.empty() || table.rows.empty()) return;
  const char* const cause =
      "it looks like an adjacency list, with a node and all its neighbours in each row, which is not read; "
      "write one edge in each row";
  // NetworkX writes this comment above adjacency lists, and none above edge lists.
  if (table.comments.size() == 3 && table.comments[1].starts_with("# GMT ")) fail(file.place(), cause);
  const TableStart::Names& first = table.rows[0].fields;
  const auto is_usual = [&](const TableStart::Row& row) { return row.width == table.width; };
  if (first.size() == 1 && plain_integer(first[0]) && table.width > 1 &&
      std::all_of(table.rows.begin() + 1, table.rows.end(), is_usual))
    file.fail_at(table.rows[0].position,
                 "1 value where an edge needs two; if it is a count, delete the line");
  if (!is_adjacency_list(table)) return;
  std::set<std::string> firsts;
  for (const TableStart::Row& row : table.rows)
    firsts.insert(row.fields[0].substr(0, row.fields[0].find(':')));
  if (!mostly(table, 1, [&](const std::string& text) {
        return firsts.contains(text) || plain_integer(text.substr(0, text.find(',')));
      }))
    fail(file.place(),
         "its lines have different numbers of words, so it is neither an edge list nor a table; if names "
         "hold blanks, put them in quotes or give --delimiter");
  fail(file.place(), cause);
}

bool holds_triples(const TableStart& table) {
  if (table.width < 3 || table.rows.empty() || (!table.header.empty() && suggests_ends(table.header)))
    return false;
  if (!table.header.empty() && has_any_word(table.header[1], {"relation", "predicate", "interaction", "rel"}))
    return true;
  if (mostly(table, 1, is_arrow)) return true;
  const std::vector<Survey> values = survey(table, {0, 1, 2}, std::ssize(table.rows));
  const Survey &first = values[0], &middle = values[1], &last = values[2];
  if (middle.numbers || !may_hold_ids(table, 2) || middle.shared_with(first) > 0 ||
      middle.shared_with(last) > 0)
    return false;
  const bool shares = last.shared_with(first) > 0;
  if (table.width == 3 && first.numbers && holds_padded_numbers(table, 2)) return true;
  // With more columns, they may be first and last names.
  if (table.width > 3 && (!shares || (table.delimiter == ' ' && 3 * middle.distinct.size() > middle.count)))
    return false;
  // An item between a user and a rating has more different values than the rating.
  if (middle.distinct.size() > last.distinct.size() || (last.numbers && !first.numbers)) return false;
  return shares || (!last.numbers && 3 * middle.distinct.size() <= last.distinct.size());
}

void refuse_false_ends(const TextFile& file, const TableStart& table, const Ends& ends) {
  if (table.rows.empty()) return;
  const size_t start = table.rows[0].position;
  const bool bare = table.header.empty();
  const Columns columns =
      bare ? first_columns(std::max({std::min<size_t>(table.width, 4), ends[0] + 1, ends[1] + 1}))
           : Columns{ends[0], ends[1]};
  const std::vector<Survey> values = survey(table, columns, std::ssize(table.rows));
  const size_t shared = values[ends[0]].shared_with(values[ends[1]]);
  const bool split_names =
      bare && table.delimiter == ' ' && table.width > 2 && shared == 0 && ends == Ends{0, 1} &&
      !values[2].numbers &&
      (table.width > 3 ? values[2].shared_with(values[0]) > 0
                       : !values[0].numbers && may_hold_ids(table, 2) &&
                             !table.rows[0].fields.back().starts_with('{') && first_words_go_together(table));
  if (split_names || mostly(table, ends[0], opens_bracket)) {
    file.fail_at(start,
                 "the names hold blanks or commas, so the ends cannot be told apart; put each name in "
                 "quotes, or tabs between them");
  }
  if ((bare || !names_ends(table.header)) && ends_are_cells(table, ends[1])) {
    fail(file.place(),
         "it looks like a matrix or a table of values, and no edge list; an adjacency matrix needs a row and "
         "a column for each node, "
         "and --from matrix reads one; or if its rows are edges, give --endpoints FROM,TO");
  }
  if (bare && table.rows.size() == 2 && table.width > 5 && values[2].numbers && values[3].numbers &&
      may_hold_ids(table, 2))
    fail(file.place(),
         "it has two long rows, as an edge_index has; save its transpose, with one edge in each row");
  if (bare && ends == Ends{0, 1} && table.width > 2 && holds_unix_times(table, 0) &&
      !holds_unix_times(table, 1) &&
      2 * values[1].shared_with(values[2]) >= std::max(values[1].distinct.size(), values[2].distinct.size()))
    fail(file.place(),
         "its first column may hold times or ids; give --endpoints column_2,column_3 or --endpoints "
         "column_1,column_2");
  for (const size_t end : ends) {
    if ((bare || !names_ends(table.header)) && 2 * shared < values[end].distinct.size() &&
        mostly(table, end, is_fraction)) {
      fail(file.place(), "its column '", table.column_names()[end],
           "' holds fractions, so it looks like a table of values, and no edge list; give it with "
           "--node-table, or if the fractions are ids, give --endpoints FROM,TO");
    }
  }
}

bool starts_with_counts(const TableStart& table) {
  constexpr int64_t kFewestEdges = 3;  // Fewer agree by chance.
  if (!table.header.empty() || table.rows.empty() || table.rows[0].fields.size() != 2) return false;
  const int64_t nodes = plain_integer(table.rows[0].fields[0]).value_or(0);
  int64_t edges = plain_integer(table.rows[0].fields[1]).value_or(0);
  const auto is_node = [nodes](const std::string& id) {
    return plain_integer(id).value_or(INT64_MAX) <= nodes;
  };
  const auto is_edge = [&](const TableStart::Row& row) {
    return row.fields.size() > 1 && is_node(row.fields[0]) && is_node(row.fields[1]);
  };
  if (edges < kFewestEdges || !std::all_of(table.rows.begin() + 1, table.rows.end(), is_edge)) return false;
  for (Records records = table.records(); edges >= -1 && table.next_row(records);) --edges;
  return edges == -1;
}

}  // namespace napgnn
