#include "datasets/graph/edges.hpp"

#include <numeric>

#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

/// The stored edges, with their reverses and a loop a node if asked, sorted by receiver and then sender.
class Candidates {
 public:
  /// Those that join one sender to one receiver: the stored ones in the file's order, then the reverses.
  struct Run {
    int32_t src = 0, dst = 0;
    int64_t first = 0;
    int64_t stored = 0, reversed = 0;
  };

  Candidates(const Dataset& data, bool reverses, bool loops) : edges_(data.num_edges()) {
    if (edges_ >= int64_t{1} << 32) fail(data.source, "it has ", edges_, " edges; the limit is 2^32 - 1");
    const auto for_each = [&](auto visit) {
      for (int64_t e = 0; e < edges_; ++e) visit(data.src[e], data.dst[e], e);
      for (int64_t e = 0; reverses && e < edges_; ++e) {
        if (data.src[e] != data.dst[e]) visit(data.dst[e], data.src[e], edges_ + e);
      }
      for (int32_t node = 0; loops && node < data.num_nodes(); ++node) visit(node, node, 2 * edges_);
    };
    // Two stable counting sorts. Each bucket's cursor ends where the bucket does.
    std::vector<int64_t> sender_ends(data.num_nodes() + 1);
    ends_.resize(sender_ends.size());
    for_each([&](int32_t src, int32_t dst, int64_t /*origin*/) {
      ++sender_ends[src + 1];
      ++ends_[dst + 1];
    });
    std::partial_sum(sender_ends.begin(), sender_ends.end(), sender_ends.begin());
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    std::vector<Entry> by_sender;
    for (std::vector<Entry>* entries : {&by_sender, &entries_}) {
      reserve_large(*entries, ends_.back());
      entries->resize(ends_.back());
    }
    for_each([&](uint64_t src, uint64_t dst, uint64_t origin) {
      by_sender[sender_ends[src]++] = {dst, origin};
    });
    uint64_t src = 0;
    for (int64_t at = 0; at < std::ssize(by_sender); ++at) {
      while (at == sender_ends[src]) ++src;
      entries_[ends_[by_sender[at].node]++] = {src, by_sender[at].origin};
    }
  }

  int64_t size() const { return std::ssize(entries_); }

  /// The stored edge that a candidate is, or reverses; kNewRow for an added loop.
  int64_t row(int64_t at) const {
    const int64_t origin = entries_[at].origin;
    return origin < edges_ ? origin : origin < 2 * edges_ ? origin - edges_ : kNewRow;
  }

  template <class Visit>
  void for_each_run(Visit visit) const {
    int32_t dst = 0;
    for (int64_t at = 0; at < size();) {
      while (at == ends_[dst]) ++dst;
      Run run{.src = static_cast<int32_t>(entries_[at].node), .dst = dst, .first = at};
      for (; at < ends_[dst] && entries_[at].node == entries_[run.first].node; ++at) {
        const int64_t origin = entries_[at].origin;
        run.stored += origin < edges_ ? 1 : 0;
        run.reversed += origin >= edges_ && origin < 2 * edges_ ? 1 : 0;
      }
      visit(run);
    }
  }

 private:
  /// One word, since these two arrays are the peak of a large graph's memory while it loads.
  struct Entry {
    uint64_t node : 31;
    uint64_t origin : 33;  ///< e for stored edge e, edges + e for its reverse, 2 * edges for an added loop.
  };

  int64_t edges_;
  std::vector<int64_t> ends_;
  std::vector<Entry> entries_;
};

struct Changes {
  int64_t reverses = 0, repeats = 0, loops = 0;
};

std::string describe(const Changes& changes, bool symmetric, int64_t before, int64_t after) {
  std::vector<std::string> done;
  if (changes.reverses > 0) {
    done.push_back("made symmetric by adding " + counted(changes.reverses, "reverse edge"));
  } else {
    done.emplace_back(symmetric ? "already symmetric" : "directions kept");
  }
  if (changes.repeats > 0) done.push_back(counted(changes.repeats, "repeat") + " merged");
  if (changes.loops > 0) done.push_back(counted(changes.loops, "self loop") + " added");
  return concat("edges: ", join(done), " (", before, " given, ", after, " used)");
}

}  // namespace

void prepare_edges(Dataset& data, const EdgeOptions& options, const Notify& notify) {
  const bool symmetric = !options.directed || !data.directed;
  const int64_t before = data.num_edges();
  const Candidates candidates(data, symmetric, options.self_loops);
  for (std::vector<int32_t>* ends : {&data.src, &data.dst}) {
    *ends = std::vector<int32_t>();
    reserve_large(*ends, candidates.size());
  }
  std::fill(data.edge_offsets.begin(), data.edge_offsets.end(), 0);
  std::vector<int64_t> rows;
  Changes changes;
  int64_t graph = 0;
  candidates.for_each_run([&](const Candidates::Run& run) {
    while (run.dst >= data.node_offsets[graph + 1]) ++graph;
    const auto keep = [&](int64_t position) {
      data.src.push_back(run.src);
      data.dst.push_back(run.dst);
      ++data.edge_offsets[graph + 1];
      if (!data.edge_columns.empty()) rows.push_back(candidates.row(run.first + position));
    };
    if (!options.directed || (options.self_loops && run.src == run.dst)) {
      keep(0);
      if (run.stored > 0) changes.repeats += run.stored - 1;
      if (run.stored == 0) ++(run.reversed > 0 ? changes.reverses : changes.loops);
      return;
    }
    for (int64_t i = 0; i < run.stored; ++i) keep(i);
    // A file that lists both directions has already supplied that many of the reverses.
    for (int64_t i = run.stored; i < run.reversed; ++i, ++changes.reverses) keep(run.stored + i);
  });
  std::partial_sum(data.edge_offsets.begin(), data.edge_offsets.end(), data.edge_offsets.begin());
  for (Column& column : data.edge_columns) select_rows(column, rows);
  data.directed = true;
  if (notify) notify(describe(changes, symmetric, before, data.num_edges()));
}

}  // namespace napgnn
