// Attention over complete graphs. One head of one graph is a task. backend/complete.hpp has the maths.

#include <cstring>
#include <utility>
#include <vector>

#include "backend/weightings.hpp"
#include "cpu/cpu_backend.hpp"

namespace napgnn::cpu {
namespace {

constexpr int64_t kQueryBlock = 32;  // Queries whose logits are held at once.
constexpr int64_t kRowBlock = 128;   // Rows that are summed in float32 before they join a float64 total.

Float4 load4(const float* from) {
  Float4 value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

void store4(Float4 value, float* to) { std::memcpy(to, &value, sizeof value); }

float dot(const float* a, const float* b, int64_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

/// to = a * x + b * y
void combine(float a, const float* x, float b, const float* y, int64_t count, float* to) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) to[i] = a * x[i] + b * y[i];
}

/// Columns of `to` past the rows of `from` become 0.
void transpose_into(ConstView from, View to) {
  for (int64_t row = 0; row < to.rows; ++row) {
    for (int64_t c = 0; c < to.cols; ++c) to.row(row)[c] = c < from.rows ? from.row(c)[row] : 0.F;
  }
}

/// Matrices from one block of the pool, so that a task takes its lock once.
class Arena {
 public:
  Arena(Backend& backend, int64_t floats) : buffer_(backend, floats), next_(buffer_.data()) {}

  View take(int64_t rows, int64_t cols) {
    return {std::exchange(next_, next_ + rows * cols), rows, cols, cols};
  }

 private:
  Buffer<float> buffer_;
  float* next_;
};

/// One head of one graph that has nodes.
struct Head {
  Head(CpuBackend& cpu, const CompleteAttention& attention, int64_t task)
      : backend(cpu),
        multiply(cpu.small_product),
        in(attention),
        graph(task / in.heads),
        index(task % in.heads),
        first(in.offsets[graph]),
        rows(in.offsets[graph + 1] - first),
        queries(in.first_only ? 1 : rows),
        width(in.head_width()),
        gain(in.gain_of(index)),
        bias(in.bias_of(index)),
        q(own(in.q)),
        k(own(in.k)),
        v(own(in.v)) {
    double total = 0;
    for (int64_t row = 0; row < rows; ++row) total += copies(row);
    count = static_cast<float>(total);
  }

  template <class T>
  MatrixView<T> own(MatrixView<T> all) const {
    return all.row_range(first, rows).column_range(index * width, width);
  }
  template <class T>
  MatrixView<T> own_outputs(MatrixView<T> all) const {
    return all.row_range(in.first_output(graph), queries).column_range(index * width, width);
  }
  float copies(int64_t row) const { return in.copies_of(first + row); }

  /// The mean of x less its first row. Measured so, a large common offset costs no precision, and equal rows
  /// centre to exactly 0.
  void mean_from_first(ConstView x, float* mean) const {
    std::fill_n(mean, width, 0.F);
    for (int64_t row = 1; row < rows; ++row) {
      const float share = copies(row) / count;
#pragma omp simd
      for (int64_t c = 0; c < width; ++c) mean[c] += share * (x.row(row)[c] - x.data[c]);
    }
  }

  /// The rows of x from `start`, less the mean that mean_from_first() gave.
  ConstView centered(ConstView x, const float* mean, int64_t start, View to) const {
    for (int64_t row = 0; row < to.rows; ++row) {
#pragma omp simd
      for (int64_t c = 0; c < width; ++c) to.row(row)[c] = (x.row(start + row)[c] - x.data[c]) - mean[c];
    }
    return to;
  }

  void write_affine(const CompleteGrads& grads, double d_gain, double d_bias) const {
    grads.affine.row(graph)[index] = static_cast<float>(d_gain);
    grads.affine.row(graph)[in.heads + index] = static_cast<float>(d_bias);
  }

