#include "datasets/io/arrow.hpp"

#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>

#include "core/csv.hpp"
#include "datasets/io/time_text.hpp"

namespace napgnn {
namespace arrow {
namespace {

// These three have the layout that Arrow's C interface fixes.
struct Schema {
  const char *format, *name, *metadata;
  int64_t flags, num_children;
  Schema** children;
  Schema* dictionary;
  void (*release)(Schema*);
  void* owner;
};

struct Values {
  int64_t length, num_nulls, offset, num_buffers, num_children;
  const void** buffers;
  Values** children;
  Values* dictionary;
  void (*release)(Values*);
  void* owner;
};

struct Stream {
  int (*get_schema)(Stream*, Schema*);
  int (*get_next)(Stream*, Values*);
  const char* (*get_last_error)(Stream*);
  void (*release)(Stream*);
  void* owner;
};

template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

template <class T>
T item(const Values& values, int64_t at, int buffer = 1) {
  T value;
  std::memcpy(&value, static_cast<const char*>(values.buffers[buffer]) + at * sizeof(T), sizeof(T));
  return value;
}

bool bit(const Values& values, int64_t at, int buffer) {
  return (item<uint8_t>(values, at / 8, buffer) >> at % 8 & 1) != 0;
}

/// How a type's values are spelled. `spell` takes a place in the buffers, and is null for an unknown type.
struct Speller {
  std::function<std::string(const Values&, int64_t)> spell;
  bool is_text = false;

