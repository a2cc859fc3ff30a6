#pragma once

// Work that may share a launch with other work. A job's result does not depend on what shares its launch.

#include <span>
#include <variant>

#include "backend/formulas.hpp"
#include "cuda/shapes.hpp"
#include "cuda/stream.hpp"

namespace napgnn::gpu {

/// out = step(a, b), an element at a time.
struct MapJob {
  enum class Step { kFill, kScale, kAdd, kDivide, kFormula, kTranspose };

  Step step;
  ConstView a, b;
  View out;
  /// For kScale one number, or null for 1. For kFormula the third input, which is laid out like `a`.
  const float* c;
  float value;  ///< For kFill.
  Formula formula;
  bool widest;  ///< Whether it is made of the widest packs.

  int64_t blocks() const { return divide_up(out.size() / (widest ? kWidestPack : 1), kBlockThreads); }
  Footprint footprint() const {
    return Footprint::of(a, b, out, as_row(c, step == Step::kFormula ? out.size() : 1));
  }
};

/// sums[tile] = the sums of the columns of x over the tile's rows.
struct ColumnSumsJob {
  TilePlan plan;
  ConstView x;
  View sums;
  bool accumulate;
  bool widest;

  int64_t blocks() const { return plan.blocks(); }
  Footprint footprint() const { return Footprint::of(x, sums); }
};

/// sums[row] = the sum over the row's edges e of terms[e - first_edge], as far as `terms` has such a row.
struct EdgeSumsJob {
  Csr csr;
  int64_t first_edge;
  ConstView terms;
  View sums;
  bool accumulate;

  int64_t blocks() const { return divide_up(sums.size(), kBlockThreads); }
  Footprint footprint() const {
    return Footprint::of(terms, sums, as_row(csr.offsets, csr.num_rows + 1),
                         as_row(csr.edges, csr.num_edges));
  }
};

/// A product so small that launching it would take longer than computing it. The depth is cut into runs, and
/// the rows of `out` from r * rows on get addend + op(a) op(b) over run r.
struct ProductJob {
  static constexpr int kTile = 64;

  ConstView a, b, addend;
  View out;
  const float* gate;  ///< If present, it is laid out like `out`, which is 0 wherever it is not above 0.
  int run_depth;
  bool transpose_a, transpose_b, rectify;

  NAPGNN_HD int64_t rows() const { return transpose_a ? a.cols : a.rows; }
  NAPGNN_HD int64_t depth() const { return transpose_a ? a.rows : a.cols; }
  NAPGNN_HD int64_t tiles() const { return divide_up(rows(), kTile) * divide_up(out.cols, kTile); }
  int64_t blocks() const { return tiles() * (out.rows / rows()); }
  Footprint footprint() const {
    return Footprint::of(a, b, addend, out, ConstView{gate, out.rows, out.cols, out.stride});
  }
};

using Job = std::variant<MapJob, ColumnSumsJob, EdgeSumsJob, ProductJob>;

/// None of the jobs may conflict with another.
void launch_jobs(const Turn& turn, std::span<const Job> jobs);

}  // namespace napgnn::gpu