  CpuBackend& backend;
  SmallProduct multiply;
  const CompleteAttention& in;
  int64_t graph, index, first, rows, queries, width;
  float gain, bias, count = 0;
  ConstView q, k, v;
};

/// Logit by logit, a block of queries at a time. Matrices are [keys, queries], so that a query's statistics
/// run down a column and need no sum over lanes.
template <class Policy>
class DenseHead : Head {
 public:
  explicit DenseHead(const Head& head)
      : Head(head),
        lanes_(4 * divide_up(std::min(queries, kQueryBlock), 4)),
        arena_(backend, (rows + 1) * width + (2 * rows + width + 1) * lanes_),
        z_(arena_.take(rows, lanes_)),
        d_(arena_.take(rows, lanes_)),
        transposed_(arena_.take(width, lanes_)),
        scales_(arena_.take(1, lanes_).data) {
    if constexpr (Policy::kCenter != Center::kNone) {
      float* const mean = arena_.take(1, width).data;
      mean_from_first(k, mean);
      k = centered(k, mean, 0, arena_.take(rows, width));
    }
  }

  void forward(View all_out) {
    const View out = own_outputs(all_out);
    for (int64_t start = 0; start < queries; start += kQueryBlock) {
      const int64_t size = std::min(kQueryBlock, queries - start);
      normalize(q.row_range(start, size));
      to_weights();
      multiply(z_, true, v, false, out.row_range(start, size));
    }
  }

  void backward(ConstView all_d_out, const CompleteGrads& grads) {
    double d_gain = 0;
    double d_bias = 0;
    for (int64_t start = 0; start < queries; start += kQueryBlock) {
      const int64_t size = std::min(kQueryBlock, queries - start);
      const ConstView d_out = own_outputs(all_d_out).row_range(start, size);
      normalize(q.row_range(start, size));
      transpose_into(d_out, transposed_);
      multiply(v, false, transposed_, false, d_);
      for (int64_t c = 0; c < lanes_; c += 4) to_logit_gradient(c, d_gain, d_bias);
      to_weights();
      multiply(z_, false, d_out, true, own(grads.v));
      multiply(d_, false, q.row_range(start, size), true, own(grads.k));
      multiply(d_, true, k, false, own(grads.q).row_range(start, size));
    }
    write_affine(grads, d_gain, d_bias);
  }

 private:
  void normalize(ConstView block) {
    transpose_into(block, transposed_);
    multiply(k, false, transposed_, false, z_);
    for (int64_t c = 0; c < lanes_; c += 4) {
      Float4 center = {};  // The mean logit is 0, since the keys are centred.
      if constexpr (Policy::kCenter == Center::kMax) {
        center += Policy::kCenterStart;
        for (int64_t row = 0; row < rows; ++row)
          center = Policy::merge_center(center, load4(z_.row(row) + c));
      }
      Float4 mass = {};
      for (int64_t row = 0; row < rows; ++row) {
        const Float4 u = Policy::shape(load4(z_.row(row) + c) - center, in.constants);
        mass += Policy::mass(u) * copies(row);
        store4(u, z_.row(row) + c);
      }
      const Float4 scale = Policy::row_scale(mass, count, in.constants);
      store4(scale, scales_ + c);
      for (int64_t row = 0; row < rows; ++row) store4(load4(z_.row(row) + c) * scale, z_.row(row) + c);
    }
  }

  void to_weights() {
    for (int64_t row = 0; row < rows; ++row) {
      const float times = copies(row);
      for (int64_t c = 0; c < lanes_; c += 4)
        store4((load4(z_.row(row) + c) * gain + bias) * times, z_.row(row) + c);
    }
  }

