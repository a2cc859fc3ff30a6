#include "datasets/formats/table/pair_reader.hpp"

#include <bit>
#include <cstring>

#include "core/system_memory.hpp"

namespace napgnn {
namespace {

constexpr size_t kWorthAThread = 1 << 20;
constexpr uint64_t kNoNumber = UINT64_MAX;

/// Eight bytes at once, since a loop over the digits would mispredict its end. Moves `at` past up to 8.
[[gnu::always_inline]] inline uint64_t take_digits(const char*& at) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  word ^= 0x3030303030303030;
  // A carry spoils only bytes after the first that is no digit.
  const int digits = std::countr_zero((word | (word + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0) / 8;
  if (digits == 0 || (digits > 1 && *at == '0')) return kNoNumber;
  at += digits;
  word <<= 8 * (8 - digits);
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10000 + (word >> 32)) & 0xFFFFFFFF;
}

[[gnu::always_inline]] inline uint64_t take_number(const char*& at) {
  const uint64_t value = take_digits(at);
  return value != kNoNumber && is_digit(*at) ? value * 10 + (*at++ - '0') : value;
}

}  // namespace

template <class Add>
size_t PairReader::scan(size_t cursor, size_t limit, const Add& add) const {
  constexpr size_t kLongestLook = 24;  // A line end, and two numbers with what follows them.
  const char other_delimiter = delimiter_ == ' ' ? '\t' : delimiter_;
  while (cursor < limit && cursor + kLongestLook <= text_.size()) {
    const char* at = text_.data() + cursor;
    if (*at == '\r') ++at;
    if (*at == '\n') ++at;
    const uint64_t src = take_number(at);
    if (src >= bound_ || (*at != delimiter_ && *at != other_delimiter)) break;
    const uint64_t dst = take_number(++at);
    if (dst >= bound_ || !is_line_end(*at)) break;
    add(static_cast<int32_t>(src), static_cast<int32_t>(dst));
    cursor = at - text_.data();
  }
  return cursor;
}

PairReader::PairReader(const TextFile& file, char delimiter, GraphBuilder& graph)
    : text_(file.text()), delimiter_(delimiter), bound_(graph.index().small_bound()), graph_(graph) {
  if (text_.size() < kWorthAThread) return;
  middle_ = text_.find_first_of("\r\n", text_.find_first_of("0123456789", text_.size() / 2));
  if (middle_ == text_.npos) return;
  ahead_ = std::async(std::launch::async | std::launch::deferred, [this] {
    constexpr size_t kShortLine = 8;
    Ahead ahead;
    reserve_large(ahead.src, (text_.size() - middle_) / kShortLine);
    reserve_large(ahead.dst, ahead.src.capacity());
    ahead.end = scan(middle_, text_.size(), [&](int32_t src, int32_t dst) {
      ahead.src.push_back(src);
      ahead.dst.push_back(dst);
    });
    return ahead;
  });
}

void PairReader::take(Records& records) {
  const auto add = [this](int32_t src, int32_t dst) { graph_.add_edge(src, dst, 0); };
  size_t cursor = scan(records.cursor(), middle_, add);
  // If no record ends just there, as when it is inside quotes, what was read ahead is of no use.
  if (cursor == middle_ && ahead_.valid()) {
    const Ahead ahead = ahead_.get();
    graph_.add_edges(ahead.src, ahead.dst);
    cursor = ahead.end;
  }
  records.move_to(cursor >= middle_ ? scan(cursor, text_.size(), add) : cursor);
}

}  // namespace napgnn
