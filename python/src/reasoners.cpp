#include <mutex>

#include "binding.hpp"
#include "core/names.hpp"
#include "core/probe.hpp"
#include "napgnn/files.hpp"
#include "napgnn/reasoner.hpp"

namespace napgnn::python {
namespace {

/// Its name, stage, location, type, classes, and whether it has values for each frame.
nb::list probes_to_python(const std::vector<Probe>& probes) {
  nb::list all;
  for (const Probe& probe : probes) {
    all.append(nb::make_tuple(probe.name, std::string(name_of(probe.stage)),
                              std::string(name_of(probe.location)), std::string(name_of(probe.type)),
                              probe.classes, probe.per_frame));
  }
  return all;
}

Probe probe_from_python(const nb::tuple& fields) {
  const auto text = [&](int place) { return nb::cast<std::string>(fields[place]); };
  return {{enum_named<Location>(kLocationNames, text(2)), enum_named<ProbeType>(kProbeTypeNames, text(3)),
           nb::cast<int>(fields[4])},
          text(0),
          enum_named<Stage>(kStageNames, text(1))};
}

void bind_samples(nb::module_& module) {
  nb::class_<Samples>(module, "Samples")
      .def_static("of",
                  [](const std::string& algorithm, const std::vector<nb::tuple>& declared) {
                    std::vector<Probe> probes(declared.size());
                    std::ranges::transform(declared, probes.begin(), probe_from_python);
                    return Samples::of(algorithm, std::move(probes));
                  })
      .def_static(
          "read", [](const std::string& path) { return read_samples(path); }, WithoutGil())
      .def("write", [](const Samples& self, const std::string& path) { write_samples(self, path); })
      .def("copy", [](const Samples& self) { return self; })
      .def_ro("algorithm", &Samples::algorithm)
      .def("probes", [](const Samples& self) { return probes_to_python(self.probes); })
      .def("size", [](const Samples& self) { return self.samples.size(); })
      .def("keep",
           [](Samples& self, size_t count) { self.samples.resize(std::min(count, self.samples.size())); })
      .def("add",
           [](Samples& self, int64_t num_nodes, const std::map<std::string, Values<float>>& arrays) {
             std::map<std::string, std::vector<float>> values;
             for (const auto& [name, array] : arrays) values[name] = vector_of(array);
             self.add(num_nodes, std::move(values));
           })
      .def("sizes",
           [](const Samples& self, size_t index) {
             const Sample& sample = self.samples.at(index);
             return nb::make_tuple(sample.num_nodes, sample.length, sample.sparse());
           })
      .def("values", [](const Samples& self, size_t index, const std::string& probe) {
        return to_numpy(self.values(index, probe));
      });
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
      .def("advance", [](LockedRun& self, int64_t last) { self.with([&](Run& run) { run.finish(last); }); })
      .def("most_steps", [](LockedRun& self) { return self.run.most_steps(); })
      .def("verdict",
           [](LockedRun& self) {
             const Verdict verdict = self.with([](Run& run) { return run.verdict(); });
             return nb::make_tuple(verdict.valid, verdict.correct, verdict.text, verdict.figures);
           })
      .def("truth",
           [](LockedRun& self, const std::string& probe) {
             return to_numpy(self.with([&](Run& run) { return run.truth(probe); }));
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
      .def("probes", [](const Reasoner& self,
                        const std::string& algorithm) { return probes_to_python(self.probes(algorithm)); })
      .def("predict", &Reasoner::predict, WithoutGil())
      .def(
          "start_from",
          [](const Reasoner& self, const Dataset& graph, const std::string& source,
             const std::string& algorithm) { return LockedRun{self.start_from(graph, source, algorithm)}; },
          WithoutGil())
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

void bind_reasoners(nb::module_& module) {
  bind_samples(module);
  bind_reasoner(module);
}

}  // namespace napgnn::python
