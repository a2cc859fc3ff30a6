#pragma once

// The parts of a page that loads nothing and runs no script. They escape the text that they are given.

#include "report/figures.hpp"
#include "report/statistics.hpp"

namespace napgnn {

/// Rows of plain text, of which the first is the header.
using Table = std::vector<std::vector<std::string>>;

std::string page_html(const std::string& title, const std::string& body);
std::string section_html(const std::string& heading, const std::string& text);
std::string table_html(const Table& table);
/// With a link that saves it as NAME.svg.
std::string figure_html(const char* name, const std::string& svg);

/// "0.9100 +- 0.0200"
std::string interval_text(const Estimate& value);

/// What a DATASET is called in a page, which may be passed on: a file's name without its folders.
std::string dataset_title(const std::string& dataset);

}  // namespace napgnn
