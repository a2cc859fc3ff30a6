// An edge network, a tile of edges at a time, so that a layer's results never leave the cache.
//
// Every product here has a factor that is mostly zeros: the output of a relu, the gradient behind one, or the
// gradient of a maximum. So a product is a sum over the set bits of a mask, and costs what its other elements
// do.

#include "cpu/simd/network_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/network_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vectors-inl.hpp"

// For a lambda whose vectors must stay in registers.
#undef NAPGNN_INLINE
#define NAPGNN_INLINE HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace napgnn::cpu::HWY_NAMESPACE {
namespace {

using IndexTag = hn::RebindToSigned<Tag>;
constexpr IndexTag kIndexTag;
constexpr hn::RebindToUnsigned<Tag> kBitsTag;
constexpr int64_t kWordBits = 64;

/// Some vectors of a row, in registers.
template <int kVectors, class Lanes>
struct Block {
  Lanes lanes;
  int64_t column;
  Vec at[kVectors];

  template <class Body>
  HWY_INLINE void each(const Body& body) {
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) body(at[v]);
  }
  /// Calls body(a vector, its place in `row`).
  template <class T, class Body>
  HWY_INLINE void along(T* row, const Body& body) {
    T* const first = as_base(row + column);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) body(at[v], first + v * kLanes);
  }
  HWY_INLINE void clear() {
    each([](Vec& x) NAPGNN_INLINE { x = zero(); });
  }
  HWY_INLINE void load(const float* row) {
    along(row, [&](Vec& x, const float* from) NAPGNN_INLINE { x = lanes.load(from); });
  }
  HWY_INLINE void store(float* row) {
    along(row, [&](Vec& x, float* to) NAPGNN_INLINE { lanes.store(x, to); });
  }
  HWY_INLINE void add(const float* row) {
    along(row, [&](Vec& x, const float* from) NAPGNN_INLINE { x += lanes.load(from); });
  }
  HWY_INLINE void add(float factor, const float* row) {
    along(row, [&](Vec& x, const float* from)
                   NAPGNN_INLINE { x = hn::MulAdd(splat(factor), lanes.load(from), x); });
  }
  HWY_INLINE void add_to(float* row) {
    along(row, [&](Vec& x, float* to) NAPGNN_INLINE { lanes.store(lanes.load(to) + x, to); });
  }
  HWY_INLINE float dot(const float* row) {
    Vec sum = zero();
    along(row, [&](Vec& x, const float* from) NAPGNN_INLINE { sum = hn::MulAdd(x, lanes.load(from), sum); });
    return sum_lanes(sum);
  }
};

/// Calls body(block) for Blocks that cover a row. Two multiply-add units with a latency of four need eight
/// sums in flight.
template <class Body>
HWY_INLINE void for_each_block(int64_t width, const Body& body) {
  int64_t column = 0;
  for (; column + 8 * kLanes <= width; column += 8 * kLanes) body(Block<8, Whole>{{}, column, {}});
  if (column + 4 * kLanes <= width) {
    body(Block<4, Whole>{{}, column, {}});
    column += 4 * kLanes;
  }
  for (; column < width; column += kLanes)
    body(Block<1, Tail>{{std::min(kLanes, width - column)}, column, {}});
}

struct Tile {
  int64_t first, count;  ///< Slots.
  int64_t receivers[kTileEdges];
};

template <class Body>
HWY_INLINE void for_each_tile(const Csr& csr, RowRange rows, const Body& body) {
  Tile tile;
  int64_t row = rows.first;
  for (tile.first = csr.offsets[row]; tile.first < csr.offsets[rows.end]; tile.first += kTileEdges) {
    tile.count = std::min(kTileEdges, csr.offsets[rows.end] - tile.first);
    for (int64_t e = 0; e < tile.count; ++e) {
      while (csr.offsets[row + 1] <= tile.first + e) ++row;
      tile.receivers[e] = row;
    }
    body(tile);
  }
}

