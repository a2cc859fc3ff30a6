// Attention over complete graphs; backend/complete.hpp has the maths. A thread takes one head of one row.

#include "backend/weightings.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/launch.cuh"

namespace napgnn::gpu {
namespace {

/// A graph is cut wherever the row number is a multiple of this. Graph g's pieces are then numbered from
/// g + offsets[g] / kPieceRows, which needs no table.
constexpr int64_t kPieceRows = 256;

/// The last graph g with place(g) <= wanted.
template <class Place>
NAPGNN_DEVICE int64_t last_graph_up_to(int64_t graphs, int64_t wanted, const Place& place) {
  int64_t low = 0;
  for (int64_t high = graphs; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    (place(middle) <= wanted ? low : high) = middle;
  }
  return low;
}

NAPGNN_DEVICE int64_t graph_of_row(const CompleteAttention& in, int64_t row) {
  return last_graph_up_to(in.num_graphs, row, [&](int64_t one) { return in.offsets[one]; });
}

/// out[g, column] = the sum of term(g, row, column) over g's rows; or 0 with `only_linear`, if g is not.
template <class Term>
void sum_over_rows(CudaBackend& backend, const CompleteAttention& in, bool only_linear, View out,
                   const Term& term) {
  if (only_linear && !in.is_linear(in.q.rows)) return;  // Then no graph is, and nothing reads `out`.
  const int64_t pieces = in.num_graphs + in.q.rows / kPieceRows;
  const Buffer<float> buffer(backend, pieces * out.cols);
  const View partial = buffer.view(pieces, out.cols);
  for_each(backend.stream, "complete attention", partial.size(), [=] __device__(int64_t i) {
    const int64_t piece = i / out.cols;
    const int64_t g = last_graph_up_to(in.num_graphs, piece,
                                       [&](int64_t one) { return one + in.offsets[one] / kPieceRows; });
    float sum = 0;
    if (!only_linear || in.is_linear(in.offsets[g + 1] - in.offsets[g])) {
      const int64_t start = (piece - g) * kPieceRows;
      for (int64_t row = max(start, in.offsets[g]); row < min(start + kPieceRows, in.offsets[g + 1]); ++row)
        sum += term(g, row, i % out.cols);
    }
    partial.data[i] = sum;
  });
  for_each(backend.stream, "complete attention", out.size(), [=] __device__(int64_t i) {
    const int64_t g = i / out.cols;
    double sum = 0;
    for (int64_t cut = in.offsets[g] / kPieceRows; cut <= in.offsets[g + 1] / kPieceRows; ++cut)
      sum += partial.row(g + cut)[i % out.cols];
    out.row(g)[i % out.cols] = static_cast<float>(sum);
  });
}

/// What one head of one query passes on to the gradients of the keys and values.
struct QueryState {
  float center, scale;
  float d_bias, d_gain;  ///< Its share of those gradients: the sums of d_weight, and of d_weight * z.
};

/// What is known of each graph. A row of `moments` holds, for each column c, row c of its head's K'V, row c
/// of its head's K'K, and the sum of the values. Their gradients are laid out alike.
struct Statistics {
  CompleteAttention in;
  View totals;  ///< The sums of k and of v, both less their first row, and then the number of nodes.
  View moments;

  NAPGNN_HD int64_t per_column() const { return 2 * in.head_width() + 1; }
  NAPGNN_DEVICE float count(int64_t g) const { return totals.row(g)[2 * in.q.cols]; }
  NAPGNN_DEVICE const float* of_column(ConstView all, int64_t g, int64_t c) const {
    return all.row(g) + c * per_column();
  }

  NAPGNN_DEVICE float centered(ConstView x, const float* sums, int64_t g, int64_t row, int64_t c) const {
    if (!in.centers_keys) return x.row(row)[c];
    return (x.row(row)[c] - x.row(in.offsets[g])[c]) - sums[c] / count(g);
  }
  NAPGNN_DEVICE float key(int64_t g, int64_t row, int64_t c) const {
    return centered(in.k, totals.row(g), g, row, c);
  }
  NAPGNN_DEVICE float value(int64_t g, int64_t row, int64_t c) const {
    return centered(in.v, totals.row(g) + in.q.cols, g, row, c);
  }
};

/// One head of one row, which is thread i's.
struct Head {
  NAPGNN_DEVICE Head(const Statistics& statistics, int64_t i)
      : s(statistics),
        in(statistics.in),
        row(i / in.heads),
        index(i % in.heads),
        g(graph_of_row(in, row)),
        first(in.offsets[g]),
        last(in.offsets[g + 1]),
        width(in.head_width()),
        start(index * width),
        gain(in.gain_of(index)),
        bias(in.bias_of(index)) {}

