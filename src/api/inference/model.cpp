#include "napgnn/model.hpp"

#include "datasets/graph/validate.hpp"
#include "devices/devices.hpp"
#include "model_file/weights.hpp"
#include "models/graph/inference.hpp"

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
  std::vector<std::string> notes;
  const EncodedGraphs encoded = impl_->encode(graphs, notes);
  Prediction prediction = predict_all(impl_->model, encoded, Impl::batch_size(graphs));
  prediction.notes = std::move(notes);
  prediction.ids = level() == Level::kNode ? graphs.node_ids : graphs.graph_ids;
  return prediction;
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
