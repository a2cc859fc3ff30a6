#include "tasks/output_files.hpp"

namespace napgnn {

OutputFiles::OutputFiles(Options paths, bool replace, bool exact,
                         const std::vector<std::filesystem::path>& inputs)
    : paths_(std::move(paths)), replace_(replace), exact_(exact), inputs_(inputs) {
  std::map<std::filesystem::path, std::string> places;
  for (const auto& [option, path] : paths_) {
    const auto [first, is_new] =
        places.emplace(std::filesystem::weakly_canonical(std::filesystem::absolute(path)), option);
    if (!is_new) fail_usage(flag_of(first->second), " and ", flag_of(option), " name the same file");
  }
}

TableOutput* OutputFiles::open(const std::string& option) {
  if (!paths_.contains(option)) return nullptr;
  remove_stale_temporaries(paths_.at(option));
  return &files_.emplace_back(Destination(paths_.at(option), replace_, inputs_), exact_);
}

void OutputFiles::commit() {
  for (TableOutput& file : files_) file.commit();
}

}  // namespace napgnn
