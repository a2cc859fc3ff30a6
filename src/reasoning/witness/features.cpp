#include "reasoning/witness/features.hpp"

#include <algorithm>
#include <cmath>

namespace napgnn::reasoning {
namespace {

double median_or_nan(std::vector<float> values) {
  std::erase(values, INFINITY);
  if (values.empty()) return NAN;
  std::sort(values.begin(), values.end());
  return (double{values[values.size() / 2]} + values[(values.size() - 1) / 2]) / 2;
}

/// The median over the nodes of each one's lightest edge, in either direction.
double typical_lightest(const std::vector<float>& weights, int64_t n) {
  std::vector<float> lightest(n, INFINITY);
  std::vector<float> loops(n, INFINITY);
  for (int64_t u = 0; u < n; ++u) {
    for (int64_t v = 0; v < n; ++v) {
      const float weight = std::abs(weights[u * n + v]);
      if (weight == 0) continue;
      std::vector<float>& of = u == v ? loops : lightest;
      of[u] = std::min(of[u], weight);
      of[v] = std::min(of[v], weight);
    }
  }
  for (const double median : {median_or_nan(lightest), median_or_nan(loops)}) {
    if (!std::isnan(median)) return median;
  }
  return 1;
}

/// One sample's features, a column after another.
class FeatureColumns {
 public:
  FeatureColumns(const std::vector<Probe>& probes, const Reading& reading, const Sample& sample)
      : n_(sample.num_nodes) {
    add_pairs([](int64_t u, int64_t v) { return u == v; });
    add_pairs([](int64_t u, int64_t v) { return u < v; });
    add_pairs([](int64_t u, int64_t v) { return u > v; });
    // A graph's numbering only breaks ties, but an array's says what is next to what.
    const auto is_edges = [](const Probe& probe) {
      return probe.stage == Stage::kInput && probe.location == Location::kEdge;
    };
    if (std::ranges::none_of(probes, is_edges)) {
      add_both_ways([](int64_t u, int64_t v) { return u + 1 == v; });
      if (reading.distances)
        add_pairs([](int64_t u, int64_t v) { return std::log(1.0 + static_cast<double>(std::abs(u - v))); });
    }
    add_nodes([](int64_t) { return 1; });
    for (size_t i = 0; i < probes.size(); ++i) {
      if (probes[i].stage != Stage::kInput) continue;
      if (probes[i].type == ProbeType::kScalar) {
        add_numbers(probes[i], reading.scalings[i], sample.values[i]);
      } else {
        add_choices(probes[i], sample.values[i]);
      }
    }
  }

  std::vector<float> pairs, nodes;

 private:
  template <class Of>
  void add_pairs(const Of& of) {
    pairs.resize(pairs.size() + n_ * n_);
    float* cell = &*(pairs.end() - n_ * n_);
    for (int64_t u = 0; u < n_; ++u) {
      for (int64_t v = 0; v < n_; ++v) *cell++ = static_cast<float>(of(u, v));
    }
  }

  template <class Of>
  void add_both_ways(const Of& of) {
    const size_t first = pairs.size();
    add_pairs(of);
    add_pairs([&](int64_t u, int64_t v) { return pairs[first + v * n_ + u]; });
  }

  template <class Of>
  void add_nodes(const Of& of) {
    for (int64_t u = 0; u < n_; ++u) nodes.push_back(static_cast<float>(of(u)));
  }

  void add_weights(const Scaling& scaling, const std::vector<float>& weights) {
    const auto add = [&](double unit, const auto& shape) {
      add_both_ways([&](int64_t u, int64_t v) {
        const float weight = weights[u * n_ + v];
        return weight == 0 ? 0 : shape(static_cast<float>(weight / unit));
      });
    };
    add(1, [](float) { return 1.F; });
    if (scaling.rule != Scaling::Rule::kOverLightest) return add(scaling.unit, [](float x) { return x; });
    const double unit = typical_lightest(weights, n_);
    add(unit, [](float x) { return x / (1 + std::abs(x) / 16); });
    add(unit, [](float x) { return std::clamp(std::log(std::abs(x)), -4.F, 4.F); });
    add(unit, [](float x) { return std::exp(-std::abs(x)); });
  }

  /// Beside the numbers go the bits that compare them, which mean the same at any size.
  void add_numbers(const Probe& probe, const Scaling& scaling, const std::vector<float>& values) {
    if (probe.location == Location::kEdge) return add_weights(scaling, values);
    if (scaling.rule == Scaling::Rule::kOrderOnly) return;
    std::vector<double> x(n_);
    for (int64_t u = 0; u < n_; ++u)
      x[u] = values[probe.location == Location::kNode ? u : 0] * scaling.factor(n_);
    add_nodes([&](int64_t u) { return (x[u] - scaling.shift) / scaling.unit; });
    if (probe.location == Location::kNode) {
      add_both_ways([&](int64_t u, int64_t v) { return x[u] < x[v]; });
      add_pairs([&](int64_t u, int64_t v) { return x[u] == x[v]; });
    }
    for (const std::vector<double>& y : compared_)
      add_both_ways([&](int64_t u, int64_t v) { return x[u] < y[v]; });
    compared_.push_back(std::move(x));
  }

  void add_choices(const Probe& probe, const std::vector<float>& values) {
    const auto is = [&](int64_t cell, int64_t choice) { return values[cell] == static_cast<float>(choice); };
    const bool of_graph = probe.location == Location::kGraph;
    if (probe.type == ProbeType::kMaskOne || (is_pointer(probe) && of_graph))
      return add_nodes([&](int64_t u) { return is(0, u); });
    if (is_pointer(probe)) return add_both_ways(is);
    const bool is_mask = probe.type == ProbeType::kMask;
    for (int choice = is_mask ? 1 : 0; choice < (is_mask ? 2 : probe.classes); ++choice) {
      if (probe.location == Location::kEdge) {
        add_both_ways([&](int64_t u, int64_t v) { return is(u * n_ + v, choice); });
      } else {
        add_nodes([&](int64_t u) { return is(of_graph ? 0 : u, choice); });
      }
    }
    if (probe.location == Location::kNode)
      add_pairs([&](int64_t u, int64_t v) { return values[u] == values[v]; });
  }

  int64_t n_;
  std::vector<std::vector<double>> compared_;
};

/// Returns the number of columns.
int64_t append_as_rows(const std::vector<float>& columns, int64_t rows, std::vector<float>& out) {
  const int64_t width = std::ssize(columns) / rows;
  out.resize(out.size() + columns.size());
  float* cell = &*(out.end() - std::ssize(columns));
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < width; ++column) *cell++ = columns[column * rows + row];
  }
  return width;
}

}  // namespace

Features features_of(const std::vector<Probe>& probes, const Reading& reading,
                     std::span<const Sample> samples) {
  Features features;
  for (const Sample& sample : samples) {
    const FeatureColumns columns(probes, reading, sample);
    features.pair_width = append_as_rows(columns.pairs, sample.num_edges(), features.pairs);
    features.node_width = append_as_rows(columns.nodes, sample.num_nodes, features.nodes);
  }
  return features;
}

Features feature_widths(const std::vector<Probe>& probes, const Reading& reading) {
  const Sample one_node = {.num_nodes = 1, .length = 1, .values = {probes.size(), {0.F}}};
  return features_of(probes, reading, {&one_node, 1});
}

}  // namespace napgnn::reasoning
