// Cytoscape's simple interaction format: a source, a relation and any number of targets, or a node alone.

#include "datasets/formats/common/graph_builder.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/table.hpp"

namespace napgnn::formats::sif {
namespace {

Dataset parse(const TextFile& file, const ReadOptions& options, const Notify& notify) {
  // With any tab in the file, blanks belong to the names. Other separators come from spreadsheets.
  size_t start = 0;
  char delimiter = options.delimiter != 0                             ? options.delimiter
                   : file.text().find('\t') != std::string_view::npos ? '\t'
                                                                      : choose_delimiter(file, start);
  if (options.delimiter == 0 && file.text().find(delimiter) == std::string_view::npos) delimiter = ' ';
  GraphBuilder graph(file, GraphBuilder::Nodes::kImplied);
  for (Records records(file, delimiter, start, Records::Comments::kButHashtags); records.next();) {
    if (records.is_comment()) continue;
    if (records.fault() != nullptr) file.fail_at(records.position(), records.fault());
    std::vector<Records::Field>& fields = records.fields();
    while (fields.back().text.empty()) fields.pop_back();
    if (fields[0].text.empty()) file.fail_at(records.position(), "the line lacks its source");
    if (fields.size() == 2)
      file.fail_at(records.position(),
                   "2 values; a SIF line has a node alone, or a source, a relation and targets");
    graph.mention_node(graph.index().key(fields[0].text));
    for (size_t i = 2; i < fields.size(); ++i) {
      if (fields[i].text.empty()) continue;
      graph.mention_node(graph.index().key(fields[i].text));
      graph.edges.set("relation", graph.add_edge(fields[0].text, fields[i].text, 0), Cell::kString,
                      fields[1].text);
    }
  }
  if (graph.index().size() == 0) fail(file.place(), "the file is empty, but for blank lines and comments");
  graph.end_graph("", true);
  return std::move(graph).finish({file.place(), options, notify});
}

}  // namespace

Format format() { return {"sif", nullptr, read_text<parse>, {".sif"}}; }

}  // namespace napgnn::formats::sif
