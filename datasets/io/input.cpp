#include "datasets/io/input.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <limits>

#include "core/atomic_file.hpp"
#include "core/names.hpp"
#include "datasets/io/gzip.hpp"
#include "datasets/io/unicode.hpp"

namespace napgnn {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHeadBytes = Input::kHeadBytes;
constexpr int kFolderDepth = 3;  // Reaches NAME/split/scaffold, as unpacking a download twice over leaves it.
constexpr size_t kListedSets = 5;

bool is_clutter(const fs::path& name) {
  return std::any_of(name.begin(), name.end(), [](const fs::path& part) {
    return part == "__MACOSX" || (part.native().starts_with('.') && part != ".");
  });
}

std::string read_head(const fs::path& path) {
  FILE* const file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) fail_to_read(path, {errno, std::generic_category()});
  std::string head(kHeadBytes, '\0');
  head.resize(std::fread(head.data(), 1, head.size(), file));
  std::fclose(file);
  return head;
}

bool is_archive(const fs::path& path, const std::string& head) {
  const auto named = [&path](std::string_view suffix) { return ends_with_any_case(path.native(), suffix); };
  if (!is_gzip(head)) return Archive::recognises(head) || named(".zip") || named(".npz");
  const std::string inner = gunzip_head(head, kHeadBytes);
  return named(".tgz") || named(".tar.gz") ||
         (Archive::recognises(inner) && !inner.starts_with("PK") && !is_gzip(inner));
}

std::string without_gz(const std::string& name) {
  return name.size() > 3 && ends_with_any_case(name, ".gz") ? name.substr(0, name.size() - 3) : name;
}

}  // namespace

bool ends_with_any_case(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() &&
         lower_case(text.substr(text.size() - suffix.size())) == lower_case(suffix);
}

Input::Input(const fs::path& path, std::vector<fs::path>* files_read, std::string encoding)
    : path_(path.has_filename() ? path : path.parent_path()),
      files_read_(files_read),
      encoding_(std::move(encoding)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (error) fail_to_read(path, error);
  if (fs::is_directory(status)) {
    folder_ = path_;
    const fs::directory_iterator readable(folder_, error);
    if (error) fail_to_read(path, error);
    list_folder(kFolderDepth);
  } else if (!fs::is_regular_file(status)) {
    fail(path.string(), "cannot read: it is not a plain file or a folder");
  } else if (std::string head = read_head(record(path_)); head.empty()) {
    fail(path.string(), "the file is empty");
  } else if (is_archive(path_, head)) {
    for (const std::string& name : archive_.emplace(path_).names()) {
      if (!is_clutter(name)) add_name(name);
    }
  } else {
    folder_ = path_.parent_path();
    list_folder(0);
    chosen_ = without_gz(path_.filename());
    stored_names_[chosen_] = path_.filename();  // It may be hidden, or its folder unlistable.
    set_head(std::move(head));
  }
  for (const auto& entry : stored_names_) names_.push_back(entry.first);
}

Input::Input(std::map<std::string, std::string> files) : path_("memory"), memory_(std::move(files)) {
  for (const auto& entry : memory_) add_name(entry.first);
  for (const auto& entry : stored_names_) names_.push_back(entry.first);
  if (names_.size() == 1) choose(names_[0]);
}

fs::path Input::record(fs::path file) const {
  if (files_read_ != nullptr && std::count(files_read_->begin(), files_read_->end(), file) == 0)
    files_read_->push_back(file);
  return file;
}

void Input::add_name(const std::string& stored) {
  // Where a file lies beside its gzipped self, the plain one is read.
  const std::string name = without_gz(stored);
  if (name == stored || !stored_names_.contains(name)) stored_names_[name] = stored;
}

void Input::choose(const std::string& name) {
  chosen_ = name;
  set_head(start(name));
}

std::string Input::start(const std::string& name) const {
  if (archive_ || !memory_.empty()) return read(name).substr(0, kHeadBytes);
  const std::string head = read_head(record(folder_ / stored_names_.at(find(name).value_or(name))));
  return is_gzip(head) ? gunzip_head(head, kHeadBytes) : head;
}

void Input::set_head(std::string head) {
  const std::string where = place(chosen_);
  if (head.empty()) fail(where, "the file is empty");
  head_ = is_gzip(head) ? gunzip_head(head, kHeadBytes) : std::move(head);
  if (head_.starts_with("\xFD"
                        "7zXZ") ||
      head_.starts_with("\x28\xB5\x2F\xFD") || head_.starts_with("7z\xBC\xAF") ||
      (head_.starts_with("BZh") && head_.find("1AY&SY") == 4)) {
    fail(where, "it is packed in another way than gzip, zip or tar; unpack it first");
  }
  text_head_ = decode_start(head_, where, encoding_);
  if (text_head_.find('\0') != std::string::npos) text_head_.clear();
}

