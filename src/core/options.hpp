#pragma once

// Options travel as text under their names. A table of Option rows checks them, and gives the flags, their
// help and the keys of a config file.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/csv.hpp"
#include "core/parse.hpp"

namespace napgnn {

using Options = std::map<std::string, std::string>;

struct Option {
  enum class Type { kText, kSwitch, kInteger, kNumber };

  struct Range {
    double least = 0;
    double most = 1e9;
    bool open_below = false;
    bool open_above = false;
  };

  /// How an option is treated beyond its own run. Bits.
  enum Trait : unsigned {
    kShapesModel = 1 << 0,   ///< With --init it must be the model's.
    kFromInit = 1 << 1,      ///< With --init the model's is the default.
    kFreeOnResume = 1 << 2,  ///< Changing it does not change the course of a run.
    kForEval = 1 << 3,       ///< `eval` takes it.
    kForPredict = 1 << 4,    ///< `predict` takes it.
    kOfData = 1 << 5,        ///< Part of the data plan. A comma in it separates columns, even in a sweep.
    kOfFile = 1 << 6,        ///< It describes one file, so a model does not keep it.
    kOfReader = 1 << 7,      ///< It cannot apply to data that is already in memory.
    kInEncoding = 1 << 8,    ///< The model holds its outcome, so it cannot be given again.
    kNamesOutput = 1 << 9,   ///< Its value is a file to write.
  };

  std::string name;
  std::string help;
  unsigned traits = 0;
  Range range;
  std::function<std::vector<std::string>()> choices;  ///< Asked each time, since a program may add some.
  std::string value_name;                             ///< For the help: FILE. The type gives a default.
  Type type = Type::kText;
  std::string group;         ///< The heading in the help.
  std::string default_text;  ///< For the help. Empty if there is none, or the help says it.

  bool has(unsigned any_of) const { return (traits & any_of) != 0; }

  /// `text` in its one spelling, so that 1e-3 and 0.001 compare equal. Throws a UsageError if the option
  /// cannot take it.
  std::string checked(const std::string& text) const;
};

using OptionTable = std::vector<Option>;

/// "--batch-size"
std::string flag_of(std::string name);

// Rows for options that are read as text, with no struct behind them.
Option text_option(std::string name, std::string value_name, std::string help, unsigned traits = 0);
Option switch_option(std::string name, std::string help, unsigned traits = 0);
Option integer_option(std::string name, std::string help, Option::Range range, unsigned traits = 0);

std::function<std::vector<std::string>()> one_of(std::vector<std::string> choices);

/// Gives `rows` that heading, unless they have one.
OptionTable grouped(const std::string& group, OptionTable rows);

/// One after another. Of rows with the same name the first stays.
OptionTable joined(std::initializer_list<OptionTable> tables);

OptionTable having(OptionTable table, unsigned any_of);

/// Null if there is none.
const Option* find_option(const OptionTable& table, std::string_view name);

/// With underscores in the names and each value checked(). Throws a UsageError for an unknown name.
Options checked_options(const OptionTable& table, const Options& options);

/// Moves the options that `table` has out of `options`.
Options take_options(Options& options, const OptionTable& table);

/// Empty, or `otherwise`, if it is not given.
std::string value_of(const Options& options, const std::string& name, const std::string& otherwise = "");

inline bool is_on(const Options& options, const std::string& name) {
  return value_of(options, name) == "true";
}

/// `base` with `newer` laid over it. A newer `epochs` or `steps` replaces both.
Options overlay(Options base, const Options& newer);

/// An option that is a member of the struct Values.
template <class Values>
struct OptionField {
  using Member =
      std::variant<std::string Values::*, bool Values::*, int64_t Values::*, double Values::*>;  // As Type.

  Member member;
  Option option;
};

/// The options of a struct, which ties their text to its members.
template <class Values>
class OptionFields {
 public:
  OptionFields& add(const std::string& group, const std::vector<OptionField<Values>>& fields) {
    for (OptionField<Values> field : fields) {
      field.option.type = static_cast<Option::Type>(field.member.index());
      field.option.group = group;
      fields_.push_back(std::move(field));
    }
    return *this;
  }

  /// Takes those of a base class, but for the names in `except`.
  template <class Base>
  OptionFields& inherit(const OptionFields<Base>& base, const std::vector<std::string>& except = {}) {
    for (const OptionField<Base>& field : base.list()) {
      if (std::find(except.begin(), except.end(), field.option.name) != except.end()) continue;
      std::visit([&](auto member) { fields_.push_back({member, field.option}); }, field.member);
    }
    return *this;
  }

  const std::vector<OptionField<Values>>& list() const { return fields_; }

  /// The help shows the values of `defaults`.
  OptionTable table(const Values& defaults = {}) const {
    const Options texts = spell(defaults);
    OptionTable rows;
    for (const OptionField<Values>& field : fields_) {
      Option& row = rows.emplace_back(field.option);
      if (row.default_text.empty() && row.type != Option::Type::kSwitch)
        row.default_text = texts.at(row.name);
    }
    return rows;
  }

  /// `values` with those of `options` that are its members.
  Values read(Values values, const Options& options) const {
    for (const OptionField<Values>& field : fields_) {
      const auto given = options.find(field.option.name);
      if (given == options.end()) continue;
      const std::string text = field.option.checked(given->second);
      std::visit([&](auto member) { parse(text, values.*member); }, field.member);
    }
    return values;
  }

  /// The reverse of read(), exactly.
  Options spell(const Values& values) const {
    Options options;
    for (const OptionField<Values>& field : fields_)
      std::visit([&](auto member) { options[field.option.name] = text_of(values.*member); }, field.member);
    return options;
  }

 private:
  static void parse(const std::string& text, std::string& value) { value = text; }
  static void parse(const std::string& text, bool& value) { value = text == "true"; }
  template <class Number>
  static void parse(const std::string& text, Number& value) {
    value = parse_option<Number>("", text);
  }

  static std::string text_of(const std::string& value) { return value; }
  static std::string text_of(bool value) { return value ? "true" : "false"; }
  static std::string text_of(int64_t value) { return std::to_string(value); }
  static std::string text_of(double value) { return csv_number(value); }

  std::vector<OptionField<Values>> fields_;
};

}  // namespace napgnn
