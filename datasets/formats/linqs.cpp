// The LINQS citation sets. NAME.content has a row a paper: its id, its features and its class. NAME.cites has
// a row a citation: the cited paper, then the citing one.

#include "datasets/formats/common/node_index.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/rows.hpp"

namespace napgnn::formats::linqs {
namespace {

const std::vector<std::string_view> kSuffixes = {".content", ".cites"};

NodeIndex read_papers(Rows& rows, Dataset& data) {
  NodeIndex index(rows.estimate_count() * 16);
  std::vector<float> features;
  CategoryBuilder classes;
  while (rows.next()) {
    if (rows.width() < 2) rows.fail_here("1 value where an id, features and a class were expected");
    const std::string_view id = rows.text(0);
    if (id.empty()) rows.fail_here("the id is empty");
    if (index.declare(index.key(id)) != std::ssize(data.node_ids))
      rows.fail_here("the id '", id, "' is repeated");
    data.node_ids.emplace_back(id);
    if (features.empty()) features.reserve(rows.estimate_count() * (rows.width() - 2));
    for (size_t i = 1; i + 1 < rows.width(); ++i) features.push_back(rows.real(i));
    const std::string_view name = rows.text(rows.width() - 1);
    classes.add(name == "?" ? "" : name);
  }
  if (data.node_ids.empty()) fail(rows.place(), "the file is empty");
  data.node_offsets.push_back(index.size());
  if (const auto width = static_cast<int64_t>(rows.width()) - 2; width > 0) {
    data.node_columns.push_back(
        Column::of_numbers(kFeaturesName, Role::kFeature, width, std::move(features)));
  }
  data.node_columns.push_back(std::move(classes).finish(kLabelName, Role::kLabel));
  return index;
}

void read_citations(Rows& rows, NodeIndex index, Dataset& data, const Notify& notify) {
  int64_t dropped = 0;
  std::string_view first_absent;
  while (rows.next()) {
    const int32_t cited = index.find(index.key(rows.text(0)));
    const int32_t citing = index.find(index.key(rows.text(1)));
    if (cited == NodeIndex::kUndeclared || citing == NodeIndex::kUndeclared) {
      if (dropped++ == 0) first_absent = rows.text(cited == NodeIndex::kUndeclared ? 0 : 1);
      continue;
    }
    data.src.push_back(citing);
    data.dst.push_back(cited);
  }
  data.edge_offsets.push_back(data.num_edges());
  if (dropped == 0) return;
  if (data.src.empty())
    fail(rows.place(), "every edge names an id that .content lacks, such as '", first_absent, "'");
  notify(concat(rows.place(), ": dropped ", dropped, " of ", dropped + data.num_edges(),
                " edges, which name an id that .content lacks, such as '", first_absent, "'"));
}

Dataset read(const Input& input, const ReadOptions& /*options*/, const Notify& notify) {
  const std::string stem = input.stem(kSuffixes, notify);
  Rows citations(input.text(stem + ".cites"), 2);
  Rows papers(input.text(stem + ".content"));
  Dataset data;
  read_citations(citations, read_papers(papers, data), data, notify);
  return data;
}

bool recognises(const Input& input) { return input.has_stem(kSuffixes); }

}  // namespace

Format format() { return {"linqs", recognises, read}; }

}  // namespace napgnn::formats::linqs
