#include "datasets/transforms/edge_counts.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>

#include "core/system_memory.hpp"

namespace napgnn {
namespace {

// Edges are grouped by their lower end in two rounds, by block and then by node, so that each round writes
// to few places at a time. One round over a large graph would miss the cache at every edge.
constexpr int kBlockBits = 11;
constexpr uint32_t kBlockNodes = 1 << kBlockBits;

struct Entry {
  uint32_t low;
  uint32_t high_and_direction;
};

/// Fills `entries` block after block, and returns where each block ends.
std::vector<int64_t> group_by_block(std::span<const int32_t> src, std::span<const int32_t> dst, int64_t nodes,
                                    Entry* entries) {
  std::vector<int64_t> ends((nodes >> kBlockBits) + 2);
  for (size_t e = 0; e < src.size(); ++e) ++ends[(std::min(src[e], dst[e]) >> kBlockBits) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (size_t e = 0; e < src.size(); ++e) {
    const uint32_t low = std::min(src[e], dst[e]);
    const uint32_t high = src[e] ^ dst[e] ^ low;  // With max(), the two would share a branch.
    Entry* const place = entries + ends[low >> kBlockBits]++;
    *place = {low, high << 1 | (src[e] > dst[e] ? 1 : 0)};
    __builtin_prefetch(entries + std::min<size_t>(place - entries + 8, src.size()), 1);
  }
  ends.pop_back();
  return ends;
}

/// Counts the edges whose lower end is `low`. `seen` has a bit for each direction, and is left clear.
void count_node(uint32_t low, std::span<const uint32_t> others, uint8_t* seen, EdgeCounts& counts) {
  int64_t pairs = 0;
  int64_t repeats = 0;
  int64_t loops = 0;
  for (const uint32_t other : others) {
    const uint32_t before = seen[other >> 1];
    seen[other >> 1] = before | ((other & 1) + 1);
    pairs += before == 0 ? 1 : 0;
    repeats += before >> (other & 1) & 1;
    loops += other >> 1 == low ? 1 : 0;
  }
  for (const uint32_t other : others) seen[other >> 1] = 0;
  const int64_t two_way = std::ssize(others) - repeats - pairs;
  const int64_t simple = pairs - (loops > 0 ? 1 : 0);
  counts.simple += simple;
  counts.one_way += simple - two_way;
  counts.loops += loops;
  counts.repeats += repeats;
}

}  // namespace

EdgeCounts count_edges(const Dataset& data) {
  const auto entries = std::make_unique_for_overwrite<Entry[]>(data.num_edges());
  prefer_huge_pages(entries.get(), data.num_edges() * sizeof(Entry));
  const std::vector<int64_t> ends = group_by_block(data.src, data.dst, data.num_nodes(), entries.get());
  EdgeCounts counts;
  std::vector<uint8_t> seen(data.num_nodes());
  std::vector<uint32_t> others;
  for (size_t block = 0; block < ends.size(); ++block) {
    const std::span part(entries.get() + (block == 0 ? 0 : ends[block - 1]), entries.get() + ends[block]);
    std::vector<int64_t> node_ends(kBlockNodes + 1);
    for (const Entry& entry : part) ++node_ends[entry.low % kBlockNodes + 1];
    std::partial_sum(node_ends.begin(), node_ends.end(), node_ends.begin());
    others.resize(part.size());
    for (const Entry& entry : part) others[node_ends[entry.low % kBlockNodes]++] = entry.high_and_direction;
    for (uint32_t node = 0; node < kBlockNodes; ++node) {
      count_node(block * kBlockNodes + node,
                 {others.data() + (node == 0 ? 0 : node_ends[node - 1]), others.data() + node_ends[node]},
                 seen.data(), counts);
    }
  }
  return counts;
}

bool has_parallel_edges(const Dataset& data) {
  const EdgeCounts counts = count_edges(data);
  return counts.repeats > 0 || (!data.directed && counts.one_way < counts.simple);
}

}  // namespace napgnn
