#include "suite/reference.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace napgnn::test::reference {
namespace {

using Reals = std::vector<Real>;

double count_of(const Reals& values) { return static_cast<double>(values.size()); }

Real total(const Reals& values) {
  Real sum;
  for (const Real value : values) sum += value;
  return sum;
}

double largest(const Reals& values, double sign = 1) {
  double top = -INFINITY;
  for (const Real value : values) top = std::max(top, sign * value.value);
  return sign * top;
}

Reals standardized(Reals values, double epsilon) {
  const Real mean = total(values) / count_of(values);
  Real variance;
  for (const Real value : values) variance += (value - mean) * (value - mean) / count_of(values);
  const Real deviation = sqrt(variance + epsilon);
  for (Real& value : values) value = (value - mean) / deviation;
  return values;
}

Reals softmax(Reals values) {
  const double top = largest(values);
  for (Real& value : values) value = exp(value - top);
  const Real sum = total(values);
  for (Real& value : values) value = value / sum;
  return values;
}

Reals divided(Reals values, Real divisor) {
  for (Real& value : values) value = value / divisor;
  return values;
}

/// There is no default case, so the compiler asks for the formula of a new weighting.
Reals normalized(Weighting weighting, const Reals& logits, int64_t head_width, double epsilon) {
  switch (weighting) {
    case Weighting::kNap:
      return standardized(logits, epsilon);
    case Weighting::kSoftmax:
      return softmax(divided(logits, std::sqrt(head_width)));
    case Weighting::kNon:
      return divided(logits, std::sqrt(count_of(logits)));
  }
  fail("reference", "there is no formula for ", traits_of(weighting).name);
}

Reals row_of(const Matrix& x, int64_t row) {
  return {x.values.begin() + row * x.cols, x.values.begin() + (row + 1) * x.cols};
}

Reals column_of(const Matrix& x, const std::vector<int64_t>& rows, int64_t column) {
  Reals values;
  values.reserve(rows.size());
  for (const int64_t row : rows) values.push_back(x(row, column));
  return values;
}

std::vector<std::vector<int64_t>> edges_by_receiver(const EdgeList& edges) {
  std::vector<std::vector<int64_t>> groups(edges.num_receivers);
  for (int64_t e = 0; e < edges.size(); ++e) groups[edges.dst[e]].push_back(e);
  return groups;
}

Real reduce(Reducer reducer, Reals values) {
  if (values.empty()) return 0;
  if (reducer == Reducer::kSum) return total(values);
  if (reducer != Reducer::kMean) {  // The mean of the tied winners has the right value and the right slopes.
    const double winner = largest(values, reducer == Reducer::kMax ? 1 : -1);
    std::erase_if(values, [winner](Real value) { return value.value != winner; });
  }
  return total(values) / count_of(values);
}

Real element_loss(Loss kind, Real logit, double target) {
  if (kind == Loss::kSquaredError) return (logit - target) * (logit - target);
  if (kind == Loss::kAbsoluteError) return logit.value > target ? logit - target : target - logit;
  return target * log(1 + exp(0 - logit)) + (1 - target) * log(1 + exp(logit));
}

}  // namespace

Matrix linear(const Matrix& x, const Matrix& weight, const Matrix& bias) {
  return tabulate(x.rows, weight.rows, [&](int64_t r, int64_t c) {
    Real sum = bias ? bias(0, c) : 0;
    for (int64_t i = 0; i < x.cols; ++i) sum += x(r, i) * weight(c, i);
    return sum;
  });
}

Matrix add(const Matrix& a, const Matrix& b) {
  return tabulate(a.rows, a.cols, [&](int64_t r, int64_t c) { return a(r, c) + b(r, c); });
}

Matrix multiply(const Matrix& a, const Matrix& b) {
  return tabulate(a.rows, a.cols, [&](int64_t r, int64_t c) { return a(r, c) * b(r, c); });
}

Matrix columns(const Matrix& x, int64_t first, int64_t count) {
  return tabulate(x.rows, count, [&](int64_t r, int64_t c) { return x(r, first + c); });
}

