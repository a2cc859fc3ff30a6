// The operations that ignore the graph, against the reference.

#include "backend/dropout.hpp"
#include "ops/dense.hpp"
#include "ops/loss.hpp"
#include "ops/row_chain.hpp"
#include "suite/compare.hpp"
#include "suite/reference.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

using Shapes = std::vector<std::pair<int64_t, int64_t>>;

void check_linear(Backend& backend) {
  struct Shape {
    int64_t rows, in, out;
  };
  Random random(1);
  for (const Shape s : {Shape{0, 3, 2}, {1, 1, 1}, {7, 5, 3}, {33, 17, 140}, {300, 20, 9}, {4200, 3, 5}}) {
    compare(backend, {concat("linear ", s.rows, " x ", s.in, " x ", s.out),
                      {normal_input(random, s.rows, s.in), normal_input(random, s.out, s.in),
                       s.in == 5 ? Input() : normal_input(random, 1, s.out)},
                      [](const Tensors& in) { return linear(in[0], in[1], in[2]); },
                      [](const Matrices& in) { return reference::linear(in[0], in[1], in[2]); }});
  }
  const Tensor bias(backend, 1, 2, std::vector<float>{3, 4});
  expect_close("linear of no inputs", linear(Tensor(backend, 2, 0), Tensor(backend, 2, 0), bias).to_host(),
               {3, 4, 3, 4}, 0);
}

/// Large enough to be cut into tiles every way. Whole numbers, so the answer is exact in any order.
void check_tiled_products(Backend& backend) {
  constexpr int64_t kRows = 200;
  constexpr int64_t kCols = 40;
  constexpr int64_t kDepth = 700;
  Random random(2);
  const Input a = grid_input(random, kRows, kDepth);
  const Input b = grid_input(random, kDepth, kCols);
  std::vector<double> expected(kRows * kCols, 1);
  for (int64_t r = 0; r < kRows; ++r) {
    for (int64_t i = 0; i < kDepth; ++i) {
      for (int64_t c = 0; c < kCols; ++c) expected[r * kCols + c] += a(r, i) * b(i, c);
    }
  }
  const auto upload = [&](const Input& input, bool transposed) {
    Input stored = transposed ? Input(input.cols, input.rows) : input;
    for (int64_t i = 0; transposed && i < input.rows * input.cols; ++i)
      stored(i % input.cols, i / input.cols) = input.values[i];
    return stored.on(backend);
  };
  for (const bool transpose_a : {false, true}) {
    for (const bool transpose_b : {false, true}) {
      const Tensor out = Tensor::filled(backend, kRows, kCols, 1);
      backend.matmul({upload(a, transpose_a).view(), upload(b, transpose_b).view(), transpose_a, transpose_b,
                      nullptr, true},
                     out.view());
      expect_close(concat("matmul, transposed ", transpose_a, transpose_b), out.to_host(), expected, 0);
    }
  }
}

/// A tensor used several times collects every gradient, and a shared gradient is never changed in place.
void check_reuse(Backend& backend) {
  Random random(3);
  compare(backend, {"a tensor used several times",
                    {normal_input(random, 6, 5), normal_input(random, 5, 5), normal_input(random, 6, 5)},
                    [](const Tensors& in) {
                      const Tensor twice = linear(linear(in[0], in[1]), in[1]);
                      return concat_columns(add(add(twice, add(in[0], in[2])), in[0]), add(in[2], in[2]));
                    },
                    [](const Matrices& in) {
                      const Matrix twice = reference::linear(reference::linear(in[0], in[1], {}), in[1], {});
                      return reference::concat_columns(
                          reference::add(reference::add(twice, reference::add(in[0], in[2])), in[0]),
                          reference::add(in[2], in[2]));
                    }});
}

Input dropout_factors(const Dropout& settings, int64_t rows, int64_t cols) {
  Input factors(rows, cols);
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t c = 0; c < cols; ++c)
      factors(r, c) = dropout::factor(settings, dropout::row_key(settings, r), c);
  }
  return constant(factors);
}