  /// Empty for a null.
  std::string operator()(const Values& values, int64_t row) const {
    const int64_t at = values.offset + row;
    const bool has_nulls = values.num_nulls != 0 && values.num_buffers > 0 && values.buffers[0] != nullptr;
    return has_nulls && !bit(values, at, 0) ? "" : spell(values, at);
  }
};

template <class T>
Speller integers() {
  return {[](const Values& values, int64_t at) { return std::to_string(item<T>(values, at)); }};
}

Speller reals(double (*number)(const Values&, int64_t)) {
  return {[number](const Values& values, int64_t at) {
    const double value = number(values, at);
    return std::isnan(value) ? "" : number_text(value);
  }};
}

double half_at(const Values& values, int64_t at) {
  const auto bits = item<uint16_t>(values, at);
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31
                          ? (fraction == 0 ? HUGE_VAL : NAN)
                          : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

/// The double with the float's shortest digits, as a CSV file would have it.
double float_at(const Values& values, int64_t at) {
  return parse_number(csv_number(item<float>(values, at))).value_or(NAN);
}

template <class Offset>
Speller strings() {
  return {[](const Values& values, int64_t at) {
            const auto first = item<Offset>(values, at);
            const auto size = item<Offset>(values, at + 1) - first;
            return size == 0 ? "" : std::string(static_cast<const char*>(values.buffers[2]) + first, size);
          },
          true};
}

/// A view holds a size, and then a short text itself, or else its start, its buffer and its offset.
std::string viewed_string(const Values& values, int64_t at) {
  constexpr int32_t kLongestInline = 12;
  const auto part = [&](int index) { return item<int32_t>(values, 4 * at + index); };
  const char* const text = part(0) <= kLongestInline
                               ? static_cast<const char*>(values.buffers[1]) + 16 * at + 4
                               : static_cast<const char*>(values.buffers[2 + part(2)]) + part(3);
  return {text, static_cast<size_t>(part(0))};
}

/// `format` is "d:PRECISION,SCALE[,BITS]".
Speller decimals(std::string_view format) {
  const std::vector<std::string> parts = split_at(format, ',');
  const int scale = std::stoi(parts.at(1));
  const int bits = parts.size() > 2 ? std::stoi(parts[2]) : 128;
  if (bits > 128) return {};
  return {[scale, bits](const Values& values, int64_t at) {
    const __int128_t value = bits == 32   ? item<int32_t>(values, at)
                             : bits == 64 ? item<int64_t>(values, at)
                                          : item<__int128_t>(values, at);
    std::string digits;
    for (__int128_t rest = value; digits.empty() || rest != 0; rest /= 10)
      digits.insert(digits.begin(), static_cast<char>('0' + std::abs(static_cast<int>(rest % 10))));
    if (value < 0) digits.insert(0, "-");
    return scale == 0 ? digits : number_text(parse_number(concat(digits, "e", -scale)).value_or(NAN));
  }};
}

/// Dates and times stay so. A time of day or a duration becomes seconds.
Speller times(std::string_view format) {
  if (format == "tdD")
    return {[](const Values& values, int64_t at) { return date_text(item<int32_t>(values, at)); }};
  const size_t unit = std::string_view("smun").find(format[2]);
  if (format[1] == 'i' || unit == std::string_view::npos) return {};
  const int64_t per_second = std::llround(std::pow(1000, unit));
  const bool narrow = format[1] == 't' && per_second <= 1000;
  return {[per_second, narrow, kind = format[1]](const Values& values, int64_t at) {
    const int64_t ticks = narrow ? item<int32_t>(values, at) : item<int64_t>(values, at);
    if (kind == 'd') return date_text(ticks / per_second / kSecondsInADay);
    return kind == 's' ? time_text(ticks, per_second)
                       : number_text(static_cast<double>(ticks) / static_cast<double>(per_second));
  }};
}

Speller speller_of(const Schema& schema);

/// As "[1, 2, 3]", which a table's reader takes for a vector.
Speller lists(const Schema& schema) {
  const std::string_view format = schema.format;
  Speller member = speller_of(*schema.children[0]);
  if (!member.spell) return {};
  const int64_t fixed = format[1] == 'w' ? std::stoll(std::string(format.substr(3))) : 0;
  return {
      [member = std::move(member), fixed, kind = format[1]](const Values& values, int64_t at) {
        const auto offset = [&](int64_t i) {
          return kind == 'w' ? i * fixed : kind == 'l' ? item<int32_t>(values, i) : item<int64_t>(values, i);
        };
        std::string text = "[";
        for (int64_t i = offset(at); i < offset(at + 1); ++i) {
          const std::string one = member(*values.children[0], i);
          text.append(i == offset(at) ? "" : ", ").append(one.empty() ? "null" : one);
        }
        return text + "]";
      },
      true};
}

Speller plain_speller(const Schema& schema) {
  const std::string_view format = schema.format;
  if (format == "n") return {[](const Values& /*values*/, int64_t /*at*/) { return ""; }};
  if (format == "b")
    return {[](const Values& values, int64_t at) { return bit(values, at, 1) ? "true" : "false"; }};
  if (const size_t type = std::string_view("cCsSiIlL").find(format);
      format.size() == 1 && type != format.npos) {
    return std::array{integers<int8_t>,  integers<uint8_t>,  integers<int16_t>, integers<uint16_t>,
                      integers<int32_t>, integers<uint32_t>, integers<int64_t>, integers<uint64_t>}[type]();
  }
  if (format == "e" || format == "f") return reals(format == "e" ? half_at : float_at);
  if (format == "g") return reals([](const Values& values, int64_t at) { return item<double>(values, at); });
  if (format == "u" || format == "U") return format == "u" ? strings<int32_t>() : strings<int64_t>();
  if (format == "vu") return {viewed_string, true};
  if (format.starts_with("d:")) return decimals(format);
  if (format.starts_with('t') && format.size() > 2) return times(format);
  return format == "+l" || format == "+L" || format.starts_with("+w:") ? lists(schema) : Speller();
}

Speller speller_of(const Schema& schema) {
  Speller plain = plain_speller(schema);
  if (schema.dictionary == nullptr) return plain;
  Speller category = speller_of(*schema.dictionary);
  if (!category.spell) return {};
  return {[plain = std::move(plain), category = std::move(category)](const Values& values, int64_t at) {
            return category(*values.dictionary, std::stoll(plain.spell(values, at)));
          },
          true};
}

}  // namespace
}  // namespace arrow

ArrowTable table_of_stream(void* stream, const std::string& place) {
  auto& source = *static_cast<arrow::Stream*>(stream);
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* const cause = source.get_last_error(&source);
    fail(place, "cannot read: ", cause != nullptr ? cause : std::generic_category().message(status));
  };
  arrow::Owned<arrow::Schema> schema;
  check(source.get_schema(&source, &schema));
  if (std::string_view(schema.format) != "+s") fail(place, "it is a single column; expected a table");
  std::vector<std::pair<int64_t, arrow::Speller>> columns;
  std::set<std::string> text_columns;
  std::string text;
  const auto name_of = [&](int64_t c) {
    return std::string(schema.children[c]->name == nullptr ? "" : schema.children[c]->name);
  };
  // pandas puts its index last in a stream, and first in a CSV file.
  const auto is_index = [&](int64_t c) { return name_of(c).starts_with("__index_level_"); };
  std::vector<int64_t> order(schema.num_children);
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(), is_index);
  for (const int64_t c : order) {
    const arrow::Schema& column = *schema.children[c];
    const std::string name =
        name_of(c).empty() || is_index(c) ? concat("unnamed_", columns.size() + 1) : name_of(c);
    arrow::Speller speller = arrow::speller_of(column);
    if (!speller.spell)
      fail(place, "the column '", name,
           "' holds neither numbers, text, dates nor lists of those; drop it, or unnest it");
    if (speller.is_text) text_columns.insert(name);
    text.append(columns.empty() ? "" : ",").append(csv_text(name, true));
    columns.emplace_back(c, std::move(speller));
  }
  for (;;) {
    arrow::Owned<arrow::Values> batch;
    check(source.get_next(&source, &batch));
    if (batch.release == nullptr) break;
    for (int64_t row = batch.offset; row < batch.offset + batch.length; ++row) {
      for (const auto& [c, speller] : columns) {
        const std::string value = speller(*batch.children[c], row);
        text.append(c == columns[0].first ? "\n" : ",")
            .append(speller.is_text && !value.empty() ? csv_text(value, true) : value);
      }
    }
  }
  return {{std::move(text += '\n'), place, TextFile::Origin::kFrame}, std::move(text_columns)};
}

}  // namespace napgnn
