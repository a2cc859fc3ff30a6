#include "datasets/io/temporary_copy.hpp"

#include <cerrno>
#include <cstdlib>

#include "core/atomic_file.hpp"

namespace napgnn {

TemporaryCopy::Folder::Folder() : path(std::filesystem::temp_directory_path() / "napgnn-XXXXXX") {
  if (mkdtemp(path.data()) == nullptr) fail(path, "cannot write: ", std::generic_category().message(errno));
}

TemporaryCopy::Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

TemporaryCopy::TemporaryCopy(std::string_view bytes, std::string place, const std::string& name)
    : path_(folder_.path + "/" + name), place_(std::move(place)) {
  write_file(path_, bytes);
}

std::string TemporaryCopy::renamed(std::string text) const {
  for (size_t at = 0; (at = text.find(path_, at)) != text.npos; at += place_.size())
    text.replace(at, path_.size(), place_);
  return text;
}

}  // namespace napgnn
