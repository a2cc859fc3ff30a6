#include "models/reasoner/graph_sample.hpp"

#include <algorithm>
#include <numeric>

#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "core/text.hpp"
#include "datasets/generators/clrs/recipe.hpp"
#include "datasets/generators/clrs/rewrites.hpp"
#include "datasets/generators/clrs/salsa_recipes.hpp"
#include "datasets/generators/clrs/sparse.hpp"

namespace napgnn {
namespace {

using clrs::Adjacency;
using clrs::GraphShape;
using reasoning::Config;
using reasoning::Signature;

constexpr double kBytesPerPair = 400;  // The sample, the layout, the channels and the triplets.

void check_pairs_fit(const Dataset& data) {
  const double bytes = kBytesPerPair * std::pow(data.num_nodes(), 2);
  if (bytes > system_memory()) {
    fail(data.source, "all pairs of its ", data.num_nodes(), " nodes would take about ", bytes_text(bytes),
         ", and there is ", bytes_text(system_memory()),
         "; a discrete model, or one trained on salsa: data, needs only the edges");
  }
}

Samples run_recipe(const clrs::Recipe& recipe, const Signature& algorithm, const Config& config,
                   int64_t num_nodes, const clrs::GivenGraph& given) {
  Samples set = {recipe.name, recipe.name};
  clrs::Recorder recorder(recipe.name, set.probes, {.every_frame = false, .most_bytes = system_memory()});
  Draws random(0);
  const clrs::SamplerOptions options = {.single_precision = true};
  clrs::Sampler sampler = {random, static_cast<int>(num_nodes), options, &given};
  recipe.run(recorder, sampler);
  set.samples.push_back(recorder.finish());
  clrs::conform(set, algorithm.probes, config.sparse);
  return set;
}

/// Null unless it is a graph algorithm of the benchmarks, in its probes as well as its name.
const clrs::Recipe* graph_recipe(const Signature& algorithm, const Config& config) {
  const bool dense_probes = !config.sparse || find_probe(algorithm.probes, "adj") >= 0;
  static const std::vector<clrs::Recipe> sparse_recipes = salsa::recipes_on(nullptr);
  const clrs::GivenGraph one_node = {[](GraphShape, bool) { return Adjacency::of_arcs(1, {}); },
                                     [] { return 0; }};
  for (const clrs::Recipe& recipe : dense_probes ? clrs::recipes() : sparse_recipes) {
    if (recipe.name == algorithm.name && (recipe.sparse || recipe.edge_probability > 0) &&
        same_probes(run_recipe(recipe, algorithm, config, 1, one_node).probes, algorithm.probes))
      return &recipe;
  }
  return nullptr;
}

/// A network has seen weights of at most 1.
Adjacency within_one(const Adjacency& graph, const Notify& notify) {
  double largest = 1;
  for (const clrs::Arc& arc : graph.arcs()) largest = std::max(largest, arc.weight);
  if (largest > 1)
    notify(concat("the weights are divided by ", largest, ", since those of training are at most 1"));
  std::vector<clrs::Edge> arcs;
  for (int u = 0; u < graph.num_nodes(); ++u) {
    for (const auto& [v, weight] : graph.from(u)) arcs.push_back({u, v, weight / largest});
  }
  return Adjacency::of_arcs(graph.num_nodes(), arcs);
}

std::vector<bool> missing_cells(const Sample& sample, const Adjacency& graph) {
  std::vector<bool> missing(sample.num_edges());
  for (int u = 0; u < sample.num_nodes; ++u) {
    for (int64_t cell = sample.offsets[u]; cell < sample.offsets[u + 1]; ++cell)
      missing[cell] = graph.find(u, sample.neighbors[cell]) == nullptr;
  }
  return missing;
}

/// Hands out the source, and checks afterwards that one which was given was wanted.
class Source {
 public:
  Source(const Signature& algorithm, std::optional<int64_t> node) : algorithm_(algorithm.name), node_(node) {}

  int take() {
    if (!node_) fail_usage(algorithm_, " starts from a node: give its name with --source");
    taken_ = true;
    return static_cast<int>(*node_);
  }
  int finish() const {
    if (node_ && !taken_) fail_usage("--source does not apply: ", algorithm_, " has none");
    return static_cast<int>(node_.value_or(-1));
  }

