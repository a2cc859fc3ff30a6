#include "datasets/io/sha256.hpp"

#include <openssl/sha.h>

#include <array>

#include "core/fail.hpp"

namespace napgnn {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) == nullptr)
    fail("OpenSSL", "it cannot compute a SHA-256 checksum");
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : digest) text.append({kDigits[byte >> 4], kDigits[byte & 15]});
  return text;
}

}  // namespace napgnn
