#include "datasets/formats/common/xml.hpp"

#include <algorithm>
#include <map>

#include "datasets/io/array.hpp"
#include "datasets/io/unicode.hpp"

namespace napgnn {
namespace {

/// The entities that a document declares, which pugixml leaves alone.
class Entities {
 public:
  explicit Entities(const TextFile& file) : file_(file) {
    constexpr std::string_view kDeclaration = "<!ENTITY";
    const std::string_view text = file.text();
    const size_t start = text.substr(0, 1 << 16).find("<!DOCTYPE");
    body_ = start == text.npos ? 0 : start;
    for (size_t at = start; start != text.npos && (at = text.find('<', at + 1)) < text.size() - 1 &&
                            (text[at + 1] == '!' || text[at + 1] == '?');) {
      if (text.substr(at).starts_with("<!--")) at = std::min(text.find("-->", at), text.size());
      if (!text.substr(at).starts_with(kDeclaration)) continue;
      const std::string_view rest = trimmed(text.substr(at + kDeclaration.size()));
      const std::string_view name = rest.substr(0, rest.find_first_of(" \t\r\n"));
      const std::string_view value = trimmed(rest.substr(name.size()));
      const size_t end =
          value.starts_with('"') || value.starts_with('\'') ? value.find(value[0], 1) : value.npos;
      all_.emplace(name, Entity{end == value.npos ? std::nullopt : std::optional(value.substr(1, end - 1))});
      body_ = at = value.data() - text.data() + (end == value.npos ? 0 : end);
    }
  }

  std::optional<TextFile> expanded() {
    if (all_.empty()) return std::nullopt;
    const std::string_view body = file_.text().substr(body_);
    require_memory(file_.place() + ": with its entities expanded", kBytesForEachByte * measure(body, 0));
    std::string text(file_.text().substr(0, body_));
    expand(body, false, text);
    return TextFile(std::move(text), file_.place());
  }

 private:
  struct Entity {
    std::optional<std::string_view> value;  ///< Nothing if it lies in another file.
    int64_t cost = -1;
  };

  /// Calls plain(text) and named(entity) for the pieces of `text`.
  template <class Plain, class Named>
  void split(std::string_view text, const Plain& plain, const Named& named) {
    constexpr size_t kLongestName = 200;
    size_t done = 0;
    for (size_t at = 0; (at = text.find_first_of("&<", at)) != text.npos; ++at) {
      const std::string_view rest = text.substr(at);
      if (rest.starts_with("<![CDATA[") || rest.starts_with("<!--"))
        at = std::min(text.find(rest[2] == '[' ? "]]>" : "-->", at), text.size());
      const size_t end = rest[0] == '&' ? rest.substr(0, kLongestName).find(';') : rest.npos;
      const auto found = end == rest.npos ? all_.end() : all_.find(rest.substr(1, end - 1));
      if (found == all_.end()) continue;
      if (!found->second.value)
        fail(file_.place(), "the entity ", excerpt(found->first), " lies in another file, which is not read");
      plain(text.substr(done, at - done));
      named(found->second);
      done = at + end + 1;
    }
    plain(text.substr(done));
  }

  /// The bytes and the references that expanding takes, before any is stored: ten lines can stand for
  /// gigabytes.
  int64_t measure(std::string_view text, int depth) {
    constexpr int64_t kFarTooMuch = int64_t{1} << 50;
    if (depth > kDeepestNesting)
      fail(file_.place(), "its entities nest more than ", kDeepestNesting, " deep, which is the limit");
    int64_t cost = 0;
    split(
        text, [&](std::string_view part) { cost += std::ssize(part); },
        [&](Entity& entity) {
          if (entity.cost < 0) entity.cost = 1 + measure(entity.value.value_or(""), depth + 1);
          cost = std::min(cost + entity.cost, kFarTooMuch);
        });
    return cost;
  }

  void expand(std::string_view text, bool inside, std::string& out) {
    const bool is_markup = !inside || text.find('<') != text.npos;
    split(
        text,
        [&](std::string_view part) {
          if (is_markup) return void(out.append(part));
          // It may stand inside an attribute's quotes.
          for (const char letter : part)
            out += letter == '"' ? "&quot;" : letter == '\'' ? "&apos;" : std::string(1, letter);
        },
        [&](const Entity& entity) { expand(entity.value.value_or(""), true, out); });
  }

  static constexpr int64_t kBytesForEachByte = 8;  // With the tree, and the columns.

  const TextFile& file_;
  size_t body_ = 0;
  std::map<std::string_view, Entity> all_;
};

}  // namespace

std::string_view tag_of(const Element& element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

Element child_of(const Element& element, std::string_view tag) {
  return element.find_child([tag](const Element& child) { return tag_of(child) == tag; });
}

std::string root_tag(std::string_view head) {
  if (!trimmed(head).starts_with('<')) return "";
  pugi::xml_document document;
  document.load_buffer(head.data(), head.size(), pugi::parse_minimal,
                       pugi::encoding_utf8);  // Keeps what it has read.
  return std::string(tag_of(document.document_element()));
}

XmlFile::XmlFile(const TextFile& file, std::string_view tag)
    : file_(file), expanded_(Entities(file).expanded()) {
  const std::string_view whole = text().text();
  const pugi::xml_parse_result result = document_.load_buffer(
      whole.data(), whole.size(), pugi::parse_default | pugi::parse_ws_pcdata_single, pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) {
    const bool cut = result.status != pugi::status_no_document_element &&
                     whole.find(concat(tag, ">"), result.offset) == whole.npos;
    text().fail_at(result.offset, cut ? "the file ends before its open elements are closed"
                                      : "it is not well-formed XML: " + lower_case(result.description()));
  }
  if (tag_of(root()) != tag) fail_at(root(), "its root is <", root().name(), ">; expected <", tag, ">");
}

const char* XmlFile::required(const Element& element, const char* name) const {
  if (element.attribute(name).empty()) fail_at(element, "<", element.name(), "> has no ", name);
  return element.attribute(name).value();
}

std::string XmlEscaper::operator()(std::string_view text) {
  constexpr char32_t kControlPictures = 0x2400;
  std::string xml;
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"') {
      xml += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&quot;";
    } else if (letter == '\t' || is_line_end(letter)) {
      xml += concat("&#", int{letter}, ";");
    } else if (static_cast<unsigned char>(letter) < ' ') {
      append_utf8(xml, kControlPictures + letter);
      ++replaced_;
    } else {
      xml += letter;
    }
  }
  return xml;
}

void XmlEscaper::report(const std::string& place, const Notify& notify) const {
  if (replaced_ > 0)
    notify(concat(place, ": warning: XML cannot hold control characters; ", replaced_, " became symbols"));
}

}  // namespace napgnn
