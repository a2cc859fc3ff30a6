// Matrix products, cut into tasks by their shape alone.

#include "cpu/matmul.hpp"

#include <algorithm>
#include <bit>

#include "cpu/scratch.hpp"

namespace napgnn::cpu {
namespace {

/// Tiles are runs of rows of `a` and `out`.
void multiply_rows(CpuBackend& backend, const Product& product, View out) {
  constexpr int64_t kTileRows = 96;
  const PackedFactor b(backend, product.b, product.transpose_b, product.precision);
  const ConstView addend =
      product.accumulate ? ConstView(out) : ConstView{product.bias, out.rows, out.cols, 0};
  const int64_t step = even_step(out.rows, std::max(kTileRows, kLeastTaskWork / (product.b.size() + 1)));
  backend.threads.for_each_tile(out.rows, step, [&](int64_t, int64_t first, int64_t count) {
    backend.product_kernels.multiply(
        product.transpose_a ? product.a.column_range(first, count) : product.a.row_range(first, count),
        product.transpose_a, b.get(), addend.row_range(first, count), out.row_range(first, count), {});
  });
}

/// The gradient of a weight: a small result of a long sum. Tiles are runs of rows of `out` and, where those
/// are too few, runs of the sum, whose partial results are added afterwards.
void multiply_long_sum(CpuBackend& backend, const Product& product, View out) {
  constexpr int64_t kWantedTasks = 8;  // More would feed more cores, at the price of more partial results.
  constexpr int64_t kLongestRun = 4096;
  const int64_t depth = product.a.rows;
  const int64_t height = even_step(out.rows, 128);
  const int64_t bands = divide_up(out.rows, height);
  const int64_t wanted_run = std::min(kLongestRun, divide_up(depth, divide_up(kWantedTasks, bands)));
  // Runs are long enough that their partial results take less memory than the operands.
  const int64_t shortest_run =
      std::max(2 * std::min(out.rows, out.cols), kLeastTaskWork / (height * out.cols));
  const int64_t run = even_step(depth, std::max(wanted_run, shortest_run));
  const int64_t runs = divide_up(depth, run);

  const Buffer<float> buffer(backend, (runs - 1) * out.size());
  const auto partial = [&](int64_t index) {
    return index == 0
               ? out
               : buffer.view((runs - 1) * out.rows, out.cols).row_range((index - 1) * out.rows, out.rows);
  };
  backend.threads.for_each(runs * bands, [&](int64_t task) {
    const int64_t start = task / bands * run;
    const int64_t length = std::min(run, depth - start);
    const int64_t first = task % bands * height;
    const int64_t count = std::min(height, out.rows - first);
    const View part = partial(task / bands).row_range(first, count);
    multiply_transposed(backend.product_kernels,
                        product.a.row_range(start, length).column_range(first, count),
                        product.b.row_range(start, length), product.precision,
                        product.accumulate && start == 0 ? part : View(), part, {});
  });
  if (runs == 1) return;
  backend.threads.for_each_tile(
      out.rows, tile_rows(2 * out.cols), [&](int64_t, int64_t first, int64_t count) {
        const View total = out.row_range(first, count);
        for (int64_t index = 1; index < runs; ++index) {
          backend.flat_kernels.add(total, partial(index).row_range(first, count), total);
        }
      });
}

}  // namespace

int64_t even_step(int64_t total, int64_t longest) {
  constexpr int64_t kBlockRows = 6;  // Of the kernel.
  const auto tiles = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(divide_up(total, longest))));
  return kBlockRows * std::max<int64_t>(1, divide_up(divide_up(total, tiles), kBlockRows));
}

PackedFactor::PackedFactor(CpuBackend& backend, ConstView b, bool transposed, Precision precision)
    : packed_(backend.product_kernels.layout(transposed ? b.cols : b.rows, transposed ? b.rows : b.cols,
                                             precision)) {
  if (const Packed* const ready = transposed && !packed_.bfloat16 ? backend.frozen(b) : nullptr) {
    packed_ = *ready;
    return;
  }
  constexpr int64_t kLeastTaskFloats = 16384;
  packed_.data = buffer_.emplace(backend, packed_.size()).data();
  const int64_t panel = backend.product_kernels.panel_cols;
  const int64_t step = panel * divide_up(kLeastTaskFloats, panel * std::max<int64_t>(1, packed_.depth));
  backend.threads.for_each_tile(packed_.cols, step, [&](int64_t, int64_t first, int64_t count) {
    backend.product_kernels.pack(b, transposed, first, count, packed_);
  });
}

void multiply_transposed(const ProductKernels& kernels, ConstView a, ConstView b, Precision precision,
                         ConstView addend, View out, ConstView upcoming) {
  constexpr int64_t kRowsAtOnce = 128;
  thread_local ThreadScratch memory;
  for (int64_t first = 0; first < b.rows; first += kRowsAtOnce, addend = out) {
    Packed packed = kernels.layout(std::min(kRowsAtOnce, b.rows - first), b.cols, precision);
    packed.data = memory.floats(packed.size());
    kernels.pack(b.row_range(first, packed.depth), false, 0, b.cols, packed);
    kernels.multiply(a.row_range(first, packed.depth), true, packed, addend, out, upcoming);
  }
}

void add_up(CpuBackend& backend, ConstView partials, float* out) {
  constexpr int64_t kTaskCols = 4096;
  backend.threads.for_each_tile(partials.cols, kTaskCols, [&](int64_t, int64_t first, int64_t count) {
    backend.flat_kernels.column_sums(partials.column_range(first, count), out + first);
  });
}

void CpuBackend::transpose_matrix(ConstView x, View out) {
  constexpr int64_t kSide = 16;  // A cache line.
  threads.for_each_tile(out.rows, std::max(kSide, tile_rows(out.cols)),
                        [&](int64_t, int64_t first, int64_t count) {
                          for (int64_t block = 0; block < out.cols; block += kSide) {
                            const int64_t block_end = std::min(out.cols, block + kSide);
                            for (int64_t row = first; row < first + count; ++row) {
                              for (int64_t column = block; column < block_end; ++column)
                                out.row(row)[column] = x.row(column)[row];
                            }
                          }
                        });
}

void CpuBackend::freeze(ConstView weight) {
  if (weight.size() == 0 || weight.stride != weight.cols) return;
  Frozen& kept = frozen_[weight.data];
  kept.packed = {nullptr, weight.cols, weight.rows};
  kept.packed.data = kept.memory.floats(kept.packed.size());
  product_kernels.pack(weight, true, 0, weight.rows, kept.packed);
}

const Packed* CpuBackend::frozen(ConstView weight) const {
  const auto found = frozen_.find(weight.data);
  if (found == frozen_.end()) return nullptr;
  const Packed& packed = found->second.packed;
  const bool whole =
      packed.cols == weight.rows && packed.depth == weight.cols && weight.stride == weight.cols;
  return whole ? &packed : nullptr;
}

void CpuBackend::matmul(const Product& product, View out) {
  if (out.size() == 0) return;
  const bool long_sum = product.transpose_a && !product.transpose_b && product.a.rows > 0;
  (long_sum ? multiply_long_sum : multiply_rows)(*this, product, out);
}

}  // namespace napgnn::cpu
