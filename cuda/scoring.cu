// Tallies a model's outputs. Counts are whole numbers, so their atomic additions give the same in any order.

#include <cstring>

#include "cuda/launch.cuh"
#include "cuda/sorting.hpp"

namespace napgnn::gpu {
namespace {

/// The counts: these two, and then the hits, predictions and actual cases of each column.
enum Count { kRowsNotFinite, kCells, kFirstDecision };
/// The sums: these two, and then one for each area.
enum Sum { kCrossEntropy, kError, kFirstArea };

struct ScoredRow {
  const Scoring& in;
  const float* outputs;
  const float* targets;

  NAPGNN_DEVICE ScoredRow(const Scoring& scoring, int64_t row)
      : in(scoring), outputs(scoring.outputs.row(row)), targets(scoring.targets.row(row)) {}

  NAPGNN_DEVICE float target(int64_t column) const {
    if (!in.of_classes) return targets[column];
    return isnan(targets[0]) ? NAN : targets[0] == static_cast<float>(column) ? 1.F : 0.F;
  }

  /// The first of the largest.
  NAPGNN_DEVICE int64_t likeliest() const {
    int64_t best = 0;
    for (int64_t c = 1; c < in.outputs.cols; ++c) best = outputs[c] > outputs[best] ? c : best;
    return best;
  }

