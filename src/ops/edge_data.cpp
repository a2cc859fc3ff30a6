#include "ops/edge_data.hpp"

#include <cmath>
#include <mutex>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/edges.hpp"

namespace napgnn {

struct EdgeTypes::Shared {
  Graph graph;
  int64_t count;
  std::vector<int32_t> types, src, dst;
  std::optional<Buffer<int32_t>> device_types, device_src;
  std::optional<Graph> to_receivers, to_senders;
  std::mutex making;

  const int32_t* uploaded(std::optional<Buffer<int32_t>>& buffer, const std::vector<int32_t>& values) {
    const std::lock_guard lock(making);
    if (buffer) return buffer->data();
    int32_t* const data = buffer.emplace(graph.backend(), std::ssize(values)).data();
    graph.backend().upload(values.data(), values.size() * sizeof(int32_t), data);
    return data;
  }

  const Graph& sent_to(std::optional<Graph>& made, int64_t num_ends, const std::vector<int32_t>& ends) {
    const std::lock_guard lock(making);
    return made ? *made : made.emplace(graph.backend(), count, num_ends, types, ends);
  }
};

EdgeTypes::EdgeTypes(const Graph& graph, int64_t count, std::vector<int32_t> types, std::vector<int32_t> src,
                     std::vector<int32_t> dst)
    : shared_(new Shared{graph, count, std::move(types), std::move(src), std::move(dst)}) {
  for (const std::vector<int32_t>* values : {&shared_->types, &shared_->src, &shared_->dst}) {
    if (std::ssize(*values) != graph.num_edges())
      fail("EdgeTypes", values->size(), " entries for ", graph.num_edges(), " edges");
  }
  for (const int32_t type : shared_->types) {
    if (type < 0 || type >= count)
      fail("EdgeTypes", "an edge has type ", type, "; there are ", count, ", from 0");
  }
}

int64_t EdgeTypes::count() const { return shared_->count; }

int64_t EdgeTypes::num_edges() const { return shared_->graph.num_edges(); }

const int32_t* EdgeTypes::of_edges() const {
  return shared_->uploaded(shared_->device_types, shared_->types);
}

const int32_t* EdgeTypes::senders() const { return shared_->uploaded(shared_->device_src, shared_->src); }

const Graph& EdgeTypes::to_receivers() const {
  return shared_->sent_to(shared_->to_receivers, shared_->graph.num_receivers(), shared_->dst);
}

const Graph& EdgeTypes::to_senders() const {
  return shared_->sent_to(shared_->to_senders, shared_->graph.num_senders(), shared_->src);
}

Tensor EdgeTypes::root_sizes() const {
  std::vector<int64_t> sizes(count());
  for (const int32_t type : shared_->types) ++sizes[type];
  std::vector<float> roots(sizes.begin(), sizes.end());
  for (float& root : roots) root = std::sqrt(root);
  return {shared_->graph.backend(), count(), 1, roots};
}

void EdgeData::check(const char* operation, const Graph& graph, int64_t width) const {
  if (types && types->num_edges() != graph.num_edges())
    fail(operation, "the types are of ", types->num_edges(), " edges; expected ", graph.num_edges());
  Check(operation, graph.backend())
      .optional("the edge features", features, types ? types->count() : graph.num_edges(), width);
}

Tensor EdgeData::expanded() const {
  return features && types ? from_senders(types->to_receivers(), features) : features;
}

}  // namespace napgnn
