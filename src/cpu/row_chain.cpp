// A tile of rows goes through every stage of a chain while it is in L2. What a stage hands to the next never
// reaches main memory: the backward pass works it out again, beside the activation's slope.

#include <algorithm>
#include <deque>

#include "cpu/matmul.hpp"
#include "cpu/scratch.hpp"

namespace napgnn::cpu {
namespace {

class ChainTiles {
 public:
  ChainTiles(CpuBackend& backend, const RowChain& chain) : backend_(backend), chain_(chain) {
    widths_.push_back(chain.x.cols);
    for (const RowStage& stage : chain.stages) {
      widths_.push_back(stage.weight ? stage.weight.rows : widths_.back());
      weights_ += stage.weight.size();
    }
  }

  void forward(ConstView residual, View out) {
    for (const RowStage& stage : chain_.stages)
      packed_.emplace_back(backend_, stage.weight, true, chain_.precision);
    const int64_t step = even_step(out.rows, kTileRows);
    backend_.threads.for_each_tile(out.rows, step, [&](int64_t, int64_t first, int64_t count) {
      forward_tile(first, residual.row_range(first, count), out.row_range(first, count));
    });
  }

  /// A task is a run of tiles, with its own sums of the parameters' gradients.
  void backward(ConstView d_out, ConstView addend, View d_x, std::span<const RowStageGrads> grads) {
    constexpr int64_t kMostChainTasks = 64;
    whole_d_out_ = d_out;
    int64_t floats = 0;
    for (size_t s = 0; s < stages(); ++s) {
      const ConstView weight = chain_.stages[s].weight;
      packed_.emplace_back(backend_, s > 0 || d_x ? weight : ConstView(), false, chain_.precision);
      sums_at_.push_back(floats);
      floats += in_lines(weight.size()) + 3 * in_lines(widths_[s + 1]);
    }
    // Few enough tasks that their partial sums take less memory than their input rows.
    const int64_t shortest = std::max(kTileRows, 4 * weights_ / std::max<int64_t>(1, widest()));
    const int64_t run = even_step(d_out.rows, std::max(shortest, divide_up(d_out.rows, kMostChainTasks)));
    const int64_t tasks = divide_up(d_out.rows, run);
    const Buffer<float> buffer(backend_, tasks * floats);
    const View sums = buffer.view(tasks, floats);
    backend_.threads.for_each_tile(d_out.rows, run, [&](int64_t task, int64_t start, int64_t length) {
      const int64_t step = 6 * divide_up(length, 6 * divide_up(length, kTileRows));
      for (int64_t first = start; first < start + length; first += step) {
        const int64_t count = std::min(step, start + length - first);
        backward_tile({first, first == start, sums.row(task), grads}, d_out.row_range(first, count),
                      addend.row_range(first, count), d_x.row_range(first, count));
      }
    });
    for (size_t s = 0; s < stages(); ++s) {
      const RowStageGrads at = sums_of(s, sums.data);
      for (const auto part : {&RowStageGrads::weight, &RowStageGrads::bias, &RowStageGrads::norm_gain,
                              &RowStageGrads::norm_bias}) {
        const int64_t size = part == &RowStageGrads::weight ? chain_.stages[s].weight.size() : widths_[s + 1];
        if (grads[s].*part != nullptr) add_up(backend_, {at.*part, tasks, size, floats}, grads[s].*part);
      }
    }
  }

 private:
  static constexpr int64_t kTileRows = 96;

  struct BackwardTile {
    int64_t first;
    bool starts_task;
    float* sums;
    std::span<const RowStageGrads> wanted;
  };

  static int64_t in_lines(int64_t floats) {
    return divide_up(floats, ThreadScratch::kLineFloats) * ThreadScratch::kLineFloats;
  }
  size_t stages() const { return chain_.stages.size(); }
  int64_t widest() const { return *std::max_element(widths_.begin(), widths_.end()); }

  /// This thread's scratch matrix number `index`, of three. An odd number of cache lines a row spreads a
  /// column over all the sets of the cache.
  View scratch(int64_t index, int64_t rows, int64_t cols) const {
    thread_local ThreadScratch memory;
    const auto stride = [](int64_t width) { return in_lines(width) | ThreadScratch::kLineFloats; };
    const int64_t each = kTileRows * stride(std::max<int64_t>(1, widest()));
    return {memory.floats(3 * each) + index * each, rows, cols, stride(cols)};
  }

  ConstView transform_input(size_t stage) const {
    return chain_.stages[stage].weight ? ConstView(chain_.stages[stage].product) : chain_.x;
  }

  static ConstView next_tile(ConstView whole, int64_t first, int64_t rows) {
    return whole.row_range(first + rows, std::min(rows, whole.rows - first - rows));
  }

