// The operations that stream through matrices a tile at a time.

#include <algorithm>
#include <numeric>
#include <vector>

#include "cpu/cpu_backend.hpp"

namespace napgnn::cpu {
namespace {

/// A run of one parameter's elements.
struct SlotPart {
  size_t slot;
  int64_t first, count;
};

std::vector<SlotPart> cut_slots(std::span<const AdamSlot> slots) {
  constexpr int64_t kPartSize = 8192;
  std::vector<SlotPart> parts;
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    for (int64_t first = 0; first < slots[slot].size; first += kPartSize) {
      parts.push_back({slot, first, std::min(kPartSize, slots[slot].size - first)});
    }
  }
  return parts;
}

}  // namespace

void CpuBackend::fill(float value, View out) {
  threads.for_each_tile(out.rows, tile_rows(out.cols), [&](int64_t, int64_t first, int64_t count) {
    for (int64_t row = first; row < first + count; ++row) std::fill_n(out.row(row), out.cols, value);
  });
}

void CpuBackend::scale(ConstView x, const float* factor, View out) {
  threads.for_each_tile(out.rows, tile_rows(out.cols), [&](int64_t, int64_t first, int64_t count) {
    flat_kernels.scale(x.row_range(first, count), factor ? *factor : 1.F, out.row_range(first, count));
  });
}

void CpuBackend::add(ConstView a, ConstView b, View out) {
  threads.for_each_tile(out.rows, tile_rows(out.cols), [&](int64_t, int64_t first, int64_t count) {
    flat_kernels.add(a.row_range(first, count), b.row_range(first, count), out.row_range(first, count));
  });
}

void CpuBackend::column_sums(ConstView x, float* out) {
  const int64_t step = 4 * tile_rows(x.cols);
  if (x.rows <= step) return threads.for_each(1, [&](int64_t) { flat_kernels.column_sums(x, out); });
  const int64_t tiles = divide_up(x.rows, step);
  const Buffer<float> partials(*this, tiles * x.cols);
  threads.for_each_tile(x.rows, step, [&](int64_t tile, int64_t first, int64_t count) {
    flat_kernels.column_sums(x.row_range(first, count), partials.data() + tile * x.cols);
  });
  column_sums(partials.view(tiles, x.cols), out);
}

void CpuBackend::transform_rows(const RowTransform& transform, ConstView x, ConstView residual, View out,
                                View moments) {
  threads.for_each_tile(x.rows, tile_rows(x.cols), [&](int64_t, int64_t first, int64_t count) {
    row_kernels.transform(transform, first, x.row_range(first, count), residual.row_range(first, count),
                          out.row_range(first, count), moments.row_range(first, count));
  });
}

void CpuBackend::transform_rows_backward(const RowTransform& transform, ConstView x, ConstView moments,
                                         ConstView d_out, View d_x, float* d_gain, float* d_bias) {
  const int64_t step = std::max<int64_t>(64, tile_rows(x.cols));  // Keeps the partial sums few.
  const int64_t tiles = divide_up(x.rows, step);
  const int64_t sums = moments ? x.cols : 0;
  const Buffer<float> buffer(*this, tiles * 2 * sums);
  const View partials = buffer.view(tiles, 2 * sums);
  threads.for_each_tile(x.rows, step, [&](int64_t tile, int64_t first, int64_t count) {
    std::fill_n(partials.row(tile), partials.cols, 0.F);
    row_kernels.transform_backward(transform, first, x.row_range(first, count),
                                   moments.row_range(first, count), d_out.row_range(first, count),
                                   d_x.row_range(first, count), partials.row(tile), partials.row(tile) + sums,
                                   {});
  });
  if (!moments) return;
  column_sums(partials.column_range(0, sums), d_gain);
  column_sums(partials.column_range(sums, sums), d_bias);
}

void CpuBackend::loss(Loss loss, ConstView logits, ConstView targets, float scale, float* out,
                      View d_logits) {
  const int64_t step = tile_rows(logits.cols);
  const int64_t tiles = divide_up(logits.rows, step);
  const Buffer<float> partials(*this, tiles);
  threads.for_each_tile(logits.rows, step, [&](int64_t tile, int64_t first, int64_t count) {
    partials.data()[tile] =
        row_kernels.loss(loss, logits.row_range(first, count), targets.row_range(first, count), scale,
                         d_logits.row_range(first, count));
  });
  *out = static_cast<float>(scale * std::accumulate(partials.data(), partials.data() + tiles, 0.0));
}

void CpuBackend::squared_norms(std::span<const AdamSlot> host_slots, float* out) {
  const std::vector<SlotPart> parts = cut_slots(host_slots);
  const Buffer<float> partials(*this, std::ssize(parts));
  threads.for_each(std::ssize(parts), [&](int64_t i) {
    partials.data()[i] =
        flat_kernels.sum_of_squares(host_slots[parts[i].slot].grad + parts[i].first, parts[i].count);
  });
  std::fill_n(out, host_slots.size(), 0.F);
  for (size_t i = 0; i < parts.size(); ++i) out[parts[i].slot] += partials.data()[i];
  out[host_slots.size()] = std::accumulate(out, out + host_slots.size(), 0.F);
}

void CpuBackend::adam(std::span<const AdamSlot> host_slots, const AdamStep& step) {
  const std::vector<SlotPart> parts = cut_slots(host_slots);
  threads.for_each(std::ssize(parts), [&](int64_t i) {
    flat_kernels.adam(host_slots[parts[i].slot], step, parts[i].first, parts[i].count);
  });
}

}  // namespace napgnn::cpu
