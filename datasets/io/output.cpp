#include "datasets/io/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "datasets/io/gzip.hpp"
#include "datasets/io/input.hpp"

namespace napgnn {

namespace fs = std::filesystem;

TextOutput::TextOutput(const Destination& destination)
    : file_(destination), gzipped_(ends_with_any_case(destination.path.native(), ".gz")) {}

TextOutput& TextOutput::operator<<(std::string_view text) {
  constexpr size_t kBufferBytes = 1 << 20;
  buffer_.append(text);
  if (buffer_.size() >= kBufferBytes) flush();
  return *this;
}

TextOutput& TextOutput::operator<<(int64_t number) { return *this << std::to_string(number); }

void TextOutput::flush() {
  if (gzipped_) buffer_ = gzip(buffer_);
  file_.write(buffer_);
  buffer_.clear();
}

void TextOutput::commit() {
  flush();
  file_.commit();
}

FolderOutput::FolderOutput(const Destination& destination)
    : destination_(destination), path_(fs::absolute(destination.path).lexically_normal()) {
  const fs::path& path = destination.path;
  if (path == kStandardStream) fail_usage("a folder cannot be written to standard output");
  check_destination(destination);
  if (!path_.has_filename()) path_ = path_.parent_path();
  std::error_code error;
  if (fs::exists(path_, error) && !fs::is_directory(path_, error))
    fail(path.string(), "cannot write: it exists and is not a folder");
  static std::atomic<int> serial = 0;
  temporary_ = path_.parent_path() / concat(".", name(), ".partial-", getpid(), "-", serial++);
  fs::remove_all(temporary_, error);
  fs::create_directory(temporary_, error);
  if (error) fail(path.string(), "cannot write: ", error.message());
}

FolderOutput::~FolderOutput() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

void FolderOutput::commit(const std::vector<std::string>& read_together) {
  const fs::path& folder = destination_.path;
  std::error_code error;
  if (!fs::exists(path_, error)) {
    fs::rename(temporary_, path_, error);
    if (!error) return;
    if (!fs::is_directory(path_)) fail(folder.string(), "cannot write: ", error.message());
  }
  check_destination(destination_);  // Another writer may have filled it meanwhile.
  std::set<std::string> written;  // In one order, so that of two racing writers one loses at the first file.
  for (const fs::directory_entry& entry : fs::directory_iterator(temporary_))
    written.insert(entry.path().filename());
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, error)) {
    const std::string name = entry.path().filename();
    const auto is_it = [lower = lower_case(name)](const std::string& known) {
      return lower == lower_case(known) || lower == lower_case(known) + ".gz";
    };
    if (!written.contains(name) && std::any_of(read_together.begin(), read_together.end(), is_it)) {
      fail((folder / name).string(), "it would be read as part of the new data set, so nothing was written; ",
           "move it away, or name another folder");
    }
  }
  std::deque<AtomicFile> files;
  for (const std::string& name : written) {
    AtomicFile& file =
        files.emplace_back(Destination(folder / name, destination_.replace, destination_.inputs));
    file.write(read_file(temporary_ / name));  // A copy, since a link may lead to another file system.
  }
  for (AtomicFile& file : files) file.commit();
}

}  // namespace napgnn