 private:
  std::string algorithm_;
  std::optional<int64_t> node_;
  bool taken_ = false;
};

GraphProblem benchmark_problem(const clrs::Recipe& recipe, const Signature& algorithm, const Config& config,
                               const Dataset& data, Source source, const Notify& notify) {
  if (!recipe.sparse) check_pairs_fit(data);
  const bool discrete = config.kind().is_discrete();
  std::optional<Adjacency> graph;
  int64_t one_way = 0;
  const auto edges = [&](GraphShape shape, bool weighted) {
    graph = edges_of(data, shape,
                     !weighted  ? Weights::kNone
                     : discrete ? Weights::kNotNegative
                                : Weights::kPositive,
                     notify);
    if (shape == GraphShape::kEither && data.directed) one_way = count_one_way(*graph);
    return weighted && !discrete ? within_one(*graph, notify) : *graph;
  };
  Sample sample = std::move(
      run_recipe(recipe, algorithm, config, data.num_nodes(), {edges, [&] { return source.take(); }})
          .samples.front());
  if (one_way > 0) {
    notify(concat(data.source, " has ", counted(one_way, "one-way edge"),
                  ", which the true answer follows forwards only",
                  discrete ? ", as the model does" : ", and this model was trained on none",
                  "; --undirected counts each both ways"));
  }
  std::vector<bool> missing =
      one_way > 0 && sample.sparse() ? missing_cells(sample, *graph) : std::vector<bool>();
  return {{std::move(sample), std::move(missing)}, Judged{std::move(graph.value()), source.finish()}};
}

/// Null if there is none of that name.
const Column* column_for(const Probe& probe, const Dataset& data) {
  const std::vector<Column>& columns = probe.location == Location::kNode   ? data.node_columns
                                       : probe.location == Location::kEdge ? data.edge_columns
                                                                           : data.graph_columns;
  const auto column = std::ranges::find(columns, probe.name, &Column::name);
  if (column == columns.end() || is_pointer(probe) || probe.type == ProbeType::kMaskOne) return nullptr;
  if (column->categorical || column->width != 1)
    fail(data.source, "the input '", probe.name, "' needs one number in each row of that column");
  return &*column;
}

void fill_from(const Column& column, const Probe& probe, const Dataset& data, std::vector<float>& cells) {
  std::vector<float> numbers(column.rows());
  column.read_rows(0, column.rows(), numbers.data());
  if (probe.location != Location::kEdge) return cells.swap(numbers);
  std::vector<bool> filled(cells.size());
  const auto put = [&](int64_t from, int64_t to, float value) {  // Of parallel edges the least stays.
    const int64_t cell = from * data.num_nodes() + to;
    if (!filled[cell] || !(cells[cell] <= value)) cells[cell] = value;
    filled[cell] = true;
  };
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    put(data.src[e], data.dst[e], numbers[e]);
    if (!data.directed) put(data.dst[e], data.src[e], numbers[e]);
  }
}

GraphProblem own_problem(const Signature& algorithm, const Config& config, const Dataset& data, Source source,
                         const Notify& notify) {
  const std::vector<Probe>& probes = algorithm.probes;
  check_pairs_fit(data);
  Sample sample = blank_sample(probes, data.num_nodes());
  std::vector<ProbeKind> stood_in;  // The graph itself can stand for one input of each kind.
  for (size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    if (probe.stage == Stage::kHint && config.hints == "encoded_decoded") {
      fail_usage(algorithm.name,
                 " reads the first frame of its hints, which a graph file does not give; "
                 "train it with --processor witness, or predict on samples");
    }
    if (probe.stage != Stage::kInput) continue;
    const bool is_first = std::ranges::find(stood_in, ProbeKind(probe)) == stood_in.end();
    if (const Column* column = column_for(probe, data)) {
      fill_from(*column, probe, data, sample.values[i]);
    } else if (is_first && kOneNode == probe) {
      sample.values[i] = {static_cast<float>(source.take())};
      stood_in.push_back(probe);
    } else if (is_first && (kEdgeScalar == probe || kEdgeMask == probe)) {
      const std::vector<double> cells =
          edges_of(data, GraphShape::kEither, kEdgeMask == probe ? Weights::kNone : Weights::kNotZero, notify)
              .weights()
              .cells;
      sample.values[i].assign(cells.begin(), cells.end());
      stood_in.push_back(probe);
    } else if (probe.name != "pos") {
      fail_usage(algorithm.name, " cannot run on a graph file that has no ", name_of(probe.location),
                 " column '", probe.name, "', which is one of its inputs");
    }
    check_sample(data.source, {probe},
                 {.num_nodes = sample.num_nodes, .length = 1, .values = {sample.values[i]}});
  }
  source.finish();
  if (config.sparse) clrs::make_sparse(algorithm.name, probes, sample);
  return {{std::move(sample)}};
}

}  // namespace

GraphProblem problem_on_graph(const Signature& algorithm, const Config& config, const Dataset& data,
                              std::optional<int64_t> source, const Notify& notify) {
  if (data.num_graphs() != 1)
    fail(data.source, "it holds ", data.num_graphs(), " graphs; a reasoner runs on one");
  if (data.num_nodes() < 1 || data.num_nodes() >= kMostSampleNodes)
    fail(data.source, "it has ", data.num_nodes(), " nodes; expected 1 to ", kMostSampleNodes - 1);
  if (source && (*source < 0 || *source >= data.num_nodes()))
    fail_usage("the source is node ", *source, "; expected 0 to ", data.num_nodes() - 1);
  const clrs::Recipe* const recipe = graph_recipe(algorithm, config);
  return recipe != nullptr ? benchmark_problem(*recipe, algorithm, config, data, {algorithm, source}, notify)
                           : own_problem(algorithm, config, data, {algorithm, source}, notify);
}

Sample blank_sample(const std::vector<Probe>& probes, int64_t num_nodes) {
  if (num_nodes < 1 || kBytesPerPair * std::pow(num_nodes, 2) > system_memory())
    fail_usage("start_blank: ", num_nodes,
               " nodes; expected at least 1, and few enough for all pairs to fit in memory");
  Sample sample = {.num_nodes = num_nodes, .length = 1};
  for (const Probe& probe : probes) {
    std::vector<float>& values = sample.values.emplace_back(sample.cells(probe));
    if (probe.location == Location::kNode && is_pointer(probe)) std::iota(values.begin(), values.end(), 0.F);
    if (kNodeScalar == probe && probe.name == "pos") values = default_positions(num_nodes);
  }
  return sample;
}

}  // namespace napgnn
