#include "core/fail.hpp"
#include "datasets/generators/files/file.hpp"
#include "napgnn/files.hpp"

namespace napgnn {

Samples read_samples(const std::filesystem::path& path) {
  GeneratedData data = read_generated(path);
  if (!std::holds_alternative<Samples>(data))
    fail(path.string(), "it holds sequences, and not an algorithm's samples");
  return std::get<Samples>(std::move(data));
}

void write_samples(const Samples& samples, const std::filesystem::path& path) {
  write_sample_set(samples, Destination(path, true));
}

}  // namespace napgnn
