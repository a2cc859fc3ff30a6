#include <mutex>

#include "binding.hpp"
#include "napgnn/model.hpp"
#include "napgnn/reasoner.hpp"

namespace napgnn::python {
namespace {

nb::object matrix_to_numpy(Matrix matrix) {
  return to_numpy(std::move(matrix.values), {matrix.rows, matrix.cols});
}

nb::list inputs_to_python(const std::vector<InputColumn>& inputs) {
  nb::list all;
  for (const InputColumn& input : inputs)
    all.append(nb::make_tuple(input.name, input.width, input.categories));
  return all;
}

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static(
          "load",
          [](const std::string& path, const std::string& device, int threads) {
            return Model::load(path, {device, threads});
          },
          WithoutGil())
      .def("predict",
           [](const Model& model, const Dataset& data) {
             Prediction prediction = without_gil([&] { return model.predict(data); });
             return nb::make_tuple(matrix_to_numpy(std::move(prediction.values)),
                                   to_numpy(std::move(prediction.classes)), prediction.notes);
           })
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

/// With the GIL released, two Python threads could otherwise step one run at once.
struct LockedRun {
  template <class Work>
  auto with(const Work& work) {
    return without_gil([&] {
      const std::lock_guard lock(*mutex);
      return work(run);
    });
  }

  Reasoner::Run run;
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();
};

void bind_reasoner(nb::module_& module) {
  using namespace nb::literals;
  using Run = Reasoner::Run;
  nb::class_<LockedRun>(module, "Run")
      .def("step", [](LockedRun& self) { self.with([](Run& run) { run.step(); }); })
      .def("steps", [](LockedRun& self) { return self.with([](Run& run) { return run.steps(); }); })
      .def("settled", [](LockedRun& self) { return self.with([](Run& run) { return run.settled(); }); })
      .def("probes",
           [](LockedRun& self) {
             return nb::make_tuple(self.run.inputs(), self.run.hints(), self.run.outputs());
           })
      .def("notes", [](LockedRun& self) { return self.run.notes(); })
      .def("pairs", [](LockedRun& self) { return self.run.pairs(); })
      .def("hidden",
           [](LockedRun& self) { return to_numpy(self.with([](Run& run) { return run.hidden(); })); })
      .def("get",
           [](LockedRun& self, const std::string& probe) {
             return to_numpy(self.with([&](Run& run) { return run.get(probe); }));
           })
      .def("set", [](LockedRun& self, const std::string& probe, const Values<float>& values) {
        self.with([&](Run& run) { run.set(probe, span_of(values)); });
      });
  nb::class_<Reasoner>(module, "Reasoner")
      .def_static(
          "load",
          [](const std::string& path, const std::string& device, int threads) {
            return Reasoner::load(path, {device, threads});
          },
          WithoutGil())
      .def("algorithms", &Reasoner::algorithms)
      .def(
          "start",
          [](const Reasoner& self, const Dataset& graph, std::optional<int64_t> source,
             const std::string& algorithm) { return LockedRun{self.start(graph, source, algorithm)}; },
          "graph"_a, "source"_a.none(), "algorithm"_a, WithoutGil())
      .def(
          "start_blank",
          [](const Reasoner& self, int64_t nodes, const std::string& algorithm) {
            return LockedRun{self.start_blank(nodes, algorithm)};
          },
          WithoutGil());
}

}  // namespace

void bind_models(nb::module_& module) {
  bind_model(module);
  bind_reasoner(module);
}

}  // namespace napgnn::python
