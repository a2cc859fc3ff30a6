#include "ops/graph.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "core/fail.hpp"

namespace napgnn {
namespace {

void check_ends(const char* end, std::span<const int32_t> indices, int64_t count) {
  if (count < 0 || count > std::numeric_limits<int32_t>::max()) {
    fail("Graph", count, " ", end, "s; expected 0 to ", std::numeric_limits<int32_t>::max());
  }
  uint32_t largest = 0;  // A loop with no exit is vectorised. A negative index wraps round.
  for (const int32_t index : indices) largest = std::max(largest, static_cast<uint32_t>(index));
  for (size_t edge = 0; largest >= count && edge < indices.size(); ++edge) {
    if (indices[edge] < 0 || indices[edge] >= count) {
      fail("Graph", "edge ", edge, " has ", end, " ", indices[edge], "; there are ", count, ", from 0");
    }
  }
}

}  // namespace

struct Graph::Shared {
  std::shared_ptr<Backend> backend;
  bool has_senders = false;
  int64_t num_senders = 0;
  std::unique_ptr<Adjacency> incoming, outgoing;
  std::mutex transposing;
};

Graph::Graph(Backend& backend, int64_t num_senders, int64_t num_receivers, std::span<const int32_t> src,
             std::span<const int32_t> dst)
    : shared_(std::make_shared<Shared>()) {
  if (src.size() != dst.size()) fail("Graph", src.size(), " senders for ", dst.size(), " receivers");
  check_ends("sender", src, num_senders);
  check_ends("receiver", dst, num_receivers);
  shared_->backend = backend.shared_from_this();
  shared_->has_senders = true;
  shared_->num_senders = num_senders;
  shared_->incoming = backend.build_adjacency(num_receivers, dst, src);
}

Graph Graph::segments(Backend& backend, int64_t num_segments, std::span<const int32_t> segment_of) {
  check_ends("segment", segment_of, num_segments);
  Graph graph;
  graph.shared_ = std::make_shared<Shared>();
  graph.shared_->backend = backend.shared_from_this();
  graph.shared_->incoming = backend.build_adjacency(num_segments, segment_of, {});
  return graph;
}

Graph Graph::adopted(Backend& backend, int64_t num_senders, int64_t num_receivers, int64_t count,
                     const int32_t* src, const int32_t* dst) {
  check_ends("sender", {}, num_senders);
  check_ends("receiver", {}, num_receivers);
  Graph graph;
  graph.shared_ = std::make_shared<Shared>();
  graph.shared_->backend = backend.shared_from_this();
  graph.shared_->has_senders = true;
  graph.shared_->num_senders = num_senders;
  graph.shared_->incoming = backend.adopt_edges(num_receivers, count, dst, src);
  return graph;
}

int64_t Graph::num_senders() const { return shared_->num_senders; }

bool Graph::has_senders() const { return shared_->has_senders; }

Backend& Graph::backend() const { return *shared_->backend; }

const Adjacency& Graph::incoming() const { return *shared_->incoming; }

const Adjacency& Graph::outgoing() const {
  const std::lock_guard lock(shared_->transposing);
  if (!shared_->outgoing) shared_->outgoing = backend().transpose(incoming(), num_senders());
  return *shared_->outgoing;
}

}  // namespace napgnn
