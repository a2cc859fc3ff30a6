#include "datasets/formats/table/tables.hpp"

#include <algorithm>
#include <map>

#include "core/csv.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/formats/table/conventions.hpp"
#include "datasets/formats/table/survey.hpp"

namespace napgnn {
namespace {

using Row = TableStart::Row;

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

}  // namespace

TableStart::TableStart(const TextFile& file, const ReadOptions& options,
                       const std::function<bool(const Names&)>& is_header, const Notify& notify)
    : file_(file), options_(options), is_header_(is_header) {
  const bool conventions = options.follows_conventions() && file.origin() != TextFile::Origin::kFrame;
  if (file.origin() != TextFile::Origin::kText) options_.delimiter = ',', options_.decimal = '.';
  const std::string opening = lower_case(trimmed(file.text().substr(0, 200)));
  for (const char* tag : {"<!doctype", "<html", "<?xml", "<head", "<body", "<!--"}) {
    if (opening.starts_with(tag))
      fail(file.place(), "the content is an HTML page or otherwise not an edge list or table");
  }
  if (opening.starts_with("version https://git-lfs"))
    fail(file.place(), "it is a Git LFS pointer, not the data");
  delimiter = options_.delimiter != 0 ? options_.delimiter : choose_delimiter(file, start_);
  if (conventions && has_hashtag_ids(file.text(), delimiter)) comment_rule_ = Records::Comments::kButHashtags;
  std::vector<std::pair<size_t, std::string>> early_comments;
  for (Records sample(file, delimiter, start_, comment_rule_); rows.size() < kSampledRows && sample.next();) {
    if (sample.is_comment()) {
      if (rows.size() <= kMostTitleRows)
        early_comments.emplace_back(sample.position(), sample.fields()[0].text);
      continue;
    }
    Row& row =
        rows.emplace_back(Row{{}, sample.position(), sample.fields().size(), sample.fields()[0].quoted});
    for (const Records::Field& field : sample.fields()) row.fields.emplace_back(field.text);
    while (row.fields.back().empty()) row.fields.pop_back();
    if (sample.fault() != nullptr) file.fail_at(sample.position(), sample.fault());
  }
  if (rows.empty()) fail(file.place(), "the file is empty, but for blank lines and comments");
  const size_t top = rows[0].position;
  width = usual_width(rows);
  for (size_t i = 0; conventions && id_spaces.empty() && i < std::min(rows.size(), kMostTitleRows); ++i) {
    if (i < 2 || rows[i - 1].fields.size() == 1) id_spaces = simplify_database_header(rows[i].fields);
  }
  if (conventions) add_missing_corner();
  const bool starts_at_top = file.origin() == TextFile::Origin::kFrame || lacks_corner_;
  if (const size_t titles = starts_at_top ? 0 : count_title_rows(rows, width, delimiter, is_header)) {
    notify(concat(file.place_of(rows[0].position),
                  ": skipped as a title: ", excerpt(join(rows[0].fields, " ")),
                  titles > 1 ? " and " + counted(static_cast<int64_t>(titles) - 1, "more line") : ""));
    rows.erase(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(titles));
    if (conventions) add_missing_corner();
  }
  start_ = rows[0].position;
  for (auto& [position, comment] : early_comments) {
    if (position < (conventions ? start_ : top)) comments.push_back(std::move(comment));
  }
  width = usual_width(rows);
  // Columns at the end that are empty throughout are a spreadsheet's padding.
  size_t filled = 0;
  for (const Row& row : rows) filled = std::max(filled, row.fields.size());
  width = std::min(width, filled);
}

void TableStart::add_missing_corner() {
  Row& first = rows[0];
  if (rows.size() < 2 || first.width + 1 != rows[1].width) return;
  std::set<std::string> row_names;
  bool counts_up = !starts_with_number(first) && first.width > 1;
  for (size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].width != rows[1].width || !row_names.insert(rows[i].fields[0]).second) return;
    counts_up = counts_up && rows[i].fields[0] == std::to_string(i);
  }
  const bool is_matrix = first.width > 2 && std::set(first.fields.begin(), first.fields.end()) == row_names;
  if (!(first.quoted && rows[1].quoted) && !counts_up && !is_matrix) return;
  first.fields.insert(first.fields.begin(), "");
  width = ++first.width;
  lacks_corner_ = true;
}

void TableStart::skip_row() {
  rows.erase(rows.begin());
  start_ = rows.empty() ? file_.text().size() : rows[0].position;
}

std::string_view TableStart::id(const Records::Field& field, std::string& storage) const {
  const bool as_written = !options_.follows_conventions() || file_.origin() == TextFile::Origin::kFrame;
  return as_written ? field.text : usual_id(field.text, field.quoted || fractions_are_ids_, storage);
}

void TableStart::expect_ids(std::initializer_list<size_t> columns) {
  for (const Row& row : rows) {
    for (const size_t i : columns)
      fractions_are_ids_ = fractions_are_ids_ || (i < row.fields.size() && is_fraction(row.fields[i]));
  }
}

void TableStart::take_header() {
  header = std::move(rows[0].fields);
  width = std::max(header.size(), std::min(width, rows[0].width));
  header.resize(width);
  rows.erase(rows.begin());
  header_is_row_ = true;
}

void TableStart::take_commented_header() {
  const bool blanks = delimiter == ' ' || delimiter == '\t';
  if (comments.empty() || (blanks && !options_.follows_conventions())) return;
  const TextFile line(comments.back().substr(1), file_.place());
  Records record(line, delimiter, 0, Records::Comments::kNone);
  if (!record.next() || record.fields().size() != width) return;
  Names names;
  for (const Records::Field& field : record.fields()) names.emplace_back(field.text);
  // It may also be prose, KONECT's counts, or an edge that someone put aside.
  const auto is_number = [](const std::string& name) { return parse_number(name).has_value(); };
  const bool is_data = std::any_of(names.begin(), names.end(), is_number) ||
                       std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
                         return std::count(row.fields.begin(), row.fields.end(), names[0]) > 0;
                       });
  if (options_.follows_conventions() && (is_data || (delimiter == ' ' && !is_header_(names)))) return;
  header = std::move(names);
}

Records TableStart::records() const {
  // In a table with a header, "#tag" may well be a name.
  Records all(file_, delimiter, start_,
              delimiter == ' ' || !header_is_row_ ? comment_rule_ : Records::Comments::kNone);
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

Attributes::Context TableStart::context(const Notify& notify) const {
  return {file_.place(), options_, notify, delimiter == ';', [this](int64_t row) {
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

bool is_id_name(std::string_view name) {
  std::string word = lower_case(name);
  std::erase_if(word, [](char letter) { return !is_letter(letter); });
  return word == "id" || word == "node" || word == "nodeid" || word == "idid" || word == "vertex";
}

}  // namespace napgnn
