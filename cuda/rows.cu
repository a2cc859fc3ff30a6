// The steps between two products, in one kernel each way: bias, LayerNorm, activation, dropout and residual.
// A row may end within a pack, so any width gets the widest packs if its stride allows.

#include "backend/dropout.hpp"
#include "backend/lanes.hpp"
#include "cuda/activations.cuh"
#include "cuda/cuda_backend.hpp"
#include "cuda/row_plan.cuh"

namespace napgnn::gpu {
namespace {

template <int kSize>
NAPGNN_DEVICE float sum_of(const Pack<kSize>& pack) {
  return dot(pack, make_pack<kSize>([](int) { return 1.F; }));
}

/// A RowPass at one row. Columns past its end read as 0.
template <int kSize>
struct RowSteps {
  const RowPass& pass;
  int64_t row;
  float mean = 0, scale = 1;

  NAPGNN_DEVICE int left(int column) const { return static_cast<int>(pass.x.cols) - column; }
  NAPGNN_DEVICE Pack<kSize> read(const float* of_row, int column) const {
    return load<kSize>(of_row + column, left(column));
  }
  NAPGNN_DEVICE void write(const Pack<kSize>& pack, View to, int column) const {
    store(pack, to.row(row) + column, left(column));
  }

  NAPGNN_DEVICE void recall_moments() {
    if (!pass.moments) return;
    mean = pass.moments.row(row)[0];
    scale = pass.moments.row(row)[1];
  }

  /// The input less its mean, over its deviation.
  NAPGNN_DEVICE Pack<kSize> unit(int column) const {
    Pack<kSize> raw = read(pass.x.row(row), column);
    if (pass.bias) raw = raw + read(pass.bias, column);
    return make_pack<kSize>([&](int i) { return i < left(column) ? (raw.at[i] - mean) * scale : 0.F; });
  }

  /// The activation's values and slopes, after dropout.
  struct Activated {
    Pack<kSize> values, slopes;
  };
  NAPGNN_DEVICE Activated activated(Pack<kSize> y, int column) const {
    const RowTransform& steps = pass.transform;
    if (steps.gain) {
      const Pack<kSize> gain = read(steps.gain, column);
      const Pack<kSize> bias = read(steps.bias, column);
      y = make_pack<kSize>([&](int i) { return fmaf(y.at[i], gain.at[i], bias.at[i]); });
    }
    const uint32_t row_key = steps.dropout.rate > 0 ? dropout::row_key(steps.dropout, row) : 0;
    Activated result;
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      const Tangent tangent = activate(steps.activation, y.at[i]);
      const float kept = steps.dropout.rate > 0 ? dropout::factor(steps.dropout, row_key, column + i) : 1.F;
      result.values.at[i] = tangent.value * kept;
      result.slopes.at[i] = tangent.slope * kept;
    }
    return result;
  }
};

template <int kSize>
NAPGNN_KERNEL transform_kernel(RowPlan plan, RowPass pass, ConstView residual, View out) {
  const Team team = plan.team();
  RowSteps<kSize> steps = {pass, team.index()};
  if (steps.row >= plan.rows) return;
  if (pass.transform.gain) {
    float sum = 0;
    plan.for_own_columns<kSize>([&](int column) { sum += sum_of(steps.unit(column)); });
    steps.mean = team.sum(sum) / static_cast<float>(plan.width);
    float squares = 0;
    plan.for_own_columns<kSize>([&](int column) { squares += dot(steps.unit(column), steps.unit(column)); });
    steps.scale = inverse_root(team.sum(squares) / static_cast<float>(plan.width) + pass.transform.epsilon);
  }
  if (pass.moments && team.rank == 0) {
    pass.moments.row(steps.row)[0] = steps.mean;
    pass.moments.row(steps.row)[1] = steps.scale;
  }
  plan.for_own_columns<kSize>([&](int column) {
    const Pack<kSize> y = steps.activated(steps.unit(column), column).values;
    steps.write(residual ? y + steps.read(residual.row(steps.row), column) : y, out, column);
  });
}

/// A block takes a band of rows at a time: first by rows, and then by columns, while the band is in the
/// cache.
struct BandPlan {
  static constexpr int kMostRows = kBlockThreads / kSmallestTeam;

