#include "tasks/links/pair_table.hpp"

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/formats/table/table_files.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn {
namespace {

Dataset read_pairs(const std::string& path, const DataSource& source, const Encoding& encoding,
                   const Notify& notify) {
  ReadOptions options = {
      .node_table = path, .encoding = value_of(source.options, "encoding"), .files_read = source.files_read};
  const TextFile file = open_node_table(options);
  options.node_table.clear();
  options.usual_endpoints = split_at(value_of(encoding.data_settings, "endpoints"), ',');
  Dataset rows = read_edge_table(file, !ends_with_any_case(path, ".txt"), options, notify);
  rows.source = path;
  return rows;
}

/// As movieId,userId is, for links from users to movies.
bool is_backwards(const Dataset& rows, const LinkEncoding::Relation& relation) {
  const std::vector<std::string> names = split_at(lower_case(value_of(rows.settings, "endpoints")), ',');
  const auto names_type = [&](size_t end, const std::string& type) {
    return names[end].find(lower_case(type)) != std::string::npos;
  };
  return relation.is_bipartite() && names.size() == 2 && names_type(0, relation.target) &&
         names_type(1, relation.source) && !names_type(0, relation.source);
}

}  // namespace

PairTable::PairTable(const std::string& path, const DataSource& source, const Dataset& graph,
                     const Encoding& encoding, const Notify& notify)
    : rows_(read_pairs(path, source, encoding, notify)), nodes_(graph), relations_(encoding.links.relations) {
  const Column* names =
      encoding.edge_type.empty() ? nullptr : find_column(rows_.edge_columns, encoding.edge_type);
  if (names == nullptr && !encoding.edge_type.empty()) names = find_column(rows_.edge_columns, kRelationName);
  const std::string usual = value_of(source.options, "relation");
  if (names == nullptr && usual.empty() && relations_.size() > 1)
    fail(path, "it needs a column called relation, since the model predicts ",
         short_list(names_of(relations_)));
  if (names == nullptr && is_backwards(rows_, relations_[relation_named(encoding.links, usual)]))
    std::swap(rows_.src, rows_.dst);
  for (int64_t row = 0; row < rows_.num_edges(); ++row) {
    int32_t relation = 0;
    try {
      relation = relation_named(encoding.links, names == nullptr ? usual : value_text(*names, row));
    } catch (const UsageError& error) {
      fail(path, "pair ", row + 1, ": ", error.what());
    }
    links_.push_back({find(relation, false, id_at(rows_.node_ids, rows_.src[row])),
                      find(relation, true, id_at(rows_.node_ids, rows_.dst[row])), relation});
  }
}

int32_t PairTable::find(int32_t relation, bool is_target, const std::string& id) const {
  return nodes_.find(is_target ? relations_[relation].target : relations_[relation].source, id);
}

std::string PairTable::unknown_end(int64_t row) const {
  const bool source = links_[row].source < 0;
  return concat(source ? "the source " : "the target ",
                excerpt(id_at(rows_.node_ids, source ? rows_.src[row] : rows_.dst[row])));
}

}  // namespace napgnn
