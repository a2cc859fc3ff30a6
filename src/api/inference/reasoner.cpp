#include "napgnn/reasoner.hpp"

#include "core/names.hpp"
#include "datasets/graph/validate.hpp"
#include "devices/devices.hpp"
#include "model_file/weights.hpp"
#include "models/reasoner/answers.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "models/reasoner/verdict.hpp"

namespace napgnn {

struct Reasoner::Impl {
  std::unique_ptr<reasoning::Model> model;
};

struct Reasoner::Run::Impl {
  Impl(std::shared_ptr<const Reasoner::Impl> weights, size_t index, GraphProblem given)
      : owner(std::move(weights)),
        algorithm(owner->model->algorithms()[index].name),
        run(owner->model->start(index, std::move(given.problem))),
        judged(std::move(given.judged)) {}

  const Judged& known() const {
    if (!judged)
      fail_usage(
          "the true answer is known only for an algorithm of the benchmarks, on a graph as it was given");
    return *judged;
  }

  std::vector<std::string> names(Stage stage) const {
    std::vector<std::string> found;
    for (const Probe& probe : run->probes()) {
      if (probe.stage == stage) found.push_back(probe.name);
    }
    return found;
  }

  size_t index(std::string_view probe) const {
    return &find_named(run->probes(), "probe", probe) - run->probes().data();
  }

  std::shared_ptr<const Reasoner::Impl> owner;
  std::string algorithm;
  std::unique_ptr<reasoning::SteppedRun> run;
  std::optional<Judged> judged;
  std::vector<std::string> notes;
};

Reasoner Reasoner::load(const std::filesystem::path& path, const Device& device) {
  const TensorFile file = read_model_file(path);
  return Reasoner(
      std::make_shared<Impl>(Impl{load_reasoner(*open_device(device.name, device.threads, {}), file)}));
}

std::vector<std::string> Reasoner::algorithms() const { return names_of(impl_->model->algorithms()); }

Reasoner::Run Reasoner::start(const Dataset& graph, std::optional<int64_t> source,
                              const std::string& algorithm) const {
  const size_t index = impl_->model->choose_algorithm(algorithm);
  validate(graph);
  std::vector<std::string> notes;
  auto run = std::make_unique<Run::Impl>(
      impl_, index,
      problem_on_graph(impl_->model->algorithms()[index], impl_->model->config(), graph, source,
                       [&notes](const std::string& note) { notes.push_back(note); }));
  run->notes = std::move(notes);
  return Run(std::move(run));
}

Reasoner::Run Reasoner::start_from(const Dataset& graph, const std::string& source,
                                   const std::string& algorithm) const {
  validate(graph);
  return start(graph, node_named(graph, source), algorithm);
}

const std::vector<Probe>& Reasoner::probes(const std::string& algorithm) const {
  return impl_->model->algorithms()[impl_->model->choose_algorithm(algorithm)].probes;
}

Samples Reasoner::predict(const Samples& samples) const {
  return with_answers(*impl_->model, impl_->model->choose_algorithm(samples.algorithm), samples);
}

Reasoner::Run Reasoner::start_blank(int64_t num_nodes, const std::string& algorithm) const {
  const size_t index = impl_->model->choose_algorithm(algorithm);
  if (impl_->model->config().sparse)
    fail_usage("start_blank: the model is in sparse mode, and needs a graph");
  return Run(std::make_unique<Run::Impl>(
      impl_, index, GraphProblem{{blank_sample(impl_->model->algorithms()[index].probes, num_nodes)}}));
}

Reasoner::Run::Run(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Reasoner::Run::Run(Run&&) noexcept = default;
Reasoner::Run& Reasoner::Run::operator=(Run&&) noexcept = default;
Reasoner::Run::~Run() = default;

const std::vector<std::string>& Reasoner::Run::notes() const { return impl_->notes; }

void Reasoner::Run::step() { impl_->run->step(); }

int64_t Reasoner::Run::steps() const { return impl_->run->steps(); }

bool Reasoner::Run::settled() const { return impl_->run->settled(); }

int64_t Reasoner::Run::most_steps() const { return impl_->run->step_limit({}); }

void Reasoner::Run::finish(std::optional<int64_t> max_steps) { impl_->run->finish(max_steps); }

Verdict Reasoner::Run::verdict() const {
  const reasoning::SteppedRun& run = *impl_->run;
  return judge(impl_->algorithm, impl_->known(), run.probes(), run.sample(), run.outputs());
}

std::vector<float> Reasoner::Run::truth(std::string_view output) const {
  impl_->known();
  const size_t index = impl_->index(output);
  if (impl_->run->probes()[index].stage != Stage::kOutput) fail_usage("'", output, "' is not an output");
  return impl_->run->sample().values[index];
}

std::vector<std::string> Reasoner::Run::inputs() const { return impl_->names(Stage::kInput); }

std::vector<std::string> Reasoner::Run::hints() const { return impl_->names(Stage::kHint); }

std::vector<std::string> Reasoner::Run::outputs() const { return impl_->names(Stage::kOutput); }

std::vector<std::pair<int32_t, int32_t>> Reasoner::Run::pairs() const {
  const Sample& sample = impl_->run->sample();
  std::vector<std::pair<int32_t, int32_t>> all;
  for (int32_t from = 0; from < sample.num_nodes; ++from) {
    for (int32_t to = 0; !sample.sparse() && to < sample.num_nodes; ++to) all.emplace_back(from, to);
    while (sample.sparse() && std::ssize(all) < sample.offsets[from + 1])
      all.emplace_back(from, sample.neighbors[all.size()]);
  }
  return all;
}

std::vector<float> Reasoner::Run::get(std::string_view probe) const {
  return impl_->run->cells(impl_->index(probe));
}

void Reasoner::Run::set(std::string_view probe, std::span<const float> values) {
  const size_t index = impl_->index(probe);
  impl_->run->set(index, values);
  if (impl_->run->probes()[index].stage == Stage::kInput) impl_->judged.reset();
}

std::vector<float> Reasoner::Run::hidden() const { return impl_->run->hidden(); }

}  // namespace napgnn
