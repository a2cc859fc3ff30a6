#include "tasks/links/prediction_files.hpp"

#include "core/csv.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "models/links/scorers.hpp"
#include "tasks/graph/prediction_files.hpp"

namespace napgnn {
namespace {

class LinkWriter {
 public:
  LinkWriter(const LinkGraph& graph, TableOutput& out) : relations_(graph.links().relations), out_(out) {
    mark_ids_as_text(graph.data(), out);
    out << (relations_.size() > 1 ? "source,relation,target,score\n" : "source,target,score\n");
  }

  void write(const std::string& source, int32_t relation, const std::string& target, float score) {
    out_ << out_.field(source) << ",";
    if (relations_.size() > 1) out_ << out_.field(relations_[relation].name) << ",";
    out_ << out_.field(target) << "," << csv_number(score) << "\n";
    ++rows;
  }

  int64_t rows = 0;

 private:
  const std::vector<LinkEncoding::Relation>& relations_;
  TableOutput& out_;
};

}  // namespace

int64_t write_pair_scores(const GraphModel& model, const LinkGraph& graph, const PairTable& pairs,
                          TableOutput& out, const Notify& notify) {
  const Dataset& rows = pairs.rows();
  const auto is_known = [](const Link& link) { return link.source >= 0 && link.target >= 0; };
  std::vector<Link> known;
  std::ranges::copy_if(pairs.links(), std::back_inserter(known), is_known);
  if (const int64_t unknown = rows.num_edges() - std::ssize(known); unknown > 0) {
    const int64_t first = std::ranges::find_if_not(pairs.links(), is_known) - pairs.links().begin();
    const std::string example = concat(pairs.unknown_end(first), " of pair ", first + 1);
    if (known.empty()) fail(rows.source, "no pair has both its ends in the graph, which lacks ", example);
    notify(concat(rows.source, ": no score for ", counted(unknown, "pair"),
                  " with an end that the graph lacks, such as ", example));
  }
  const std::vector<float> scores = model_scorer(model, graph)->scores(known);
  LinkWriter writer(graph, out);
  auto score = scores.begin();
  for (int64_t row = 0; row < rows.num_edges(); ++row) {
    const Link& link = pairs.links()[row];
    writer.write(id_at(rows.node_ids, rows.src[row]), link.relation, id_at(rows.node_ids, rows.dst[row]),
                 is_known(link) ? *score++ : NAN);
  }
  return writer.rows;
}

std::optional<int64_t> write_recommendations(const GraphModel& model, const LinkGraph& graph,
                                             const std::string& relations, int64_t k, TableOutput& out,
                                             const Progress& progress) {
  std::vector<int32_t> wanted;
  for (const std::string& name : split_at(relations, ','))
    wanted.push_back(relation_named(graph.links(), std::string(trimmed(name))));
  for (int32_t relation = 0; relations.empty() && relation < graph.num_relations(); ++relation)
    wanted.push_back(relation);
  int64_t total = 0;
  for (const int32_t relation : wanted) total += std::ssize(graph.sources(relation));
  const std::unique_ptr<LinkScorer> scorer = model_scorer(model, graph);
  LinkWriter writer(graph, out);
  // Where an end may be of any type, its id needs its type.
  const auto id = [&](int32_t node, const std::string& type) {
    return type.empty() ? id_at(graph.data().node_ids, node) : own_id(graph.data(), node);
  };
  constexpr int64_t kSourcesAtOnce = 2048;
  int64_t done = 0;
  for (const int32_t relation : wanted) {
    const LinkEncoding::Relation& ends = graph.links().relations[relation];
    for (std::span sources(graph.sources(relation)); !sources.empty();) {
      if (progress && !progress(done, total, [&] { return concat("sources ", done, "/", total); }))
        return std::nullopt;
      const int64_t count = std::min(kSourcesAtOnce, std::ssize(sources));
      recommend(*scorer, graph, sources.first(count), relation, k, [&](const Link& link, float score) {
        writer.write(id(link.source, ends.source), relation, id(link.target, ends.target), score);
      });
      sources = sources.subspan(count);
      done += count;
    }
  }
  return writer.rows;
}

}  // namespace napgnn
