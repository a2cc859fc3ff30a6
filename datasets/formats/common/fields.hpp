#pragma once

// Text formats hold one graph with one value per attribute, and know nothing of roles or splits. A FieldSet
// spreads a Dataset over such attributes. Its layout, one line that goes in a comment, says how to gather
// them again.

#include <deque>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "datasets/formats/common/read_options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// Whether there are ids, and none is empty or repeated.
bool can_be_keys(const std::vector<std::string>& ids);

/// One attribute as it is written.
struct Field {
  enum class Type { kInteger, kReal, kBoolean, kText };

  std::string name;
  Type type = Type::kText;
  const Column* column = nullptr;
  int64_t offset = 0;  ///< Within a row of the column.

  /// Empty if the value is missing.
  std::string text(int64_t row) const;
};

/// What a format allows.
struct FieldRules {
  std::vector<std::string> node_words, edge_words, graph_words;  ///< Names that it keeps for itself.
  bool plain_names = false;                                      ///< Only letters, digits and underscores.
  bool names_graph = false;                                      ///< It has a place for a graph's name.
  bool graph_fields = true;
};

class FieldSet {
 public:
  /// Points into `data`. Says in notes what it renames or has to leave out.
  FieldSet(const Dataset& data, const FieldRules& rules, const std::string& place, const Notify& notify);

  /// Distinct, and never empty.
  std::string id(int64_t node) const { return own_ids_ ? data_.node_ids[node] : std::to_string(node); }

  std::vector<Field> nodes, edges, graph;
  std::string graph_name;
  std::string layout;  ///< Only letters, digits, spaces and `%:_.-`, and never two hyphens together.

 private:
  void add(const Column& column, const std::string& unit, const std::string& role);
  void add_text(const std::string& name, const std::vector<std::string>& values, const std::string& unit,
                const std::string& role);
  void add_graph_parts();
  std::string choose_name(const Column& column, const std::string& unit);

  const Dataset& data_;
  const FieldRules& rules_;
  bool own_ids_, graphs_on_nodes_;
  std::deque<Column> made_;
  std::vector<int64_t> graph_of_node_;
  std::set<std::string> taken_;
  std::vector<std::string> renamed_;
};

/// The layout that a file carries, if any.
class ColumnLayout {
 public:
  /// Looks near the start of `text`.
  ColumnLayout(std::string_view text, std::string place);

  bool present() const { return present_; }

  /// `options`, with the columns that the layout knows to be text.
  ReadOptions inform(ReadOptions options) const;

  /// Undoes FieldSet. Attributes that the layout does not name, as in any other program's file, get guessed
  /// roles.
  void restore(Dataset& data, const Notify& notify) const;

  /// Whether the layout has this word, which a writer may add to it.
  bool says(std::string_view word) const;

  struct Entry {
    std::string unit, role, name, field;
    int64_t width = 0;  ///< 0 for text.
  };

 private:
  std::string place_;
  bool present_ = false;
  std::vector<Entry> entries_;
  std::vector<std::string> words_;
};

/// For formats that hold little more than edges: one note that names the rest.
class DroppedFields {
 public:
  DroppedFields(const Dataset& data, std::string place) : data_(data), place_(std::move(place)) {}

  /// The weight, or else the only edge column of single numbers, which then stands in for it. May be null.
  const Column* edge_value();

  void add(std::string what) { dropped_.push_back(std::move(what)); }

  /// Every column but `kept`.
  void add_columns(const std::vector<const Column*>& kept);
  void add_splits();
  void add_graphs();
  void add_isolated_nodes();

  /// For a format that can hold the values of graphs only on their nodes, as it does for several.
  void add_values_of_one_graph();

  /// For a format that numbers the nodes from 1.
  void add_node_ids();

  /// `advice` may be empty.
  void report(std::string_view format, std::string_view advice, const Notify& notify) const;

 private:
  const Dataset& data_;
  std::string place_;
  std::vector<std::string> dropped_;
};

}  // namespace napgnn
