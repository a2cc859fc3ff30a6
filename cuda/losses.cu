#include "cuda/activations.cuh"
#include "cuda/cuda_backend.hpp"
#include "cuda/row_plan.cuh"

namespace napgnn::gpu {
namespace {

NAPGNN_KERNEL cross_entropy_kernel(RowPlan plan, ConstView logits, ConstView targets, float scale,
                                   float* costs, View d_logits) {
  const Team team = plan.team();
  const int64_t row = team.index();
  if (row >= plan.rows) return;
  const float target = targets.row(row)[0];
  if (!(target >= 0 && target < static_cast<float>(plan.width))) {
    const float cost = isnan(target) ? 0.F : NAN;
    if (d_logits) plan.for_own_columns<1>([&](int column) { d_logits.row(row)[column] = cost; });
    if (team.rank == 0) costs[row] = cost;
    return;
  }
  const float* const scores = logits.row(row);
  float top = -INFINITY;
  plan.for_own_columns<1>([&](int column) { top = fmaxf(top, scores[column]); });
  top = team.reduce(top, [](float a, float b) { return fmaxf(a, b); });
  float total = 0;
  plan.for_own_columns<1>([&](int column) { total += expf(scores[column] - top); });
  total = team.sum(total);
  const auto label = static_cast<int>(target);
  if (team.rank == 0) costs[row] = scale * (logf(total) + (top - scores[label]));
  if (!d_logits) return;
  plan.for_own_columns<1>([&](int column) {
    d_logits.row(row)[column] =
        expf(scores[column] - top) * (scale / total) - (column == label ? scale : 0.F);
  });
}

NAPGNN_DEVICE Tangent element_loss(Loss loss, float logit, float target) {
  if (isnan(target)) return {0, 0};
  if (loss == Loss::kBinaryCrossEntropy) {
    const float softplus = (logit < 0 ? 0.F : logit) + log1pf(expf(-fabsf(logit)));
    return {softplus - logit * target, sigmoid(logit).value - target};
  }
  const float error = logit - target;
  if (loss == Loss::kSquaredError) return {error * error, error + error};
  return {fabsf(error), error == 0 ? 0.F : copysignf(1.F, error)};
}

NAPGNN_KERNEL element_loss_kernel(RowPlan plan, Loss loss, ConstView logits, ConstView targets, float scale,
                                  float* costs, View d_logits) {
  const Team team = plan.team();
  const int64_t row = team.index();
  if (row >= plan.rows) return;
  float cost = 0;
  plan.for_own_columns<1>([&](int column) {
    const Tangent term = element_loss(loss, logits.row(row)[column], targets.row(row)[column]);
    cost += term.value;
    if (d_logits) d_logits.row(row)[column] = term.slope * scale;
  });
  cost = team.sum(cost);
  if (team.rank == 0) costs[row] = scale * cost;
}

}  // namespace

void CudaBackend::loss(Loss loss, ConstView logits, ConstView targets, float scale, float* out,
                       View d_logits) {
  const RowPlan plan(logits, 1);
  const Buffer<float> costs(*this, logits.rows);
  const Turn turn = stream.after(logits, targets, d_logits);
  if (loss == Loss::kCrossEntropy) {
    launch(turn, "loss", cross_entropy_kernel, plan.blocks(), plan, logits, targets, scale, costs.data(),
           d_logits);
  } else {
    launch(turn, "loss", element_loss_kernel, plan.blocks(), plan, loss, logits, targets, scale, costs.data(),
           d_logits);
  }
  column_sums(costs.view(logits.rows, 1), out);
}

}  // namespace napgnn::gpu
