#include "datasets/generators/clrs/recorder.hpp"

#include <type_traits>

#include "core/fail.hpp"

namespace napgnn::clrs {
namespace {

constexpr std::string_view kPosition = "pos";

}  // namespace

Recorder::Recorder(std::string where, const std::vector<Probe>& probes, Settings settings)
    : where_(std::move(where)), probes_(probes), settings_(settings) {
  sample_.values.reserve(probes.size());
}

Recorder::Recorder(std::string where, std::vector<Probe>& probes, Settings settings)
    : Recorder(std::move(where), std::as_const(probes), settings) {
  if (probes.empty()) described_ = &probes;
}

size_t Recorder::declare(std::string_view name, ProbeKind kind, Stage stage, bool per_frame,
                         std::string_view meaning) {
  if (sample_.num_nodes == 0) fail(where_, "'", name, "' comes before start()");
  if (per_frame && sample_.length > 0) fail(where_, "the hint '", name, "' comes after the first frame");
  const size_t index = sample_.values.size();
  if (described_ != nullptr) {
    described_->push_back({kind, std::string(name), stage, std::string(meaning), per_frame});
  } else if (index >= probes_.size() || probes_[index].name != name || probes_[index].stage != stage ||
             !(kind == probes_[index])) {
    fail(where_, "'", name, "' is not declared alike in every run");
  }
  sample_.values.emplace_back();
  return index;
}

void Recorder::append(size_t probe, Value value) {
  std::vector<float>& values = sample_.values[probe];
  const size_t before = values.size();
  std::visit(
      [&](const auto& given) {
        if constexpr (std::is_arithmetic_v<std::decay_t<decltype(given)>>) {
          values.push_back(static_cast<float>(given));
        } else {
          values.insert(values.end(), given.begin(), given.end());
        }
      },
      value);
  const auto added = static_cast<int64_t>(values.size() - before);
  if (added != sample_.cells(probes_[probe])) {
    fail(where_, "'", probes_[probe].name, "' has ", added, " values; expected ",
         sample_.cells(probes_[probe]));
  }
  bytes_ += static_cast<double>(added * sizeof(float));
}

void Recorder::start(int num_nodes) {
  if (sample_.num_nodes != 0) fail(where_, "start() is called twice");
  if (num_nodes < 1) fail(where_, "start() is given ", num_nodes, " nodes; expected at least 1");
  sample_.num_nodes = num_nodes;
  std::vector<double> pos(num_nodes);
  for (int i = 0; i < num_nodes; ++i) pos[i] = static_cast<double>(i) / num_nodes;
  append(declare(kPosition, kNodeScalar, Stage::kInput, false, "the node's index over the number of nodes"),
         pos);
}

void Recorder::start_dense(const Adjacency& graph) {
  start(graph.num_nodes());
  input("A", kEdgeScalar, graph.weights().cells, "the edge's weight, 1 if unweighted, and 0 for no edge");
  input("adj", kEdgeMask, graph.mask().cells, "the edges and the diagonal");
}

void Recorder::start_sparse(const Adjacency& graph, bool weighted) {
  start(graph.num_nodes());
  sample_.offsets = graph.offsets();
  sample_.neighbors.reserve(graph.arcs().size());
  for (const Arc& arc : graph.arcs()) sample_.neighbors.push_back(arc.to);
  if (!weighted) return;
  std::vector<double> weights;
  weights.reserve(graph.arcs().size());
  for (const Arc& arc : graph.arcs()) weights.push_back(arc.weight);
  input("A", kEdgeScalar, weights, "the edge's weight; 1 on loops");
}

void Recorder::input(std::string_view name, ProbeKind kind, Value value, std::string_view meaning) {
  if (name == kPosition && kind == kNodeScalar && sample_.num_nodes != 0) {
    if (described_ != nullptr) described_->front().meaning = meaning;
    sample_.values.front().clear();
    append(0, value);
    return;
  }
  append(declare(name, kind, Stage::kInput, false, meaning), value);
}

void Recorder::watch(size_t probe, Variable variable, bool every_frame) {
  watches_.push_back({probe, variable, every_frame});
  if (every_frame) sample_.values[probe].reserve(settings_.expected_frames * sample_.cells(probes_[probe]));
}

void Recorder::hint(std::string_view name, ProbeKind kind, Variable variable, std::string_view meaning) {
  watch(declare(name, kind, Stage::kHint, true, meaning), variable, settings_.every_frame);
}

void Recorder::changing_input(std::string_view name, ProbeKind kind, Variable variable,
                              std::string_view meaning) {
  watch(declare(name, kind, Stage::kInput, true, meaning), variable, true);
}

void Recorder::frame() {
  for (const Watch& watched : watches_) {
    if (!watched.every_frame && sample_.length > 0) continue;
    append(watched.probe,
           std::visit([](const auto* variable) { return Value(*variable); }, watched.variable));
  }
  ++sample_.length;
  if (bytes_ > settings_.most_bytes) {
    fail(where_, "the hints of one sample outgrow memory after ", sample_.length, " frames of ",
         sample_.num_nodes, " nodes");
  }
}

void Recorder::output(std::string_view name, ProbeKind kind, Value value, std::string_view meaning) {
  append(declare(name, kind, Stage::kOutput, false, meaning), value);
}

Sample Recorder::finish() {
  if (watches_.empty() && sample_.length == 0) frame();
  if (sample_.length == 0) fail(where_, "a run on ", sample_.num_nodes, " nodes recorded no frame");
  if (sample_.values.size() < probes_.size()) {
    fail(where_, "'", probes_[sample_.values.size()].name, "' is not declared alike in every run");
  }
  if (described_ != nullptr) check_probes(where_, probes_);
  for (std::vector<float>& values : sample_.values) {
    if (values.capacity() > 2 * values.size()) values.shrink_to_fit();
  }
  return std::move(sample_);
}

}  // namespace napgnn::clrs