  NAPGNN_DEVICE bool is_linear() const { return in.is_linear(last - first); }
  NAPGNN_DEVICE bool is_query(int64_t query) const { return !in.first_only || query == first; }
  template <class T>
  NAPGNN_DEVICE T* own_output(MatrixView<T> all, int64_t query) const {
    return all.row(in.first_only ? g : query) + start;
  }
  /// Row a of the head's part of `all`: K'V, then K'K, then the sum.
  NAPGNN_DEVICE const float* moment(ConstView all, int64_t a) const { return s.of_column(all, g, start + a); }

  /// Element b of q times [K'V, K'K].
  NAPGNN_DEVICE float times_moments(int64_t b) const {
    float sum = 0;
    for (int64_t a = 0; a < width; ++a) sum += in.q.row(row)[start + a] * moment(s.moments, a)[b];
    return sum;
  }

  /// Only NON and NAP have the linear form.
  NAPGNN_DEVICE float linear_scale() const {
    if (!in.centers_keys) return NonWeighting::row_scale(0.F, s.count(g), in.constants);
    float mass = 0;
    for (int64_t b = 0; b < width; ++b) mass += times_moments(width + b) * in.q.row(row)[start + b];
    return NapWeighting::row_scale(mass < 0 ? 0.F : mass, s.count(g), in.constants);
  }

  /// Twice the gradient of q K'K q'.
  NAPGNN_DEVICE static float slope(const Statistics& s, int64_t g, int64_t head, const QueryState& state) {
    if (!s.in.centers_keys) return 0;
    return -s.in.gain_of(head) * state.scale * state.scale * state.d_gain / s.count(g);
  }

  NAPGNN_DEVICE float logit(int64_t query, int64_t sender) const {
    float sum = 0;
    for (int64_t c = start; c < start + width; ++c) sum += in.q.row(query)[c] * s.key(g, sender, c);
    return sum;
  }

  NAPGNN_DEVICE float d_weight(const float* d_out, int64_t sender) const {
    float sum = 0;
    for (int64_t a = 0; a < width; ++a) sum += d_out[a] * in.v.row(sender)[start + a];
    return sum;
  }

  template <class Policy>
  NAPGNN_DEVICE QueryState dense_statistics() const {
    float center = Policy::kCenterStart;  // The mean logit stays 0, since the keys are centred.
    if constexpr (Policy::kCenter == Center::kMax) {
      for (int64_t j = first; j < last; ++j) center = Policy::merge_center(center, logit(row, j));
    }
    float mass = 0;
    for (int64_t j = first; j < last; ++j)
      mass += in.copies_of(j) * Policy::mass(Policy::shape(logit(row, j) - center, in.constants));
    return {center, Policy::row_scale(mass, s.count(g), in.constants), 0, 0};
  }

  template <class Policy>
  NAPGNN_DEVICE float normalized(const QueryState& state, int64_t query, int64_t sender) const {
    return Policy::shape(logit(query, sender) - state.center, in.constants) * state.scale;
  }

  template <class Policy>
  NAPGNN_DEVICE float d_logit(const QueryState& state, float z, const float* d_out, int64_t sender) const {
    return gain * in.copies_of(sender) *
           Policy::d_logit(z, d_weight(d_out, sender), state.d_bias, state.d_gain, state.scale,
                           1 / s.count(g), in.constants);
  }

