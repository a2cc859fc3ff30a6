#include "binding.hpp"
#include "napgnn/model.hpp"

namespace napgnn::python {
namespace {

nb::object matrix_to_numpy(Matrix matrix) {
  return to_numpy(std::move(matrix.values), {matrix.rows, matrix.cols});
}

nb::tuple prediction_to_python(Prediction prediction) {
  return nb::make_tuple(matrix_to_numpy(std::move(prediction.values)),
                        to_numpy(std::move(prediction.classes)), to_numpy(std::move(prediction.src)),
                        to_numpy(std::move(prediction.dst)), prediction.notes);
}

nb::list inputs_to_python(const std::vector<InputColumn>& inputs) {
  nb::list all;
  for (const InputColumn& input : inputs)
    all.append(nb::make_tuple(input.name, input.width, input.categories));
  return all;
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static(
          "load",
          [](const std::string& path, const std::string& device, int threads) {
            return Model::load(path, {device, threads});
          },
          WithoutGil())
      .def("predict",
           [](const Model& model, const Dataset& data) {
             return prediction_to_python(without_gil([&] { return model.predict(data); }));
           })
      .def("score_pairs",
           [](const Model& model, const Dataset& data, const Values<int32_t>& src, const Values<int32_t>& dst,
              const std::string& relation) {
             return prediction_to_python(
                 without_gil([&] { return model.score_pairs(data, span_of(src), span_of(dst), relation); }));
           })
      .def("top_k",
           [](const Model& model, const Dataset& data, int64_t k, const std::string& relation) {
             return prediction_to_python(without_gil([&] { return model.top_k(data, k, relation); }));
           })
      .def("relations", &Model::relations)
      .def("embed",
           [](const Model& model, const Dataset& data, bool of_graphs) {
             return matrix_to_numpy(
                 without_gil([&] { return model.embed(data, of_graphs ? Level::kGraph : Level::kNode); }));
           })
      .def("level", [](const Model& model) { return static_cast<int>(model.level()); })
      .def("answer", [](const Model& model) { return static_cast<int>(model.answer()); })
      .def("classes", &Model::classes)
      .def("threshold", &Model::threshold)
      .def("positive_class", &Model::positive_class)
      .def("node_inputs", [](const Model& model) { return inputs_to_python(model.node_inputs()); })
      .def("edge_inputs", [](const Model& model) { return inputs_to_python(model.edge_inputs()); });
}

}  // namespace napgnn::python
