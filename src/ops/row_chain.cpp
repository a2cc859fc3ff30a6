#include "ops/row_chain.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/dense.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

bool does_anything(const RowSteps& steps) {
  return steps.gain || steps.activation != Activation::kIdentity || steps.dropout.rate > 0 || steps.residual;
}

/// The stages as the back end takes them, with the memory that they point to.
struct Described {
  std::vector<RowStage> stages;
  std::vector<Tensor> kept;
  int64_t width;
};

Described describe_chain(const Tensor& x, const std::vector<DenseStage>& stages, bool records) {
  Described result = {.width = x.cols()};
  const auto keep = [&](int64_t cols) {
    return result.kept.emplace_back(x.backend(), x.rows(), cols).view();
  };
  for (const DenseStage& stage : stages) {
    const bool last = &stage == &stages.back();
    if ((!stage.weight && &stage != &stages.front()) || (stage.steps.residual && !last))
      fail("chain_rows", "only the first stage may lack a weight, and only the last have a residual");
    if (stage.weight) {
      Check("linear", x)
          .required("weight", stage.weight, stage.weight.rows(), result.width)
          .optional("bias", stage.bias, 1, stage.weight.rows());
      result.width = stage.weight.rows();
    }
    RowStage& described = result.stages.emplace_back(
        RowStage{stage.weight.view(), stage.bias.data(), !last || !stage.weight || does_anything(stage.steps),
                 checked_transform(x.backend(), stage.steps, x.rows(), result.width)});
    if (records && described.transforms && stage.weight)
      described.product = keep(x.backend().stride_for(result.width)).column_range(0, result.width);
    if (records && stage.steps.gain) described.moments = keep(2);
  }
  return result;
}

void pass_back(const Tensor& x, const std::vector<DenseStage>& stages, const RowChain& chain,
               const Tensor& d_out) {
  std::vector<std::pair<Gradient, Tensor>> parts;
  const auto part_for = [&](const Tensor& parameter) {
    const Gradient& gradient = parameter.gradient();
    return parts
        .emplace_back(gradient, scratch_for(gradient, x.backend(), parameter.rows(), parameter.cols()))
        .second.data();
  };
  std::vector<RowStageGrads> grads;
  grads.reserve(stages.size());
  for (const DenseStage& stage : stages)
    grads.push_back({part_for(stage.weight), part_for(stage.bias), part_for(stage.steps.gain),
                     part_for(stage.steps.bias)});
  // The kernel adds x's gradient so far while it stores the product, which saves a pass.
  Tensor d_x = x.gradient().in_place();
  const Tensor so_far = x.gradient().take();
  if (!d_x) d_x = scratch_for(x.gradient(), x.backend(), x.rows(), x.cols());
  x.backend().chain_backward(chain, d_out.view(), so_far.view(), d_x.view(), grads);
  x.gradient().add(d_x);
  for (const auto& [gradient, part] : parts) gradient.add(part);
}

}  // namespace

Tensor chain_rows(const Tensor& x, std::vector<DenseStage> stages) {
  const Check present("chain_rows", x);
  if (stages.empty()) return x;
  const bool records = std::any_of(stages.begin(), stages.end(), [&](const DenseStage& stage) {
    return recording(x, stage.weight, stage.bias, stage.steps.gain, stage.steps.bias, stage.steps.residual);
  });
  Described described = describe_chain(x, stages, records);
  Tensor out(x.backend(), x.rows(), described.width);
  const Tensor residual = std::exchange(stages.back().steps.residual, {});
  x.backend().chain({described.stages, x.view(), ProductPrecision::wanted()}, residual.view(), out.view());
  if (!records) return out;
  record(out, [x, stages = std::move(stages), described = std::move(described),
               d_residual = residual.gradient()](const Tensor& d_out) {
    d_residual.add(d_out);
    pass_back(x, stages, {described.stages, x.view(), ProductPrecision::wanted()}, d_out);
  });
  return out;
}

}  // namespace napgnn
