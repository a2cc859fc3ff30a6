#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "datasets/formats/common/fields.hpp"
#include "datasets/formats/common/read_options.hpp"
#include "datasets/io/input.hpp"
#include "datasets/io/text.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// A file format. To add one, define `Format format()` in the namespace `napgnn::formats::NAME`, in a new
/// file of this folder, and add NAME to the list in format.cpp.
struct Format {
  std::string name;  ///< As --from and --to take it.

  /// By first bytes, or by the names of its several files. It should claim a damaged file too, so that read()
  /// can say what is wrong. May be null.
  bool (*recognises)(const Input& input);

  /// The caller sets `source` and validates the result.
  Dataset (*read)(const Input& input, const ReadOptions& options, const Notify& notify);

  /// These choose the format of an output, and of an input that no format recognises.
  std::vector<std::string> extensions;

  /// Null for a format that is only read. It names in a note whatever the format cannot hold.
  void (*write)(const Dataset& data, const Destination& destination, const Notify& notify) = nullptr;

  /// Edge lists have these extensions too, so an input needs more than one of them to be in this format.
  bool shares_extensions = false;
};

/// In the order in which they are tried.
const std::vector<Format>& all_formats();

/// The chosen file. Throws if the input is a folder or an archive of several.
TextFile open_text(const Input& input);

/// Format::read for a format of one text file, whose attributes `parse` returns with no roles.
template <Dataset (*parse)(const TextFile&, const ReadOptions&, const Notify&)>
Dataset read_text(const Input& input, const ReadOptions& options, const Notify& notify) {
  const TextFile file = open_text(input);
  const ColumnLayout layout(file.text(), file.place());
  Dataset data = parse(file, layout.inform(options), notify);
  layout.restore(data, notify);
  return data;
}

/// Throws, naming `where`, if that many nodes cannot fit.
void check_declared_nodes(std::string_view where, int64_t nodes);

/// "1", "2" ... `count`, each after `prefix`.
std::vector<std::string> ids_from_one(int64_t count, const std::string& prefix = "");

}  // namespace napgnn