  RowStageGrads sums_of(size_t stage, float* sums) const {
    float* const bias = sums + sums_at_[stage] + in_lines(chain_.stages[stage].weight.size());
    const int64_t step = in_lines(widths_[stage + 1]);
    return {sums + sums_at_[stage], bias, bias + step, bias + 2 * step};
  }

  void forward_tile(int64_t first, ConstView residual, View out) const {
    const int64_t rows = out.rows;
    ConstView x = chain_.x.row_range(first, rows);
    for (size_t s = 0; s < stages(); ++s) {
      const RowStage& stage = chain_.stages[s];
      const int64_t width = widths_[s + 1];
      const bool last = s + 1 == stages();
      if (stage.weight) {
        const View product = !stage.transforms ? out
                             : stage.product   ? stage.product.row_range(first, rows)
                                               : scratch(0, rows, width);
        backend_.product_kernels.multiply(x, false, packed_[s].get(), {stage.bias, rows, width, 0}, product,
                                          last ? next_tile(chain_.x, first, rows) : ConstView());
        x = product;
      }
      if (!stage.transforms) return;
      const View moments = stage.moments || stage.transform.gain == nullptr
                               ? stage.moments.row_range(first, rows)
                               : scratch(2, rows, 2);
      const View result = last ? out : scratch(1, rows, width);
      backend_.row_kernels.transform(stage.transform, first, x, last ? residual : ConstView(), result,
                                     moments);
      x = result;
    }
  }

  void add_weight_gradient(const BackwardTile& tile, size_t stage, ConstView d_product, ConstView input,
                           ConstView upcoming) const {
    if (tile.wanted[stage].weight == nullptr) return;
    const View sum = {sums_of(stage, tile.sums).weight, d_product.cols, input.cols, input.cols};
    multiply_transposed(backend_.product_kernels, d_product, input, chain_.precision,
                        tile.starts_task ? View() : sum, sum, upcoming);
  }

  void backward_tile(const BackwardTile& tile, ConstView d_out, ConstView addend, View d_x) const {
    const int64_t rows = d_out.rows;
    const ConstView x = chain_.x.row_range(tile.first, rows);
    ConstView gradient = d_out;  // Of the result of stage s, and then of its product.
    ConstView later;             // Of the product of stage s + 1.
    for (size_t s = stages(); s-- > 0;) {
      const RowStage& stage = chain_.stages[s];
      const int64_t width = widths_[s + 1];
      const RowStageGrads sums = sums_of(s, tile.sums);
      if (tile.starts_task) std::fill_n(sums.bias, 3 * in_lines(width), 0.F);
      if (stage.transforms) {
        const View result = later ? scratch(2, rows, width) : View();
        const View d_product = !stage.weight && d_x && !addend ? d_x : scratch(s % 2, rows, width);
        backend_.row_kernels.transform_backward(stage.transform, tile.first,
                                                transform_input(s).row_range(tile.first, rows),
                                                stage.moments.row_range(tile.first, rows), gradient,
                                                d_product, sums.norm_gain, sums.norm_bias, result);
        if (later)
          add_weight_gradient(tile, s + 1, later, result,
                              stage.weight ? x : next_tile(chain_.x, tile.first, rows));
        gradient = d_product;
      }
      if (!stage.weight) {
        if (d_x && addend) backend_.flat_kernels.add(addend, gradient, d_x);
        return;
      }
      if (tile.wanted[s].bias != nullptr) backend_.flat_kernels.add_column_sums(gradient, sums.bias);
      if (s == 0) add_weight_gradient(tile, 0, gradient, x, next_tile(whole_d_out_, tile.first, rows));
      const View d_input = s == 0 ? d_x : scratch((s - 1) % 2, rows, widths_[s]);
      if (d_input)
        backend_.product_kernels.multiply(
            gradient, false, packed_[s].get(), s == 0 ? addend : ConstView(), d_input,
            s > 0 ? transform_input(s - 1).row_range(tile.first, rows)
                  : next_tile(stages() > 1 ? transform_input(stages() - 1) : chain_.x, tile.first, rows));
      later = gradient;
      gradient = d_input;
    }
  }

  CpuBackend& backend_;
  const RowChain& chain_;
  std::vector<int64_t> widths_;  ///< Of x, and then of each stage's result.
  int64_t weights_ = 0;
  std::deque<PackedFactor> packed_;
  std::vector<int64_t> sums_at_;
  ConstView whole_d_out_;
};

}  // namespace

void CpuBackend::chain(const RowChain& chain, ConstView residual, View out) {
  ChainTiles(*this, chain).forward(residual, out);
}

void CpuBackend::chain_backward(const RowChain& chain, ConstView d_out, ConstView addend, View d_x,
                                std::span<const RowStageGrads> grads) {
  ChainTiles(*this, chain).backward(d_out, addend, d_x, grads);
}

}  // namespace napgnn::cpu
