#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace napgnn {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

/// All the members of a gzip file, with their checksums verified.
std::string gunzip(std::string_view bytes, std::string_view where);

/// The first `count` bytes, or as many as `bytes` gives, unverified.
std::string gunzip_head(std::string_view bytes, size_t count);

/// One gzip member, with no time in it. Members may be joined.
std::string gzip(std::string_view bytes);

}  // namespace napgnn