  int rows;          ///< Of a band.
  int column_lanes;  ///< A power of two. The block's other threads share the band's rows.
  int blocks;

  explicit BandPlan(const RowPlan& plan)
      : rows(std::max(16, kBlockThreads / plan.lanes)),
        column_lanes(static_cast<int>(
            std::bit_ceil(static_cast<unsigned>(std::clamp(plan.width, kWarpThreads, kBlockThreads))))),
        // Enough to fill any GPU. Each has its own sums of the parameters' gradients.
        blocks(static_cast<int>(std::min<int64_t>(1024, divide_up(plan.rows, rows)))) {}

  NAPGNN_HD int row_lanes() const { return kBlockThreads / column_lanes; }
};

/// For each row of the band, the means of the gradient of the unit row, and of that times the unit row.
struct BandSlopes {
  float shift[BandPlan::kMostRows], tilt[BandPlan::kMostRows];
};

/// Leaves in d_x the gradient before the activation. That is all, unless there is a LayerNorm.
template <int kSize>
NAPGNN_DEVICE void pass_back_by_rows(const RowPlan& plan, const RowPass& pass, const RowPassGrads& grads,
                                     Slots band) {
  const Team team = plan.team();
#pragma unroll 1
  for (int64_t row = band.begin + team.index(0); row < band.end; row += kBlockThreads / plan.lanes) {
    RowSteps<kSize> steps = {pass, row};
    steps.recall_moments();
    float shift = 0;
    float tilt = 0;
    plan.for_own_columns<kSize>([&](int column) {
      const Pack<kSize> unit = steps.unit(column);
      const auto activated = steps.activated(unit, column);
      const Pack<kSize> d_y = steps.read(grads.d_out.row(row), column) * activated.slopes;
      steps.write(d_y, grads.d_x, column);
      if (grads.again) steps.write(activated.values, grads.again, column);
      if (!pass.moments) return;
      const Pack<kSize> d_unit = d_y * steps.read(pass.transform.gain, column);
      shift += sum_of(d_unit);
      tilt += dot(d_unit, unit);
    });
    if (!pass.moments) continue;
    shift = team.sum(shift);
    tilt = team.sum(tilt);
    if (team.rank > 0) continue;
    shared<BandSlopes>().shift[row - band.begin] = shift / static_cast<float>(plan.width);
    shared<BandSlopes>().tilt[row - band.begin] = tilt / static_cast<float>(plan.width);
  }
}

/// Takes d_x through the LayerNorm, and adds to `sums`: the gradients of the bias, the norm's gain and its
/// bias.
NAPGNN_DEVICE void pass_back_by_columns(const BandPlan& bands, const RowPass& pass, View d_x, Slots band,
                                        View sums, bool accumulate) {
  const int row_lane = static_cast<int>(threadIdx.x) / bands.column_lanes;
  const auto width = static_cast<int>(pass.x.cols);
#pragma unroll 1
  for (int column = static_cast<int>(threadIdx.x) % bands.column_lanes; column < width;
       column += bands.column_lanes) {
    float* const own = sums.row(int64_t{blockIdx.x} * bands.row_lanes() + row_lane) + column;
    Pack<3> totals = make_pack<3>([&](int i) { return accumulate ? own[i * width] : 0.F; });
    const float gain = pass.moments ? pass.transform.gain[column] : 1.F;
#pragma unroll 1
    for (int64_t first = band.begin + row_lane; first < band.end;
         first += kLoadsInFlight * bands.row_lanes()) {
      const auto row_at = [&](int i) { return first + i * bands.row_lanes(); };
      float d_y[kLoadsInFlight], units[kLoadsInFlight], scales[kLoadsInFlight];
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) {
        if (row_at(i) >= band.end) continue;
        RowSteps<1> steps = {pass, row_at(i)};
        steps.recall_moments();
        d_y[i] = d_x.row(row_at(i))[column];
        units[i] = steps.unit(column).at[0];
        scales[i] = steps.scale;
      }
#pragma unroll
      for (int i = 0; i < kLoadsInFlight; ++i) {
        if (row_at(i) >= band.end) continue;
        float d_input = d_y[i];
        if (pass.moments) {
          const BandSlopes& slopes = shared<BandSlopes>();
          const int64_t place = row_at(i) - band.begin;
          d_input = fmaf(-units[i], slopes.tilt[place], d_y[i] * gain - slopes.shift[place]) * scales[i];
          d_x.row(row_at(i))[column] = d_input;
        }
        totals = totals + Pack<3>{{d_input, d_y[i] * units[i], d_y[i]}};
      }
    }
#pragma unroll
    for (int i = 0; i < 3; ++i) own[i * width] = totals.at[i];
  }
}

