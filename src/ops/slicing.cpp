#include "ops/slicing.hpp"

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/tape.hpp"

namespace napgnn {
namespace {

enum class Axis { kRows, kColumns };

int64_t length(const Tensor& x, Axis axis) { return axis == Axis::kRows ? x.rows() : x.cols(); }

View range(const Tensor& x, Axis axis, int64_t first, int64_t count) {
  return axis == Axis::kRows ? x.view().row_range(first, count) : x.view().column_range(first, count);
}

Tensor copy_of(Backend& backend, ConstView view) {
  Tensor copy(backend, view.rows, view.cols);
  backend.scale(view, nullptr, copy.view());
  return copy;
}

Tensor take(const char* name, const Tensor& x, Axis axis, int64_t first, int64_t count) {
  const Check present(name, x);
  if (first < 0 || count < 0 || first + count > length(x, axis))
    fail(name, count, " from ", first, " are asked for; there are ", length(x, axis));
  if (count == length(x, axis)) return x;
  Tensor out = copy_of(x.backend(), range(x, axis, first, count));
  if (!recording(x)) return out;
  record(out,
         [axis, first, count, rows = x.rows(), cols = x.cols(), d_x = x.gradient()](const Tensor& d_out) {
           if (!d_x.in_place()) d_x.add(Tensor::filled(d_out.backend(), rows, cols, 0));
           const View part = range(d_x.in_place(), axis, first, count);
           d_out.backend().add(part, d_out.view(), part);
         });
  return out;
}

Tensor join(const char* name, const std::vector<Tensor>& parts, Axis axis) {
  if (parts.empty()) fail(name, "there are no parts");
  const Tensor& head = parts.front();
  const Check check(name, head);
  if (parts.size() == 1) return head;
  const bool by_rows = axis == Axis::kRows;
  std::vector<std::pair<Gradient, int64_t>> pieces;
  int64_t total = 0;
  bool records = false;
  for (const Tensor& part : parts) {
    check.required("a part", part, (by_rows ? part : head).rows(), (by_rows ? head : part).cols());
    total += pieces.emplace_back(part.gradient(), length(part, axis)).second;
    records |= recording(part);
  }
  Tensor out(head.backend(), by_rows ? total : head.rows(), by_rows ? head.cols() : total);
  int64_t start = 0;
  for (const Tensor& part : parts) {
    head.backend().scale(part.view(), nullptr, range(out, axis, start, length(part, axis)));
    start += length(part, axis);
  }
  if (!records) return out;
  record(out, [axis, pieces](const Tensor& d_out) {
    int64_t first = 0;
    for (const auto& [gradient, count] : pieces) {
      const View part = range(d_out, axis, first, count);
      first += count;
      if (const Tensor sum = gradient.in_place()) {
        d_out.backend().add(sum.view(), part, sum.view());
      } else if (gradient) {
        gradient.add(copy_of(d_out.backend(), part));
      }
    }
  });
  return out;
}

Tensor copy_as(const Tensor& x, int64_t rows, int64_t cols) {
  Tensor out(x.backend(), rows, cols);
  x.backend().scale({x.data(), rows, cols, cols}, nullptr, out.view());
  return out;
}

}  // namespace

Tensor take_rows(const Tensor& x, int64_t first, int64_t count) {
  return take("take_rows", x, Axis::kRows, first, count);
}

Tensor take_columns(const Tensor& x, int64_t first, int64_t count) {
  return take("take_columns", x, Axis::kColumns, first, count);
}

Tensor join_rows(const std::vector<Tensor>& parts) { return join("join_rows", parts, Axis::kRows); }

Tensor join_columns(const std::vector<Tensor>& parts) { return join("join_columns", parts, Axis::kColumns); }

Tensor weighted_sum(const Tensor& x, const Tensor& weights) {
  Check("weighted_sum", x)
      .required("weights", weights, x.rows(), x.cols())
      .constant("weights", weights, x.rows(), x.cols());
  Backend& backend = x.backend();
  const Tensor terms(backend, x.size(), 1);
  backend.elementwise(Formula::kProduct, {x.data(), weights.data(), x.data()}, x.size(), terms.data());
  Tensor out(backend, 1, 1);
  backend.column_sums(terms.view(), out.data());
  if (!recording(x)) return out;
  record(out, [weights, d_x = x.gradient()](const Tensor& d_out) {
    const Tensor part(weights.backend(), weights.rows(), weights.cols());
    weights.backend().scale(weights.view(), d_out.data(), part.view());
    d_x.add(part);
  });
  return out;
}

Tensor reshaped(const Tensor& x, int64_t rows, int64_t cols) {
  if (rows * cols != x.size()) fail("reshaped", x.size(), " numbers do not make ", rows, " rows of ", cols);
  Tensor out = copy_as(x, rows, cols);
  if (!recording(x)) return out;
  record(out, [d_x = x.gradient(), shape = std::pair(x.rows(), x.cols())](const Tensor& d_out) {
    d_x.add(copy_as(d_out, shape.first, shape.second));
  });
  return out;
}

Tensor fold_column(const Tensor& column, int64_t rows) {
  return reshaped(column, rows, column.rows() / rows);
}

}  // namespace napgnn
