#include "datasets/io/sha256.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace napgnn {
namespace {

constexpr size_t kDigestBlockBytes = 64;

/// The first 32 bits of the fractions of the square or cube roots of the first primes.
template <size_t kCount>
std::array<uint32_t, kCount> root_fractions(double (*root)(double)) {
  std::array<uint32_t, kCount> words;
  for (size_t found = 0, number = 2; found < kCount; ++number) {
    size_t divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor == number)
      words[found++] = static_cast<uint32_t>(std::fmod(root(static_cast<double>(number)), 1) * 0x1p32);
  }
  return words;
}

void compress(std::array<uint32_t, 8>& state, std::string_view block) {
  using std::rotr;
  static const auto constants = root_fractions<64>([](double value) { return std::cbrt(value); });
  std::array<uint32_t, 64> w{};
  for (size_t i = 0; i < kDigestBlockBytes; ++i) w[i / 4] = w[i / 4] << 8 | static_cast<uint8_t>(block[i]);
  for (size_t i = 16; i < w.size(); ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
  }
  std::array<uint32_t, 8> v = state;
  for (size_t i = 0; i < w.size(); ++i) {
    const auto [a, b, c, d, e, f, g, h] = v;
    const uint32_t first =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    const uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    v = {first + second, a, b, c, d + first, e, f, g};
  }
  for (size_t i = 0; i < v.size(); ++i) state[i] += v[i];
}

}  // namespace

std::string sha256(std::string_view bytes) {
  auto state = root_fractions<8>([](double value) { return std::sqrt(value); });
  const uint64_t bits = bytes.size() * 8;
  for (; bytes.size() >= kDigestBlockBytes; bytes.remove_prefix(kDigestBlockBytes)) compress(state, bytes);
  std::string tail = std::string(bytes) + '\x80';
  while (tail.size() % kDigestBlockBytes != kDigestBlockBytes - sizeof bits) tail += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bits >> shift);
  for (size_t at = 0; at < tail.size(); at += kDigestBlockBytes)
    compress(state, std::string_view(tail).substr(at));
  std::string digest;
  for (const uint32_t word : state) {
    for (int shift = 28; shift >= 0; shift -= 4) digest += "0123456789abcdef"[word >> shift & 15];
  }
  return digest;
}

}  // namespace napgnn