  const Statistics& s;
  const CompleteAttention& in;
  int64_t row, index, g, first, last, width, start;
  float gain, bias;
};

template <class Policy>
NAPGNN_KERNEL forward_kernel(Statistics s, View all_out) {
  if (thread_in_grid() >= s.in.q.rows * s.in.heads) return;
  const Head h(s, thread_in_grid());
  if (!h.is_query(h.row)) return;
  float* const out = h.own_output(all_out, h.row);
  if (h.is_linear()) {
    const float factor = h.gain * h.linear_scale();
    for (int64_t b = 0; b < h.width; ++b)
      out[b] = factor * h.times_moments(b) + h.bias * h.moment(s.moments, b)[2 * h.width];
    return;
  }
  const QueryState state = h.dense_statistics<Policy>();
  for (int64_t b = 0; b < h.width; ++b) out[b] = 0;
  for (int64_t j = h.first; j < h.last; ++j) {
    const float weight = s.in.copies_of(j) * (h.gain * h.normalized<Policy>(state, h.row, j) + h.bias);
    for (int64_t b = 0; b < h.width; ++b) out[b] += weight * s.in.v.row(j)[h.start + b];
  }
}

template <class Policy>
NAPGNN_KERNEL query_gradient_kernel(Statistics s, ConstView all_d_out, View all_d_q, QueryState* states) {
  if (thread_in_grid() >= s.in.q.rows * s.in.heads) return;
  const Head h(s, thread_in_grid());
  const float* const d_out = h.own_output(all_d_out, h.row);
  float* const d_q = all_d_q.row(h.row) + h.start;
  QueryState state = {};
  if (h.is_linear()) {
    state.scale = h.linear_scale();
    for (int64_t b = 0; b < h.width; ++b) {
      state.d_gain += state.scale * d_out[b] * h.times_moments(b);
      state.d_bias += d_out[b] * h.moment(s.moments, b)[2 * h.width];
    }
    const float slope = Head::slope(s, h.g, h.index, state);
    for (int64_t a = 0; a < h.width; ++a) {
      float sum = 0;
      for (int64_t b = 0; b < h.width; ++b) sum += d_out[b] * h.moment(s.moments, a)[b];
      d_q[a] = h.gain * state.scale * sum + slope * h.times_moments(h.width + a);
    }
  } else if (h.is_query(h.row)) {
    state = h.dense_statistics<Policy>();
    for (int64_t j = h.first; j < h.last; ++j) {
      const float d_weight = s.in.copies_of(j) * h.d_weight(d_out, j);
      state.d_bias += d_weight;
      state.d_gain += d_weight * h.normalized<Policy>(state, h.row, j);
    }
    for (int64_t j = h.first; j < h.last; ++j) {
      const float d_logit = h.d_logit<Policy>(state, h.normalized<Policy>(state, h.row, j), d_out, j);
      for (int64_t a = 0; a < h.width; ++a) d_q[a] += d_logit * s.key(h.g, j, h.start + a);
    }
  }
  states[thread_in_grid()] = state;
}

template <class Policy>
NAPGNN_KERNEL sender_gradient_kernel(Statistics s, ConstView all_d_out, const QueryState* states,
                                     ConstView d_moments, CompleteGrads grads) {
  if (thread_in_grid() >= s.in.q.rows * s.in.heads) return;
  const Head h(s, thread_in_grid());
  const float copies = s.in.copies_of(h.row);
  float* const d_k = grads.k.row(h.row) + h.start;
  float* const d_v = grads.v.row(h.row) + h.start;
  if (h.is_linear()) {
    for (int64_t a = 0; a < h.width; ++a) {
      const float* const own = h.moment(d_moments, a);
      float of_key = 0;
      float of_value = own[2 * h.width];
      for (int64_t b = 0; b < h.width; ++b) {
        const float key = s.key(h.g, h.row, h.start + b);
        of_key += s.value(h.g, h.row, h.start + b) * own[b] + key * own[h.width + b];
        of_value += key * h.moment(d_moments, b)[a];
      }
      d_k[a] = copies * of_key;
      d_v[a] = copies * of_value;
    }
    return;
  }
  for (int64_t query = h.first; query < h.last && h.is_query(query); ++query) {
    const QueryState state = states[query * s.in.heads + h.index];
    const float* const d_out = h.own_output(all_d_out, query);
    const float z = h.normalized<Policy>(state, query, h.row);
    const float d_logit = h.d_logit<Policy>(state, z, d_out, h.row);
    for (int64_t a = 0; a < h.width; ++a) {
      d_k[a] += d_logit * s.in.q.row(query)[h.start + a];
      d_v[a] += copies * (h.gain * z + h.bias) * d_out[a];
    }
  }
}

void find_statistics(CudaBackend& backend, const Statistics& s) {
  sum_over_rows(backend, s.in, false, s.totals, [=] __device__(int64_t g, int64_t row, int64_t column) {
    const int64_t cols = s.in.q.cols;
    if (column == 2 * cols) return s.in.copies_of(row);
    const ConstView x = column < cols ? s.in.k : s.in.v;
    return s.in.copies_of(row) * (x.row(row)[column % cols] - x.row(s.in.offsets[g])[column % cols]);
  });
  sum_over_rows(backend, s.in, true, s.moments, [=] __device__(int64_t g, int64_t row, int64_t column) {
    const int64_t width = s.in.head_width();
    const int64_t c = column / s.per_column();
    const int64_t b = column % s.per_column();
    if (b == 2 * width) return s.in.copies_of(row) * s.in.v.row(row)[c];
    const int64_t other = c / width * width + b % width;
    return s.in.copies_of(row) * s.key(g, row, c) *
           (b < width ? s.value(g, row, other) : s.key(g, row, other));
  });
}

void sum_query_gradients(CudaBackend& backend, const Statistics& s, ConstView d_out, const QueryState* states,
                         View d_moments, View d_affine) {
  sum_over_rows(backend, s.in, false, d_affine, [=] __device__(int64_t, int64_t row, int64_t column) {
    const QueryState& state = states[row * s.in.heads + column % s.in.heads];
    return column < s.in.heads ? state.d_gain : state.d_bias;
  });
  sum_over_rows(backend, s.in, true, d_moments, [=] __device__(int64_t g, int64_t row, int64_t column) {
    const int64_t width = s.in.head_width();
    const int64_t c = column / s.per_column();
    const int64_t b = column % s.per_column();
    const int64_t head = c / width;
    if (b == 2 * width) return s.in.bias_of(head) * d_out.row(row)[c];
    const QueryState& state = states[row * s.in.heads + head];
    const int64_t other = head * width + b % width;
    return s.in.q.row(row)[c] * (b < width ? s.in.gain_of(head) * state.scale * d_out.row(row)[other]
                                           : Head::slope(s, g, head, state) * s.in.q.row(row)[other]);
  });
}

/// Statistics, with the memory that they are in.
struct HeldStatistics {
  HeldStatistics(CudaBackend& backend, const CompleteAttention& in)
      : moment_cols(in.is_linear(in.q.rows) ? in.q.cols * (2 * in.head_width() + 1) : 0),
        totals(backend, in.num_graphs * (2 * in.q.cols + 1)),
        moments(backend, in.num_graphs * moment_cols),
        view{in, totals.view(in.num_graphs, 2 * in.q.cols + 1), moments.view(in.num_graphs, moment_cols)} {
    find_statistics(backend, view);
  }

