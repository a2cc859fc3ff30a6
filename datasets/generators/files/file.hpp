#pragma once

// Files of generated data, whose layout docs/generators.md gives. They are written whole or not at all, and
// the same call gives the same bytes.

#include <filesystem>
#include <variant>

#include "core/atomic_file.hpp"
#include "core/sequences.hpp"
#include "datasets/generators/clrs/generator.hpp"
#include "datasets/generators/sequences/sequences.hpp"

namespace napgnn {

struct Written {
  int64_t graphs = 0, nodes = 0;
};

/// Writes generator.first(seed, count). Samples that take more than `kept_bytes` together are not held in
/// memory, but made again when they are needed.
Written write_samples(const clrs::Generator& generator, uint32_t seed, int64_t count,
                      const Destination& destination, double kept_bytes = 256e6);

void write_sample_set(const Samples& set, const Destination& destination);

/// Writes the first `count` sequences of generator.draw() or draw_balanced(), a block at a time.
Written write_sequences(const sequences::TaskGenerator& generator, uint64_t seed, int64_t count,
                        int64_t length, bool balanced, const Destination& destination);

bool is_generated_file(const std::filesystem::path& path);

using GeneratedData = std::variant<Samples, Sequences>;

/// Reads and checks either kind of file.
GeneratedData read_generated(const std::filesystem::path& path);

}  // namespace napgnn
