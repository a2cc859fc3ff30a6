#include "outcomes.hpp"

#include <cstdlib>

#include "core/atomic_file.hpp"
#include "datasets/io/archive.hpp"
#include "dump.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

// So that the cases about limits are small, and the same on any machine.
[[maybe_unused]] const int kMemoryIsSet = setenv("NAPGNN_MEMORY", "1e9", 1);

std::string outcome_in_folder(const Files& files, const std::string& name, const Options& settings) {
  const TempFolder folder;
  for (const auto& [file, text] : files) {
    std::filesystem::create_directories((folder.path() / file).parent_path());
    write_file(folder / file, text);
  }
  std::string result = outcome(folder / name, settings);
  const std::string prefix = folder / "";
  for (size_t at = 0; (at = result.find(prefix)) != std::string::npos;) result.erase(at, prefix.size());
  return result;
}

}  // namespace

std::string outcome(const std::string& name, const Options& settings) {
  std::string notes;
  try {
    const auto notify = [&notes](const std::string& note) { notes += "note: " + note + "\n"; };
    Options given = checked_options(data_options(), settings);
    const Dataset data = load_and_plan(name, take_data_options(given), DataUse::kRead, notify);
    return dump(data) + notes;
  } catch (const Error& error) {
    return concat("error: ", error.what());
  }
}

std::string folder_outcome(const Files& files, const Options& settings) {
  return outcome_in_folder(files, "", settings);
}

std::string file_outcome(const std::string& name, const std::string& text, const Options& settings) {
  return outcome_in_folder({{name, text}}, name, settings);
}

void check_cases(const std::vector<Case>& cases) {
  for (const Case& one : cases) {
    CAPTURE(one.name, one.text.substr(0, 300));
    CHECK_THAT(file_outcome(one.name, one.text, one.settings).substr(0, 10000), Mentions(one.expected));
  }
}

void write_zip(const std::string& path, const Files& files) {
  ZipWriter zip(path);
  for (const auto& [name, text] : files) {
    zip.begin(name, std::ssize(text));
    zip.append(text);
  }
  zip.commit();
}

}  // namespace napgnn::test