  int64_t moment_cols;
  Buffer<float> totals, moments;
  Statistics view;
};

}  // namespace

void CudaBackend::attend_complete(const CompleteAttention& attention, View out) {
  const HeldStatistics held(*this, attention);
  const int64_t blocks = divide_up(attention.q.rows * attention.heads, kBlockThreads);
  with_policy(attention.weighting, [&](auto policy) {
    launch(stream, "attend_complete", forward_kernel<decltype(policy)>, blocks, held.view, out);
  });
}

void CudaBackend::attend_complete_backward(const CompleteAttention& attention, ConstView d_out,
                                           const CompleteGrads& grads) {
  const char* const name = "attend_complete_backward";
  const HeldStatistics held(*this, attention);
  const int64_t heads = attention.q.rows * attention.heads;
  const int64_t blocks = divide_up(heads, kBlockThreads);
  const Buffer<QueryState> state(*this, heads);
  const Buffer<float> buffer(*this, held.view.moments.size());
  const View d_moments = buffer.view(attention.num_graphs, held.moment_cols);
  with_policy(attention.weighting, [&](auto policy) {
    using Policy = decltype(policy);
    launch(stream, name, query_gradient_kernel<Policy>, blocks, held.view, d_out, grads.q, state.data());
    sum_query_gradients(*this, held.view, d_out, state.data(), d_moments, grads.affine);
    launch(stream, name, sender_gradient_kernel<Policy>, blocks, held.view, d_out, state.data(), d_moments,
           grads);
  });
}

}  // namespace napgnn::gpu
