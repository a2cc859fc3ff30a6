// What a block does for each kind of job, and the kernel that deals a wave's blocks to its jobs.

#include "cuda/activations.cuh"
#include "cuda/small_product.cuh"
#include "cuda/team.cuh"

namespace napgnn::gpu {
namespace {

NAPGNN_DEVICE float evaluate(Formula formula, float a, float b, float c) {
  if (formula == Formula::kNegative) return -a;
  if (formula == Formula::kExp || formula == Formula::kAnyExp) return expf(a);
  if (formula == Formula::kSigmoid) return sigmoid(a).value;
  if (formula == Formula::kProduct) return a * b;
  if (formula == Formula::kLeaky) return b < 0 ? a * kLeakySlope : a;
  if (formula == Formula::kSigmoidSlope) return a * b * (1 - b);
  if (formula == Formula::kRemainder) return a * (1 - b);
  if (formula == Formula::kGap) return a * (b - c);
  if (formula == Formula::kProductSum) return fmaf(a, b, c);
  if (formula == Formula::kGateSlope) return a * (1 - b) * c;
  if (formula == Formula::kInverseRoot) return a > 0 ? 1 / sqrtf(a) : 0.F;
  if (formula == Formula::kTanh) return tanhf(a);
  if (formula == Formula::kTanhSlope) return a * (1 - b * b);
  if (formula == Formula::kRoot) return a <= kLeastVariance ? 0.F : sqrtf(a);
  if (formula == Formula::kRootSlope) return b == 0 ? 0.F : a / (b + b);
  if (formula == Formula::kQuotient) return a / b;
  if (formula == Formula::kClamp) return a < b ? b : a > c ? c : a;
  if (formula == Formula::kIfLess) return b < c ? a : 0.F;
  if (formula == Formula::kInverseRootSlope) return -0.5F * a * b * b * b;
  return fmaf(a, b, (1 - a) * c);
}

template <int kSize>
NAPGNN_DEVICE void map_pack(const MapJob& job, int64_t first) {
  using enum MapJob::Step;
  if (first >= job.out.size()) return;
  const int64_t row = first < job.out.cols ? 0 : first / job.out.cols;
  const int64_t column = first - row * job.out.cols;
  const auto at = [&](ConstView view) { return load<kSize>(view.row(row) + column); };
  Pack<kSize> result = make_pack<kSize>([&](int) { return job.value; });
  if (job.step == kScale) result = job.c ? at(job.a) * *job.c : at(job.a);
  if (job.step == kAdd) result = at(job.a) + at(job.b);
  if (job.step == kDivide)
    result = make_pack<kSize>([&, a = at(job.a), b = at(job.b)](int i) { return a.at[i] / b.at[i]; });
  if constexpr (kSize == 1) {
    if (job.step == kTranspose) result = {job.a.row(column)[row]};
    if (job.step == kFormula)
      result = {evaluate(job.formula, job.a.data[first], job.b.data[first], job.c[first])};
  }
  store(result, job.out.row(row) + column);
}

NAPGNN_DEVICE void run_job(const MapJob& job, int block) {
  if (job.widest) return map_pack<kWidestPack>(job, thread_in(block) * kWidestPack);
  map_pack<1>(job, thread_in(block));
}

template <int kSize>
NAPGNN_DEVICE void sum_tile(const ColumnSumsJob& job, int block) {
  const TilePlan& plan = job.plan;
  const Team team(plan.shape);
  const auto task = static_cast<int>(team.index(block));
  const int tile = task / plan.parts;
  if (tile >= plan.tiles) return;
  const int column = task % plan.parts * plan.part_width + team.column_lane * kSize;
  const Slots rows = {tile * plan.tile_rows, min(job.x.rows, (tile + 1) * plan.tile_rows)};
  const bool inside = column < job.x.cols;
  const Pack<kSize> sums =
      team.reduce_slots<SumReducer, kSize>(rows, inside,
                                           [&](int64_t row) { return load<kSize>(job.x.row(row) + column); })
          .values;
  if (!inside || team.slot_lane > 0) return;
  float* const out = job.sums.row(tile) + column;
  store(job.accumulate ? load<kSize>(out) + sums : sums, out);
}

NAPGNN_DEVICE void run_job(const ColumnSumsJob& job, int block) {
  if (job.widest) return sum_tile<kWidestPack>(job, block);
  sum_tile<1>(job, block);
}

NAPGNN_DEVICE void run_job(const EdgeSumsJob& job, int block) {
  const int64_t row = thread_in(block) / job.sums.cols;
  if (row >= job.sums.rows) return;
  const int64_t column = thread_in(block) - row * job.sums.cols;
  float sum = 0;
  for (int64_t slot = job.csr.offsets[row]; slot < job.csr.offsets[row + 1]; ++slot) {
    const int64_t term = job.csr.edge(slot) - job.first_edge;
    if (term >= 0 && term < job.terms.rows) sum += job.terms.row(term)[column];
  }
  job.sums.row(row)[column] = job.accumulate ? job.sums.row(row)[column] + sum : sum;
}

/// A job that is alone gets a kernel with no more registers than it needs.
template <class One>
NAPGNN_KERNEL job_kernel(One job) {
  run_job(job, static_cast<int>(blockIdx.x));
}

/// As many jobs as fit in the 4 KiB of a kernel's arguments.
struct WaveArguments {
  static constexpr int kCapacity = 26;
  enum Kind : char { kMap, kColumnSums, kEdgeSums, kProduct };

