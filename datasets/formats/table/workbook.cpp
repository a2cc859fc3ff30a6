#include "datasets/formats/table/workbook.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/csv.hpp"
#include "datasets/formats/common/xml.hpp"
#include "datasets/io/array.hpp"
#include "datasets/io/time_text.hpp"
#include "datasets/io/unicode.hpp"

namespace napgnn {
namespace formats::xlsx {
namespace {

constexpr const char* kWorkbookPart = "xl/workbook.xml";
constexpr int64_t kMostRows = 1 << 20, kMostColumns = 1 << 14;  // Excel's own.

/// What a number format shows, as far as that changes the meaning.
struct Style {
  bool date = false, time = false;
  size_t digits = 0;  ///< As in 00000, which keeps the leading zeros of a code.
};

Style style_of(std::string_view code) {
  std::string letters;
  for (size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else {
      letters += code[at];
    }
  }
  const auto has = [lower = lower_case(letters)](const char* any) {
    return lower.find_first_of(any) != lower.npos;
  };
  return {has("yd") || (has("m") && !has("hs")), has("hs"),
          code.find_first_not_of('0') == code.npos ? code.size() : 0};
}

Style built_in_style(int id) {
  const auto within = [id](int first, int last) { return id >= first && id <= last; };
  return {within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58), id == 22};
}

/// The text of a string and its runs, without the hints for pronouncing it. _x000D_ stands for a character.
std::string string_of(const Element& holder) {
  std::string raw;
  for (const Element& child : holder)
    raw += (tag_of(child) == "t"   ? child
            : tag_of(child) == "r" ? child_of(child, "t")
                                   : Element())
               .child_value();
  std::string text;
  for (size_t at = 0; at < raw.size(); ++at) {
    uint16_t point = 0;
    const bool escape = raw.compare(at, 2, "_x") == 0 && at + 6 < raw.size() && raw[at + 6] == '_' &&
                        std::from_chars(&raw[at + 2], &raw[at + 6], point, 16).ptr == &raw[at + 6] &&
                        point != 0;
    if (escape)
      append_utf8(text, point), at += 6;
    else
      text += raw[at];
  }
  return text;
}

class Workbook {
 public:
  explicit Workbook(const Input& input) : input_(input) {
    const TextFile file = input.text("xl/_rels/workbook.xml.rels");
    const XmlFile relations(file, "Relationships");
    for (const Element& one : relations.root()) {
      const std::string target = one.attribute("Target").value();
      const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
      const std::string_view type = one.attribute("Type").value();
      if (type.ends_with("/worksheet")) parts_[one.attribute("Id").value()] = part;
      if (type.ends_with("/sharedStrings")) read_strings(input.text(part));
      if (type.ends_with("/styles")) read_styles(input.text(part));
    }
  }

  std::map<std::string, TextFile> sheets(const std::vector<std::string>& wanted) {
    const TextFile file = input_.text(kWorkbookPart);
    const XmlFile book(file, "workbook");
    from_1904_ = child_of(book.root(), "workbookPr").attribute("date1904").as_bool();
    std::map<std::string, TextFile> tables;
    std::vector<std::string> names;
    for (const Element& sheet : child_of(book.root(), "sheets")) {
      const std::string name = names.emplace_back(sheet.attribute("name").value());
      const auto asked = std::find_if(wanted.begin(), wanted.end(),
                                      [&](const std::string& one) { return folded(one) == folded(name); });
      const auto id = sheet.find_attribute(
          [](const pugi::xml_attribute& one) { return std::string_view(one.name()).ends_with(":id"); });
      const bool visible = std::string_view(sheet.attribute("state").as_string("visible")) == "visible";
      if (!parts_.contains(id.value()) || (wanted.empty() ? !visible : asked == wanted.end())) continue;
      const std::string place = concat(input_.path().string(), ": sheet '", name, "'");
      std::string text = csv_of(input_.text(parts_.extract(id.value()).mapped()), place);
      if (!text.empty())
        tables.emplace(wanted.empty() ? name : *asked,
                       TextFile(std::move(text), place, TextFile::Origin::kSheet));
    }
    for (const std::string& name : wanted) {
      if (!tables.contains(name))
        fail(input_.path().string(), "it has no sheet '", name, "' with any cells, for --sheets; it has ",
             short_list(names));
    }
    if (tables.empty()) fail(input_.path().string(), "all its sheets are empty or hidden");
    return tables;
  }

 private:
  void read_strings(const TextFile& file) {
    const XmlFile xml(file, "sst");
    for (const Element& item : xml.root()) {
      if (tag_of(item) == "si") strings_.push_back(string_of(item));
    }
  }

