#include "datasets/io/unicode.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/fail.hpp"

namespace napgnn {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

bool is_utf8(std::string_view text) {
  for (size_t i = 0; i < text.size();) {
    if (uint64_t words[4]; i + sizeof words <= text.size()) {
      std::memcpy(words, &text[i], sizeof words);
      if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) == 0) {
        i += sizeof words;
        continue;
      }
    }
    const auto lead = static_cast<uint8_t>(text[i++]);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return false;
    for (int left = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3; left > 0; --left) {
      if (i == text.size() || (text[i++] & 0xC0) != 0x80) return false;
    }
  }
  return true;
}

std::string from_utf16(std::string_view bytes, bool big_endian, std::string_view where) {
  if (bytes.size() % 2 != 0) fail(where, "the UTF-16 text stops in the middle of a character");
  const auto unit = [&](size_t at) -> char32_t {
    const auto first = static_cast<uint8_t>(bytes[at]);
    const auto second = static_cast<uint8_t>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (size_t at = 0; at < bytes.size(); at += 2) {
    char32_t point = unit(at);
    if ((point & 0xFC00) == 0xD800 && at + 2 < bytes.size() && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      point = 0x10000 + ((point & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, point);
  }
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  // Only 0x80 to 0x9F differ from Latin-1.
  constexpr std::u16string_view kHigh = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(kHigh.size() == 32);
  std::string text;
  text.reserve(bytes.size());
  for (const char letter : bytes) {
    const auto byte = static_cast<uint8_t>(letter);
    append_utf8(text, byte >= 0x80 && byte < 0xA0 ? kHigh[byte - 0x80] : byte);
  }
  return text;
}

}  // namespace

void append_utf8(std::string& text, char32_t point) {
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  if (point > 0x10FFFF || (point >= 0xD800 && point < 0xE000)) point = kReplacement;
  const int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80 >> trailing | point >> 6 * trailing);
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (point >> 6 * i & 0x3F));
}

char32_t take_utf8(std::string_view text, size_t& at) {
  const auto lead = static_cast<uint8_t>(text[at++]);
  if (lead < 0x80) return lead;
  int trailing = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  char32_t point = lead & (0x3F >> trailing);
  for (; trailing > 0 && at < text.size() && (text[at] & 0xC0) == 0x80; --trailing)
    point = point << 6 | (text[at++] & 0x3F);
  return trailing == 0 && lead >= 0xC2 ? point : kReplacement;
}

std::string decode_text(std::string bytes, std::string_view where) {
  const std::string_view view = bytes;
  if (view.starts_with("\xFF\xFE")) return from_utf16(view.substr(2), false, where);
  if (view.starts_with("\xFE\xFF")) return from_utf16(view.substr(2), true, where);
  if (view.size() >= 2 && (view[0] == 0) != (view[1] == 0)) return from_utf16(view, view[0] == 0, where);
  if (view.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (!is_utf8(bytes)) return from_windows_1252(bytes);
  return bytes;
}

}  // namespace napgnn
