#include <algorithm>
#include <memory>
#include <numeric>
#include <span>

#include "core/system_memory.hpp"
#include "datasets/edges.hpp"

namespace napgnn {

EdgeCounts count_edges(const Dataset& data) {
  // Edges are grouped by their lower end in two rounds, by block and then by node, so that each round writes
  // to few places at a time. One round over a large graph would miss the cache at every edge.
  constexpr int kBlockBits = 11;
  constexpr uint32_t kBlockNodes = 1 << kBlockBits;
  struct Entry {
    uint32_t low;
    uint32_t high_and_direction;
  };
  EdgeCounts counts;
  std::vector<int64_t> ends((data.num_nodes() >> kBlockBits) + 2);
  for (int64_t e = 0; e < data.num_edges(); ++e)
    ++ends[(std::min(data.src[e], data.dst[e]) >> kBlockBits) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const auto entries = std::make_unique_for_overwrite<Entry[]>(data.num_edges());
  prefer_huge_pages(entries.get(), data.num_edges() * sizeof(Entry));
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const uint32_t low = std::min(data.src[e], data.dst[e]);
    const uint32_t high = data.src[e] ^ data.dst[e] ^ low;  // With max(), the two would share a branch.
    entries[ends[low >> kBlockBits]++] = {low, high << 1 | (data.src[e] > data.dst[e] ? 1 : 0)};
    counts.loops += low == high ? 1 : 0;
  }
  std::vector<bool> seen(2 * data.num_nodes());
  std::vector<uint32_t> others;
  for (size_t block = 0; block + 1 < ends.size(); ++block) {
    const std::span part(entries.get() + (block == 0 ? 0 : ends[block - 1]), entries.get() + ends[block]);
    std::vector<int64_t> node_ends(kBlockNodes + 1);
    for (const Entry& entry : part) ++node_ends[entry.low % kBlockNodes + 1];
    std::partial_sum(node_ends.begin(), node_ends.end(), node_ends.begin());
    others.resize(part.size());
    for (const Entry& entry : part) others[node_ends[entry.low % kBlockNodes]++] = entry.high_and_direction;
    for (uint32_t node = 0; node < kBlockNodes; ++node) {
      const std::span own(others.data() + (node == 0 ? 0 : node_ends[node - 1]),
                          others.data() + node_ends[node]);
      for (const uint32_t other : own) {
        if (seen[other]) {
          ++counts.repeats;
        } else if (other >> 1 != block * kBlockNodes + node) {
          counts.simple += seen[other ^ 1] ? 0 : 1;
          counts.one_way += seen[other ^ 1] ? -1 : 1;
        }
        seen[other] = true;
      }
      for (const uint32_t other : own) seen[other] = false;
    }
  }
  return counts;
}

bool has_parallel_edges(const Dataset& data) {
  const EdgeCounts counts = count_edges(data);
  return counts.repeats > 0 || (!data.directed && counts.one_way < counts.simple);
}

}  // namespace napgnn