  void read_styles(const TextFile& file) {
    const XmlFile xml(file, "styleSheet");
    std::map<int, Style> own;
    for (const Element& format : child_of(xml.root(), "numFmts"))
      own[format.attribute("numFmtId").as_int()] = style_of(format.attribute("formatCode").value());
    for (const Element& style : child_of(xml.root(), "cellXfs")) {
      const int id = style.attribute("numFmtId").as_int();
      styles_.push_back(own.contains(id) ? own[id] : built_in_style(id));
    }
  }

  std::string number_in(const Style& style, double value) const {
    constexpr double kLastDay = 2958466;  // The year 10000.
    if (style.date && value >= 0 && value < kLastDay) {
      // Excel counts a 29 February 1900, which never was.
      const double days = value - (from_1904_ ? 24107 : value < 60 ? 25568 : 25569);
      const int64_t milliseconds = std::llround(days * kSecondsInADay * 1000);
      return style.time || value != std::floor(value) ? time_text(milliseconds, 1000)
                                                      : date_text(std::llround(days));
    }
    std::string text = number_text(value);
    return value >= 0 && value == std::floor(value) && text.size() < style.digits
               ? text.insert(0, style.digits - text.size(), '0')
               : text;
  }

  std::string field_of(const Element& cell, const std::string& place) const {
    const std::string_view type = cell.attribute("t").value();
    const std::string_view value = child_of(cell, "v").child_value();
    const auto refuse = [&](const char* cause) {
      fail(place, "cell ", cell.attribute("r").as_string("?"), ": ", cause);
    };
    if (type == "inlineStr") return csv_text(string_of(child_of(cell, "is")));
    if (value.empty() && type != "str" && !child_of(cell, "f").empty())
      refuse("its formula has no stored result; open the workbook in a spreadsheet, and save it");
    if (value.empty()) return "";
    if (type == "b") return value == "1" ? "true" : "false";
    if (type == "s") {
      const auto index = static_cast<size_t>(plain_integer(value).value_or(-1));
      if (index >= strings_.size()) refuse("the workbook is damaged: it lacks this text");
      return csv_text(strings_[index]);
    }
    const std::optional<double> number = type.empty() || type == "n" ? parse_number(value) : std::nullopt;
    const size_t style = cell.attribute("s").as_uint();
    return number ? number_in(style < styles_.size() ? styles_[style] : Style(), *number) : csv_text(value);
  }

  /// Row n is line n. Empty columns at the left and the right are dropped.
  std::string csv_of(const TextFile& file, const std::string& place) const {
    struct Field {
      int64_t row, column;
      std::string text;
    };
    const XmlFile xml(file, "worksheet");
    std::vector<Field> fields;
    int64_t row = 0, left = kMostColumns, right = 0, bytes = 0;
    for (const Element& cells : child_of(xml.root(), "sheetData")) {
      const int64_t next_row = cells.attribute("r").as_llong(row + 1);
      if (next_row <= row || next_row > kMostRows)
        fail(place, "the workbook is damaged: its rows are out of order");
      row = next_row;
      int64_t column = 0;
      for (const Element& cell : cells) {
        if (tag_of(cell) != "c") continue;
        int64_t named = 0;
        for (const char* at = cell.attribute("r").value(); is_letter(*at) && named <= kMostColumns; ++at)
          named = named * 26 + (*at & 31);
        if ((named != 0 && named <= column) || (column = named == 0 ? column + 1 : named) > kMostColumns)
          fail(place, "the workbook is damaged: its cells are out of order");
        std::string text = field_of(cell, place);
        if (text.empty()) continue;
        require_memory(place, bytes += 2 * std::ssize(text));  // One shared string may fill many cells.
        left = std::min(left, column);
        right = std::max(right, column);
        fields.push_back({row, column, std::move(text)});
      }
    }
    require_memory(place, std::min(row, std::ssize(fields)) * (right - left));
    std::string text;
    row = 1;
    for (auto field = fields.begin(); field != fields.end(); ++row) {
      text.append(field->row - row, '\n');
      int64_t column = left;
      for (row = field->row; field != fields.end() && field->row == row; column = field++->column)
        text.append(field->column - column, ',').append(field->text);
      text.append(right - column, ',') += '\n';
    }
    return text;
  }

  const Input& input_;
  std::map<std::string, std::string> parts_;
  std::vector<std::string> strings_;
  std::vector<Style> styles_;
  bool from_1904_ = false;
};

}  // namespace
}  // namespace formats::xlsx

bool is_workbook(const Input& input) {
  return input.chosen().empty() && input.find(formats::xlsx::kWorkbookPart);
}

std::map<std::string, TextFile> read_sheets(const Input& input, const std::vector<std::string>& wanted) {
  return formats::xlsx::Workbook(input).sheets(wanted);
}

}  // namespace napgnn
