// The operations of the witness block, against plain float64 loops.

#include <algorithm>
#include <array>

#include "ops/elementwise.hpp"
#include "ops/witness.hpp"
#include "suite/compare.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

Real logistic(Real x) { return 1 / (1 + exp(0 - x)); }

/// The value of `bit`, with the slope of `soft`.
Real hard(bool bit, Real soft) { return Real::of(bit ? 1 : 0, soft, 1); }

class PlainWitness {
 public:
  PlainWitness(const Matrices& in, int64_t nodes)
      : judged_(in[0]), theta_(in[1]), n_(nodes), width_(judged_.cols / 2) {}

  Real operator()(int64_t pair, int64_t c) const {
    const int64_t quarter = width_ / 4;
    if (c >= 2 * quarter) return best_witness(pair, c);
    const Real gap = count(pair, c % quarter) - count(pair, c % quarter + quarter);
    const Real soft = logistic(gap);
    return c < quarter ? hard(gap.value > 0, soft) : hard(gap.value == 0, 4 * soft * (1 - soft));
  }

 private:
  Real first(int64_t pair, int64_t k, int64_t c) const { return judged_(pair / n_ * n_ + k, c); }
  Real second(int64_t pair, int64_t k, int64_t c) const {
    return judged_((pair / (n_ * n_) * n_ + k) * n_ + pair % n_, width_ + c);
  }

  Real count(int64_t pair, int64_t c) const {
    const auto step = [](Real x) { return hard(x.value > 0, logistic(x)); };
    Real sum;
    for (int64_t k = 0; k < n_; ++k) sum += step(first(pair, k, c)) * step(second(pair, k, c));
    return sum;
  }

  Real best_witness(int64_t pair, int64_t c) const {
    const Real free = theta_(0, c - width_ / 2);
    const Real theta = Real::of(std::clamp(free.value, 0., 1.), free, 1);
    Real least = INFINITY;
    for (int64_t k = 0; k < n_; ++k) {
      const Real p = log(1 + exp(0 - first(pair, k, c)));
      const Real q = log(1 + exp(0 - second(pair, k, c)));
      const Real cost = p.value == q.value  ? (1 + theta) * (p + q) / 2
                        : p.value > q.value ? p + theta * q
                                            : q + theta * p;
      if (cost.value < least.value) least = cost;
    }
    return exp(0 - least);
  }

  const Matrix& judged_;
  const Matrix& theta_;
  int64_t n_, width_;
};

void compare_witness(Backend& backend, int64_t samples, int64_t nodes, int64_t width, bool all_tied = false) {
  Random random(nodes + width);
  const int64_t pairs = samples * nodes * nodes;
  Input judged = normal_input(random, pairs, 2 * width, 2);
  if (all_tied) std::ranges::fill(judged.values, 0.5F);
  Input theta(1, width / 2);
  for (int64_t c = 0; c < theta.cols; ++c)
    theta(0, c) = 1.2F - 1.3F * static_cast<float>(c) / static_cast<float>(theta.cols - 1);
  if (nodes > 8) theta(0, theta.cols - 1) = 0.1F;  // At 0, two costs that share their greater part tie.
  compare(backend, {concat("witness on ", nodes, " nodes, of width ", width),
                    {judged, theta},
                    [=](const Tensors& in) { return witness(in[0], in[1], nodes); },
                    [=](const Matrices& in) { return tabulate(pairs, width, PlainWitness(in, nodes)); },
                    false});
}

void check_witness(Backend& backend) {
  compare_witness(backend, 2, 1, 4);
  compare_witness(backend, 3, 5, 32);
  compare_witness(backend, 1, 3, 76);  // More channels than a vector, and some left over.
  compare_witness(backend, 1, 33, 4);  // A second word of bits.
  compare_witness(backend, 1, 4, 8, true);
  const Tensor theta = Tensor::filled(backend, 1, 2, 0);
  expect_refusal([&] { witness(Tensor::filled(backend, 5, 8, 0), theta, 2); }, "witness");
}

void check_pivots(Backend& backend) {
  for (const auto& [samples, nodes, width] : {std::array<int64_t, 3>{2, 1, 3}, {2, 4, 5}, {1, 3, 37}}) {
    Random random(nodes);
    const int64_t n = nodes;
    const int64_t w = width;
    const int64_t pairs = samples * n * n;
    compare(backend, {concat("pivot logits on ", n, " nodes"),
                      {normal_input(random, pairs, 2 * w)},
                      [=](const Tensors& in) { return pivot_logits(in[0], n); },
                      [=](const Matrices& in) {
                        return tabulate(pairs, n, [&](int64_t pair, int64_t k) {
                          Real sum;
                          for (int64_t c = 0; c < w; ++c)
                            sum += in[0](pair / n * n + k, c) *
                                   in[0]((pair / (n * n) * n + k) * n + pair % n, w + c);
                          return sum / std::sqrt(static_cast<double>(w));
                        });
                      }});
  }
}

void check_gated_sum(Backend& backend) {
  Random random(1);
  compare(backend,
          {"add_gated",
           {normal_input(random, 3, 19), normal_input(random, 3, 19, 3), normal_input(random, 3, 19)},
           [](const Tensors& in) { return add_gated(in[0], in[1], in[2]); },
           [](const Matrices& in) {
             return tabulate(3, 19, [&](int64_t r, int64_t c) {
               return in[0](r, c) + logistic(in[1](r, c)) * in[2](r, c);
             });
           }});
}

}  // namespace

void add_witness_checks(Suite& suite) {
  suite.push_back({"witnesses", check_witness});
  suite.push_back({"pivot logits", check_pivots});
  suite.push_back({"a gated sum", check_gated_sum});
}

}  // namespace napgnn::test