Matrix concat_columns(const Matrix& left, const Matrix& right) {
  return tabulate(left.rows, left.cols + right.cols,
                  [&](int64_t r, int64_t c) { return c < left.cols ? left(r, c) : right(r, c - left.cols); });
}

Matrix layer_norm(const Matrix& x, const Matrix& gain, const Matrix& bias, double epsilon) {
  Matrix out(x.rows, x.cols);
  for (int64_t r = 0; r < x.rows; ++r) {
    const Reals units = standardized(row_of(x, r), epsilon);
    for (int64_t c = 0; c < x.cols; ++c) out(r, c) = units[c] * gain(0, c) + bias(0, c);
  }
  return out;
}

Matrix activate(const Matrix& x, Activation activation) {
  return tabulate(x.rows, x.cols, [&](int64_t r, int64_t c) {
    const Real v = x(r, c);
    if (activation == Activation::kRelu) return v.value > 0 ? v : 0;
    if (activation == Activation::kGelu) return v * (1 + erf(v / std::sqrt(2.0))) / 2;
    if (activation == Activation::kGeluTanh)
      return v * (1 + tanh(std::sqrt(2 / M_PI) * (v + 0.044715 * v * v * v))) / 2;
    return v;
  });
}

Matrix loss(Loss kind, const Matrix& logits, const Matrix& targets, double scale) {
  Real sum;
  for (int64_t r = 0; r < targets.rows; ++r) {
    for (int64_t c = 0; c < targets.cols; ++c) {
      const double target = targets(r, c).value;
      if (std::isnan(target)) continue;
      sum += kind == Loss::kCrossEntropy ? 0 - log(softmax(row_of(logits, r))[static_cast<size_t>(target)])
                                         : element_loss(kind, logits(r, c), target);
    }
  }
  return {1, 1, {sum * scale}};
}

Matrix at_senders(const EdgeList& edges, const Matrix& x, const Matrix& features) {
  return tabulate(edges.size(), x.cols, [&](int64_t e, int64_t c) {
    return features ? x(edges.src[e], c) + features(e, c) : x(edges.src[e], c);
  });
}

Matrix weighted(const Matrix& messages, const Matrix& weights) {
  if (!weights) return messages;
  return tabulate(messages.rows, messages.cols,
                  [&](int64_t e, int64_t c) { return messages(e, c) * weights(e, 0); });
}

Matrix segment_pool(const EdgeList& edges, Reducer reducer, const Matrix& messages) {
  const auto groups = edges_by_receiver(edges);
  return tabulate(edges.num_receivers, messages.cols,
                  [&](int64_t r, int64_t c) { return reduce(reducer, column_of(messages, groups[r], c)); });
}

Matrix logits(const EdgeList& edges, const Matrix& q, const Matrix& keys, int64_t heads) {
  Matrix out(edges.size(), heads);
  for (int64_t e = 0; e < edges.size(); ++e) {
    for (int64_t c = 0; c < q.cols; ++c) out(e, c / (q.cols / heads)) += q(edges.dst[e], c) * keys(e, c);
  }
  return out;
}

Matrix segment_attention(const EdgeList& edges, Weighting weighting, const Matrix& logits,
                         const Matrix& messages, const Matrix& gain, const Matrix& bias, double epsilon) {
  const int64_t head_width = messages.cols / logits.cols;
  const auto groups = edges_by_receiver(edges);
  Matrix out(edges.num_receivers, messages.cols);
  for (int64_t r = 0; r < out.rows; ++r) {
    for (int64_t head = 0; head < logits.cols && !groups[r].empty(); ++head) {
      const Reals weights = normalized(weighting, column_of(logits, groups[r], head), head_width, epsilon);
      for (size_t i = 0; i < weights.size(); ++i) {
        const Real weight = gain ? gain(0, head) * weights[i] + bias(0, head) : weights[i];
        for (int64_t c = head * head_width; c < (head + 1) * head_width; ++c)
          out(r, c) += weight * messages(groups[r][i], c);
      }
    }
  }
  return out;
}

}  // namespace napgnn::test::reference
