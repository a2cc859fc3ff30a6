// Edges in a file for each part, as knowledge graphs are published: train.txt, valid.txt and test.txt.

#include <cmath>

#include "core/options.hpp"
#include "core/text.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/table_files.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn::formats::triples {
namespace {

/// The files for training, validation and the test. One that is absent is empty, and so are all if the folder
/// has a table of edges, since they then list nodes.
std::array<std::string, 3> part_files(const Input& input) {
  std::array<std::string, 3> files;
  for (const std::string& name : input.chosen().empty() ? input.top_names() : std::vector<std::string>()) {
    const std::filesystem::path path = lower_case(name);
    const std::string stem = path.stem();
    if (stem.find("edge") != stem.npos || stem.find("link") != stem.npos) return {};
    if (path.extension() != ".txt" && path.extension() != ".tsv" && path.extension() != ".csv") continue;
    if (stem == "train") files[0] = name;
    if (stem == "valid" || stem == "val" || stem == "dev") files[1] = name;
    if (stem == "test") files[2] = name;
  }
  return files;
}

/// Column `index` of each table, one below the other.
Column stacked(const std::vector<Dataset>& tables, size_t index) {
  CategoryBuilder builder;
  bool numbers = true;
  for (const Dataset& table : tables) {
    const Column& column = table.edge_columns[index];
    numbers = numbers && !column.categorical;
    for (int64_t row = 0; row < column.rows(); ++row) builder.add(value_text(column, row));
  }
  const Column text = std::move(builder).finish(tables[0].edge_columns[index].name, Role::kAttribute);
  return numbers ? as_numbers(text, "") : text;
}

Dataset read(const Input& input, const ReadOptions& given, const Notify& notify) {
  const std::array<std::string, 3> files = part_files(input);
  if (files[0].empty()) fail(input.path().string(), "it holds no train.txt, train.tsv or train.csv");
  ReadOptions options = given;
  std::vector<Dataset> tables;
  CategoryBuilder ends;
  Column split = Column::of_codes("split", Role::kAttribute, {"train", "val", "test"}, {});
  for (int32_t part = 0; part < std::ssize(files); ++part) {
    if (files[part].empty()) continue;
    const Dataset& table = tables.emplace_back(
        read_edge_table(input.text(files[part]), !ends_with_any_case(files[part], ".txt"), options, notify));
    if (table.edge_columns.size() != tables[0].edge_columns.size())
      fail(input.place(files[part]), "its columns are not those of ", files[0]);
    // A small file may not show which columns hold the ends.
    options.usual_endpoints = split_at(value_of(table.settings, "endpoints"), ',');
    split.codes.resize(split.codes.size() + table.num_edges(), part);
    for (int64_t e = 0; e < table.num_edges(); ++e) {
      for (const int32_t node : {table.src[e], table.dst[e]}) ends.add(id_at(table.node_ids, node));
    }
  }
  Column ids = std::move(ends).finish("", Role::kAttribute);
  Dataset data = {.node_offsets = {0, ids.encoded_width()},
                  .edge_offsets = {0, split.rows()},
                  .directed = tables[0].directed};
  for (size_t at = 0; at < ids.codes.size(); ++at)
    (at % 2 == 0 ? data.src : data.dst).push_back(ids.codes[at]);
  drop_plain_ids(data.node_ids = std::move(ids.categories));
  for (size_t i = 0; i < tables[0].edge_columns.size(); ++i) data.edge_columns.push_back(stacked(tables, i));
  guess_roles(data.edge_columns, true, input.path().string(), notify);
  take_column(data.edge_columns, split.name);
  data.edge_columns.push_back(std::move(split));
  data.settings = tables[0].settings;
  std::vector<std::string> rest = table_names(input);
  for (const std::string& file : files) std::erase(rest, file);
  if (!rest.empty() && given.node_table.empty())
    notify(concat(input.path().string(), ": not used: ", short_list(rest),
                  "; --node-table names the node table"));
  return data;
}

}  // namespace

Format format() {
  const auto recognises = [](const Input& input) {
    const std::array<std::string, 3> files = part_files(input);
    return !files[0].empty() && !(files[1].empty() && files[2].empty());
  };
  return {"triples", recognises, read, {}};
}

}  // namespace napgnn::formats::triples
