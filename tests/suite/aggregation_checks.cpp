// Every aggregation against the reference, over awkward graphs, widths and optional arguments.

#include "ops/attention.hpp"
#include "ops/pairs.hpp"
#include "ops/pooling.hpp"
#include "suite/compare.hpp"
#include "suite/reference.hpp"
#include "suite/suite.hpp"

namespace napgnn::test {
namespace {

enum class Entry { kNodes, kPacked, kSegments };

struct Case {
  EdgeList edges;
  int64_t heads, head_width;
  Entry entry;
  bool features, weights;
  int64_t types = 0;  ///< If above 0, the features have a row for each type. The last has no edges.

  int64_t feature_rows() const { return types > 0 ? types : edges.size(); }
  int32_t type_of(int64_t edge) const { return static_cast<int32_t>(random_word(1, edge) % (types - 1)); }

  EdgeData edge_data(const Graph& graph, const Tensor& rows, const Tensor& factors = {}) const {
    if (types == 0) return {rows, factors};
    std::vector<int32_t> of_edges(edges.size());
    for (int64_t e = 0; e < edges.size(); ++e) of_edges[e] = type_of(e);
    return {rows, factors, EdgeTypes(graph, types, of_edges, edges.src, edges.dst)};
  }

  /// nodes[sender] + the edge's features
  Matrix messages(const Matrix& nodes, const Matrix& rows) const {
    if (types == 0) return reference::at_senders(edges, nodes, rows);
    return reference::at_senders(edges, nodes, tabulate(edges.size(), rows.cols, [&](int64_t e, int64_t c) {
                                   return rows(type_of(e), c);
                                 }));
  }

