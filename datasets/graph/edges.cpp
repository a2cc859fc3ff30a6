#include "datasets/graph/edges.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/random.hpp"
#include "core/system_memory.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/edge_order.hpp"
#include "datasets/graph/target.hpp"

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

/// A row of the file, or kNewRow, and its value of kDirectionColumn.
using Message = std::pair<int64_t, float>;

/// The messages from one sender to one receiver.
class RunMessages {
 public:
  RunMessages(const Dataset& data, const Candidates& candidates, const EdgeOptions& options)
      : candidates_(candidates), options_(options), order_(data), directed_(data.directed) {}

  const std::vector<Message>& of(const Candidates::Run& run) {
    messages_.clear();
    if (run.stored + run.reversed == 0) return messages_ = {{kNewRow, 0}};
    if (options_.plan_version == 1) return in_first_plan(run);
    rows_of(run.first, run.stored, along_);
    rows_of(run.first + run.stored, run.reversed, against_);
    if (!directed_ || options_.flow == Flow::kUndirected) {
      either_.clear();
      std::set_union(along_.begin(), along_.end(), against_.begin(), against_.end(),
                     std::back_inserter(either_), std::cref(order_));
      along_ = either_;
      against_ = run.src == run.dst ? std::vector<int64_t>() : either_;
    }
    for (const int64_t row : along_) messages_.emplace_back(row, 1);
    if (options_.flow != Flow::kBothWays) return messages_;
    for (const int64_t row : against_) messages_.emplace_back(row, -1);
    return messages_;
  }

 private:
  void rows_of(int64_t first, int64_t count, std::vector<int64_t>& rows) const {
    rows.clear();
    for (int64_t i = 0; i < count; ++i) rows.push_back(candidates_.row(first + i));
    if (count > 1) std::sort(rows.begin(), rows.end(), std::cref(order_));
  }

  const std::vector<Message>& in_first_plan(const Candidates::Run& run) {
    const bool only_first = options_.flow == Flow::kUndirected || (options_.self_loops && run.src == run.dst);
    // A file that lists both directions has already supplied that many of the reverses.
    for (int64_t i = 0; i < (only_first ? 1 : std::max(run.stored, run.reversed)); ++i)
      messages_.emplace_back(candidates_.row(run.first + i + (i < run.stored ? 0 : run.stored)), 1);
    return messages_;
  }

  const Candidates& candidates_;
  const EdgeOptions& options_;
  EdgeOrder order_;
  bool directed_;
  std::vector<int64_t> along_, against_, either_;
  std::vector<Message> messages_;
};

/// FileEdges::prepared. Equal edges share one, since their messages are the same.
std::vector<int64_t> prepared_rows(const Dataset& rows, const Dataset& data) {
  const auto key = [](const Dataset& of, const EdgeOrder& order, int64_t e) {
    return random_word(random_word(order.digest(e), of.src[e]), of.dst[e]);
  };
  const EdgeOrder before(rows);
  const EdgeOrder after(data);
  const Column* const directions = find_directions(data);
  std::unordered_map<uint64_t, int64_t> along;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (directions == nullptr || directions->numbers[e] > 0) along.emplace(key(data, after, e), e);
  }
  std::vector<int64_t> found(rows.num_edges());
  for (int64_t e = 0; e < rows.num_edges(); ++e) found[e] = along.at(key(rows, before, e));
  return found;
}

}  // namespace

const Column* find_directions(const Dataset& data) {
  const bool marked = !data.edge_columns.empty() && data.edge_columns.back().name == kDirectionColumn;
  return marked ? &data.edge_columns.back() : nullptr;
}

bool has_direction(const Dataset& data) {
  if (!data.directed) return false;
  // A sum of hashes does not depend on the order, so it compares the rows with their reverses in one pass.
  const EdgeOrder order(data);
  uint64_t balance = 0;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const uint64_t values = order.digest(e);
    balance += random_word(random_word(values, data.src[e]), data.dst[e]) -
               random_word(random_word(values, data.dst[e]), data.src[e]);
  }
  return balance != 0;
}

void prepare_edges(Dataset& data, const EdgeOptions& options) {
  take_column(data.edge_columns, kDirectionColumn);
  FileEdges kept;
  if (options.keeps_file_edges) {
    kept.rows = {data.source, data.node_offsets, data.edge_offsets, data.src, data.dst, data.directed};
    kept.rows.edge_columns = data.edge_columns;
  }
  std::erase_if(data.edge_columns, std::mem_fn(&Column::is_label));
  const Candidates candidates(data, options.flow != Flow::kOneWay || !data.directed, options.self_loops);
  for (std::vector<int32_t>* ends : {&data.src, &data.dst}) {
    *ends = std::vector<int32_t>();
    reserve_large(*ends, candidates.size());
  }
  std::fill(data.edge_offsets.begin(), data.edge_offsets.end(), 0);
  const bool marks =
      options.plan_version > 1 && (options.flow == Flow::kBothWays || !data.edge_columns.empty());
  std::vector<int64_t> rows;
  std::vector<float> directions;
  RunMessages messages(data, candidates, options);
  int64_t graph = 0;
  candidates.for_each_run([&](const Candidates::Run& run) {
    while (run.dst >= data.node_offsets[graph + 1]) ++graph;
    for (const auto& [row, direction] : messages.of(run)) {
      data.src.push_back(run.src);
      data.dst.push_back(run.dst);
      ++data.edge_offsets[graph + 1];
      if (!data.edge_columns.empty()) rows.push_back(row);
      if (marks) directions.push_back(direction);
    }
  });
  std::partial_sum(data.edge_offsets.begin(), data.edge_offsets.end(), data.edge_offsets.begin());
  for (Column& column : data.edge_columns) select_rows(column, rows);
  if (marks)
    data.edge_columns.push_back(
        Column::of_numbers(kDirectionColumn, Role::kAttribute, 1, std::move(directions)));
  data.directed = true;
  if (!options.keeps_file_edges) return;
  kept.prepared = prepared_rows(kept.rows, data);
  data.file_edges = std::make_shared<FileEdges>(std::move(kept));
}

}  // namespace napgnn