template <int kSize>
NAPGNN_KERNEL_FITTING(3)
transform_backward_kernel(RowPlan plan, BandPlan bands, RowPass pass, RowPassGrads grads, View sums) {
  const int64_t start = int64_t{blockIdx.x} * bands.rows;
#pragma unroll 1
  for (int64_t first = start; first < plan.rows; first += int64_t{bands.blocks} * bands.rows) {
    const Slots band = {first, min(plan.rows, first + bands.rows)};
    pass_back_by_rows<kSize>(plan, pass, grads, band);
    if (!sums) continue;
    __syncthreads();
    pass_back_by_columns(bands, pass, grads.d_x, band, sums, first > start);
    __syncthreads();  // Frees the slopes.
  }
}

/// Calls body(a PackSize, the turn) for a kernel that touches the pass and `others`.
template <class Body, class... Views>
void with_pass(const DeviceStream& stream, const RowPass& pass, const Body& body, const Views&... others) {
  const RowTransform& steps = pass.transform;
  const int64_t width = pass.x.cols;
  const Turn turn = stream.after(pass.x, pass.moments, as_row(pass.bias, width), as_row(steps.gain, width),
                                 as_row(steps.bias, width), others...);
  with_pack_size(packs_fit(0, pass.x, pass.bias, steps.gain, steps.bias, others...),
                 [&](auto size) { body(size, turn); });
}

}  // namespace

void CudaBackend::run_pass(const RowPass& pass, ConstView residual, View out) {
  const auto run = [&]<int kSize>(PackSize<kSize>, const Turn& turn) {
    const RowPlan plan(pass.x, kSize);
    launch(turn, "transform_rows", transform_kernel<kSize>, plan.blocks(), plan, pass, residual, out);
  };
  with_pass(stream, pass, run, residual, out);
}

void CudaBackend::run_pass_backward(const RowPass& pass, const RowPassGrads& grads) {
  const auto run = [&]<int kSize>(PackSize<kSize>, const Turn& turn) {
    const RowPlan plan(pass.x, kSize);
    const BandPlan bands(plan);
    const int64_t width = pass.x.cols;
    const int64_t shares = int64_t{bands.blocks} * bands.row_lanes();
    const bool has_sums = pass.moments || grads.bias;
    const Buffer<float> buffer(*this, has_sums ? shares * 3 * width : 0);
    const View sums = has_sums ? buffer.view(shares, 3 * width) : View();
    launch(turn, "transform_rows_backward", transform_backward_kernel<kSize>, bands.blocks, plan, bands, pass,
           grads, sums);
    int64_t first = 0;
    for (float* const total : {grads.bias, grads.norm_gain, grads.norm_bias}) {
      if (total != nullptr) column_sums(sums.column_range(first, width), total);
      first += width;
    }
  };
  with_pass(stream, pass, run, grads.d_out, grads.d_x, grads.again);
}

void CudaBackend::transform_rows(const RowTransform& transform, ConstView x, ConstView residual, View out,
                                 View moments) {
  run_pass({transform, x, nullptr, moments}, residual, out);
}

void CudaBackend::transform_rows_backward(const RowTransform& transform, ConstView x, ConstView moments,
                                          ConstView d_out, View d_x, float* d_gain, float* d_bias) {
  const View kept = {const_cast<float*>(moments.data), moments.rows, moments.cols, moments.stride};
  run_pass_backward({transform, x, nullptr, kept},
                    {.d_out = d_out, .d_x = d_x, .norm_gain = d_gain, .norm_bias = d_bias});
}

}  // namespace napgnn::gpu