/// A bit for each of up to 64 numbers that is not 0.
HWY_INLINE uint64_t nonzero_bits(const float* values, int64_t count) {
  uint64_t word = 0;
  for_each_vector(count, [&](auto lanes, int64_t c) HWY_ATTR {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(kTag, hn::Not(lanes.load(values + c) == zero()), bytes);
    word |= (uint64_t{bytes[0]} | uint64_t{bytes[1]} << 8) << c;
  });
  return word;
}

/// out += the sum over the set bits k of factors[k * step] * row k of `rows`, for one block.
template <class Sums>
HWY_INLINE void add_rows(Sums& sums, uint64_t bits, const float* factors, int64_t step, ConstView rows,
                         float* out) {
  if (bits == 0) return;
  sums.load(out);
  for (; bits != 0; bits &= bits - 1) {
    const int64_t k = std::countr_zero(bits);
    sums.add(factors[k * step], rows.row(k));
  }
  sums.store(out);
}

/// out += a b, for a tile `a`. A word's 64 rows of `b` serve all its edges while they are in L1.
HWY_NOINLINE void add_product(ConstView a, ConstView b, View out) {
  if (b.cols == 1) {
    for_each_block(a.cols, [=](auto column) NAPGNN_INLINE {
      column.load(b.data);
      for (int64_t e = 0; e < a.rows; ++e) out.data[e] += column.dot(a.row(e));
    });
    return;
  }
  uint64_t bits[kTileEdges];
  for (int64_t first = 0; first < a.cols; first += kWordBits) {
    for (int64_t e = 0; e < a.rows; ++e) {
      // A constant count unrolls.
      bits[e] = a.cols - first >= kWordBits ? nonzero_bits(a.row(e) + first, kWordBits)
                                            : nonzero_bits(a.row(e) + first, a.cols - first);
    }
    const ConstView rows = b.row_range(first, 0);
    for_each_block(b.cols, [=, &bits](auto sums) NAPGNN_INLINE {
      for (int64_t e = 0; e < a.rows; ++e) add_rows(sums, bits[e], a.row(e) + first, 1, rows, out.row(e));
    });
  }
}

/// out += (the transpose of a) b, for tiles of as many edges.
HWY_NOINLINE void add_transposed_product(ConstView a, ConstView b, View out) {
  constexpr int64_t kHalf = kWordBits / 2;
  for (int64_t first = 0; first < a.cols; first += kLanes) {
    const Tail lanes = {std::min(kLanes, a.cols - first)};
    uint32_t halves[2][kLanes];
    for (int64_t half = 0; half < 2; ++half) {
      auto bits = hn::Zero(kIndexTag);
      auto bit = hn::Set(kIndexTag, 1);
      for (int64_t e = half * kHalf; e < std::min(a.rows, (half + 1) * kHalf); ++e) {
        bits = hn::Or(
            bits, hn::IfThenZeroElse(hn::RebindMask(kIndexTag, lanes.load(a.row(e) + first) == zero()), bit));
        bit = hn::ShiftLeft<1>(bit);
      }
      hn::StoreU(hn::BitCast(kBitsTag, bits), kBitsTag, halves[half]);
    }
    for_each_block(b.cols, [=, &halves](auto sums) NAPGNN_INLINE {
      for (int64_t lane = 0; lane < lanes.count; ++lane) {
        add_rows(sums, halves[0][lane] | uint64_t{halves[1][lane]} << kHalf, a.data + first + lane, a.stride,
                 b, out.row(first + lane));
      }
    });
  }
}

/// Keeps a NaN.
HWY_INLINE Vec relu(Vec x) { return hn::IfThenZeroElse(x < zero(), x); }