void compare_transform(Backend& backend, int64_t rows, int64_t cols, Activation activation, bool norm,
                       bool rest) {
  Random random(rows + cols);
  const Dropout settings = {rest ? 0.3F : 0.F, random.word()};
  const auto draw = [&](bool present, int64_t count) {
    return present ? normal_input(random, count, cols) : Input();
  };
  compare(backend, {concat("transform_rows ", rows, " x ", cols, ", activation ",
                           static_cast<int>(activation), ", ", norm, rest),
                    {normal_input(random, rows, cols, 3), draw(norm, 1), draw(norm, 1), draw(rest, rows),
                     dropout_factors(settings, rows, cols)},
                    [&](const Tensors& in) {
                      return transform_rows(in[0], {in[1], in[2], 0.01F, activation, settings, in[3]});
                    },
                    [&](const Matrices& in) {
                      const Matrix normed = norm ? reference::layer_norm(in[0], in[1], in[2], 0.01F) : in[0];
                      const Matrix dropped =
                          reference::multiply(reference::activate(normed, activation), in[4]);
                      return rest ? reference::add(dropped, in[3]) : dropped;
                    }});
}

void check_transforms(Backend& backend) {
  for (const auto activation :
       {Activation::kIdentity, Activation::kRelu, Activation::kGelu, Activation::kGeluTanh}) {
    for (const int options : {0, 1, 2, 3})
      compare_transform(backend, 5, 37, activation, options / 2 == 1, options % 2 == 1);
  }
  for (const auto& [rows, cols] :
       Shapes{{0, 4}, {3, 1}, {2, 3}, {9, 16}, {4, 64}, {70, 128}, {3, 1100}, {1100, 6}}) {
    compare_transform(backend, rows, cols, Activation::kGelu, true, true);
  }
}

/// Three stages, of which the first may lack its product and the last its transform.
void check_chains(Backend& backend) {
  for (const auto& [rows, hidden] : Shapes{{0, 3}, {1, 70}, {205, 7}}) {
    for (const int form : {0, 1, 2, 3}) {
      const bool first_product = form % 2 == 0;
      const bool last_transform = form / 2 == 0;
      constexpr int64_t kWidth = 5;
      Random random(rows + form);
      const Dropout settings = {0.3F, random.word()};
      const auto draw = [&](int64_t height, int64_t width) { return normal_input(random, height, width); };
      compare(backend, {concat("chain_rows ", rows, " x ", hidden, ", form ", form),
                        {draw(rows, kWidth), first_product ? draw(kWidth, kWidth) : Input(),
                         draw(hidden, kWidth), draw(1, hidden), draw(1, hidden), draw(1, hidden),
                         draw(kWidth, hidden), dropout_factors(settings, rows, hidden)},
                        [&](const Tensors& in) {
                          return chain_rows(
                              in[0], {{in[1], {}, {.activation = Activation::kGeluTanh}},
                                      {in[2], in[3], {in[4], in[5], 0.01F, Activation::kGelu, settings}},
                                      {in[6], {}, {.residual = last_transform ? in[0] : Tensor()}}});
                        },
                        [&](const Matrices& in) {
                          using namespace reference;
                          Matrix y = activate(first_product ? reference::linear(in[0], in[1], {}) : in[0],
                                              Activation::kGeluTanh);
                          y = activate(layer_norm(reference::linear(y, in[2], in[3]), in[4], in[5], 0.01F),
                                       Activation::kGelu);
                          y = reference::linear(reference::multiply(y, in[7]), in[6], {});
                          return last_transform ? reference::add(y, in[0]) : y;
                        }});
    }
  }
}

void check_transposed(Backend& backend) {
  Random random(5);
  compare(backend, {"transposed",
                    {normal_input(random, 19, 35)},
                    [](const Tensors& in) { return transposed(in[0]); },
                    [](const Matrices& in) {
                      Matrix out(in[0].cols, in[0].rows);
                      for (int64_t r = 0; r < out.rows; ++r) {
                        for (int64_t c = 0; c < out.cols; ++c) out(r, c) = in[0](c, r);
                      }
                      return out;
                    }});
}

