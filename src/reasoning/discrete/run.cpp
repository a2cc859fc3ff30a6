#include <algorithm>

#include "reasoning/discrete/network.hpp"

namespace napgnn::reasoning {
namespace {

using discrete::Declaration;
using discrete::Frame;
using discrete::Machine;
using discrete::Node;

/// A depth-first search takes the most. A table that is wrong may never end.
int64_t most_steps_on(int64_t num_nodes) { return 4 * num_nodes + 1; }

template <class Of>
std::vector<float> of_each(const Frame& nodes, const Of& of) {
  std::vector<float> cells(nodes.size());
  std::ranges::transform(nodes, cells.begin(),
                         [&](const Node& node) { return static_cast<float>(of(node)); });
  return cells;
}

std::vector<float> read_out(const Declaration& algorithm, const Frame& nodes) {
  if (algorithm.read_out == Declaration::ReadOut::kGreatestValue)
    return {static_cast<float>(std::ranges::max(nodes, {}, &Node::value).value)};
  if (algorithm.read_out == Declaration::ReadOut::kInState2)
    return of_each(nodes, [](const Node& node) { return node.state == 2; });
  return of_each(nodes, [](const Node& node) { return node.pointers[0]; });
}

/// The machine's own state follows the declared probes, as hints.
enum Hint { kState, kValue, kFirstPointer };

std::vector<Probe> with_hints(const Declaration& algorithm) {
  std::vector<Probe> probes = algorithm.signature().probes;
  const auto add = [&](ProbeKind kind, const char* name) {
    probes.push_back({kind, name, Stage::kHint, "", true});
  };
  add(categorical(Location::kNode, algorithm.num_states()), "state");
  add(kNodeScalar, "value");
  for (int p = 0; p < algorithm.pointers; ++p) add(kNodePointer, p == 0 ? "parent" : "cursor");
  return probes;
}

Sample with_room(Sample sample, const Declaration& algorithm) {
  sample.values.resize(with_hints(algorithm).size());
  return sample;
}

class DiscreteRun final : public SteppedRun {
 public:
  DiscreteRun(const Declaration& algorithm, discrete::Table table, Problem problem)
      : SteppedRun(with_hints(algorithm), with_room(std::move(problem.sample), algorithm)),
        algorithm_(algorithm),
        table_(std::move(table)),
        missing_(std::move(problem.missing)),
        first_hint_(algorithm.signature().probes.size()),
        machine_(started()) {}

  void step() override {
    settled_ = !machine_->step();
    ++steps_;
  }
  int64_t steps() const override { return steps_; }
  bool settled() const override { return settled_; }
  std::optional<int64_t> most_steps() const override { return most_steps_on(sample().num_nodes); }

  std::vector<float> hidden() const override {
    std::vector<float> rows;
    for (const Node& node : machine_->nodes())
      rows.insert(rows.end(), {static_cast<float>(node.state), static_cast<float>(node.value)});
    return rows;
  }

  Answer hints() const override {
    Answer cells(first_hint_);
    cells.push_back(of_each(machine_->nodes(), [](const Node& node) { return node.state; }));
    cells.push_back(of_each(machine_->nodes(), [](const Node& node) { return node.value; }));
    for (int p = 0; p < algorithm_.pointers; ++p)
      cells.push_back(of_each(machine_->nodes(), [p](const Node& node) { return node.pointers[p]; }));
    return cells;
  }

 private:
  std::unique_ptr<Machine> started() const {
    return std::make_unique<Machine>(algorithm_, table_, input_of(algorithm_, probes(), sample(), missing_));
  }

  Answer decode() const override {
    Answer cells(probes().size());
    cells[first_hint_ - 1] = read_out(algorithm_, machine_->nodes());
    return cells;
  }

  /// A new input starts the run again.
  void replace(size_t probe) override {
    settled_ = false;
    if (probe < first_hint_) {
      machine_ = started();
      steps_ = 0;
      return;
    }
    const std::vector<float>& cells = sample().values[probe];
    const size_t hint = probe - first_hint_;
    if (hint == kState && std::ranges::count(cells, kIgnored) > 0) fail_usage("every node needs a state");
    Frame nodes = machine_->nodes();
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (hint == kState) nodes[i].state = static_cast<uint8_t>(cells[i]);
      if (hint == kValue) nodes[i].value = cells[i];
      if (hint >= kFirstPointer) nodes[i].pointers[hint - kFirstPointer] = static_cast<int32_t>(cells[i]);
    }
    machine_->load(std::move(nodes));
  }

  const Declaration& algorithm_;
  discrete::Table table_;
  std::vector<bool> missing_;
  size_t first_hint_;
  std::unique_ptr<Machine> machine_;
  int64_t steps_ = 0;
  bool settled_ = false;
};

}  // namespace

std::vector<Answer> DiscreteReasoner::predict(const Signature& data, std::span<const Sample> samples) const {
  const size_t index = named_like(data);
  const Declaration& algorithm = *networks_[index].algorithm;
  const discrete::Table rules = table(index);
  const int64_t output = find_probe(data.probes, algorithms()[index].probes.back().name);
  std::vector<Answer> answers;
  for (const Sample& sample : samples) {
    Machine machine(algorithm, rules, input_of(algorithm, data.probes, sample));
    for (int64_t left = most_steps_on(sample.num_nodes); left > 0 && machine.step();) --left;
    answers.emplace_back(data.probes.size())[output] = read_out(algorithm, machine.nodes());
  }
  return answers;
}

std::unique_ptr<SteppedRun> DiscreteReasoner::start(size_t algorithm, Problem problem) const {
  return std::make_unique<DiscreteRun>(*networks_[algorithm].algorithm, table(algorithm), std::move(problem));
}

}  // namespace napgnn::reasoning
