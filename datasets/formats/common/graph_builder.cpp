#include "datasets/formats/common/graph_builder.hpp"

#include <algorithm>
#include <utility>

#include "core/system_memory.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {

int64_t GraphBuilder::declare_node(std::string_view id, size_t position) {
  const NodeIndex::Key key = index_.key(id);
  if (index_.find(key) != NodeIndex::kUndeclared)
    file_.fail_at(position, "the node id ", excerpt(id), " is declared twice");
  return mention_node(key);
}

void GraphBuilder::reserve_edges(size_t count) {
  reserve_large(data_.src, count);
  reserve_large(data_.dst, count);
}

void GraphBuilder::add_edges(const std::vector<NodeIndex::Key>& src, const std::vector<NodeIndex::Key>& dst) {
  data_.src.insert(data_.src.end(), src.begin(), src.end());
  data_.dst.insert(data_.dst.end(), dst.begin(), dst.end());
}

bool GraphBuilder::settle_directions(bool otherwise, const Notify& notify) {
  const std::vector<bool> own = std::exchange(directions_, {});
  const int64_t directed = std::count(own.begin(), own.end(), true);
  if (directed > 0 && directed < std::ssize(own)) {
    notify(file_.place() +
           ": some edges are undirected; all are read as directed, and 'directed' says which");
    for (int64_t e = 0; e < std::ssize(own); ++e)
      edges.set("directed", data_.edge_offsets.back() + e, Cell::kText, own[e] ? "true" : "false");
  }
  return own.empty() ? otherwise : directed > 0;
}

void GraphBuilder::end_graph(std::string_view name, bool directed) {
  const int64_t first_edge = data_.edge_offsets.back();
  const auto first_node = static_cast<int32_t>(data_.num_nodes());
  for (size_t i = 0; i < positions_.size(); ++i) {
    for (const NodeIndex::Key key : {data_.src[first_edge + i], data_.dst[first_edge + i]}) {
      if (index_.find(key) != NodeIndex::kUndeclared) continue;
      file_.fail_at(positions_[i], "node id ", index_.id(key), " is used by an edge but never declared");
    }
  }
  if (policy_ == Nodes::kImplied) index_.declare_rest(data_.src, data_.dst, first_edge);
  if (graph() > 0 || !index_.is_identity()) {
    for (std::vector<int32_t>* ends : {&data_.src, &data_.dst}) {
      for (auto end = ends->begin() + first_edge; end != ends->end(); ++end)
        *end = first_node + index_.find(*end);
    }
    while (std::ssize(data_.node_ids) < first_node)
      data_.node_ids.push_back(std::to_string(data_.node_ids.size()));
    for (const NodeIndex::Key key : index_.keys()) data_.node_ids.push_back(index_.id(key));
  }
  data_.node_offsets.push_back(first_node + index_.size());
  data_.edge_offsets.push_back(data_.num_edges());
  data_.graph_ids.emplace_back(name);
  directed_graphs_ += directed ? 1 : 0;
  positions_.clear();
  index_ = NodeIndex(0);  // A table as long as the file for each of many graphs would take quadratic time.
}

Dataset GraphBuilder::finish(const Attributes::Context& context) && {
  data_.directed = directed_graphs_ > 0;
  if (data_.directed && directed_graphs_ < graph())
    context.notify(context.place + ": some of its graphs are undirected, and all are read as directed");
  drop_plain_ids(data_.node_ids);
  if (std::count(data_.graph_ids.begin(), data_.graph_ids.end(), "") == graph()) data_.graph_ids.clear();
  data_.node_columns = std::move(nodes).finish(data_.num_nodes(), context);
  data_.edge_columns = std::move(edges).finish(data_.num_edges(), context);
  data_.graph_columns = std::move(graphs).finish(graph(), context);
  return std::move(data_);
}

}  // namespace napgnn
