#pragma once

#include "datasets/formats/common/attributes.hpp"
#include "datasets/formats/common/node_index.hpp"
#include "datasets/io/text.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Makes a Dataset from nodes and edges that a text names in any order, one graph after another.
class GraphBuilder {
 public:
  /// Whether an edge may name a node that is declared nowhere.
  enum class Nodes { kDeclared, kImplied };

  GraphBuilder(const TextFile& file, Nodes policy)
      : file_(file), policy_(policy), index_(file.text().size()) {}

  /// The node's row. Throws, naming the line of `position`, if it was declared before.
  int64_t declare_node(std::string_view id, size_t position);

  /// The node's row, whether it is new or not.
  int64_t mention_node(NodeIndex::Key key) { return data_.num_nodes() + index_.declare(key); }

  /// The edge's row.
  int64_t add_edge(NodeIndex::Key src, NodeIndex::Key dst, size_t position) {
    data_.src.push_back(src);
    data_.dst.push_back(dst);
    if (policy_ == Nodes::kDeclared) positions_.push_back(position);
    return data_.num_edges() - 1;
  }
  int64_t add_edge(std::string_view src, std::string_view dst, size_t position) {
    const NodeIndex::Key first = index_.key(src);
    return add_edge(first, index_.key(dst), position);
  }

  /// For Nodes::kImplied.
  void add_edges(const std::vector<NodeIndex::Key>& src, const std::vector<NodeIndex::Key>& dst);

  void reserve_edges(size_t count);
  NodeIndex& index() { return index_; }

  /// The row of the graph being built.
  int64_t graph() const { return data_.num_graphs(); }

  /// For a format in which each edge says whether it is directed. Call it once for each.
  void add_direction(bool directed) { directions_.push_back(directed); }

  /// Whether the graph being built is directed; `otherwise` if it has no edges. If only some of them are, it
  /// is, and the column `directed` says which.
  bool settle_directions(bool otherwise, const Notify& notify);

  /// Ids count within one graph.
  void end_graph(std::string_view name, bool directed);

  Dataset finish(const Attributes::Context& context) &&;

  Attributes nodes{"node"}, edges{"edge"}, graphs{"graph"};

 private:
  const TextFile& file_;
  Nodes policy_;
  NodeIndex index_;
  Dataset data_;
  std::vector<size_t> positions_;
  std::vector<bool> directions_;
  int64_t directed_graphs_ = 0;
};

}  // namespace napgnn