  union Any {
    MapJob map;
    ColumnSumsJob column_sums;
    EdgeSumsJob edge_sums;
    ProductJob product;

    Any() : map() {}
  };

  Any jobs[kCapacity];
  int first_block[kCapacity + 1] = {};
  Kind kinds[kCapacity] = {};

  void set(size_t i, const MapJob& job) { kinds[i] = kMap, jobs[i].map = job; }
  void set(size_t i, const ColumnSumsJob& job) { kinds[i] = kColumnSums, jobs[i].column_sums = job; }
  void set(size_t i, const EdgeSumsJob& job) { kinds[i] = kEdgeSums, jobs[i].edge_sums = job; }
  void set(size_t i, const ProductJob& job) { kinds[i] = kProduct, jobs[i].product = job; }
};

NAPGNN_KERNEL wave_kernel(const NAPGNN_IN_PLACE WaveArguments wave) {
  int i = 0;
  while (wave.first_block[i + 1] <= static_cast<int>(blockIdx.x)) ++i;
  const int block = static_cast<int>(blockIdx.x) - wave.first_block[i];
  switch (wave.kinds[i]) {
    case WaveArguments::kMap:
      return run_job(wave.jobs[i].map, block);
    case WaveArguments::kColumnSums:
      return run_job(wave.jobs[i].column_sums, block);
    case WaveArguments::kEdgeSums:
      return run_job(wave.jobs[i].edge_sums, block);
    case WaveArguments::kProduct:
      return run_job(wave.jobs[i].product, block);
  }
}

}  // namespace

void launch_jobs(const Turn& turn, std::span<const Job> jobs) {
  if (jobs.size() == 1) {
    return std::visit(
        [&]<class One>(const One& job) { launch(turn, "a job", job_kernel<One>, job.blocks(), job); },
        jobs[0]);
  }
  for (size_t first = 0; first < jobs.size(); first += WaveArguments::kCapacity) {
    const size_t count = std::min<size_t>(WaveArguments::kCapacity, jobs.size() - first);
    WaveArguments wave;
    for (size_t i = 0; i < count; ++i) {
      std::visit(
          [&](const auto& job) {
            wave.set(i, job);
            wave.first_block[i + 1] = wave.first_block[i] + static_cast<int>(job.blocks());
          },
          jobs[first + i]);
    }
    launch(turn, "a wave of jobs", wave_kernel, wave.first_block[count], wave);
  }
}

}  // namespace napgnn::gpu
