#include "ops/witness.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

void check_all_pairs(const char* operation, const Tensor& x, int64_t nodes, int64_t multiple) {
  const Check present(operation, x);
  if (nodes < 1 || x.rows() % (nodes * nodes) != 0)
    fail(operation, x.rows(), " rows are not all the pairs of samples of ", nodes, " nodes");
  if (x.cols() < 1 || x.cols() % multiple != 0)
    fail(operation, x.cols(), " columns; expected a multiple of ", multiple);
}

}  // namespace

Tensor witness(const Tensor& judgments, const Tensor& theta, int64_t nodes) {
  check_all_pairs("witness", judgments, nodes, 8);
  const int64_t width = judgments.cols() / 2;
  Check("witness", judgments).required("theta", theta, 1, width / 2);
  const auto per_pair = [&](int64_t cols) { return Tensor(judgments.backend(), judgments.rows(), cols); };
  const bool records = recording(judgments, theta);
  const Tensor costs = per_pair(width);
  const Tensor gaps = records ? per_pair(width / 4) : Tensor();
  const Tensor winners = records ? per_pair(width / 2) : Tensor();
  const Witnesses witnesses = {nodes,        judgments.view(), theta.data(),
                               costs.view(), gaps.view(),      winners.view()};
  Tensor out = per_pair(width);
  out.backend().witness(witnesses, out.view());
  if (!records) return out;
  record(out, [witnesses, judgments, theta, costs, gaps, winners, result = out](const Tensor& d_out) {
    const Tensor d_judgments(d_out.backend(), judgments.rows(), judgments.cols());
    const Tensor d_theta(d_out.backend(), 1, theta.cols());
    d_out.backend().witness_backward(witnesses, result.view(), d_out.view(), d_judgments.view(),
                                     d_theta.data());
    judgments.gradient().add(d_judgments);
    theta.gradient().add(d_theta);
  });
  return out;
}

Tensor pivot_logits(const Tensor& ends, int64_t nodes) {
  check_all_pairs("pivot_logits", ends, nodes, 2);
  const Pivots pivots = {nodes, ends.view(), std::sqrt(2 / static_cast<float>(ends.cols()))};
  Tensor out(ends.backend(), ends.rows(), nodes);
  out.backend().pivot_logits(pivots, out.view());
  if (!recording(ends)) return out;
  record(out, [pivots, ends](const Tensor& d_out) {
    const Tensor d_ends(d_out.backend(), ends.rows(), ends.cols());
    d_out.backend().pivot_logits_backward(pivots, d_out.view(), d_ends.view());
    ends.gradient().add(d_ends);
  });
  return out;
}

}  // namespace napgnn
