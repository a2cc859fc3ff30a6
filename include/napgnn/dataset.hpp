#pragma once

// Graphs in memory, as plain data. docs/cpp.md describes it.

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace napgnn {

/// What training does with a column.
enum class Role {
  kFeature,    ///< An input.
  kLabel,      ///< The answer. Categories make one class of many; numbers, a regression.
  kFlagLabel,  ///< The answer, as numbers that are each 0 or 1: many labels.
  kWeight,     ///< On edges: one number that multiplies the edge's message.
  kAttribute,  ///< Kept, and not used.
  kType,       ///< Categories: each node's type, or each edge's relation. It is an input too.
};

inline constexpr int32_t kMissingCode = -1;

class BorrowedNumbers;
struct FileEdges;

/// A named value for each node, edge or graph: either `width` numbers or one of several categories.
struct Column {
  std::string name;
  Role role = Role::kFeature;
  bool categorical = false;

  int64_t width = 1;
  std::vector<float> numbers;   ///< [rows, width], row-major. NaN is a missing value.
  std::vector<double> doubles;  ///< The same values as the file gave them, or empty if `numbers` is exact.

  std::vector<std::string> categories;  ///< As the user's file spells them.
  std::vector<int32_t> codes;           ///< [rows], indices into `categories`, or kMissingCode.

  /// Stands in for `numbers` when they stay in the caller's array, or in a file. read_rows() reads either.
  std::shared_ptr<const BorrowedNumbers> borrowed;

  // Set by napgnn as it plans how to use the column.
  bool role_is_guess = false;  ///< The file did not state the role.
  std::string notation;        ///< For numbers that were text: how they were written.
  std::string unit;            ///< And what stood beside them, such as km.
  std::string remark;          ///< For people: why it is left out, or what was done to it.

  static Column of_numbers(std::string name, Role role, int64_t width, std::vector<float> numbers);
  static Column of_doubles(std::string name, Role role, int64_t width, std::vector<double> doubles);
  static Column of_codes(std::string name, Role role, std::vector<std::string> categories,
                         std::vector<int32_t> codes);
  /// Each row's category by name. An empty name is a missing value.
  static Column of_text(std::string name, Role role, const std::vector<std::string>& values);
  /// Node features that are not copied. They must not change, and must outlive the column and its copies.
  static Column of_view(std::string name, int64_t width, std::span<const float> numbers);

  int64_t rows() const;

  /// Copies the numbers of `count` rows from row `first` to `out`.
  void read_rows(int64_t first, int64_t count, float* out) const;

  /// Entry `at` of `numbers`, before it was rounded. For writers; models read `numbers`.
  double exact(int64_t at) const { return doubles.empty() ? numbers[at] : doubles[at]; }

  /// The width as a model sees it: categories count as one-hot.
  int64_t encoded_width() const { return categorical ? std::ssize(categories) : width; }

  bool is_label() const { return role == Role::kLabel || role == Role::kFlagLabel; }
};

/// What is predicted for: nodes, whole graphs, the edges that there are, or any pair of nodes.
enum class Level { kNode, kGraph, kEdge, kPair };

/// Ascending indices of the nodes, or graphs, in each part. Parts do not overlap, and may be empty.
/// Edges are divided by a column called `split` instead.
struct Split {
  Level level = Level::kNode;
  std::vector<int64_t> train, val, test;
};

/// One graph or many, on the host, as joined arrays with offsets. Nodes are numbered across the whole set.
struct Dataset {
  std::string source;  ///< The file or generator, for messages.

  /// Graph g owns the nodes [node_offsets[g], node_offsets[g + 1]).
  std::vector<int64_t> node_offsets = {0};
  std::vector<int64_t> edge_offsets = {0};  ///< Likewise for edges. An edge joins two nodes of its graph.
  std::vector<int32_t> src, dst;            ///< Each edge's sender and receiver, as the file gives them.
  bool directed = true;                     ///< If not, a stored edge stands for both directions.

  std::vector<std::string> node_ids;   ///< The user's names. Empty means 0, 1, 2 ... With types, TYPE:ID.
  std::vector<std::string> graph_ids;  ///< Likewise.

  /// At most one column is a label, one edge column a weight, and one column of nodes and of edges a type.
  std::vector<Column> node_columns, edge_columns, graph_columns;

  std::vector<Split> splits;

  /// The choices with which it was read, which a model stores so as to read other files alike.
  std::map<std::string, std::string> settings;

  /// If a table gave the nodes: its name, and each node's line in it (0 for none). For messages.
  std::string node_table;
  std::vector<int64_t> node_lines;

  /// Set by napgnn when it turns labelled edges into messages.
  std::shared_ptr<const FileEdges> file_edges;

  /// One graph, with edges from src[e] to dst[e].
  static Dataset of_edges(int64_t num_nodes, std::vector<int32_t> src, std::vector<int32_t> dst);

  int64_t num_graphs() const { return std::ssize(node_offsets) - 1; }
  int64_t num_nodes() const { return node_offsets.back(); }
  int64_t num_edges() const { return std::ssize(src); }
};

}  // namespace napgnn
