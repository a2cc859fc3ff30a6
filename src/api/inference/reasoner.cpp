#include "napgnn/reasoner.hpp"

#include <numeric>

#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "datasets/graph/validate.hpp"
#include "devices/devices.hpp"
#include "model_file/weights.hpp"
#include "models/reasoner/graph_sample.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "reasoning/inference.hpp"

namespace napgnn {
namespace {

Sample blank_sample(const std::vector<Probe>& probes, int64_t num_nodes) {
  constexpr double kBytesPerPair = 400;
  if (num_nodes < 1 || kBytesPerPair * num_nodes * num_nodes > system_memory())
    fail_usage("start_blank: ", num_nodes,
               " nodes; expected at least 1, and few enough for all pairs to fit in memory");
  Sample sample = {.num_nodes = num_nodes, .length = 1};
  for (const Probe& probe : probes) {
    std::vector<float>& values = sample.values.emplace_back(sample.cells(probe));
    if (probe.location != Location::kNode || (!is_pointer(probe) && probe.name != "pos")) continue;
    std::iota(values.begin(), values.end(), 0.F);
    if (is_pointer(probe)) continue;
    for (float& value : values) value /= static_cast<float>(num_nodes);
  }
  return sample;
}

}  // namespace

struct Reasoner::Impl {
  reasoning::Reasoner model;
};

struct Reasoner::Run::Impl {
  Impl(std::shared_ptr<const Reasoner::Impl> weights, size_t algorithm, Sample first)
      : owner(std::move(weights)), run(owner->model, algorithm, std::move(first)) {}

  std::vector<std::string> names(Stage stage) const {
    std::vector<std::string> found;
    for (const Probe& probe : run.probes()) {
      if (probe.stage == stage) found.push_back(probe.name);
    }
    return found;
  }

  size_t index(std::string_view probe) const {
    return &find_named(run.probes(), "probe", probe) - run.probes().data();
  }

  std::shared_ptr<const Reasoner::Impl> owner;
  reasoning::SteppedRun run;
  std::vector<std::string> notes;
};

Reasoner Reasoner::load(const std::filesystem::path& path, const Device& device) {
  const TensorFile file = read_model_file(path);
  return Reasoner(
      std::make_shared<Impl>(Impl{load_reasoner(*open_device(device.name, device.threads, {}), file)}));
}

std::vector<std::string> Reasoner::algorithms() const { return names_of(impl_->model.algorithms()); }

Reasoner::Run Reasoner::start(const Dataset& graph, std::optional<int64_t> source,
                              const std::string& algorithm) const {
  const size_t index = reasoning::choose_algorithm(impl_->model, algorithm);
  validate(graph);
  if (source && (*source < 0 || *source >= graph.num_nodes()))
    fail_usage("the source is node ", *source, "; expected 0 to ", graph.num_nodes() - 1);
  Dataset numbered = graph;
  numbered.node_ids.clear();
  std::vector<std::string> notes;
  Sample sample = sample_on_graph(impl_->model.algorithms()[index], impl_->model.config().sparse, numbered,
                                  source ? std::optional(std::to_string(*source)) : std::nullopt,
                                  [&notes](const std::string& note) { notes.push_back(note); });
  auto run = std::make_unique<Run::Impl>(impl_, index, std::move(sample));
  run->notes = std::move(notes);
  return Run(std::move(run));
}

Reasoner::Run Reasoner::start_blank(int64_t num_nodes, const std::string& algorithm) const {
  const size_t index = reasoning::choose_algorithm(impl_->model, algorithm);
  if (impl_->model.config().sparse) fail_usage("start_blank: the model is in sparse mode, and needs a graph");
  return Run(std::make_unique<Run::Impl>(impl_, index,
                                         blank_sample(impl_->model.algorithms()[index].probes, num_nodes)));
}

Reasoner::Run::Run(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Reasoner::Run::Run(Run&&) noexcept = default;
Reasoner::Run& Reasoner::Run::operator=(Run&&) noexcept = default;
Reasoner::Run::~Run() = default;

const std::vector<std::string>& Reasoner::Run::notes() const { return impl_->notes; }

void Reasoner::Run::step() { impl_->run.step(); }

int64_t Reasoner::Run::steps() const { return impl_->run.steps(); }

bool Reasoner::Run::settled() const { return impl_->run.settled(); }

std::vector<std::string> Reasoner::Run::inputs() const { return impl_->names(Stage::kInput); }

std::vector<std::string> Reasoner::Run::hints() const { return impl_->names(Stage::kHint); }

std::vector<std::string> Reasoner::Run::outputs() const { return impl_->names(Stage::kOutput); }

std::vector<std::pair<int32_t, int32_t>> Reasoner::Run::pairs() const {
  const Sample& sample = impl_->run.sample();
  std::vector<std::pair<int32_t, int32_t>> all;
  for (int32_t from = 0; from < sample.num_nodes; ++from) {
    for (int32_t to = 0; !sample.sparse() && to < sample.num_nodes; ++to) all.emplace_back(from, to);
    while (sample.sparse() && std::ssize(all) < sample.offsets[from + 1])
      all.emplace_back(from, sample.neighbors[all.size()]);
  }
  return all;
}

std::vector<float> Reasoner::Run::get(std::string_view probe) const {
  return impl_->run.cells(impl_->index(probe));
}

void Reasoner::Run::set(std::string_view probe, std::span<const float> values) {
  impl_->run.set(impl_->index(probe), values);
}

std::vector<float> Reasoner::Run::hidden() const { return impl_->run.hidden().to_host(); }

}  // namespace napgnn
