#pragma once

// What the formats in XML share. Nothing is ever fetched for a document.

#include <pugixml.hpp>

#include "datasets/io/text.hpp"

namespace napgnn {

using Element = pugi::xml_node;

/// Without a namespace prefix.
std::string_view tag_of(const Element& element);

/// The first with that tag, whatever its prefix. Empty if there is none.
Element child_of(const Element& element, std::string_view tag);

/// The tag of the root of a document that starts with `head`. Empty if it is not XML.
std::string root_tag(std::string_view head);

class XmlFile {
 public:
  /// Expands the entities that the document declares. Throws unless it is well-formed, with that root.
  XmlFile(const TextFile& file, std::string_view tag);

  Element root() const { return document_.document_element(); }

  template <class... Parts>
  [[noreturn]] void fail_at(const Element& element, const Parts&... parts) const {
    text().fail_at(element.offset_debug(), parts...);
  }

  /// Throws if the element lacks the attribute.
  const char* required(const Element& element, const char* name) const;

  /// That to which the elements' offsets refer.
  const TextFile& text() const { return expanded_ ? *expanded_ : file_; }

 private:
  const TextFile& file_;
  std::optional<TextFile> expanded_;
  pugi::xml_document document_;
};

/// Escapes text, and counts the control characters, which XML 1.0 cannot hold.
class XmlEscaper {
 public:
  std::string operator()(std::string_view text);

  /// Warns of any.
  void report(const std::string& place, const Notify& notify) const;

 private:
  int64_t replaced_ = 0;
};

}  // namespace napgnn
