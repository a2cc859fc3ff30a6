#include "report/page.hpp"

#include <filesystem>

#include "core/fail.hpp"

namespace napgnn {
namespace {

constexpr const char* kHead = R"(<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 1100px; margin: 2em auto;
       padding: 0 1em }
h1, p { overflow-wrap: anywhere }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ddd }
table { border-collapse: collapse; display: block; overflow-x: auto; font-variant-numeric: tabular-nums }
th, td { padding: .2em 1.2em .2em 0; text-align: left; border-bottom: 1px solid #eee; white-space: nowrap }
figure { display: inline-block; vertical-align: top; margin: 1em 1em 0 0; max-width: 100% }
svg { max-width: 100%; height: auto }
figcaption { font-size: 12px; padding-left: 12px }
</style>
)";

}  // namespace

std::string interval_text(const Estimate& value) {
  return fixed_text(value.mean, 4) + (std::isnan(value.margin) ? "" : " +- " + fixed_text(value.margin, 4));
}

std::string table_html(const Table& table) {
  std::string html = "<table>";
  for (const auto& row : table) {
    const char* const tag = &row == &table.front() ? "th" : "td";
    html += "<tr>";
    for (const std::string& text : row) html += concat("<", tag, ">", markup_text(text), "</", tag, ">");
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string section_html(const std::string& heading, const std::string& text) {
  return concat("<h2>", markup_text(heading), "</h2><p>", markup_text(text), "</p>\n");
}

std::string figure_html(const char* name, const std::string& svg) {
  std::string address;
  for (const char letter : svg) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= ' ' && byte < 0x7F && std::string_view("%#&\"<>").find(letter) == std::string_view::npos) {
      address += letter;
    } else {
      address += {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
    }
  }
  return concat("<figure>", svg, "<figcaption><a download=\"", name, ".svg\" href=\"data:image/svg+xml,",
                address, "\">Save as SVG</a></figcaption></figure>\n");
}

std::string page_html(const std::string& title, const std::string& body) {
  const std::string text = markup_text(title);
  return concat(kHead, "<title>", text, "</title><h1>", text, "</h1>", body, "</html>\n");
}

std::string dataset_title(const std::string& dataset) {
  std::filesystem::path path =
      std::filesystem::absolute(dataset.empty() ? "data" : dataset).lexically_normal();
  return (path.has_filename() ? path : path.parent_path()).filename().string();
}

}  // namespace napgnn