/// `before` is relu of the layer before.
HWY_NOINLINE void compute_layer(const EdgeLayer& given, const Csr& csr, const Tile& tile, ConstView before,
                                bool rectify, View out) {
  const EdgeTerms<const float> layer = given;  // A copy, which no store can alias.
  const int32_t* senders = csr.neighbors + tile.first;
  const ConstView features = layer.features.row_range(tile.first, tile.count);
  for_each_block(out.cols, [=, &tile](auto sums) NAPGNN_INLINE {
    for (int64_t e = 0; e < out.rows; ++e) {
      layer.bias ? sums.load(layer.bias.data) : sums.clear();
      if (layer.receivers) sums.add(layer.receivers.row(tile.receivers[e]));
      if (layer.senders) sums.add(layer.senders.row(senders[e]));
      for (int64_t f = 0; f < features.cols; ++f) sums.add(features.row(e)[f], layer.feature_weights.row(f));
      if (rectify && !layer.weights) sums.each([](Vec& x) NAPGNN_INLINE { x = relu(x); });
      sums.store(out.row(e));
    }
  });
  if (!layer.weights) return;
  add_product(before, layer.weights, out);
  if (!rectify) return;
  for_each_vector(out.size(), [=](auto lanes, int64_t i)
                                  HWY_ATTR { lanes.store(relu(lanes.load(out.data + i)), out.data + i); });
}

/// Winners move as the bits of floats, for the sake of Tail.
HWY_INLINE Vec index_bits(int64_t index) {
  return hn::BitCast(kTag, hn::Set(kIndexTag, static_cast<int32_t>(index)));
}

HWY_INLINE float* winner_row(const EdgeNetwork& network, int64_t receiver) {
  return network.winners ? reinterpret_cast<float*>(network.winners + receiver * network.last().width)
                         : nullptr;
}

HWY_NOINLINE void merge_maxima(const EdgeNetwork& network, const Csr& csr, const Tile& tile,
                               ConstView results, View out) {
  for (int64_t first = 0, end = 0; first < tile.count; first = end) {
    const int64_t receiver = tile.receivers[first];
    const int64_t start = csr.offsets[receiver] - tile.first;
    end = std::min(tile.count, csr.offsets[receiver + 1] - tile.first);
    float* winners = winner_row(network, receiver);
    for_each_vector(out.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      Vec best = start < 0 ? lanes.load(out.row(receiver) + c) : splat(-INFINITY);
      Vec winner = start < 0 && winners ? lanes.load(winners + c) : zero();
      for (int64_t e = first; e < end; ++e) {
        const Vec value = lanes.load(results.row(e) + c);
        const auto wins = hn::Or(value > best, hn::IsNaN(value));
        best = hn::IfThenElse(wins, value, best);
        winner = hn::IfThenElse(wins, index_bits(e - start), winner);
      }
      lanes.store(best, out.row(receiver) + c);
      if (winners) lanes.store(winner, winners + c);
    });
  }
}

/// Cuts a tile's matrix off the front of `scratch`.
HWY_INLINE View take_tile(float*& scratch, const Tile& tile, int64_t width) {
  const View view = {scratch, tile.count, width, width};
  scratch += kTileEdges * width;
  return view;
}

void forward(const EdgeNetwork& network, const Csr& csr, RowRange rows, float* scratch, View out) {
  for (int64_t row = rows.first; network.maximum && row < rows.end; ++row) {
    if (csr.degree(row) == 0) std::fill_n(out.row(row), out.cols, 0.F);
  }
  for_each_tile(csr, rows, [&](const Tile& tile) HWY_ATTR {
    float* free = scratch;
    View results;
    for (int i = 0; i < network.depth; ++i) {
      const EdgeLayer& layer = network.layers[i];
      const bool last = i + 1 == network.depth;
      const View whole = last && !network.maximum ? out : layer.kept;
      const View target =
          whole ? whole.row_range(tile.first, tile.count) : take_tile(free, tile, layer.width);
      compute_layer(layer, csr, tile, results, !last, target);
      results = target;
    }
    if (network.maximum) merge_maxima(network, csr, tile, results, out);
  });
}

