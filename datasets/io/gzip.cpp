#include "datasets/io/gzip.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "core/fail.hpp"
#include "datasets/io/array.hpp"

namespace napgnn {
namespace {

constexpr int kGzipWindow = 15 + 16;
constexpr size_t kInflateBytes = 1 << 18;

class Inflater {
 public:
  explicit Inflater(std::string_view bytes) : rest_(bytes) {
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  /// Appends a block at most, and returns zlib's status. Z_STREAM_END is the end of the last member.
  int step(std::string& out) {
    const size_t given = std::min(rest_.size(), kInflateBytes);
    stream_.next_in = reinterpret_cast<const Bytef*>(rest_.data());
    stream_.avail_in = given;
    stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_out = block_.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    rest_.remove_prefix(given - stream_.avail_in);
    out.append(block_.data(), block_.size() - stream_.avail_out);
    if (status != Z_STREAM_END || rest_.find_first_not_of('\0') == rest_.npos) return status;
    return inflateReset(&stream_);
  }

 private:
  std::string_view rest_;
  std::string block_ = std::string(kInflateBytes, '\0');
  z_stream stream_{};
};

/// Whether its start is packed far more tightly than tables are.
bool unpacks_far(std::string_view bytes) {
  constexpr size_t kSample = 1 << 12, kTightRatio = 50;
  return gunzip_head(bytes.substr(0, kSample), kSample * kTightRatio).size() == kSample * kTightRatio;
}

int64_t unpacked_size(std::string_view bytes, std::string_view where) {
  int64_t size = 0;
  std::string block;
  Inflater inflater(bytes);
  for (int status = Z_OK; status == Z_OK; block.clear()) {
    status = inflater.step(block);
    require_memory(where, size += std::ssize(block));
  }
  return size;
}

}  // namespace

std::string gunzip(std::string_view bytes, std::string_view where) {
  constexpr size_t kLargestRatio = 1032;  // Deflate's.
  std::string out;
  // What may not fit is first measured, so that refusing it takes no memory.
  const bool may_not_fit = static_cast<int64_t>(bytes.size() * kLargestRatio) > memory_limit();
  if (may_not_fit && unpacks_far(bytes)) out.reserve(unpacked_size(bytes, where));
  Inflater inflater(bytes);
  for (int status = Z_OK; status != Z_STREAM_END;) {
    status = inflater.step(out);
    if (status != Z_OK && status != Z_STREAM_END)
      fail(where, "the gzip file is ", status == Z_BUF_ERROR ? "truncated" : "damaged");
    require_memory(where, std::ssize(out));
  }
  return out;
}

std::string gunzip_head(std::string_view bytes, size_t count) {
  std::string out;
  Inflater inflater(bytes);
  for (int status = Z_OK; status == Z_OK && out.size() < count;) status = inflater.step(out);
  out.resize(std::min(out.size(), count));
  return out;
}

std::string gzip(std::string_view bytes) {
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string out(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out.size();
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

}  // namespace napgnn
