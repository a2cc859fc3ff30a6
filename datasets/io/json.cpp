#include "datasets/io/json.hpp"

#include <iterator>
#include <nlohmann/json.hpp>

namespace napgnn {
namespace {

using Json = nlohmann::json;
using Kind = JsonVisitor::Kind;

/// Tells the visitor how far the parser has read, which the parser itself does not.
class Cursor {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  Cursor(const char* at, size_t* count) : at_(at), count_(count) {}
  reference operator*() const { return *at_; }
  Cursor& operator++() { return ++at_, ++*count_, *this; }
  bool operator==(const Cursor& other) const { return at_ == other.at_; }

 private:
  const char* at_;
  size_t* count_;
};

/// `text` with the words that Python writes for numbers that JSON lacks made null. Empty if it has none.
std::string without_python_words(std::string_view text, int64_t& infinities) {
  if (text.find("NaN") == text.npos && text.find("Infinity") == text.npos) return "";
  std::string result;
  bool in_string = false;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const size_t word = in_string                       ? 0
                        : rest.starts_with("NaN")       ? 3
                        : rest.starts_with("Infinity")  ? 8
                        : rest.starts_with("-Infinity") ? 9
                                                        : 0;
    const size_t length = word > 0 ? word : in_string && rest[0] == '\\' ? 2 : 1;
    infinities += word > 3 ? 1 : 0;
    in_string = in_string != (rest[0] == '"');
    result.append(word > 0 ? "null" : rest.substr(0, length));
    at += length;
  }
  return result;
}

class Walker final : public nlohmann::json_sax<Json> {
 public:
  Walker(const TextFile& file, JsonVisitor& visitor) : file_(file), visitor_(visitor) {}

  bool null() override { return scalar(Kind::kNull, "null"); }
  bool boolean(bool value) override { return scalar(Kind::kBoolean, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return scalar(Kind::kNumber, std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return scalar(Kind::kNumber, std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return scalar(Kind::kNumber, text);
  }
  bool string(string_t& text) override {
    return scalar(Kind::kString, skipped_ > 0 ? json_string(text) : checked(text));
  }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(Kind::kObject); }
  bool start_array(size_t /*size*/) override { return open(Kind::kList); }
  bool end_object() override { return close(Kind::kObject); }
  bool end_array() override { return close(Kind::kList); }

  bool key(string_t& text) override {
    if (skipped_ > 0) return append(json_string(text) + ":");
    path_.back() = checked(text);
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& error) override {
    if (position > file_.text().size())
      file_.fail_at(position, "the file ends before its open brackets are closed");
    std::string cause = error.what();
    cause.erase(0, cause.find(cause.find(" - ") != cause.npos ? " - " : "] ") + 2);
    file_.fail_at(position - 1,
                  "it is not valid JSON: ", trimmed(cause.substr(0, cause.find("; last read"))));
  }

 private:
  const std::string& checked(const std::string& text) const {
    if (text.find('\0') != text.npos)
      file_.fail_at(visitor_.position, "a string holds the character \\u0000");
    return text;
  }

  bool append(std::string_view text) {
    const char last = whole_.empty() ? '[' : whole_.back();
    whole_.append(last == '[' || last == '{' || last == ':' ? "" : ",").append(text);
    return true;
  }

  bool scalar(Kind kind, std::string_view text) {
    if (skipped_ > 0) return append(text);
    visitor_.value(path_, kind, kind == Kind::kNull ? "" : text);
    return true;
  }

  bool open(Kind kind) {
    if (skipped_ + std::ssize(path_) >= kDeepestNesting)
      file_.fail_at(visitor_.position, "brackets nest more than ", kDeepestNesting,
                    " deep, which is the limit");
    if (skipped_ == 0 && visitor_.enter(path_, kind)) {
      path_.emplace_back();
      return true;
    }
    ++skipped_;
    return append(kind == Kind::kList ? "[" : "{");
  }

  bool close(Kind kind) {
    if (skipped_ == 0) {
      path_.pop_back();
      visitor_.leave(path_);
      return true;
    }
    whole_ += kind == Kind::kList ? ']' : '}';
    if (--skipped_ > 0) return true;
    visitor_.value(path_, kind, whole_);
    whole_.clear();
    return true;
  }

  const TextFile& file_;
  JsonVisitor& visitor_;
  JsonVisitor::Path path_;
  int64_t skipped_ = 0;  ///< The depth within a value that is being gathered in `whole_`.
  std::string whole_;
};

}  // namespace

void walk_json(const TextFile& file, JsonVisitor& visitor, const Notify& notify) {
  int64_t infinities = 0;
  const TextFile mended(without_python_words(file.text(), infinities), file.place());
  const std::string_view text = (mended.text().empty() ? file : mended).text();
  Walker walker(mended.text().empty() ? file : mended, visitor);
  Json::sax_parse(Cursor(text.data(), &visitor.position), Cursor(text.data() + text.size(), nullptr), &walker,
                  Json::input_format_t::json, true, true);
  if (infinities > 0)
    notify(concat(file.place(), ": read as missing: ", counted(infinities, "infinite value")));
}

std::string json_string(std::string_view text) {
  std::string json = Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  // The files and the category names of earlier releases spell a line end as \u000a, not as \n.
  for (size_t at = json.find('\\'); at != json.npos; at = json.find('\\', at + 2)) {
    if (const size_t i = std::string_view("btnfr").find(json[at + 1]); i != json.npos)
      json.replace(at + 1, 1, std::string{'u', '0', '0', '0', "89acd"[i]});
  }
  return json;
}

}  // namespace napgnn