HWY_NOINLINE void spread_to_winners(const EdgeNetwork& network, const Csr& csr, const Tile& tile,
                                    ConstView d_out, View d_results) {
  for (int64_t e = 0; e < tile.count; ++e) {
    const int64_t receiver = tile.receivers[e];
    const float* winners = winner_row(network, receiver);
    const auto own = hn::BitCast(kIndexTag, index_bits(tile.first + e - csr.offsets[receiver]));
    for_each_vector(d_out.cols, [&](auto lanes, int64_t c) HWY_ATTR {
      const auto won = hn::RebindMask(kTag, hn::BitCast(kIndexTag, lanes.load(winners + c)) == own);
      lanes.store(hn::IfThenElseZero(won, lanes.load(d_out.row(receiver) + c)), d_results.row(e) + c);
    });
  }
}

/// The gradients of all terms but `weights`, from `d`, that of the layer's results.
HWY_NOINLINE void add_term_gradients(const EdgeLayer& layer, const Csr& csr, const Tile& tile, ConstView d,
                                     const LayerSums& sums) {
  const int32_t* senders = csr.neighbors + tile.first;
  const View d_features = sums.features.row_range(tile.first, tile.count);
  std::fill_n(d_features.data, d_features.size(), 0.F);
  for_each_block(d.cols, [=, &tile, weights = layer.feature_weights](auto block) NAPGNN_INLINE {
    // A receiver's edges come together, and are added up in registers.
    for (int64_t e = 0; (sums.receivers || sums.bias) && e < d.rows;) {
      const int64_t receiver = tile.receivers[e];
      for (block.clear(); e < d.rows && tile.receivers[e] == receiver; ++e) block.add(d.row(e));
      if (sums.receivers) block.add_to(sums.receivers.row(receiver));
      if (sums.bias) block.add_to(sums.bias.data);
    }
    for (int64_t e = 0; (sums.senders || d_features) && e < d.rows; ++e) {
      block.load(d.row(e));
      if (sums.senders) block.add_to(sums.senders.row(senders[e] - sums.first_sender));
      for (int64_t f = 0; f < d_features.cols; ++f) d_features.row(e)[f] += block.dot(weights.row(f));
    }
  });
  if (sums.feature_weights)
    add_transposed_product(layer.features.row_range(tile.first, tile.count), d, sums.feature_weights);
}

void backward(const EdgeNetwork& network, const Csr& csr, RowRange rows, float* scratch, ConstView d_out,
              const LayerSums* sums) {
  for_each_tile(csr, rows, [&](const Tile& tile) HWY_ATTR {
    float* free = scratch;
    ConstView d = d_out;
    if (network.maximum) {
      const View spread = take_tile(free, tile, d_out.cols);
      spread_to_winners(network, csr, tile, d_out, spread);
      d = spread;
    } else {
      d = d_out.row_range(tile.first, tile.count);
    }
    for (int i = network.depth - 1; i > 0; --i) {
      add_term_gradients(network.layers[i], csr, tile, d, sums[i]);
      const EdgeLayer& earlier = network.layers[i - 1];
      const View before = earlier.kept ? earlier.kept.row_range(tile.first, tile.count)
                                       : take_tile(free, tile, earlier.width);
      if (!earlier.kept) compute_layer(earlier, csr, tile, {}, true, before);
      if (sums[i].transposed_weights_sum) add_transposed_product(d, before, sums[i].transposed_weights_sum);
      const View d_before = take_tile(free, tile, earlier.width);
      std::memset(d_before.data, 0, d_before.size() * sizeof(float));
      add_product(d, sums[i].transposed_weights, d_before);
      for_each_vector(before.size(), [=](auto lanes, int64_t k) HWY_ATTR {
        lanes.store(hn::IfThenElseZero(lanes.load(before.data + k) > zero(), lanes.load(d_before.data + k)),
                    d_before.data + k);
      });
      d = d_before;
    }
    add_term_gradients(network.layers[0], csr, tile, d, sums[0]);
  });
}

NetworkKernels network_kernels() { return {forward, backward}; }

}  // namespace
}  // namespace napgnn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace napgnn::cpu {

HWY_EXPORT(network_kernels);
NetworkKernels best_network_kernels() { return HWY_DYNAMIC_DISPATCH(network_kernels)(); }

}  // namespace napgnn::cpu
#endif
