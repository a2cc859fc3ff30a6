#include "datasets/formats/pickle.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "datasets/io/npy.hpp"
#include "datasets/io/unicode.hpp"

namespace napgnn {
namespace {

using Value = Pickle::Value;
using Kind = Value::Kind;

bool is_known(std::string_view module, std::string_view name) {
  const auto among = [name](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  if (module == "numpy") return among({"ndarray", "dtype", "matrix"});
  if (module.starts_with("numpy.core.") || module.starts_with("numpy._core."))
    return among({"_reconstruct", "_frombuffer", "scalar"});
  if (module.starts_with("scipy.sparse"))
    return among({"csr_matrix", "csc_matrix", "coo_matrix", "csr_array", "csc_array", "coo_array"});
  if (module == "collections") return among({"defaultdict", "OrderedDict"});
  if (module == "builtins" || module == "__builtin__")
    return among({"list", "set", "frozenset", "dict", "object", "bytes"});
  if (module == "copyreg" || module == "copy_reg") return name == "_reconstructor";
  return module == "_codecs" && name == "encode";
}

/// The stack machine that a pickle is a program for.
class Machine {
 public:
  Machine(std::string_view bytes, const std::string& place, std::deque<Value>& values)
      : bytes_(bytes), place_(place), values_(values) {}

  Value* run() {
    for (;;) {
      start_ = at_;
      const auto code = static_cast<uint8_t>(take(1)[0]);
      if (code == '.') return pop();
      if (!load_plain(code) && !load_container(code) && !load_call(code) && !use_memo(code))
        refuse("the instruction ", int{code}, " is not one of plain data");
    }
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail(place_, "byte ", start_, " of the pickle: ", parts...);
  }

  std::string_view take(uint64_t count) {
    if (count > bytes_.size() - at_) refuse("the file ends too soon");
    at_ += count;
    return bytes_.substr(at_ - count, count);
  }

  std::string_view take_line() {
    const std::string_view line = take(std::min(bytes_.find('\n', at_), bytes_.size()) - at_ + 1);
    return line.substr(0, line.size() - (line.ends_with("\r\n") ? 2 : 1));
  }

  uint64_t take_unsigned(uint64_t count) {
    if (count > sizeof(uint64_t)) refuse("an integer has more than 64 bits");
    const std::string_view digits = take(count);
    uint64_t value = 0;
    for (size_t i = count; i-- > 0;) value = value << 8 | static_cast<uint8_t>(digits[i]);
    return value;
  }

  int64_t take_signed(uint64_t count) {
    const uint64_t value = take_unsigned(count);
    return count == 0 ? 0 : static_cast<int64_t>(value << (64 - 8 * count)) >> (64 - 8 * count);
  }

  int64_t take_decimal() {
    std::string_view line = take_line();
    if (line.ends_with('L')) line.remove_suffix(1);
    const std::optional<int64_t> value = plain_integer(line == "00" || line == "01" ? line.substr(1) : line);
    if (!value) refuse(excerpt(line), " is not an integer");
    return *value;
  }

  /// Protocol 0 writes bytes as Python 2 prints them, and text with only \u escapes.
  std::string take_escaped(bool unicode) {
    std::string_view line = take_line();
    if (!unicode && line.size() >= 2) line = line.substr(1, line.size() - 2);
    std::string text;
    for (size_t at = 0; at < line.size(); ++at) {
      char32_t point = static_cast<uint8_t>(line[at]);
      if (point == '\\' && at + 1 < line.size() && (!unicode || line[at + 1] == 'u')) {
        const char mark = line[++at];
        const size_t digits = mark == 'x' ? 2 : mark == 'u' ? 4 : 0;
        point = digits > 0    ? std::strtoul(std::string(line.substr(at + 1, digits)).c_str(), nullptr, 16)
                : mark == 'n' ? '\n'
                : mark == 'r' ? '\r'
                : mark == 't' ? '\t'
                              : mark;
        at += digits;
      }
      unicode ? append_utf8(text, point) : text.push_back(static_cast<char>(point));
    }
    return text;
  }

  bool push(Value value) {
    stack_.push_back(&values_.emplace_back(std::move(value)));
    return true;
  }
  bool push_integer(int64_t value) { return push({Kind::kInteger, value}); }
  bool push_text(std::string_view text) { return push({Kind::kText, 0, std::string(text)}); }

  Value* top() const {
    if (stack_.empty()) refuse("the stack is empty");
    return stack_.back();
  }

  Value* pop() { return pop_items(1)[0]; }

  std::vector<Value*> pop_items(size_t count) {
    if (count > stack_.size()) refuse("the stack is empty");
    std::vector<Value*> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<Value*> pop_to_mark() {
    if (marks_.empty() || marks_.back() > stack_.size()) refuse("a mark is missing");
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop_items(count);
  }

  bool extend(const std::vector<Value*>& items, Kind kind) {
    if (top()->kind != kind || (kind == Kind::kDictionary && items.size() % 2 != 0))
      refuse("items are added to something else than a container");
    top()->items.insert(top()->items.end(), items.begin(), items.end());
    return true;
  }

  bool load_plain(uint8_t code) {
    switch (code) {
      case 0x80:
        return take(1), true;  // The protocol.
      case 0x95:
        return take(8), true;  // The length of a frame.
      case 'N':
        return push({});
      case 0x88:
        return push_integer(1);
      case 0x89:
        return push_integer(0);
      case 'I':
      case 'L':
        return push_integer(take_decimal());
      case 'J':
        return push_integer(take_signed(4));
      case 'K':
        return push_integer(static_cast<int64_t>(take_unsigned(1)));
      case 'M':
        return push_integer(static_cast<int64_t>(take_unsigned(2)));
      case 0x8A:
        return push_integer(take_signed(take_unsigned(1)));
      case 'F':
        return take_line(), push({Kind::kReal});
      case 'G':
        return take(8), push({Kind::kReal});
      case 'S':
      case 'V':
        return push_text(take_escaped(code == 'V'));
      case 'U':
      case 'C':
      case 0x8C:
        return push_text(take(take_unsigned(1)));
      case 'T':
      case 'B':
      case 'X':
        return push_text(take(take_unsigned(4)));
      case 0x8D:
      case 0x8E:
      case 0x96:
        return push_text(take(take_unsigned(8)));
      default:
        return false;
    }
  }

  bool load_container(uint8_t code) {
    switch (code) {
      case '(':
        return marks_.push_back(stack_.size()), true;
      case ')':
      case ']':
      case 0x8F:
        return push({Kind::kList});
      case '}':
        return push({Kind::kDictionary});
      case 't':
      case 'l':
      case 0x91:
        return push({.kind = Kind::kList, .items = pop_to_mark()});
      case 0x85:
      case 0x86:
      case 0x87:
        return push({.kind = Kind::kList, .items = pop_items(code - 0x84)});
      case 'd': {
        const std::vector<Value*> items = pop_to_mark();
        return push({Kind::kDictionary}) && extend(items, Kind::kDictionary);
      }
      case 'a':
        return extend(pop_items(1), Kind::kList);
      case 'e':
      case 0x90:
        return extend(pop_to_mark(), Kind::kList);
      case 's':
        return extend(pop_items(2), Kind::kDictionary);
      case 'u':
        return extend(pop_to_mark(), Kind::kDictionary);
      default:
        return false;
    }
  }

  bool push_name(std::string_view module, std::string_view name) {
    if (!is_known(module, name))
      refuse("it asks for ", excerpt(concat(module, ".", name)),
             ", which is not plain data; nothing was run");
    return push({Kind::kName, 0, std::string(name)});
  }

  /// What a short pickle copies by way of its memo could otherwise grow quadratically.
  void count_copy(size_t size) {
    if ((copied_ += size) > 4 * bytes_.size()) refuse("it repeats its own contents too often");
  }

  bool record_call(const Value& callee, const Value& arguments) {
    if (callee.kind != Kind::kName || arguments.kind != Kind::kList)
      refuse("it calls something that is not plain data");
    const std::string& name = callee.text;
    const Value none;
    const Value& first = arguments.items.empty() ? none : *arguments.items[0];
    count_copy(arguments.items.size() + first.items.size() +
               (first.kind == Kind::kText ? first.text.size() : 0));
    if (name == "defaultdict" || name == "OrderedDict" || name == "dict") return push({Kind::kDictionary});
    if (name == "list" || name == "set" || name == "frozenset")
      return push({.kind = Kind::kList, .items = first.items});
    if (name == "encode" || name == "bytes") {  // Python 3's way to put bytes in an old protocol.
      std::string latin1;
      for (const char32_t point : code_points(first.text)) latin1 += static_cast<char>(point);
      return push_text(latin1);
    }
    return push({Kind::kCall, 0, name == "_reconstructor" && first.kind == Kind::kName ? first.text : name,
                 arguments.items});
  }

  bool load_call(uint8_t code) {
    if (code == 'c') {
      const std::string_view module = take_line();
      return push_name(module, take_line());
    }
    if (code != 0x93 && code != 'R' && code != 0x81 && code != 'b') return false;
    const std::vector<Value*> two = pop_items(2);
    if (code == 0x93) return push_name(two[0]->text, two[1]->text);
    if (code != 'b') return record_call(*two[0], *two[1]);
    two[0]->state = two[1];
    stack_.push_back(two[0]);
    return true;
  }

  bool use_memo(uint8_t code) {
    const bool store = code == 'p' || code == 'q' || code == 'r' || code == 0x94;
    if (!store && code != 'g' && code != 'h' && code != 'j') return false;
    const uint64_t key = code == 0x94                 ? memo_.size()
                         : code == 'p' || code == 'g' ? take_decimal()
                                                      : take_unsigned(code == 'q' || code == 'h' ? 1 : 4);
    if (store) return memo_[key] = top(), true;
    if (!memo_.contains(key)) refuse("it refers to the unknown object ", key);
    stack_.push_back(memo_[key]);
    return true;
  }

  std::string_view bytes_;
  const std::string& place_;
  std::deque<Value>& values_;
  size_t at_ = 0, start_ = 0, copied_ = 0;
  std::vector<Value*> stack_;
  std::vector<size_t> marks_;
  std::unordered_map<uint64_t, Value*> memo_;
};

}  // namespace

Pickle::Pickle(std::string_view bytes, std::string place)
    : place_(std::move(place)), size_(bytes.size()), root_(Machine(bytes, place_, values_).run()) {}

const Value& Pickle::item(const Value* value, size_t index) const {
  if (value == nullptr || index >= value->items.size())
    fail(place_, "an array or matrix in the pickle is incomplete");
  return *value->items[index];
}

const Value& Pickle::member(const Value& object, const std::vector<std::string_view>& names) const {
  for (size_t i = 0;; i += 2) {
    if (std::find(names.begin(), names.end(), item(object.state, i).text) != names.end())
      return item(object.state, i + 1);
  }
}

int64_t Pickle::integer(const Value& value) const {
  if (value.kind == Kind::kInteger) return value.integer;
  const double number = value.kind == Kind::kCall && value.text == "scalar" ? array(value).values[0] : NAN;
  if (number != std::floor(number) || std::abs(number) > 0x1p53)
    fail(place_, "the pickle has something else where an integer was expected");
  return static_cast<int64_t>(number);
}

/// By way of the .npy format, which describes an array in the same terms.
Array<double> Pickle::array(const Value& value) const {
  const bool buffer = value.text == "_frombuffer";
  const bool scalar = value.text == "scalar";
  if (value.kind != Kind::kCall || (!buffer && !scalar && value.text != "_reconstruct"))
    fail(place_, "the pickle has something else where a NumPy array was expected");
  const Value& type = buffer || scalar ? item(&value, buffer ? 1 : 0) : item(value.state, 2);
  const Value& bytes = buffer || scalar ? item(&value, buffer ? 0 : 1) : item(value.state, 4);
  const bool fortran = buffer ? item(&value, 3).text == "F" : !scalar && item(value.state, 3).integer != 0;
  const std::string code = item(type.state, 1).text + item(&type, 0).text;
  if (bytes.kind != Kind::kText || code.size() > 4)
    fail(place_, "an array in the pickle holds objects, not numbers");
  std::string header =
      concat("{'descr': '", code, "', 'fortran_order': ", fortran ? "True" : "False", ", 'shape': (");
  if (!scalar) {
    const Value& shape = buffer ? item(&value, 2) : item(value.state, 1);
    if (shape.items.size() > 2) fail(place_, "an array in the pickle has more than two axes");
    for (const Value* length : shape.items) header += concat(length->integer, ",");
  }
  header += ")}\n";
  const NpyArray npy(concat("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header, bytes.text),
                     place_);
  return {npy.shape(), npy.numbers<double>()};
}

Array<float> Pickle::matrix() const {
  const std::string& name = root_->text;
  if (root_->kind != Kind::kCall || !(name.ends_with("_matrix") || name.ends_with("_array"))) {
    const Array<double> dense = array(*root_);
    if (dense.shape.size() != 2)
      fail(place_, "its shape is ", shape_text(dense.shape), "; expected a matrix");
    return {dense.shape, {dense.values.begin(), dense.values.end()}};
  }
  const Value& shape = member(*root_, {"_shape", "shape"});
  Array<float> dense{{integer(item(&shape, 0)), integer(item(&shape, 1))}};
  const std::vector<double> values = array(member(*root_, {"data"})).values;
  std::vector<double> rows;
  std::vector<double> columns;
  if (name.starts_with("coo")) {
    const Value& first = member(*root_, {"coords", "row"});
    rows = array(first.kind == Kind::kList ? item(&first, 0) : first).values;
    columns = array(first.kind == Kind::kList ? item(&first, 1) : member(*root_, {"col"})).values;
  } else {
    columns = array(member(*root_, {"indices"})).values;
    const std::vector<double> ends = array(member(*root_, {"indptr"})).values;
    for (size_t i = 1; i < ends.size(); ++i) {
      if (!(ends[i] >= static_cast<double>(rows.size()) && ends[i] <= static_cast<double>(values.size())))
        fail(place_, "the sparse matrix's indptr is out of order or range");
      rows.resize(static_cast<size_t>(ends[i]), static_cast<double>(i - 1));
    }
    if (name.starts_with("csc")) rows.swap(columns);
  }
  if (rows.size() != values.size() || columns.size() != values.size())
    fail(place_, "the parts of the sparse matrix differ in length");
  const int64_t count = count_values(place_, dense.shape, sizeof(float));
  require_memory(place_, count * static_cast<int64_t>(sizeof(float)));
  dense.values.resize(count);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!(rows[i] >= 0 && rows[i] < static_cast<double>(dense.shape[0]) && columns[i] >= 0 &&
          columns[i] < static_cast<double>(dense.shape[1])))
      fail(place_, "an entry of the sparse matrix is outside ", shape_text(dense.shape));
    dense.values[static_cast<int64_t>(rows[i]) * dense.shape[1] + static_cast<int64_t>(columns[i])] +=
        static_cast<float>(values[i]);
  }
  return dense;
}

std::vector<std::pair<int64_t, int64_t>> Pickle::neighbors(int64_t& largest) const {
  if (root_->kind != Kind::kDictionary) fail(place_, "the pickle does not hold a dictionary");
  std::vector<std::pair<int64_t, int64_t>> pairs;
  for (size_t i = 0; i < root_->items.size(); i += 2) {
    const int64_t key = integer(*root_->items[i]);
    const Value& list = *root_->items[i + 1];
    if (list.kind != Kind::kList) fail(place_, "the neighbours of node ", key, " are not a list");
    if (pairs.size() > size_) fail(place_, "the pickle repeats its own contents too often");
    largest = std::max(largest, key);
    for (const Value* other : list.items)
      largest = std::max(largest, pairs.emplace_back(key, integer(*other)).second);
  }
  return pairs;
}

}  // namespace napgnn