void check_activation_range(Backend& backend) {
  Input x(1, 0);
  for (int i = -400; i <= 400; ++i) x.values.push_back(static_cast<float>(i) / 40);
  x.cols = std::ssize(x.values);
  for (const auto activation : {Activation::kGelu, Activation::kGeluTanh}) {
    compare(
        backend,
        {.name = "GELU from -10 to 10",
         .inputs = {x},
         .operation = [&](const Tensors& in) { return transform_rows(in[0], {.activation = activation}); },
         .reference = [&](const Matrices& in) { return reference::activate(in[0], activation); },
         .tolerance = 2e-6});
  }
  const Tensor far(backend, 1, 3, std::vector<float>{-1e30F, 1e30F, NAN});
  for (const auto activation : {Activation::kRelu, Activation::kGelu, Activation::kGeluTanh}) {
    expect_close("far out", transform_rows(far, {.activation = activation}).to_host(), {0, 1e30F, NAN}, 0);
  }
}

void check_dropout_statistics(Backend& backend) {
  constexpr int64_t kSide = 200;
  const Tensor ones = Tensor::filled(backend, kSide, kSide, 1);
  const std::vector<float> kept = transform_rows(ones, {.dropout = {0.25F, 1}}).to_host();
  const std::vector<float> other = transform_rows(ones, {.dropout = {0.25F, 2}}).to_host();
  // Each has the mean 1 if the elements are independent.
  std::vector<float> means(4);
  for (size_t i = 0; i < kept.size(); ++i) {
    means[0] += kept[i];
    means[1] += kept[i] * kept[(i + 1) % kept.size()];
    means[2] += kept[i] * kept[(i + kSide) % kept.size()];
    means[3] += kept[i] * other[i];
  }
  for (float& mean : means) mean /= kSide * kSide;
  expect_close("dropout's mean and correlations", means, {1, 1, 1, 1}, 0.025);
}

void check_losses(Backend& backend) {
  Random random(4);
  for (const auto kind :
       {Loss::kCrossEntropy, Loss::kBinaryCrossEntropy, Loss::kSquaredError, Loss::kAbsoluteError}) {
    for (const auto& [rows, cols] : Shapes{{0, 3}, {5, 1}, {9, 2}, {12, 16}, {20, 121}, {1100, 3}}) {
      const bool classes = kind == Loss::kCrossEntropy;
      Input targets = normal_input(random, rows, classes ? 1 : cols);
      for (float& target : targets.values) {
        if (classes || kind == Loss::kBinaryCrossEntropy)
          target = static_cast<float>(random.below(classes ? cols : 2));
        if (random.below(4) == 0) target = NAN;
      }
      compare(backend, {concat("loss ", static_cast<int>(kind), ", ", rows, " x ", cols),
                        {normal_input(random, rows, cols, 4), constant(targets)},
                        [&](const Tensors& in) { return loss(kind, in[0], in[1], 0.5F); },
                        [&](const Matrices& in) { return reference::loss(kind, in[0], in[1], 0.5); }});
    }
  }
}

void check_extreme_losses(Backend& backend) {
  const auto of = [&](Loss kind, const std::vector<float>& logits, const std::vector<float>& targets) {
    return loss(kind, Tensor(backend, 1, 2, logits), Tensor(backend, 1, std::ssize(targets), targets), 1)
        .to_host();
  };
  expect_close("cross-entropy of huge logits", of(Loss::kCrossEntropy, {1e4, -1e4}, {1}), {2e4}, 1e-6);
  expect_close("binary cross-entropy of huge logits", of(Loss::kBinaryCrossEntropy, {1e4, -1e4}, {0, 0}),
               {1e4}, 1e-6);
  expect_close("a class that does not exist", of(Loss::kCrossEntropy, {1, 2}, {2}), {NAN}, 0);
  expect_close("a NaN logit", of(Loss::kCrossEntropy, {NAN, 2}, {1}), {NAN}, 0);
  for (const auto kind : {Loss::kBinaryCrossEntropy, Loss::kSquaredError, Loss::kAbsoluteError}) {
    expect_close("a NaN logit", of(kind, {NAN, 2}, {1, 1}), {NAN}, 0);
  }
}

}  // namespace

void add_dense_checks(Suite& suite) {
  suite.insert(suite.end(), {{"linear", check_linear},
                             {"tiled products", check_tiled_products},
                             {"reused tensors", check_reuse},
                             {"row transforms", check_transforms},
                             {"chains of rows", check_chains},
                             {"transposed", check_transposed},
                             {"activation range", check_activation_range},
                             {"dropout statistics", check_dropout_statistics},
                             {"losses", check_losses},
                             {"extreme losses", check_extreme_losses}});
}

}  // namespace napgnn::test