  /// Turns four columns of d_ from the gradient of one copy's weight into that of the row's logit.
  void to_logit_gradient(int64_t c, double& d_gain, double& d_bias) {
    Float4 sum = {};
    Float4 with_z = {};
    for (int64_t row = 0; row < rows; ++row) {
      const Float4 d_weight = load4(d_.row(row) + c) * copies(row);
      sum += d_weight;
      with_z += d_weight * load4(z_.row(row) + c);
    }
    const Float4 scale = load4(scales_ + c);
    const float inverse_count = 1 / count;
    for (int64_t row = 0; row < rows; ++row) {
      const Float4 d_logit = Policy::d_logit(load4(z_.row(row) + c), load4(d_.row(row) + c), sum, with_z,
                                             scale, inverse_count, in.constants);
      store4(d_logit * (gain * copies(row)), d_.row(row) + c);
    }
    d_gain += with_z[0] + with_z[1] + with_z[2] + with_z[3];
    d_bias += sum[0] + sum[1] + sum[2] + sum[3];
  }

  int64_t lanes_;
  Arena arena_;
  View z_, d_, transposed_;
  float* scales_;
};

/// NAP or NON through the moments M and C, in time linear in the rows.
class LinearHead : Head {
 public:
  explicit LinearHead(const Head& head)
      : Head(head),
        is_nap_(in.centers_keys),
        arena_(backend, (4 * kRowBlock + 5 * width + 5) * width),
        key_mean_(arena_.take(1, width).data),
        value_mean_(arena_.take(1, width).data),
        moments_(arena_.take(2 * width + 1, width)) {
    for (View& block : blocks_) block = arena_.take(kRowBlock, width);
    mean_from_first(k, key_mean_);
    mean_from_first(v, value_mean_);
    sum_over_blocks(moments_, [&](int64_t start, int64_t size) {
      const ConstView keys = keys_from(start, size);
      const View counted = block(2, size);
      for (int64_t row = 0; row < size; ++row) {
        combine(copies(start + row), keys.row(row), 0, keys.row(row), width, counted.row(row));
        combine(copies(start + row), v.row(start + row), 1, s(moments_), width, s(moments_));
      }
      multiply(counted, true, values_from(start, size), false, m(moments_));
      if (is_nap_) multiply(counted, true, keys, false, c(moments_));
    });
  }

  void forward(View all_out) {
    for (int64_t start = 0; start < rows; start += kRowBlock) {
      const int64_t size = std::min(kRowBlock, rows - start);
      const View out = own_outputs(all_out).row_range(start, size);
      times_moments(q.row_range(start, size));
      for (int64_t row = 0; row < size; ++row)
        combine(gain * scale_of(start, row), blocks_[0].row(row), bias, s(moments_), width, out.row(row));
    }
  }

  void backward(ConstView all_d_out, const CompleteGrads& grads) {
    const View transposed = arena_.take(width, width);
    const View d_moments = arena_.take(2 * width + 1, width);
    transpose_into(m(moments_), transposed);
    double d_gain = 0;
    double d_bias = 0;
    sum_over_blocks(d_moments, [&](int64_t start, int64_t size) {
      const ConstView q_block = q.row_range(start, size);
      const View d_q = own(grads.q).row_range(start, size);
      const View d_product = block(2, size);
      const View scaled_q = block(3, size);
      times_moments(q_block);
      for (int64_t row = 0; row < size; ++row) {
        const float* const d_out = own_outputs(all_d_out).row(start + row);
        const float scale = scale_of(start, row);
        const float share = scale * dot(d_out, blocks_[0].row(row), width);
        d_gain += share;
        d_bias += dot(d_out, s(moments_), width);
        combine(gain * scale, d_out, 0, d_out, width, d_product.row(row));
        combine(bias, d_out, 1, s(d_moments), width, s(d_moments));
        if (!is_nap_) continue;
        const float slope = -gain * scale * scale * share / count;  // Twice the gradient of q K'K q'.
        combine(slope, blocks_[1].row(row), 0, d_out, width, d_q.row(row));
        combine(slope, q_block.row(row), 0, d_out, width, scaled_q.row(row));
      }
      multiply(d_product, false, transposed, true, d_q);
      multiply(q_block, true, d_product, false, m(d_moments));
      if (is_nap_) multiply(q_block, true, scaled_q, false, c(d_moments));
    });
    write_affine(grads, d_gain, d_bias);

    transpose_into(m(d_moments), transposed);
    for (int64_t start = 0; start < rows; start += kRowBlock) {
      const int64_t size = std::min(kRowBlock, rows - start);
      const View d_k = own(grads.k).row_range(start, size);
      const View d_v = own(grads.v).row_range(start, size);
      const ConstView keys = keys_from(start, size);
      multiply(keys, false, m(d_moments), false, d_v);
      multiply(values_from(start, size), false, transposed, false, d_k);
      if (is_nap_) multiply(keys, false, c(d_moments), true, d_k);
      for (int64_t row = 0; row < size; ++row) {
        const float times = copies(start + row);
        combine(times, d_v.row(row), times, s(d_moments), width, d_v.row(row));
        if (in.copies) combine(times, d_k.row(row), 0, d_k.row(row), width, d_k.row(row));
      }
    }
  }

