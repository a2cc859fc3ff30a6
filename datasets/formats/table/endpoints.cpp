#include "datasets/formats/table/endpoints.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/text.hpp"
#include "datasets/formats/table/conventions.hpp"
#include "datasets/formats/table/look_alikes.hpp"
#include "datasets/formats/table/survey.hpp"

namespace napgnn {
namespace {

using Names = TableStart::Names;
using WordPair = std::array<std::string_view, 2>;

/// Words for a sender and its receiver. The first kUsualPairs are tried in order as whole names, and stored
/// runs rely on that order.
constexpr size_t kUsualPairs = 17;
constexpr auto kEndWords = std::to_array<WordPair>({{"source", "target"},
                                                    {"src", "dst"},
                                                    {"src", "tgt"},
                                                    {"src", "trg"},
                                                    {"src", "dest"},
                                                    {"from", "to"},
                                                    {"source", "destination"},
                                                    {"source", "dest"},
                                                    {"origin", "destination"},
                                                    {"origin", "dest"},
                                                    {"sender", "receiver"},
                                                    {"sender", "recipient"},
                                                    {"node1", "node2"},
                                                    {"id1", "id2"},
                                                    {"vertex1", "vertex2"},
                                                    {"start", "end"},
                                                    {"head", "tail"},
                                                    {"orig", "dest"},
                                                    {"payer", "payee"},
                                                    {"payer", "beneficiary"},
                                                    {"originator", "beneficiary"},
                                                    {"debtor", "creditor"},
                                                    {"caller", "callee"},
                                                    {"citing", "cited"},
                                                    {"follower", "followee"},
                                                    {"follower", "followed"}});

/// Words that mark two ends, and no direction.
constexpr auto kTwinWords =
    std::to_array<WordPair>({{"1", "2"}, {"0", "1"}, {"a", "b"}, {"u", "v"}, {"i", "j"}});

/// Names of what is said about an edge, which may well be small whole numbers, as ids are.
constexpr auto kAttributeNames = std::to_array<std::string_view>(
    {"weight", "value", "count", "amount", "rating", "score", "sign", "cost", "distance", "length", "time",
     "timestamp", "date", "year", "label", "split", "type"});

/// Lower case letters and digits, without words that only say "this is a node".
std::string bare_name(std::string_view name) {
  std::string word = lower_case(name);
  std::erase_if(word, [](char letter) { return !is_letter(letter) && !is_digit(letter); });
  for (const std::string_view filler : {"vertex", "node", "nid", "id", "name"}) {
    const size_t at = word.find(filler);
    if (at != std::string::npos && word.size() > filler.size() && !is_digit(word.back()))
      word.erase(at, filler.size());
  }
  return word;
}

bool has_word(std::string_view name, std::string_view word) {
  const Names words = words_of(name);
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// The pairs among `columns` whose names contain the words for a sender and its receiver.
std::set<Ends> named_pairs(const Names& names, const Columns& columns) {
  std::set<Ends> pairs;
  for (const auto& [from, to] : kEndWords) {
    for (const size_t i : columns) {
      if (!has_word(names[i], from) || has_word(names[i], "year") || has_word(names[i], "date") ||
          has_word(names[i], "time"))
        continue;
      for (const size_t j : columns) {
        if (i != j && has_word(names[j], to)) pairs.insert({i, j});
      }
    }
  }
  return pairs;
}

/// Whether the names differ only in the words of one of `pairs`, as user_1 and user_2 do.
bool are_twins(const Names& first, const Names& second, std::span<const WordPair> pairs) {
  return first != second && std::any_of(pairs.begin(), pairs.end(), [&](const WordPair& pair) {
           Names changed = first;
           std::replace(changed.begin(), changed.end(), pair[0], pair[1]);
           return changed == second;
         });
}

/// Puts the sender first if either name tells which it is.
Ends in_order(const Names& names, const Ends& ends) {
  const auto lateness = [&names](size_t column) {
    int sum = 0;
    for (const auto& [from, to] : kEndWords)
      sum += int{has_word(names[column], to)} - int{has_word(names[column], from)};
    return std::clamp(sum, -1, 1);
  };
  return lateness(ends[0]) > lateness(ends[1]) ? Ends{ends[1], ends[0]} : ends;
}

/// Whether the first column's name says that it numbers the rows.
bool starts_with_index(const Names& names) {
  const std::string first = lower_case(names[0]);
  return names.size() > 2 && (first == "id" || first == "index" || first == "edge" || first == "edge_id" ||
                              first.starts_with("unnamed"));
}

Columns columns_of(const Names& names) {
  Columns columns(names.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

/// Takes the first row as the header if it has no number.
TableStart start_of(const TextFile& file, const ReadOptions& options) {
  TableStart table(
      file, options, [](const Names& /*names*/) { return false; }, [](const std::string& /*note*/) {});
  const Names& first = table.rows[0].fields;
  if (table.header_is_certain() || std::none_of(first.begin(), first.end(), [](const auto& text) {
        return parse_number(text).has_value();
      }))
    table.take_header();
  return table;
}

/// The columns of a node table that could be its ids.
std::vector<Survey> keys_of(const TextFile& nodes, const ReadOptions& options) {
  const TableStart table = start_of(nodes, options);
  const Names names = table.column_names();
  const size_t given = given_id_column(names, options);
  if (given < names.size()) return {survey(table, {given}, INT64_MAX)[given]};
  Columns columns = columns_of(names);
  const std::vector<Survey> sample = survey(table, columns, std::ssize(table.rows));
  std::erase_if(columns, [&](size_t i) { return !sample[i].is_unique() || !may_hold_ids(table, i); });
  columns.resize(std::min(columns.size(), kMostSurveyedColumns));
  std::vector<Survey> keys = survey(table, columns, INT64_MAX);
  std::erase_if(keys, [](const Survey& key) { return key.count == 0; });
  return keys;
}

/// Those of `columns` whose values are mostly in `key`.
Columns naming(const Survey& key, const std::vector<Survey>& values, Columns columns) {
  // A few small numbers, such as a rating's, are ids by accident.
  std::erase_if(columns, [&](size_t i) {
    const size_t distinct = values[i].distinct.size();
    const size_t least = std::min({kFewValues, key.count / 4, values[i].count / 4});
    return distinct == 0 || (values[i].numbers && distinct < least) ||
           2 * values[i].shared_with(key) < distinct;
  });
  return columns;
}

/// The columns that neither their values nor their names rule out as ends.
Columns possible_ends(const TableStart& table, const Names& names) {
  Columns columns = columns_of(names);
  std::erase_if(columns, [&](size_t i) {
    return !may_hold_ids(table, i) ||
           std::count(kAttributeNames.begin(), kAttributeNames.end(), lower_case(names[i])) > 0;
  });
  if (columns.size() > 2 && columns[0] == 0 && starts_with_index(names)) columns.erase(columns.begin());
  columns.resize(std::min(columns.size(), kMostSurveyedColumns));
  return columns;
}

/// The pairs among three or more `columns` for which a name or their shared values speak.
std::set<Ends> likely_pairs(const Names& names, const std::vector<Survey>& values, const Columns& columns) {
  std::set<Ends> pairs = named_pairs(names, columns);
  // Further on, twins are more often two features than two ends.
  for (size_t k = 0; k < (values[columns[0]].is_unique() ? 2U : 1U); ++k) {
    if (are_twins(words_of(names[columns[k]]), words_of(names[columns[k + 1]]), kTwinWords))
      pairs.insert({columns[k], columns[k + 1]});
  }
  std::vector<std::pair<size_t, Ends>> shared;
  for (const size_t i : columns) {
    for (const size_t j : columns) {
      if (i < j) shared.push_back({values[i].shared_with(values[j]), {i, j}});
    }
  }
  std::sort(shared.rbegin(), shared.rend());
  const auto& [most, best] = shared[0];
  // Columns of numbers share values by accident, so their place must agree.
  const bool leading = best == Ends{columns[0], columns[1]} && most > 2 * shared[1].first;
  const bool alone = pairs.empty() && most > 0 && shared[1].first == 0 && !values[best[0]].numbers;
  if ((leading || alone) && !pairs.contains({best[1], best[0]})) pairs.insert(best);
  return pairs;
}

/// The middle column may be an arrow that points back.
Ends ends_of_triples(const TextFile& file, const TableStart& table) {
  const auto back = std::count_if(table.rows.begin(), table.rows.end(), [](const TableStart::Row& row) {
    return row.fields.size() > 1 && is_arrow(row.fields[1]) && row.fields[1][0] == '<' &&
           row.fields[1].back() != '>';
  });
  if (back > 0 && back < std::ssize(table.rows))
    fail(file.place(), "its arrows point both ways; write each edge from its source to its target");
  return back > 0 ? Ends{2, 0} : Ends{0, 2};
}

/// Whether the first two of `columns` are plainly two kinds of things, as in customer,product,quantity.
bool starts_with_two_sides(const Names& names, const std::vector<Survey>& values, const Columns& columns) {
  const auto is_id = [&](size_t i) { return has_word(names[i], "id"); };
  const auto is_side = [&](size_t i) { return !values[i].numbers || is_id(i); };
  const size_t fewer = std::min(values[columns[0]].distinct.size(), values[columns[1]].distinct.size());
  return is_side(columns[0]) && is_side(columns[1]) && !values[columns[0]].is_unique() &&
         std::all_of(columns.begin() + 2, columns.end(), [&](size_t i) {
           return !is_id(i) && (values[i].numbers || 2 * values[i].distinct.size() < fewer);
         });
}

Ends infer_ends(const TextFile& file, const TableStart& table, const Names& names, const TextFile* node_table,
                const ReadOptions& options) {
  const bool bare = table.header.empty();
  std::optional<Ends> usual = usual_ends(names);
  // After other columns, start and end are as often times, and so are from and to.
  if (usual && std::min((*usual)[0], (*usual)[1]) > 1 &&
      (bare_name(names[(*usual)[0]]) == "start" || mostly(table, (*usual)[0], is_date)))
    usual.reset();
  if (names.size() == 2 || table.rows.empty()) return usual.value_or(in_order(names, {0, 1}));
  if (!usual && holds_triples(table)) return ends_of_triples(file, table);
  Columns columns = possible_ends(table, names);
  if (usual && (node_table == nullptr || columns.size() <= 2)) return *usual;
  if (bare && (node_table == nullptr || columns.size() <= 2)) return {0, 1};
  const std::vector<Survey> values = survey(table, columns, kMostSurveyedRows);
  std::set<size_t> known;
  if (node_table != nullptr) {
    for (const Survey& key : keys_of(*node_table, options)) {
      if (const Columns found = naming(key, values, columns); found.size() >= 2)
        known.insert(found.begin(), found.end());
    }
    // A table may list the nodes of one side only.
    if (usual && (known.empty() || known.contains((*usual)[0]) || known.contains((*usual)[1]))) return *usual;
    if (!known.empty()) columns.assign(known.begin(), known.end());
  }
  if (columns.size() == 2) {
    // A serial number is left over when one of the true ends is absent or empty.
    const Survey& first = values[columns[0]];
    const bool serial =
        first.count >= kFewValues && first.is_unique() && first.shared_with(values[columns[1]]) == 0;
    if (!serial || !known.empty() || !named_pairs(names, columns).empty())
      return in_order(names, {columns[0], columns[1]});
  }
  if (bare) return {0, 1};
  const std::set<Ends> pairs = columns.size() > 2 ? likely_pairs(names, values, columns) : std::set<Ends>();
  if (pairs.size() == 1) return in_order(names, *pairs.begin());
  if (pairs.empty() && known.empty() && columns.size() > 2 && starts_with_two_sides(names, values, columns))
    return in_order(names, {columns[0], columns[1]});
  if (columns.size() <= 2) columns = columns_of(names);
  Names choices;
  for (const size_t i : columns) choices.push_back(names[i]);
  fail(file.place(), "cannot tell which two of the columns ", short_list(choices),
       " hold the ends of the edges; give --endpoints FROM,TO");
}

}  // namespace

std::optional<Ends> usual_ends(const Names& names) {
  Names words(names.size());
  std::transform(names.begin(), names.end(), words.begin(), bare_name);
  for (const WordPair& pair : std::span(kEndWords).first(kUsualPairs)) {
    Ends ends;
    for (size_t i = 0; i < 2; ++i) {
      // Beside "source" and "target", "source_id" is only an attribute.
      const auto exact = std::find_if(names.begin(), names.end(),
                                      [&](const auto& one) { return lower_case(one) == pair[i]; });
      ends[i] = exact != names.end() ? exact - names.begin()
                                     : std::find(words.begin(), words.end(), pair[i]) - words.begin();
    }
    if (ends[0] < words.size() && ends[1] < words.size()) return ends;
  }
  return std::nullopt;
}

bool names_ends(const Names& names) {
  const std::set<Ends> pairs = named_pairs(names, first_columns(names.size()));
  return usual_ends(names) || std::any_of(pairs.begin(), pairs.end(), [&names](const Ends& ends) {
           return are_twins(words_of(names[ends[0]]), words_of(names[ends[1]]), kEndWords);
         });
}

bool suggests_ends(const Names& names) {
  if (usual_ends(names) || !named_pairs(names, first_columns(names.size())).empty()) return true;
  // Further on, twins are more often two features than two ends.
  for (size_t i = 0; i + 1 < std::min<size_t>(names.size(), 3); ++i) {
    const Names words = words_of(names[i]);
    const bool is_feature = i == 1 && is_id_name(names[0]) && words.size() > 1 &&
                            (words[0].size() == 1 || words[0].starts_with("feat"));
    if (!is_feature && are_twins(words, words_of(names[i + 1]), kTwinWords)) return true;
  }
  return false;
}

Ends choose_ends(const TextFile& file, const TableStart& table, const TextFile* node_table,
                 const ReadOptions& options, const Notify& notify) {
  const Names names = table.column_names();
  const Names& wanted = options.endpoints.empty() ? options.usual_endpoints : options.endpoints;
  if (wanted.size() == 2) {
    const Ends ends = {find_name(names, wanted[0]), find_name(names, wanted[1])};
    if (std::max(ends[0], ends[1]) < names.size()) return ends;
    if (!options.endpoints.empty()) {
      fail(file.place(), "it has no column '", wanted[ends[0] < names.size() ? 1 : 0], "' for ",
           options.from_schema ? "schema.json" : "--endpoints", ", only ", short_list(names));
    }
  }
  const bool checks = options.follows_conventions();
  if (checks && node_table == nullptr && options.node_table.empty()) refuse_node_table(file, table);
  const std::optional<Ends> usual = usual_ends(names);
  const Ends ends = options.plan_version >= 2
                        ? infer_ends(file, table, names, node_table, options)
                        : usual.value_or(starts_with_index(names) ? Ends{1, 2} : Ends{0, 1});
  if (checks) refuse_false_ends(file, table, ends);
  if (ends != usual &&
      !(options.follows_conventions() && named_pairs(names, {ends[0], ends[1]}).contains(ends)) &&
      (table.header.empty() ? ends != Ends{0, 1} : names.size() > 2)) {
    notify(concat(file.place(), ": edges run from '", names[ends[0]], "' to '", names[ends[1]],
                  "'; --endpoints chooses other columns"));
  }
  return ends;
}

double share_of_nodes_named(const TextFile& edges, const TextFile& nodes, const ReadOptions& options) {
  const TableStart table = start_of(edges, options);
  const Columns columns = possible_ends(table, table.column_names());
  const std::vector<Survey> values = survey(table, columns, kMostSurveyedRows);
  double share = 0;
  for (const Survey& key : keys_of(nodes, options)) {
    std::vector<size_t> counts = {0, 0};
    for (const size_t i : naming(key, values, columns)) counts.push_back(values[i].shared_with(key));
    std::sort(counts.rbegin(), counts.rend());
    share = std::max(share, static_cast<double>(counts[1]) / static_cast<double>(key.count));
  }
  return share;
}

}  // namespace napgnn
