#pragma once

// Edge lists, edge tables and node tables, as programs write them and as people save them.

#include <functional>
#include <string>
#include <vector>

#include "datasets/formats/common/attributes.hpp"
#include "datasets/formats/table/table.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

/// What the first lines of a table show.
class TableStart {
 public:
  using Names = std::vector<std::string>;

  static constexpr size_t kSampledRows = 1000;

  struct Row {
    Names fields;  ///< Without empty ones at the end.
    size_t position = 0;
    size_t width = 0;     ///< With them.
    bool quoted = false;  ///< Its first field.
  };

  /// Passes over comments and, with a note, title lines. `is_header` knows a header when it sees one.
  TableStart(const TextFile& file, const ReadOptions& options,
             const std::function<bool(const Names&)>& is_header, const Notify& notify);

  /// Takes the first row, or else a comment just above it that looks like one, as the header.
  void take_header();
  void take_commented_header();

  /// The first row, or the one after the header, is next.
  Records records() const;

  /// Moves to the next row that is no comment. Throws if its quotes are broken.
  bool next_row(Records& records) const;

  /// Throws unless the row has `width` values, but for empty ones past them.
  void check_width(Records& records) const;

  /// The header's names, made distinct, or made-up ones.
  Names column_names() const;

  /// Passes over the first row.
  void skip_row();

  /// The id that a field stands for, perhaps kept in `storage`.
  std::string_view id(const Records::Field& field, std::string& storage) const;

  /// Tells id() which columns hold ids. Beside 401.9, the ids 250 and 250.0 differ.
  void expect_ids(std::initializer_list<size_t> columns);

  Cell cell(const Records::Field& field) const {
    if (!field.quoted) return Cell::kField;
    if (options_.comma_lists && field.text.find(',') != field.text.npos) return Cell::kList;
    return file_.origin() == TextFile::Origin::kFrame ? Cell::kString : Cell::kQuotedField;
  }

  /// Whether the first row is a header, whatever it holds.
  bool header_is_certain() const {
    return file_.origin() == TextFile::Origin::kFrame || !id_spaces.empty() || lacks_corner_;
  }

  /// It refers to this object.
  Attributes::Context context(const Notify& notify) const;

  char delimiter = 0;
  size_t width = 0;
  std::vector<Row> rows;  ///< A sample, from the first row on.
  Names header;
  Names comments;   ///< Those above the first row.
  Names id_spaces;  ///< For each column of a graph database's table.

 private:
  /// R writes no name above the names of the rows.
  void add_missing_corner();

  const TextFile& file_;
  ReadOptions options_;
  std::function<bool(const Names&)> is_header_;
  Records::Comments comment_rule_ = Records::Comments::kAll;
  bool lacks_corner_ = false, fractions_are_ids_ = false;
  size_t start_ = 0;
  bool header_is_row_ = false;
};

/// The place of `wanted` among `names` in any letter case, or their number if it has none.
size_t find_name(const TableStart::Names& names, std::string_view wanted);

/// Likewise for the id column that the options name.
size_t given_id_column(const TableStart::Names& names, const ReadOptions& options);

/// Whether a column of that name holds the ids of a node table.
bool is_id_name(std::string_view name);

/// Of Dataset::settings, from an edge table to its node table: the ids are TYPE:ID.
inline constexpr const char* kTypedIdsKey = "typed_ids";

/// `headed` is for a file whose name suggests a header. `node_table`, or the one that the options name, only
/// helps to find the ends. The roles are left to the caller.
Dataset read_edge_table(const TextFile& file, bool headed, const ReadOptions& options, const Notify& notify,
                        const TextFile* node_table = nullptr);

/// Whether the table's header has a usual pair of names for the ends of edges.
bool names_endpoints(const TextFile& file, const ReadOptions& options);

/// Puts the nodes of `data` in the table's order, adds those that only the table has, and returns its
/// columns, whose roles are left to the caller. Notes in `data` the table's name and each node's line.
std::vector<Column> join_node_table(Dataset& data, const TextFile& file, const ReadOptions& options,
                                    const Notify& notify);

}  // namespace napgnn
