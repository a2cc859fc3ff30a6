#pragma once

#include <string>
#include <string_view>

namespace napgnn {

/// `text` as one field, in quotes where RFC 4180 asks for them, or if `quote` does.
std::string csv_field(std::string_view text, bool quote = false);

/// The same for a user's text, behind an apostrophe where a spreadsheet would run it as a formula. A plain
/// number such as -1 is left alone.
std::string csv_text(std::string_view text, bool quote = false);

/// Removes that apostrophe.
std::string_view unguard_formula(std::string_view text);

/// The shortest text that reads back as the same number. Empty for NaN.
std::string csv_number(float value);
std::string csv_number(double value);

}  // namespace napgnn
