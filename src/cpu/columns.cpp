#include "cpu/matmul.hpp"

namespace napgnn::cpu {

void CpuBackend::column_dots(ConstView x, const float* center, ConstView y, float* out) {
  const int64_t step = tile_rows(x.cols);
  const int64_t tiles = divide_up(x.rows, step);
  const Buffer<float> partials(*this, tiles * x.cols);
  threads.for_each_tile(x.rows, step, [&](int64_t tile, int64_t first, int64_t count) {
    column_kernels.column_dots(x.row_range(first, count), center, y.row_range(first, count),
                               partials.data() + tile * x.cols);
  });
  column_sums(partials.view(tiles, x.cols), out);
}

void CpuBackend::mix_columns(const ColumnMix& mix, View out) {
  threads.for_each_tile(out.rows, tile_rows(out.cols), [&](int64_t, int64_t first, int64_t count) {
    ColumnMix part = mix;
    part.x = mix.x.row_range(first, count);
    part.y = mix.y.row_range(first, count);
    column_kernels.mix_columns(part, out.row_range(first, count));
  });
}

void CpuBackend::scale_rows(ConstView x, const float* factors, View out) {
  threads.for_each_tile(out.rows, tile_rows(out.cols), [&](int64_t, int64_t first, int64_t count) {
    column_kernels.scale_rows(x.row_range(first, count), factors + first, out.row_range(first, count));
  });
}

}  // namespace napgnn::cpu
