#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "datasets/io/archive.hpp"
#include "datasets/io/text.hpp"

namespace napgnn {

bool ends_with_any_case(std::string_view text, std::string_view suffix);

/// Whether it is a README or a licence.
bool is_notice(const std::string& name);

/// What the user named as a data set, seen as a list of files, so that no reader cares whether they lie in a
/// folder or an archive. Names are matched in any letter case, and a gzipped file is seen unpacked, without
/// its .gz.
class Input {
 public:
  static constexpr size_t kHeadBytes = 1 << 16;

  /// `files_read`, if given, gains each file on disk that is opened, once. `encoding` is for decode_text().
  explicit Input(const std::filesystem::path& path, std::vector<std::filesystem::path>* files_read = nullptr,
                 std::string encoding = "");

  /// Files in memory, by name. If there is just one, it is chosen.
  explicit Input(std::map<std::string, std::string> files);

  const std::filesystem::path& path() const { return path_; }

  /// The name of the one plain file that the user chose; empty for a folder or an archive.
  const std::string& chosen() const { return chosen_; }

  /// The first bytes of the chosen file.
  std::string_view head() const { return head_; }

  /// The same as UTF-8, as far as they are text.
  const std::string& text_head() const { return text_head_; }

  /// Chooses one of names(), as if the user had.
  void choose(const std::string& name);

  /// Whether the chosen file is itself an archive, or an HDF5 file that is packed.
  bool is_packed_container() const;

  /// Where the chosen file lies, unless it is packed.
  std::filesystem::path chosen_path() const { return folder_ / chosen_; }

  /// Sorted relative paths: the files of a folder (a few levels deep) or an archive, or those beside a chosen
  /// file. What macOS adds, and hidden files, are left out.
  const std::vector<std::string>& names() const { return names_; }

  /// The entry of names() that spells `name`.
  std::optional<std::string> find(const std::string& name) const;

  /// Those of names() whose folder holds all the others, READMEs and licences aside. A folder of several data
  /// sets so has none of theirs.
  std::vector<std::string> top_names() const;

  /// For formats whose files are named STEM + suffix. Whether the chosen file, or else any file, has one of
  /// the suffixes.
  bool has_stem(const std::vector<std::string_view>& suffixes) const;

  /// That STEM. Throws if the input holds several equally near its top.
  std::string stem(const std::vector<std::string_view>& suffixes, const Notify& notify) const;

  /// The bytes of a file. Throws if it is missing.
  std::string read(const std::string& name) const;

  /// The first bytes of a file, at little cost.
  std::string start(const std::string& name) const;

  /// All of it, decoded.
  TextFile text(const std::string& name) const;

  /// The file, for messages.
  std::string place(const std::string& name) const;

 private:
  /// Adds `file` to the files read, and returns it.
  std::filesystem::path record(std::filesystem::path file) const;
  void list_folder(int depth);
  void add_name(const std::string& stored);
  void set_head(std::string head);
  std::vector<std::string> stems(const std::vector<std::string_view>& suffixes) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path>* files_read_ = nullptr;
  std::string encoding_;
  std::filesystem::path folder_;
  std::optional<Archive> archive_;
  std::string chosen_;
  std::string head_, text_head_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> stored_names_;
  std::map<std::string, std::string> memory_;
};

}  // namespace napgnn
