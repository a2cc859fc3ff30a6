#pragma once

#include <string>
#include <string_view>

namespace napgnn {

/// A text file's bytes as UTF-8. Their encoding is the first of these that there is: that of a byte-order
/// mark, which is dropped; `encoding`, a name that iconv knows; that of an XML declaration; UTF-8.
/// Throws for invalid bytes, naming `where` and the line.
std::string decode_text(std::string bytes, std::string_view where, const std::string& encoding = "");

/// The same for the first bytes of any file. It stops at invalid bytes.
std::string decode_start(std::string_view bytes, std::string_view where, const std::string& encoding);

/// The characters of UTF-8 text, with the replacement character for each invalid byte.
std::u32string code_points(std::string_view text);

/// Appends `point` as UTF-8, or the replacement character if it is no Unicode scalar value.
void append_utf8(std::string& text, char32_t point);

}  // namespace napgnn
