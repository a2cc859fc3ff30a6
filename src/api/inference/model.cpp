#include "napgnn/model.hpp"

#include "core/names.hpp"
#include "datasets/graph/target.hpp"
#include "datasets/graph/validate.hpp"
#include "devices/devices.hpp"
#include "model_file/weights.hpp"
#include "models/graph/inference.hpp"
#include "models/links/scorers.hpp"

namespace napgnn {
namespace {

std::vector<InputColumn> described(const std::vector<ColumnEncoding>& columns) {
  std::vector<InputColumn> inputs;
  inputs.reserve(columns.size());
  for (const ColumnEncoding& column : columns)
    inputs.push_back({column.name, column.categorical ? 1 : column.width(), column.categories});
  return inputs;
}

}  // namespace

struct Model::Impl {
  static constexpr int64_t kBatchNodes = 4096;

  EncodedGraphs encode(const Dataset& graphs, std::vector<std::string>& notes) const {
    validate(graphs);
    return encode_for(model.encoding(), graphs, [&notes](const std::string& note) { notes.push_back(note); });
  }

  /// No result depends on it.
  static int64_t batch_size(const Dataset& graphs) {
    return std::max<int64_t>(1, kBatchNodes * graphs.num_graphs() / graphs.num_nodes());
  }

  /// Calls work(the scorer, the graph, the relation, a function that adds a row to the result).
  template <class Work>
  Prediction predict_links(const Dataset& data, const std::string& relation, const Work& work) const {
    const Encoding& encoding = model.encoding();
    if (encoding.level != Level::kPair)
      fail_usage("the model labels ", level_name(encoding.level), "s; only one of links scores pairs");
    const int32_t number = relation_named(encoding.links, relation);
    Prediction result = {{0, 1}};
    const LinkGraph graph(encode(data, result.notes), encoding.links);
    work(*model_scorer(model, graph), graph, number, [&result](const Link& link, float score) {
      result.src.push_back(link.source);
      result.dst.push_back(link.target);
      result.values.values.push_back(score);
      ++result.values.rows;
    });
    return result;
  }

  GraphModel model;
};

Model Model::load(const std::filesystem::path& path, const Device& device) {
  const TensorFile file = read_model_file(path);
  GraphModel model = GraphModel::load(*open_device(device.name, device.threads, {}), file);
  for (const Parameter& parameter : model.network().parameters().list()) {
    if (!parameter.is_vector) model.backend().freeze(parameter.value.view());
  }
  return Model(std::make_shared<Impl>(Impl{std::move(model)}));
}

Prediction Model::predict(const Dataset& graphs) const {
  if (level() == Level::kPair) fail_usage("a model of links predicts with score_pairs or top_k");
  std::vector<std::string> notes;
  const EncodedGraphs encoded = impl_->encode(graphs, notes);
  Prediction prediction = predict_all(impl_->model, encoded, Impl::batch_size(graphs));
  prediction.notes = std::move(notes);
  if (level() == Level::kEdge) {
    prediction.src = file_edges(encoded.data()).src;
    prediction.dst = file_edges(encoded.data()).dst;
  } else {
    prediction.ids = level() == Level::kNode ? graphs.node_ids : graphs.graph_ids;
  }
  return prediction;
}

Prediction Model::score_pairs(const Dataset& graph, std::span<const int32_t> src,
                              std::span<const int32_t> dst, const std::string& relation) const {
  if (src.size() != dst.size()) fail_usage(src.size(), " sources for ", dst.size(), " targets");
  return impl_->predict_links(
      graph, relation, [&](LinkScorer& scorer, const LinkGraph& known, int32_t number, const auto& add) {
        std::vector<Link> pairs;
        for (size_t i = 0; i < src.size(); ++i) {
          if (!std::ranges::binary_search(known.sources(number), src[i]) ||
              !std::ranges::binary_search(known.candidates(number), dst[i]))
            fail_usage("pair ", i, " joins ", src[i], " and ", dst[i],
                       ", which are not nodes of the types that the link joins");
          pairs.push_back({src[i], dst[i], number});
        }
        const std::vector<float> scores = scorer.scores(pairs);
        for (size_t i = 0; i < pairs.size(); ++i) add(pairs[i], scores[i]);
      });
}

Prediction Model::top_k(const Dataset& graph, int64_t k, const std::string& relation) const {
  if (k < 1) fail_usage("k is ", k, "; expected at least 1");
  return impl_->predict_links(
      graph, relation, [&](LinkScorer& scorer, const LinkGraph& known, int32_t number, const auto& add) {
        recommend(scorer, known, known.sources(number), number, k, add);
      });
}

std::vector<std::string> Model::relations() const {
  return names_of(impl_->model.encoding().links.relations);
}

Matrix Model::embed(const Dataset& graphs, Level level) const {
  std::vector<std::string> notes;
  const EncodedGraphs encoded = impl_->encode(graphs, notes);
  return embed_all(impl_->model, encoded, Impl::batch_size(graphs), level);
}

Level Model::level() const { return impl_->model.encoding().level; }

Answer Model::answer() const { return impl_->model.encoding().answer; }

const std::vector<std::string>& Model::classes() const { return impl_->model.encoding().label.categories; }

double Model::threshold() const { return impl_->model.encoding().threshold; }

int32_t Model::positive_class() const { return impl_->model.encoding().positive; }

std::vector<InputColumn> Model::node_inputs() const { return described(impl_->model.encoding().node_inputs); }

std::vector<InputColumn> Model::edge_inputs() const { return described(impl_->model.encoding().edge_inputs); }

}  // namespace napgnn
