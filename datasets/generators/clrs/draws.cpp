#include <bit>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "napgnn/trace.hpp"

namespace napgnn {
namespace {

// The standard fixes both std::seed_seq and std::mt19937 to the bit; only its distributions vary.
std::mt19937 engine_for(uint64_t seed, uint64_t index) {
  std::seed_seq words = {seed, seed >> 32, index, index >> 32};
  return std::mt19937(words);
}

}  // namespace

Draws::Draws(uint64_t seed, uint64_t index) : engine_(engine_for(seed, index)) {}

uint32_t Draws::word() { return static_cast<uint32_t>(engine_()); }

double Draws::uniform() {
  const int64_t high = word() >> 5;
  const int64_t low = word() >> 6;
  return static_cast<double>(high << 26 | low) * 0x1p-53;
}

std::vector<double> Draws::uniforms(int64_t count, double low, double high) {
  std::vector<double> values(count);
  for (double& value : values) value = low + (high - low) * uniform();
  return values;
}

int Draws::below(int bound) {
  if (bound < 1) fail("Draws::below", "the bound is ", bound, "; expected at least 1");
  if (bound == 1) return 0;
  const uint32_t mask = std::bit_ceil(static_cast<uint32_t>(bound)) - 1;
  while (true) {
    const auto value = static_cast<int>(word() & mask);
    if (value < bound) return value;
  }
}

std::vector<int> Draws::coins(int64_t count, double probability) {
  if (!(probability >= 0 && probability <= 1)) {
    fail("Draws::coins", "the probability is ", probability, "; expected 0 to 1");
  }
  // NumPy's binomial draws the rarer outcome, against a threshold that has been through log and exp.
  const bool likely = probability > 0.5;
  const double threshold = std::exp(std::log(1 - (likely ? 1 - probability : probability)));
  std::vector<int> values(count);
  for (int& value : values) value = (uniform() > threshold) != likely;
  return values;
}

std::vector<int> Draws::permutation(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = count - 1; i > 0; --i) std::swap(order[i], order[below(i + 1)]);
  return order;
}

}  // namespace napgnn
