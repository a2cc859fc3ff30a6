#include "datasets/io/unicode.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace napgnn {
namespace {

constexpr const char* kUtf8 = "UTF-8";
constexpr const char* kCodePoints = std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE";

class Iconv {
 public:
  Iconv(const std::string& from, const char* to, std::string_view where = "iconv")
      : handle_(iconv_open(to, from.c_str())) {
    if (reinterpret_cast<intptr_t>(handle_) == -1)
      fail(where, "the encoding ", excerpt(from), " is unknown; give --encoding with a name from `iconv -l`");
  }
  Iconv(const Iconv&) = delete;
  Iconv& operator=(const Iconv&) = delete;
  ~Iconv() { iconv_close(handle_); }

  /// Appends to `out` as much of `bytes` as is valid, and returns the rest.
  template <class Letter>
  std::string_view convert(std::string_view bytes, std::basic_string<Letter>& out) {
    char* from = const_cast<char*>(bytes.data());
    size_t left = bytes.size();
    // A last call with no input releases a letter that was held back for a combining accent.
    for (char** const input : {&from, static_cast<char**>(nullptr)}) {
      for (bool full = true; full;) {
        std::array<Letter, 1 << 14> block;
        char* to = reinterpret_cast<char*>(block.data());
        size_t room = sizeof block;
        full = iconv(handle_, input, &left, &to, &room) == static_cast<size_t>(-1) && errno == E2BIG;
        out.append(block.data(), block.size() - room / sizeof(Letter));
      }
    }
    return {from, left};
  }

 private:
  iconv_t handle_;
};

/// Eight bytes at a time, since a byte at a time is a tenth of the cost of reading an edge list.
bool is_ascii(std::string_view bytes) {
  uint64_t bits = 0;
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word), bits |= word)
    std::memcpy(&word, bytes.data(), sizeof word);
  for (const unsigned char byte : bytes) bits |= byte;
  return (bits & 0x8080808080808080) == 0;
}

/// Removes a byte-order mark from `bytes`.
std::string take_encoding(std::string_view& bytes, const std::string& given) {
  using namespace std::string_view_literals;
  for (const auto& [mark, name] : {std::pair("\xEF\xBB\xBF"sv, kUtf8),
                                   {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                   {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                   {"\xFF\xFE"sv, "UTF-16LE"},
                                   {"\xFE\xFF"sv, "UTF-16BE"}}) {
    if (!bytes.starts_with(mark)) continue;
    bytes.remove_prefix(mark.size());
    return name;
  }
  if (!given.empty()) return given;
  const std::string_view declaration = bytes.starts_with("<?xml") ? bytes.substr(0, bytes.find('>')) : "";
  const size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == declaration.npos) return kUtf8;
  const std::string name =
      lower_case(declaration.substr(quote + 1, declaration.find(declaration[quote], quote + 1) - quote - 1));
  // A declaration that can be read byte by byte is not in UTF-16, though .NET writes that it is.
  return name == "utf-8" || name == "utf-16" ? kUtf8 : name;
}

}  // namespace

std::string decode_text(std::string bytes, std::string_view where, const std::string& encoding) {
  std::string_view body = bytes;
  const std::string name = take_encoding(body, encoding);
  // Large files are mostly ASCII, and need no second copy.
  if (name == kUtf8 && is_ascii(bytes)) return bytes;
  std::string text;
  text.reserve(body.size());
  if (Iconv(name, kUtf8, where).convert(body, text).empty()) return text;
  const auto line =
      1 + std::max(std::count(text.begin(), text.end(), '\n'), std::count(text.begin(), text.end(), '\r'));
  fail(where, "line ", line, ": the text is not valid ", name,
       "; give --encoding with the file's encoding, such as cp1252, cp1251 or cp932");
}

std::string decode_start(std::string_view bytes, std::string_view where, const std::string& encoding) {
  Iconv decoder(take_encoding(bytes, encoding), kUtf8, where);
  std::string text;
  decoder.convert(bytes, text);
  return text;
}

std::u32string code_points(std::string_view text) {
  thread_local Iconv decoder(kUtf8, kCodePoints);
  std::u32string points;
  for (; !(text = decoder.convert(text, points)).empty(); text.remove_prefix(1)) points += U'\uFFFD';
  return points;
}

void append_utf8(std::string& text, char32_t point) {
  if (point < 0x80) return text.push_back(static_cast<char>(point));
  thread_local Iconv encoder(kCodePoints, kUtf8);
  if (!encoder.convert({reinterpret_cast<const char*>(&point), sizeof point}, text).empty()) text += "\uFFFD";
}

}  // namespace napgnn
