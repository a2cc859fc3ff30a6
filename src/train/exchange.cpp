#include "train/exchange.hpp"

#include "core/fail.hpp"
#include "core/hash.hpp"
#include "train/config_file.hpp"

namespace napgnn {

StepTotals sum_step(Ranks& ranks, const Parameters& parameters, StepTotals own) {
  Backend& backend = parameters.backend();
  // One message: the totals, and for each parameter whether it has a gradient, and that gradient.
  std::vector<float> all = {own.loss, own.score, own.stop_requests};
  const size_t first = all.size();
  all.resize(first + parameters.list().size() + parameters.count());
  float* next = &all[first];
  for (const Parameter& parameter : parameters.list()) {
    if (const Tensor gradient = parameter.value.gradient().take()) {
      *next = 1;
      backend.download(gradient.data(), gradient.size() * sizeof(float), next + 1);
    }
    next += 1 + parameter.value.size();
  }
  ranks.sum(all);
  next = &all[first];
  for (const Parameter& parameter : parameters.list()) {
    const Tensor& value = parameter.value;
    for (int64_t i = 1; parameter.momentum > 0 && *next > 0 && i <= value.size(); ++i) next[i] /= *next;
    if (*next > 0)
      value.gradient().add({backend, value.rows(), value.cols(), std::span(next + 1, value.size())});
    next += 1 + value.size();
  }
  return {all[0], all[1], all[2]};
}

double from_leader(Ranks& ranks, double value) {
  std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
  ranks.broadcast(bytes);
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

void check_ranks_agree(Ranks& ranks, const Task& task, const RunState& state) {
  Hash weights;
  for (const Parameter& parameter : task.parameters().list()) weights.add(parameter.value.to_host());
  const std::pair<const char*, std::string> facts[] = {{"data", std::to_string(task.fingerprint())},
                                                       {"options", config_text(task.config())},
                                                       {"checkpoints", std::to_string(state.step)},
                                                       {"weights", std::to_string(weights.value())}};
  for (const auto& [what, own] : facts) {
    std::string leaders = own;
    ranks.broadcast(leaders);
    float differing = own == leaders ? 0 : 1;
    ranks.sum({&differing, 1});
    if (differing > 0) fail("the ranks", "they have different ", what, "; all need the same files and flags");
  }
}

}  // namespace napgnn