  /// The logarithm of the sum of e^(output - top). Taking `top` out keeps confident rows apart.
  NAPGNN_DEVICE float log_mass(float top) const {
    float others = 0;
    for (int64_t c = 0, best = likeliest(); c < in.outputs.cols; ++c)
      others += c == best ? 0.F : expf(outputs[c] - top);
    return log1pf(others);
  }
};

NAPGNN_KERNEL decisions_kernel(Scoring in, int* counts, View terms) {
  if (thread_in_grid() >= in.outputs.rows) return;
  const ScoredRow row(in, thread_in_grid());
  const bool of_numbers =
      in.statistic == Statistic::kAbsoluteError || in.statistic == Statistic::kSquaredError;
  const bool skipped = in.of_classes && isnan(row.targets[0]);
  const int64_t likeliest = in.of_classes && !skipped ? row.likeliest() : 0;
  float cross_entropy = 0;
  float error = 0;
  int cells = 0;
  bool finite = true;
  for (int64_t c = 0; c < in.outputs.cols && !skipped; ++c) {
    const float output = row.outputs[c];
    const float target = row.target(c);
    finite = finite && isfinite(output);
    if (isnan(target)) continue;
    ++cells;
    if (of_numbers) {
      const float gap = (output - target) * in.units[c];
      error += in.statistic == Statistic::kSquaredError ? gap * gap : fabsf(gap);
      continue;
    }
    const bool predicted = in.of_classes ? c == likeliest : output > 0;
    int* const decisions = counts + kFirstDecision + 3 * c;
    if (predicted && target > 0) atomicAdd(decisions, 1);
    if (predicted) atomicAdd(decisions + 1, 1);
    if (target > 0) atomicAdd(decisions + 2, 1);
    if (!in.of_classes) {
      cross_entropy += fmaxf(output, 0.F) - output * target + log1pf(expf(-fabsf(output)));
    } else if (target > 0) {
      cross_entropy = row.log_mass(row.outputs[likeliest]) + (row.outputs[likeliest] - output);
    }
  }
  if (cells > 0) atomicAdd(counts + kCells, in.of_classes ? 1 : cells);
  if (cells > 0 && !finite) atomicAdd(counts + kRowsNotFinite, 1);
  terms.row(thread_in_grid())[kCrossEntropy] = cross_entropy;
  terms.row(thread_in_grid())[kError] = error;
}

/// Keys sort by their group, which is twice the curve plus the answer, and then by their score.
NAPGNN_HD uint64_t first_key_of(int64_t group) { return static_cast<uint64_t>(group) << 32; }

NAPGNN_DEVICE uint32_t in_order(float score) {
  score += 0.F;  // Makes the two zeros equal.
  uint32_t bits = 0;
  memcpy(&bits, &score, sizeof bits);
  return (bits >> 31) != 0 ? ~bits : bits | 1U << 31;
}

/// A missing target's group is past those of the curves.
NAPGNN_KERNEL keys_kernel(Scoring in, int64_t curves, uint64_t* keys) {
  if (thread_in_grid() >= in.outputs.rows) return;
  const ScoredRow row(in, thread_in_grid());
  const bool of_two = curves < in.outputs.cols;
  const bool normalizes = in.of_classes && !of_two && !isnan(row.targets[0]);
  const float top = normalizes ? row.outputs[row.likeliest()] : 0.F;
  const float log_mass = normalizes ? row.log_mass(top) : 0.F;
  for (int64_t c = 0; c < curves; ++c) {
    const float target = row.target(of_two ? in.positive : c);
    const float score =
        of_two ? row.outputs[in.positive] - row.outputs[1 - in.positive] : row.outputs[c] - top - log_mass;
    keys[thread_in_grid() * curves + c] =
        first_key_of(isnan(target) ? 2 * curves : 2 * c + (target > 0 ? 1 : 0)) | in_order(score);
  }
}

/// What each positive adds to its curve's area, before that is divided by their number.
NAPGNN_KERNEL areas_kernel(Statistic statistic, const uint64_t* keys, const uint64_t* sorted, View terms) {
  const int64_t cell = thread_in_grid();
  if (cell >= terms.size()) return;
  const auto below = [&](uint64_t key) {
    int64_t low = 0;
    for (int64_t high = terms.size(); low < high;) {
      const int64_t middle = (low + high) / 2;
      if (sorted[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  };
  const auto group = static_cast<int64_t>(keys[cell] >> 32);
  float term = 0;
  if (group % 2 == 1) {
    const uint64_t as_negative = keys[cell] - first_key_of(1);
    const int64_t first = below(first_key_of(group - 1));
    const int64_t negatives = below(first_key_of(group)) - first;
    const int64_t beaten = below(as_negative) - first;
    if (statistic == Statistic::kRocArea) {
      term = static_cast<float>(beaten + below(as_negative + 1) - first) / static_cast<float>(2 * negatives);
    } else {
      const int64_t as_high = below(first_key_of(group + 1)) - below(keys[cell]);
      term = negatives == 0 ? NAN
                            : static_cast<float>(as_high) / static_cast<float>(as_high + negatives - beaten);
    }
  }
  terms.row(cell / terms.cols)[cell % terms.cols] = term;
}

}  // namespace

DeviceTally CudaBackend::tally(const Scoring& scoring) {
  const int64_t rows = scoring.outputs.rows;
  const int64_t width = scoring.outputs.cols;
  narrow(scoring.targets.size(), "targets");
  const bool ranks =
      scoring.statistic == Statistic::kRocArea || scoring.statistic == Statistic::kPrecisionArea;
  const bool of_two = scoring.of_classes && width == 2;
  const int64_t curves = !ranks ? 0 : of_two ? 1 : width;
  std::vector<int> counts(kFirstDecision + 3 * width);
  std::vector<float> sums(kFirstArea + curves);

  const Buffer<int> device_counts(*this, std::ssize(counts));
  const Buffer<float> device_sums(*this, std::ssize(sums));
  const Buffer<float> buffer(*this, rows * std::ssize(sums));
  const View terms = buffer.view(rows, std::ssize(sums));
  stream.check(cudaMemsetAsync(device_counts.data(), 0, counts.size() * sizeof(int), stream.get()),
               "cudaMemsetAsync");
  launch(stream, "tally", decisions_kernel, divide_up(rows, kBlockThreads), scoring, device_counts.data(),
         terms);
  if (ranks) {
    const Buffer<uint64_t> keys(*this, rows * curves), sorted(*this, rows * curves);
    launch(stream, "tally", keys_kernel, divide_up(rows, kBlockThreads), scoring, curves, keys.data());
    sort_keys(*this, keys.data(), rows * curves, first_key_of(2 * curves + 1), sorted.data(),
              Buffer<int64_t>(*this, rows * curves).data());
    launch(stream, "tally", areas_kernel, divide_up(rows * curves, kBlockThreads), scoring.statistic,
           keys.data(), sorted.data(), terms.column_range(kFirstArea, curves));
  }
  column_sums(terms, device_sums.data());
  download(device_counts.data(), counts.size() * sizeof(int), counts.data());
  download(device_sums.data(), sums.size() * sizeof(float), sums.data());

  DeviceTally tally = {{.cells = static_cast<double>(counts[kCells]), .error = sums[kError]},
                       sums[kCrossEntropy],
                       counts[kRowsNotFinite] == 0};
  for (const int* of = &counts[kFirstDecision]; of != counts.data() + counts.size(); of += 3)
    tally.decisions.push_back(
        {static_cast<double>(of[0]), static_cast<double>(of[1]), static_cast<double>(of[2])});
  for (int64_t c = 0; c < curves; ++c)
    tally.areas.push_back(sums[kFirstArea + c] / tally.decisions[of_two ? scoring.positive : c].actual);
  return tally;
}

}  // namespace napgnn::gpu