bool Input::is_packed_container() const {
  if (chosen_.empty()) return false;
  const bool packed = archive_ || !memory_.empty() || stored_names_.at(chosen_) != chosen_;
  return Archive::recognises(head_) || (packed && head_.starts_with("\x89HDF"));
}

void Input::list_folder(int depth) {
  const fs::path root = folder_.empty() ? "." : folder_;
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    const bool clutter = is_clutter(entry->path().filename());
    if (clutter || entry.depth() == depth) entry.disable_recursion_pending();
    std::error_code dangling;
    if (!clutter && entry->is_regular_file(dangling)) add_name(entry->path().lexically_relative(root));
  }
}

std::optional<std::string> Input::find(const std::string& name) const {
  if (std::binary_search(names_.begin(), names_.end(), name)) return name;
  for (const std::string& known : names_) {
    if (known.size() == name.size() && ends_with_any_case(known, name)) return known;
  }
  return std::nullopt;
}

bool is_notice(const std::string& name) {
  const std::string lower = lower_case(std::filesystem::path(name).filename().native());
  return lower.starts_with("readme") || lower.starts_with("licen");
}

std::vector<std::string> Input::top_names() const {
  std::vector<std::string> top = names_;
  std::erase_if(top, is_notice);
  if (top.empty()) return top;
  // They are sorted, so what the first and the last share, all do.
  const auto shared = std::ranges::mismatch(top.front(), top.back()).in1 - top.front().begin();
  std::erase_if(top, [shared](const std::string& name) { return name.find('/', shared) != name.npos; });
  return top;
}

std::vector<std::string> Input::stems(const std::vector<std::string_view>& suffixes) const {
  std::vector<std::string> found;
  auto nearest = std::numeric_limits<ptrdiff_t>::max();
  for (const std::string& name : names_) {
    if (!chosen_.empty() && name != chosen_) continue;
    for (const std::string_view suffix : suffixes) {
      const ptrdiff_t depth = std::count(name.begin(), name.end(), '/');
      if (depth > nearest || !ends_with_any_case(name, suffix)) continue;
      if (depth < nearest) found.clear();
      nearest = depth;
      found.push_back(name.substr(0, name.size() - suffix.size()));
    }
  }
  const auto same = [](const std::string& a, const std::string& b) {
    return a.size() == b.size() && ends_with_any_case(a, b);
  };
  found.erase(std::unique(found.begin(), found.end(), same), found.end());
  return found;
}

bool Input::has_stem(const std::vector<std::string_view>& suffixes) const { return !stems(suffixes).empty(); }

std::string Input::stem(const std::vector<std::string_view>& suffixes, const Notify& notify) const {
  std::vector<std::string> found = stems(suffixes);
  if (found.empty()) fail(path_.string(), "it has no file whose name ends in ", suffixes[0]);
  if (found.size() != 1) {
    const size_t count = found.size();
    if (count > kListedSets) found.resize(kListedSets), found.emplace_back("...");
    fail(path_.string(), "it holds ", count, " data sets (", join(found), "); ",
         archive_ ? "unpack it and " : "", "name a file of one");
  }
  if (!archive_ && found[0].find('/') != std::string::npos) notify("reading " + place(found[0]) + "*");
  return found[0];
}

std::string Input::read(const std::string& name) const {
  const std::optional<std::string> found = find(name);
  if (!found) throw MissingFileError(place(name) + ": the file is missing");
  const std::string& stored = stored_names_.at(*found);
  std::string bytes = archive_          ? archive_->read(stored)
                      : memory_.empty() ? read_file(record(folder_ / stored))
                                        : memory_.at(stored);
  return is_gzip(bytes) ? gunzip(bytes, place(name)) : std::move(bytes);
}

TextFile Input::text(const std::string& name) const {
  return {decode_text(read(name), place(name), encoding_), place(name)};
}

std::string Input::place(const std::string& name) const {
  const auto stored = stored_names_.find(stored_names_.contains(name) ? name : find(name).value_or(name));
  const std::string& spelled = stored == stored_names_.end() ? name : stored->second;
  return archive_ ? path_.string() + ": " + spelled : (folder_ / spelled).string();
}

}  // namespace napgnn
