#include "datasets/formats/table/python_dictionary.hpp"

#include <cstring>

#include "datasets/io/unicode.hpp"

namespace napgnn {
namespace {

class Dictionary {
 public:
  Dictionary(std::string_view text, const TextFile& file, size_t position)
      : rest_(text.substr(1)), file_(file), position_(position) {}

  void read(Attributes& attributes, int64_t row) {
    while (!take('}')) {
      const std::string name = value().second;
      if (!take(':')) refuse();
      const auto [kind, text] = value();
      attributes.set(name, row, kind, text);
      if (!take(',') && !rest_.starts_with('}')) refuse();
    }
    if (!trimmed(rest_).empty()) refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    file_.fail_at(position_, "the dictionary of attributes is broken or cut short");
  }

  bool take(char letter) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string string() {
    std::string text;
    for (size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == rest_[0]) {
        rest_.remove_prefix(at + 1);
        return text;
      }
      if (rest_[at] != '\\' || ++at == rest_.size()) {
        text += at < rest_.size() ? rest_[at] : '\\';
      } else if (const size_t digits = rest_[at] == 'x'   ? 2
                                       : rest_[at] == 'u' ? 4
                                       : rest_[at] == 'U' ? 8
                                                          : 0) {
        const auto point = std::strtoul(std::string(rest_.substr(at + 1, digits)).c_str(), nullptr, 16);
        append_utf8(text, point == 0 ? U'\uFFFD' : static_cast<char32_t>(point));
        at += digits;
      } else {
        text += rest_[at] == 'n' ? '\n' : rest_[at] == 't' ? '\t' : rest_[at] == 'r' ? '\r' : rest_[at];
      }
    }
    refuse();
  }

  std::pair<Cell, std::string> value() {
    rest_ = trimmed(rest_);
    const auto at_string = [this] { return rest_.starts_with('\'') || rest_.starts_with('"'); };
    if (at_string()) return {Cell::kText, string()};
    const char* const start = rest_.data();
    for (int64_t depth = 0; depth > 0 || rest_.empty() || std::strchr(",:}", rest_[0]) == nullptr;) {
      if (rest_.empty()) refuse();
      if (at_string()) {
        string();
        continue;
      }
      depth += std::strchr("([{", rest_[0]) != nullptr ? 1 : std::strchr(")]}", rest_[0]) != nullptr ? -1 : 0;
      rest_.remove_prefix(1);
    }
    std::string_view text = trimmed({start, rest_.data()});
    if (const size_t open = text.find('(');
        text.starts_with("np.") && text.ends_with(')') && open != text.npos)
      text = text.substr(open + 1, text.size() - open - 2);  // np.float64(0.5)
    if (text == "True" || text == "False") return {Cell::kText, lower_case(text)};
    return {text.starts_with('[') ? Cell::kList : Cell::kValue, std::string(text == "None" ? "" : text)};
  }

  std::string_view rest_;
  const TextFile& file_;
  size_t position_;
};

}  // namespace

void read_python_dictionary(std::string_view text, const TextFile& file, size_t position,
                            Attributes& attributes, int64_t row) {
  Dictionary(text, file, position).read(attributes, row);
}

}  // namespace napgnn