  int64_t width() const { return heads * head_width; }
  std::string name() const {
    return concat(edges.name, ", ", heads, " heads of ", head_width, ", entry ", static_cast<int>(entry),
                  features ? ", features" : "", weights ? ", weights" : "", types > 0 ? ", types" : "");
  }
};

std::vector<Case> cases() {
  std::vector<Case> all;
  // Heads narrower than, as wide as, and wider than a vector or a warp, and some that fit neither.
  const std::vector<std::pair<int64_t, int64_t>> shapes = {{1, 1},  {4, 1},  {8, 2},   {3, 5},  {4, 4},
                                                           {4, 8},  {1, 17}, {2, 16},  {4, 32}, {2, 33},
                                                           {5, 64}, {20, 3}, {1, 257}, {36, 4}};
  for (const auto& [heads, head_width] : shapes) {
    const EdgeList edges = random_edges(7, 7, 45, heads + head_width);
    all.push_back({edges, heads, head_width, Entry::kPacked, false, false});
    all.push_back({edges, heads, head_width, heads % 2 == 0 ? Entry::kNodes : Entry::kSegments, true, true});
  }
  for (const EdgeList& edges : awkward_graphs()) {
    all.push_back({edges, 4, 4, Entry::kNodes, false, false});
    all.push_back({edges, 2, 3, Entry::kNodes, true, true});
    all.push_back({edges, 1, 5, Entry::kSegments, true, false});
  }
  all.push_back({random_edges(8, 6, 50, 5), 2, 4, Entry::kNodes, true, false});
  all.push_back({random_edges(6, 8, 50, 6), 2, 4, Entry::kNodes, false, true});
  all.push_back({random_edges(8, 6, 50, 7), 4, 4, Entry::kNodes, true, false, 4});
  all.push_back({random_edges(7, 7, 45, 8), 3, 5, Entry::kPacked, true, true, 6});
  all.push_back({random_edges(6, 6, 30, 9), 1, 133, Entry::kNodes, true, true, 3});
  all.push_back({hub_edges(12, 1100, 9), 2, 2, Entry::kNodes, true, false, 3});
  return all;
}

/// Adds graphs of a high mean degree, at which max and min remember their winners.
std::vector<Case> pooling_cases() {
  std::vector<Case> all = cases();
  all.push_back({random_edges(30, 4, 80, 8), 1, 85, Entry::kNodes, false, false});
  all.push_back({hub_edges(12, 2100, 9), 1, 5, Entry::kNodes, false, false});
  return all;
}

Graph graph_of(Backend& backend, const Case& c) {
  return c.entry == Entry::kSegments ? Graph::segments(backend, c.edges.num_receivers, c.edges.dst)
                                     : c.edges.on(backend);
}

void compare_pool(Backend& backend, Reducer reducer, const Case& c, bool with_ties) {
  Random random(c.width());
  const auto draw = [&](bool present, int64_t rows, int64_t cols) {
    if (!present) return Input();
    return with_ties ? grid_input(random, rows, cols) : normal_input(random, rows, cols);
  };
  const bool segments = c.entry == Entry::kSegments;
  const Graph graph = graph_of(backend, c);
  compare(backend, {.name = c.name(),
                    .inputs = {draw(!segments, c.edges.num_senders, c.width()),
                               draw(c.features, c.feature_rows(), c.width()),
                               constant(draw(c.weights, c.edges.size(), 1))},
                    .operation =
                        [&](const Tensors& in) {
                          return segments ? segment_pool(graph, reducer, in[1], in[2])
                                          : pool(graph, reducer, in[0], c.edge_data(graph, in[1], in[2]));
                        },
                    .reference =
                        [&](const Matrices& in) {
                          const Matrix messages = segments ? in[1] : c.messages(in[0], in[1]);
                          return reference::segment_pool(c.edges, reducer,
                                                         reference::weighted(messages, in[2]));
                        },
                    .smooth = !with_ties});
}

void compare_attention(Backend& backend, Weighting weighting, const Case& c) {
  enum Argument { kQ, kK, kV, kQkv, kLogits, kFeatures, kWeights, kGain, kBias };
  // Large enough to matter, so that leaving it out would show, and so that no row is ill-conditioned.
  constexpr float kEpsilon = 0.01F;
  Random random(c.width());
  const auto draw = [&](bool present, int64_t rows, int64_t cols) {
    return present ? normal_input(random, rows, cols) : Input();
  };
  const int64_t width = c.width();
  const bool nodes = c.entry == Entry::kNodes;
  const bool affine = traits_of(weighting).has_affine && c.heads != 3;
  const Graph graph = graph_of(backend, c);

  const auto operation = [&](const Tensors& in) {
    const AttentionOptions options = {
        .weighting = weighting, .heads = c.heads, .epsilon = kEpsilon, .gain = in[kGain], .bias = in[kBias]};
    if (nodes)
      return attention(graph, in[kQ], in[kK], in[kV], options,
                       c.edge_data(graph, in[kFeatures], in[kWeights]));
    if (in[kQkv])
      return packed_attention(graph, in[kQkv], options, c.edge_data(graph, in[kFeatures], in[kWeights]));
    return segment_attention(graph, in[kLogits], in[kFeatures], options, in[kWeights]);
  };
  const auto plain = [&](const Matrices& in) {
    const auto part = [&](Argument which) {
      return nodes ? in[which] : reference::columns(in[kQkv], which * width, width);
    };
    const auto per_edge = [&](Argument which) { return c.messages(part(which), in[kFeatures]); };
    const Matrix logits =
        in[kLogits] ? in[kLogits] : reference::logits(c.edges, part(kQ), per_edge(kK), c.heads);
    const Matrix messages = reference::weighted(in[kLogits] ? in[kFeatures] : per_edge(kV), in[kWeights]);
    return reference::segment_attention(c.edges, weighting, logits, messages, in[kGain], in[kBias], kEpsilon);
  };
  compare(backend, {c.name(),
                    {draw(nodes, c.edges.num_receivers, width), draw(nodes, c.edges.num_senders, width),
                     draw(nodes, c.edges.num_senders, width),
                     draw(c.entry == Entry::kPacked, c.edges.num_senders, 3 * width),
                     draw(c.entry == Entry::kSegments, c.edges.size(), c.heads),
                     draw(c.features, c.feature_rows(), width), constant(draw(c.weights, c.edges.size(), 1)),
                     draw(affine, 1, c.heads), draw(affine, 1, c.heads)},
                    operation,
                    plain});
}

Matrix at_receivers(const EdgeList& edges, const Matrix& x) {
  return tabulate(edges.size(), x.cols, [&](int64_t e, int64_t c) { return x(edges.dst[e], c); });
}

void compare_variance(Backend& backend, const Case& c) {
  Random random(c.width());
  const Graph graph = c.edges.on(backend);
  const auto operation = [&](const Tensors& in) {
    return pool_variance(graph, in[0], c.edge_data(graph, in[1], in[2]),
                         pool(graph, Reducer::kMean, in[0], c.edge_data(graph, in[1], in[2])));
  };
  const auto plain = [&](const Matrices& in) {
    Matrix squares = reference::weighted(c.messages(in[0], in[1]), in[2]);
    const Matrix means = at_receivers(c.edges, reference::segment_pool(c.edges, Reducer::kMean, squares));
    for (size_t i = 0; i < means.values.size(); ++i) squares.values[i] = squares.values[i] - means.values[i];
    return reference::segment_pool(c.edges, Reducer::kMean, reference::multiply(squares, squares));
  };
  compare(backend, {c.name(),
                    {normal_input(random, c.edges.num_senders, c.width()),
                     c.features ? normal_input(random, c.feature_rows(), c.width()) : Input(),
                     constant(c.weights ? normal_input(random, c.edges.size(), 1) : Input())},
                    operation,
                    plain});
}

void compare_gatv2(Backend& backend, const Case& c) {
  enum Argument { kReceivers, kSenders, kFeatures, kDirection, kWeights };
  Random random(c.width());
  const Graph graph = c.edges.on(backend);
  const auto operation = [&](const Tensors& in) {
    const Tensor logits = pair_logits(graph, in[kReceivers], in[kSenders], c.edge_data(graph, in[kFeatures]),
                                      in[kDirection], c.heads);
    return attention_with_logits(graph, logits, in[kSenders],
                                 {.weighting = Weighting::kSoftmax, .heads = c.heads}, in[kWeights]);
  };
  const auto plain = [&](const Matrices& in) {
    Matrix pairs =
        reference::add(at_receivers(c.edges, in[kReceivers]), c.messages(in[kSenders], in[kFeatures]));
    for (Real& value : pairs.values) value = value.value < 0 ? value * 0.2 : value;
    const Matrix directions = tabulate(c.edges.num_receivers, c.width(),
                                       [&](int64_t, int64_t column) { return in[kDirection](0, column); });
    const Matrix values = reference::weighted(reference::at_senders(c.edges, in[kSenders], {}), in[kWeights]);
    return reference::segment_attention(c.edges, Weighting::kSoftmax,
                                        reference::logits(c.edges, directions, pairs, c.heads), values, {},
                                        {}, 0);
  };
  // The pairs lie between the multiples of 1/4, clear of the kink.
  Input receivers = grid_input(random, c.edges.num_receivers, c.width());
  for (float& value : receivers.values) value += 0.125F;
  compare(backend, {c.name(),
                    {receivers, grid_input(random, c.edges.num_senders, c.width()),
                     c.features ? grid_input(random, c.feature_rows(), c.width()) : Input(),
                     normal_input(random, 1, c.width()),
                     constant(c.weights ? normal_input(random, c.edges.size(), 1) : Input())},
                    operation,
                    plain});
}

}  // namespace

void check_aggregations(Backend& backend, const EdgeList& edges, int64_t heads, int64_t head_width,
                        bool edge_data) {
  const Case c = {edges, heads, head_width, Entry::kNodes, edge_data, edge_data};
  compare_pool(backend, Reducer::kMean, c, false);
  compare_pool(backend, Reducer::kMax, c, true);
  compare_attention(backend, Weighting::kNap, c);
}

void add_aggregation_checks(Suite& suite) {
  const std::vector<std::pair<std::string, Reducer>> reducers = {
      {"sum", Reducer::kSum}, {"mean", Reducer::kMean}, {"max", Reducer::kMax}, {"min", Reducer::kMin}};
  for (const auto& named : reducers) {
    suite.push_back(
        {"pool " + named.first, [reducer = named.second](Backend& backend) {
           for (const Case& c : pooling_cases()) {
             // Rounding could pick another winner than float64 does, so max and min get exact
             // inputs.
             const bool exact = reducer == Reducer::kMax || reducer == Reducer::kMin;
             compare_pool(backend, reducer, c, exact);
           }
           compare_pool(backend, reducer, {random_edges(9, 9, 30, 7), 3, 7, Entry::kNodes, true, true},
                        false);
           compare_pool(backend, reducer, {star_edges(2100), 1, 3, Entry::kNodes, false, false}, false);
         }});
  }
  for (const auto& [name, check] :
       {std::pair("variance", &compare_variance), std::pair("gatv2", &compare_gatv2)}) {
    suite.push_back({name, [check = check](Backend& backend) {
                       for (const Case& c : cases()) check(backend, c);
                     }});
  }
  for (const WeightingTraits& traits : kWeightings) {
    suite.push_back({concat("attention ", traits.name), [weighting = traits.id](Backend& backend) {
                       for (const Case& c : cases()) compare_attention(backend, weighting, c);
                     }});
  }
}

}  // namespace napgnn::test
