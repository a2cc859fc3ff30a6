#include "nn/parameters.hpp"

#include "core/fail.hpp"
#include "core/hash.hpp"

namespace napgnn {
namespace {

double cut_normal(Random& random) {
  double value = random.normal();
  while (std::abs(value) > 2) value = random.normal();
  return value;
}

}  // namespace

Tensor Parameters::matrix(const std::string& name, int64_t rows, int64_t cols, int64_t fan_in,
                          Section section) {
  return add(name, drawn(name, rows, cols, fan_in), false, section);
}

Tensor Parameters::vector(const std::string& name, int64_t size, int64_t fan_in, Section section) {
  if (init_scale_ > 0) return constant(name, size, 0, section);
  return add(name, drawn(name, 1, size, fan_in), true, section);
}

Tensor Parameters::constant(const std::string& name, int64_t size, float value, Section section) {
  return add(name, Tensor::filled(*backend_, 1, size, value), true, section);
}

Tensor Parameters::statistic(const std::string& name, int64_t size, float value) {
  Tensor made = constant(name, size, value);
  list_.back().momentum = 0.1F;
  return made;
}

int64_t Parameters::count() const {
  int64_t total = 0;
  for (const Parameter& parameter : list_) total += parameter.value.size();
  return total;
}

Tensor Parameters::drawn(const std::string& name, int64_t rows, int64_t cols, int64_t fan_in) const {
  Tensor tensor(*backend_, rows, cols);
  Random random(seed_, Stream::kWeights, Hash().add(name).value());
  const double bound = 1 / std::sqrt(static_cast<double>(fan_in));
  std::vector<float> values(tensor.size());
  for (float& value : values) {
    value = static_cast<float>(init_scale_ > 0 ? init_scale_ * cut_normal(random)
                                               : bound * (2 * random.uniform() - 1));
  }
  tensor.assign(values);
  return tensor;
}

Tensor Parameters::add(const std::string& name, Tensor value, bool is_vector, Section section) {
  for (const Parameter& other : list_) {
    if (other.name == name) fail_usage("there is already a parameter called '", name, "'");
  }
  list_.push_back({name, value.require_gradient(), is_vector, section});
  return value;
}

}  // namespace napgnn
