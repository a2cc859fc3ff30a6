#include "nn/adam.hpp"

#include <cmath>

#include "ops/elementwise.hpp"

namespace napgnn {

Adam::Adam(const Parameters& parameters, const AdamOptions& options)
    : parameters_(parameters.list()),
      options_(options),
      squared_norms_(parameters.backend(), 1, std::ssize(parameters_) + 1) {
  for (const Parameter& parameter : parameters_) {
    const Tensor& value = parameter.value;
    means_.push_back(Tensor::filled(value.backend(), value.rows(), value.cols(), 0));
    variances_.push_back(Tensor::filled(value.backend(), value.rows(), value.cols(), 0));
  }
}

void Adam::step(int64_t count, double rate) {
  for (const Parameter& parameter : parameters_) {
    const Tensor seen = parameter.momentum > 0 ? parameter.value.gradient().take() : Tensor();
    if (seen) move_towards(parameter.value, seen, parameter.momentum);
  }
  std::vector<Tensor> gradients;
  std::vector<AdamSlot> slots;
  const auto collect = [&](bool decays) {
    for (size_t i = 0; i < parameters_.size(); ++i) {
      const Tensor& value = parameters_[i].value;
      if (parameters_[i].decays != decays) continue;
      if (const Tensor& gradient = gradients.emplace_back(value.gradient().take()))
        slots.push_back(
            {value.data(), gradient.data(), means_[i].data(), variances_[i].data(), value.size()});
    }
  };
  collect(true);
  const size_t decaying = slots.size();
  collect(false);
  Backend& backend = squared_norms_.backend();
  if (options_.max_norm > 0) {
    backend.squared_norms(slots, squared_norms_.data());
    for (size_t i = 0; i < slots.size(); ++i) {
      slots[i].squared_norm = squared_norms_.data() + (options_.clip_each ? i : slots.size());
    }
  }
  const auto updates = static_cast<double>(count);
  AdamStep update = {.beta1 = static_cast<float>(options_.beta1),
                     .beta2 = static_cast<float>(options_.beta2),
                     .epsilon = static_cast<float>(options_.epsilon),
                     .step_size = static_cast<float>(rate / (1 - std::pow(options_.beta1, updates))),
                     // From the rounded beta, which is the one that the kernel's 1 - beta sees.
                     .variance_correction = static_cast<float>(
                         1 / (1 - std::pow(double{static_cast<float>(options_.beta2)}, updates))),
                     .l2 = static_cast<float>(options_.decoupled ? 0 : options_.weight_decay),
                     .shrink = static_cast<float>(options_.decoupled ? 1 - rate * options_.weight_decay : 1),
                     .max_norm = static_cast<float>(options_.max_norm)};
  backend.adam(std::span(slots).first(decaying), update);
  update.l2 = 0;
  update.shrink = 1;
  if (decaying < slots.size()) backend.adam(std::span(slots).subspan(decaying), update);
}

std::vector<Parameter> Adam::state() const {
  std::vector<Parameter> state;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    state.push_back({"adam.mean." + parameters_[i].name, means_[i], parameters_[i].is_vector});
    state.push_back({"adam.variance." + parameters_[i].name, variances_[i], parameters_[i].is_vector});
  }
  return state;
}

}  // namespace napgnn
