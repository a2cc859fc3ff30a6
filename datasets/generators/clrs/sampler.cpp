#include "datasets/generators/clrs/sampler.hpp"

#include <cmath>

namespace napgnn::clrs {
namespace {

Square<int> coin_matrix(Draws& random, int n, double probability) {
  return {n, random.coins(int64_t{n} * n, probability)};
}

Square<double> uniform_matrix(Draws& random, int n) { return {n, random.uniforms(int64_t{n} * n)}; }

Square<double> renumbered(Draws& random, const Square<int>& edges) {
  const std::vector<int> old_node = random.permutation(edges.n);
  Square<double> result(edges.n);
  for (int i = 0; i < edges.n; ++i) {
    for (int j = 0; j < edges.n; ++j) result(i, j) = edges(old_node[i], old_node[j]);
  }
  return result;
}

}  // namespace

double symmetric_weight(double forward, double backward) { return std::sqrt(forward * backward + 0.001); }

std::vector<int> Sampler::integers(int count, int bound) {
  std::vector<int> values(count);
  for (int& value : values) value = random.below(bound);
  return values;
}

Adjacency Sampler::directed() {
  if (given) return given->graph(GraphShape::kDirected, false);
  const Square<int> edges = coin_matrix(random, size, pick(options.edge_probabilities));
  return Adjacency(Square<double>(size, {edges.cells.begin(), edges.cells.end()}));
}

Adjacency Sampler::undirected(bool weighted, GraphShape shape) {
  if (given) return given->graph(shape, weighted);
  const Square<int> halves = coin_matrix(random, size, pick(options.edge_probabilities));
  const Square<double> draws = uniform_matrix(random, weighted ? size : 0);
  Square<double> weights(size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) {
      if (halves(i, j) * halves(j, i) == 0) continue;
      weights(i, j) = weights(j, i) = weighted ? stored(symmetric_weight(draws(i, j), draws(j, i))) : 1;
    }
  }
  return Adjacency(weights);
}

Adjacency Sampler::acyclic(bool weighted) {
  if (given) return given->graph(GraphShape::kAcyclic, weighted);
  Square<int> edges = coin_matrix(random, size, pick(options.edge_probabilities));
  for (int i = 0; i < size; ++i) std::fill_n(&edges(i, 0), i + 1, 0);
  Square<double> weights = renumbered(random, edges);
  if (weighted) {
    for (double& weight : weights.cells) weight *= random.uniform();
  }
  return Adjacency(weights);
}

Adjacency Sampler::communities() {
  if (given) return given->graph(GraphShape::kDirected, false);
  constexpr int kBlocks = 4;
  constexpr double kFlipProbability = 0.01;
  const double probability = pick(options.edge_probabilities);
  const int width = size / kBlocks;
  Square<int> edges(size);
  for (int block = 0; block < kBlocks; ++block) {
    const int first = block * width;
    const Square<int> inner = coin_matrix(random, block + 1 < kBlocks ? width : size - first, probability);
    for (int i = 0; i < inner.n; ++i) std::copy_n(&inner(i, 0), inner.n, &edges(first + i, first));
  }
  const Square<int> flips = coin_matrix(random, size, kFlipProbability);
  for (int i = 0; i < size; ++i) {
    const int block_start = std::min(i / width, kBlocks - 1) * width;
    for (int j = block_start; j < size; ++j) edges(i, j) ^= flips(i, j);
  }
  return Adjacency(renumbered(random, edges));
}

}  // namespace napgnn::clrs