 private:
  // The moments, or their gradients, are stacked: K'V, K'K and the sum of the values.
  View m(View stack) const { return stack.row_range(0, width); }
  View c(View stack) const { return stack.row_range(width, width); }
  float* s(View stack) const { return stack.row(2 * width); }

  View block(int which, int64_t size) const { return blocks_[which].row_range(0, size); }

  ConstView keys_from(int64_t start, int64_t size) const {
    return is_nap_ ? centered(k, key_mean_, start, block(0, size)) : k.row_range(start, size);
  }
  ConstView values_from(int64_t start, int64_t size) const {
    return is_nap_ ? centered(v, value_mean_, start, block(1, size)) : v.row_range(start, size);
  }

  /// `stack` = the sum of what body(start, size) leaves in it for each block, starting from zeros.
  template <class Body>
  void sum_over_blocks(View stack, const Body& body) const {
    thread_local std::vector<double> total;
    total.assign(stack.size(), 0);
    for (int64_t start = 0; start < rows; start += kRowBlock) {
      std::fill_n(stack.data, stack.size(), 0.F);
      body(start, std::min(kRowBlock, rows - start));
      double* const sums = total.data();
#pragma omp simd
      for (int64_t i = 0; i < stack.size(); ++i) sums[i] += stack.data[i];
    }
    std::copy(total.begin(), total.end(), stack.data);
  }

  /// Leaves q K'V in block 0 and q K'K in block 1.
  void times_moments(ConstView q_block) const {
    multiply(q_block, false, m(moments_), false, block(0, q_block.rows));
    if (is_nap_) multiply(q_block, false, c(moments_), false, block(1, q_block.rows));
  }

  float scale_of(int64_t start, int64_t row) const {
    if (!is_nap_) return NonWeighting::row_scale(0.F, count, in.constants);
    const float mass = dot(blocks_[1].row(row), q.row(start + row), width);
    return NapWeighting::row_scale(mass < 0 ? 0.F : mass, count, in.constants);
  }

  bool is_nap_;
  Arena arena_;
  float* key_mean_;
  float* value_mean_;
  View moments_;
  View blocks_[4];
};

template <class Body>
void for_each_head(CpuBackend& backend, const CompleteAttention& attention, const Body& body) {
  backend.threads.for_each(attention.num_graphs * attention.heads, [&](int64_t task) {
    const Head head(backend, attention, task);
    if (head.rows == 0) return;
    if (attention.is_linear(head.rows)) return body(LinearHead(head));
    with_policy(attention.weighting, [&](auto policy) { body(DenseHead<decltype(policy)>(head)); });
  });
}

}  // namespace

void CpuBackend::attend_complete(const CompleteAttention& attention, View out) {
  for_each_head(*this, attention, [&](auto&& head) { head.forward(out); });
}

void CpuBackend::attend_complete_backward(const CompleteAttention& attention, ConstView d_out,
                                          const CompleteGrads& grads) {
  for_each_head(*this, attention, [&](auto&& head) { head.backward(d_out, grads); });
}

}  // namespace napgnn::cpu
