// A libFuzzer target for each parser. NAPGNN_FUZZ names a format, or "pickle", or is empty for detection. A
// reader may throw Error, and may do nothing else wrong. A form feed and a line break start a file of a set:
// "\f\nNAME\n".

#include <cstdlib>
#include <map>

#include "datasets/formats/pickle.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/io/input.hpp"
#include "datasets/load/load.hpp"

namespace napgnn {
namespace {

std::map<std::string, std::string> files_of(std::string_view bytes) {
  constexpr std::string_view kStart = "\f\n";
  std::map<std::string, std::string> files;
  while (bytes.starts_with(kStart)) {
    bytes.remove_prefix(kStart.size());
    const std::string_view file = bytes.substr(0, bytes.find(kStart));
    const size_t line_end = std::min(file.find('\n'), file.size());
    if (line_end > 0)
      files[std::string(file.substr(0, line_end))] = file.substr(std::min(line_end + 1, file.size()));
    bytes.remove_prefix(file.size());
  }
  if (files.empty()) files["graph"] = bytes;
  return files;
}

void read_pickle(std::string_view bytes) {
  const Pickle pickle(bytes, "pickle");
  try {
    pickle.matrix();
  } catch (const Error&) {
    int64_t largest = 0;
    pickle.neighbors(largest);
  }
}

void read(const std::string& parser, std::string_view bytes) {
  if (parser == "pickle") return read_pickle(bytes);
  Input input(files_of(bytes));
  validate(read_input(input, {.format = parser}, [](const std::string& /*note*/) {}));
}

}  // namespace
}  // namespace napgnn

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const char* const parser = std::getenv("NAPGNN_FUZZ");
  try {
    napgnn::read(parser == nullptr ? "" : parser, {bytes, size});
  } catch (const napgnn::Error&) {
    return 0;
  }
  return 0;
}
