#include "reasoning/witness/network.hpp"

namespace napgnn::reasoning {
namespace {

/// A step is one loop. The inputs are read only before the first, so a new one starts the run again.
class WitnessRun final : public SteppedRun {
 public:
  WitnessRun(const WitnessReasoner& model, size_t algorithm, Sample first)
      : SteppedRun(model.algorithms()[algorithm].probes, std::move(first)),
        model_(model),
        algorithm_(algorithm),
        addresses_(checked_batch({&sample(), 1}, model.config().dim, 0)),
        batch_(model.parameters().backend(), addresses_) {}

  void step() override {
    state_ = model_.loop(state(), sample().num_nodes);
    ++steps_;
  }
  int64_t steps() const override { return steps_; }
  bool settled() const override { return steps_ >= most_steps(); }
  std::optional<int64_t> most_steps() const override {
    return model_.loops_for(algorithm_, sample().num_nodes);
  }
  Answer hints() const override { return Answer(probes().size()); }

  std::vector<float> hidden() const override {
    const std::vector<float> all = state().to_host();
    const int64_t n = sample().num_nodes;
    const int64_t dim = model_.config().dim;
    std::vector<float> diagonal;
    for (int64_t u = 0; u < n; ++u) {
      const auto row = all.begin() + (u * n + u) * dim;
      diagonal.insert(diagonal.end(), row, row + dim);
    }
    return diagonal;
  }

 private:
  Tensor state() const { return steps_ > 0 ? state_ : model_.embed(algorithm_, batch_, {&sample(), 1}); }
  Answer decode() const override { return std::move(model_.decode(algorithm_, batch_, state_).front()); }
  void replace(size_t) override { steps_ = 0; }

  const WitnessReasoner& model_;
  size_t algorithm_;
  std::vector<const Sample*> addresses_;
  SampleBatch batch_;
  Tensor state_;
  int64_t steps_ = 0;
};

}  // namespace

std::unique_ptr<SteppedRun> WitnessReasoner::start(size_t algorithm, Problem problem) const {
  return std::make_unique<WitnessRun>(*this, algorithm, std::move(problem.sample));
}

}  // namespace napgnn::reasoning
