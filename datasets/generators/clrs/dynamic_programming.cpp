// Tables over the intervals of a sequence. The longest common subsequence is with the strings.

#include <array>

#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

/// Every frame is one sweep over the whole table, which reads the costs of the sweep before.
void matrix_chain_order(Trace& trace, Sampler& draw) {
  const int n = draw.size;
  const std::vector<double> p = draw.keys();
  trace.start(n);
  trace.input("p", kNodeScalar, p, "the dimensions: matrix i is p[i - 1] by p[i]");
  const std::vector<int> pred = chain(n);
  Square<double> cost(n);
  Square<int> split(n);
  Square<int> known(n);
  trace.hint("pred_h", kNodePointer, &pred, kChainMeaning);
  trace.hint("m", kEdgeScalar, &cost.cells, "the least cost so far of multiplying matrices i to j");
  trace.hint("s_h", kEdgePointer, &split.cells, "the split that gives that cost");
  trace.hint("msk", kEdgeMask, &known.cells, "the cells that have a cost");

  for (int i = 1; i < n; ++i) known(i, i) = 1;
  // A sweep joins two known chains, so the longest known chain doubles each time.
  for (int longest = 1;; longest = std::min(2 * longest, n)) {
    trace.frame();
    const Square<double> before = cost;
    for (int i = 1; i < n; ++i) {
      for (int j = i + 1; j < n; ++j) {
        for (int k = std::max(i, j - longest); k < std::min(j, i + longest); ++k) {
          const double joined = (before(i, k) + before(k + 1, j)) + (p[i - 1] * p[k]) * p[j];
          if (known(i, j) != 0 && joined >= cost(i, j)) continue;
          cost(i, j) = joined;
          split(i, j) = k;
          known(i, j) = 1;
        }
      }
    }
    if (cost.cells == before.cells) break;
  }
  trace.output("s", kEdgePointer, split.cells, "the matrix after which the product of i to j is best split");
}

/// Adds in the order that NumPy does, since the last bit of the sum reaches every probe.
double pairwise_sum(std::span<const double> terms) {
  constexpr size_t kLanes = 8;
  constexpr size_t kBlock = 128;
  if (terms.size() > kBlock) {
    const size_t half = terms.size() / 2 / kLanes * kLanes;
    return pairwise_sum(terms.first(half)) + pairwise_sum(terms.subspan(half));
  }
  const size_t whole = terms.size() / kLanes * kLanes;
  std::array<double, kLanes> lane = {};
  for (size_t i = 0; i < whole; ++i) lane[i % kLanes] += terms[i];
  const double sum =
      ((lane[0] + lane[1]) + (lane[2] + lane[3])) + ((lane[4] + lane[5]) + (lane[6] + lane[7]));
  return std::accumulate(terms.begin() + whole, terms.end(), sum);
}

void optimal_bst(Trace& trace, Sampler& draw) {
  const int keys = draw.size;
  std::vector<double> chances = draw.random.uniforms(2 * keys + 1);
  const double total = pairwise_sum(chances);
  for (double& chance : chances) chance /= total;
  std::vector<double> p(chances.begin(), chances.begin() + keys);
  p.push_back(0);
  const std::vector<double> q(chances.begin() + keys, chances.end());

  const int n = keys + 1;
  trace.start(n);
  trace.input("p", kNodeScalar, p, "the chance of a search for key i; 0 at the last node");
  trace.input("q", kNodeScalar, q, "the chance of a search that falls just before key i");
  const std::vector<int> pred = chain(n);
  Square<int> root(n);
  Square<double> cost(n);
  Square<double> weight(n);
  Square<int> known(n);
  trace.hint("pred_h", kNodePointer, &pred, kChainMeaning);
  trace.hint("root_h", kEdgePointer, &root.cells, "the best roots found so far");
  trace.hint("e", kEdgeScalar, &cost.cells, "the least expected cost of a tree on the keys i to j - 1");
  trace.hint("w", kEdgeScalar, &weight.cells, "the chance that a search enters that tree");
  trace.hint("msk", kEdgeMask, &known.cells, "the cells that have a cost");

  for (int i = 0; i < n; ++i) {
    cost(i, i) = weight(i, i) = q[i];
    known(i, i) = 1;
  }
  trace.frame();
  for (int length = 1; length <= keys; ++length) {
    for (int i = 0, j = length; j < n; ++i, ++j) {
      weight(i, j) = (weight(i, j - 1) + p[j - 1]) + q[j];
      for (int r = i; r < j; ++r) {
        const double joined = (cost(i, r) + cost(r + 1, j)) + weight(i, j);
        if (r > i && joined >= cost(i, j)) continue;
        cost(i, j) = joined;
        root(i, j) = r;
      }
      known(i, j) = 1;
    }
    trace.frame();
  }
  trace.output("root", kEdgePointer, root.cells, "the root of the best tree on the keys i to j - 1");
}

}  // namespace

std::vector<Recipe> dynamic_programming_recipes() {
  return {
      {.name = "matrix_chain_order",
       .summary = "finds the cheapest way to bracket a product of matrices",
       .run = matrix_chain_order,
       .constant_pred = true},
      {.name = "optimal_bst",
       .summary = "builds the search tree of least expected cost",
       .run = optimal_bst,
       .constant_pred = true},
  };
}

}  // namespace napgnn::clrs
