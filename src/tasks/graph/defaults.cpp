// The numbers were chosen on validation scores; docs/training.md names the data sets.

#include "tasks/graph/defaults.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/names.hpp"
#include "core/system_memory.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/types.hpp"
#include "datasets/load/data_options.hpp"
#include "nn/aggregators.hpp"

namespace napgnn {
namespace {

constexpr int64_t kWideInput = 256;
/// With more outputs than this, the narrow model is a bottleneck.
constexpr int64_t kManyOutputs = 16;
constexpr int64_t kNodesInBatch = 4096;
constexpr int64_t kUpdates = 4000;

GraphOptions paper_defaults(const Dataset& data, Label label, bool sampled) {
  GraphOptions options = usual_graph_options();
  options.dim = label.column->encoded_width() > kManyOutputs ? 64 : 32;
  options.batch_size =
      std::clamp<int64_t>(kNodesInBatch * data.num_graphs() / std::max<int64_t>(1, data.num_nodes()), 1, 32);

  if (sampled) {
    options.dim = 64;
    options.layers = 2;
    options.dropout = has_wide_inputs(data) ? 0.5 : 0.1;
    options.lr = 0.003;
    options.batch_size = 1024;
    options.epochs =
        std::clamp<int64_t>(kUpdates / (label.column->rows() * 3 / 5 / options.batch_size + 1), 3, 100);
  } else if (data.num_graphs() > 1) {
    const int64_t batches = data.num_graphs() * 3 / 5 / options.batch_size + 1;
    options.layers = 4;
    options.lr = 0.003;
    options.epochs = std::clamp<int64_t>(kUpdates / batches, 20, 200);
  } else if (has_wide_inputs(data)) {
    options.dim = 64;
    options.layers = 2;
    options.dropout = 0.5;
    options.lr = 0.003;
    options.epochs = 100;
  } else {
    options.layers = 5;
    options.dropout = 0.1;
    options.lr = 0.01;
    options.epochs = 200;
  }
  return options;
}

/// Whether linked training nodes share their class well above chance. With few such links it leans towards
/// yes.
bool is_homophilous(const Dataset& data, const Column& label, const RowParts& rows) {
  std::vector<double> sizes(label.categories.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == kTrain) ++sizes[label.codes[row]];
  }
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.);
  const double chance = std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.) / (total * total);
  double links = 2;
  double alike = 2;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (data.src[e] == data.dst[e] || rows[data.src[e]] != kTrain || rows[data.dst[e]] != kTrain) continue;
    ++links;
    alike += label.codes[data.src[e]] == label.codes[data.dst[e]] ? 1 : 0;
  }
  return alike / links > chance + (1 - chance) / 3;
}

/// A shallow, wide model that sees few of a node's words at a time.
void smooth_few_labels(GraphOptions& options) {
  options.dim = 256;
  options.dropout = 0.7;
  options.input_dropout = 0.8;
  options.init_scale = 0.06;
  options.weight_decay = 3;
}

/// As deep and as long as about a minute allows. In a dense graph a few hops reach everything.
void go_deep(const Dataset& data, GraphOptions& options) {
  constexpr int64_t kEdgesInNode = 6;  // A node's products cost as much as so many messages.
  constexpr int64_t kWorkOfStep = 2'000'000;
  constexpr int64_t kWorkOfRun = 1'000'000'000;
  constexpr int64_t kDenseDegree = 16;
  const int64_t messages = 2 * data.num_edges() + data.num_nodes();
  const int64_t work = messages + kEdgesInNode * data.num_nodes();
  options.layers =
      messages > 2 * kDenseDegree * data.num_nodes() ? 4 : std::clamp<int64_t>(kWorkOfStep / work, 4, 12);
  options.epochs = std::clamp<int64_t>(kWorkOfRun / (work * options.layers), 200, 500);
  options.heads = 2;
  options.dropout = 0.15;
  options.lr = 0.015;
}

void make_plain(const Dataset& data, bool smooths, bool has_many_labels, GraphOptions& options) {
  constexpr int64_t kSmallGraph = 200;  // Random walks cost up to the square of a graph's size.
  options.block = "plain";
  options.epsilon = 1;  // Weights then grow with the logits' spread, and are not noise while that is small.
  if (smooths) return smooth_few_labels(options);
  options.norm = "batch";
  options.skip = "learned";
  if (data.num_graphs() == 1) return has_many_labels ? go_deep(data, options) : void();
  options.dim = 64;
  options.dropout = 0.1;
  options.epochs = std::min<int64_t>(200, options.epochs * 3 / 2);
  const bool all_small = std::ranges::adjacent_find(data.node_offsets, [](int64_t a, int64_t b) {
                           return b - a > kSmallGraph;
                         }) == data.node_offsets.end();
  options.walk_steps = all_small ? 16 : 0;
}

/// Whether the labelled edges run between two types of node, as ratings do.
bool joins_two_types(const Dataset& data, const Column& label) {
  const Column* const types = find_types(data.node_columns);
  return types != nullptr && std::ranges::all_of(labelled_rows(label), [&](int64_t e) {
           return types->codes[data.src[e]] != types->codes[data.dst[e]];
         });
}

void fit_to_edge_labels(bool learns_rows, GraphOptions& options) {
  options.dim = 32;
  options.norm = learns_rows ? "none" : "layer";
  options.skip = "identity";
  options.layers = learns_rows ? 1 : 2;
  options.dropout = learns_rows ? 0.2 : 0.1;
  options.lr = learns_rows ? 0.02 : 0.01;
  options.epochs = learns_rows ? 80 : 150;
}

/// Whether the labelled nodes of a typed graph have no inputs but their learned rows.
bool is_featureless(const Dataset& data, const Column& label) {
  const Column* const types = find_types(data.node_columns);
  const std::vector<std::string> labelled = owning_types(label, types);
  return is_typed(data) && std::ranges::none_of(data.node_columns, [&](const Column& column) {
           if (column.role != Role::kFeature) return false;
           const std::vector<std::string> owners = owning_types(column, types);
           return owners.empty() || labelled.empty() ||
                  std::ranges::find_first_of(owners, labelled) != owners.end();
         });
}

/// With a skip, such a node's own row would learn its label by heart.
void fit_to_learned_rows(bool has_many_labels, GraphOptions& options) {
  options.dim = 32;
  options.norm = "layer";
  options.skip = "none";
  options.layers = 2;
  options.dropout = 0;
  options.lr = 0.02;
  options.epochs = has_many_labels ? 100 : 40;
}

}  // namespace

GraphOptions usual_graph_options() {
  GraphOptions options;
  options.schedule = "cosine";
  options.warmup = 0.05;
  options.clip = 1;
  return options;
}

bool has_wide_inputs(const Dataset& data) {
  int64_t width = 0;
  for (const Column& column : data.node_columns)
    width += column.role == Role::kFeature ? column.encoded_width() : 0;
  return width >= kWideInput;
}

bool needs_paper_block(const GraphOptions& asked) {
  return asked.global || !find_named(aggregators(), "aggregator", asked.aggregator).make_layer;
}

GraphOptions graph_defaults(const Dataset& data, Label label, const RowParts& rows, const Options& given) {
  constexpr int64_t kFewInClass = 100;
  constexpr int64_t kManyGraphs = 2000;
  constexpr int64_t kManyNodes = 2500;
  const GraphOptions asked = with_options(GraphOptions(), given);
  GraphOptions options = paper_defaults(data, label, asked.fanout > 0);
  if (is_typed(data) && data.num_graphs() == 1 && label.level != Level::kGraph)
    options.learned_rows = "featureless";
  if (label.level == Level::kEdge && data.num_graphs() == 1 && joins_two_types(data, *label.column))
    options.learned_rows = "all";
  const int64_t labels = std::ranges::count(rows, std::optional(kTrain));
  const bool whole_graph = data.num_graphs() == 1 && asked.fanout == 0 && label.level == Level::kNode;
  const bool wide = has_wide_inputs(data);
  const bool smooths = whole_graph && wide && label.column->categorical &&
                       labels < kFewInClass * label.column->encoded_width() &&
                       is_homophilous(data, *label.column, rows);
  const bool has_many_labels =
      whole_graph ? !wide && labels >= kManyNodes : label.level == Level::kGraph && labels >= kManyGraphs;
  const bool whole_edges = data.num_graphs() == 1 && asked.fanout == 0 && label.level == Level::kEdge;
  const bool featureless = whole_graph && is_featureless(data, *label.column);
  const bool needs_paper = needs_paper_block(asked) || plan_version_of(data.settings) == 1;
  const bool plain = given.contains("block")
                         ? asked.block == "plain"
                         : given.contains("norm") || given.contains("skip") ||
                               (!needs_paper && (smooths || has_many_labels || whole_edges || featureless));
  if (plain) make_plain(data, smooths, whole_graph && has_many_labels, options);
  if (plain && whole_edges) fit_to_edge_labels(options.learned_rows == "all", options);
  if (plain && featureless) fit_to_learned_rows(has_many_labels, options);
  return options;
}

Options varied_graph_options(const Options& in_force, Random& random) {
  const GraphOptions now = with_options(GraphOptions(), in_force);
  Options drawn = {{"block", now.block}};
  // About half of the options stay, since the defaults are seldom far off.
  const auto draw = [&](const char* name, const auto& values) {
    const auto& value = *(values.begin() + random.below(std::ssize(values)));
    drawn[name] = random.below(2) == 0 ? concat(value) : in_force.at(name);
  };
  draw("aggregator", std::array{"softmax", "sage", "gcn", "sum", "max", "gin"});
  draw("lr", std::array{now.lr / 3, now.lr * 3});
  draw("dim", std::array{std::max(now.heads, now.dim / 2 / now.heads * now.heads), now.dim * 2});
  draw("layers", std::array{std::max<int64_t>(1, now.layers / 2), now.layers + 1, now.layers * 3 / 2 + 1});
  draw("dropout", std::array{0., 0.1, 0.2, 0.4, 0.6});
  draw("input_dropout", std::array{0., now.input_dropout / 2, (1 + 4 * now.input_dropout) / 5});
  draw("weight_decay", std::array{now.weight_decay / 5, now.weight_decay > 0 ? now.weight_decay * 3 : 0.01});
  if (!in_force.contains("decoder")) draw("head", std::array{"linear", "mlp"});
  if (now.block != "plain") return drawn;
  draw("norm", std::array{"none", "layer", "batch"});
  draw("skip", std::array{"none", "identity", "learned"});
  return drawn;
}

void check_step_fits(const Dataset& data, Level level, const GraphOptions& options, bool direction_inputs) {
  const auto all_nodes = static_cast<double>(data.num_nodes());
  // At the least: a directed file may or may not list the reverses itself.
  const double degree =
      static_cast<double>(data.num_edges()) * (data.directed && !direction_inputs ? 1 : 2) / all_nodes + 1;
  const Aggregator& aggregator = find_named(aggregators(), "aggregator", options.aggregator);
  // In one graph, edges with equal inputs share a row.
  const bool differ = std::ranges::any_of(data.edge_columns, [&](const Column& column) {
    return is_input(column) && (!column.categorical || data.num_graphs() > 1);
  });
  const bool by_edge = differ || (direction_inputs && data.num_graphs() > 1) || aggregator.holds_edge_rows;
  constexpr double kRowsPerNode = 11;  // That a block keeps for the backward pass.
  constexpr double kIndexFloats = 6;   // An edge, in the graph and its transpose.
  const double edge_floats =
      (by_edge ? options.dim : 0) + (aggregator.holds_edge_weights ? options.heads : 0);

  const bool sampled = options.fanout > 0;
  const double edges_each = sampled ? std::min<double>(degree, options.fanout) : degree;
  double nodes = std::min(all_nodes, options.batch_size * (sampled ? 1 : all_nodes / data.num_graphs()));
  double floats = sampled ? 0 : nodes * degree * kIndexFloats;
  for (int64_t layer = 0; layer < options.layers; ++layer) {
    floats +=
        nodes * (kRowsPerNode * options.dim + edges_each * (edge_floats + (sampled ? kIndexFloats : 0)));
    if (sampled) nodes = all_nodes * -std::expm1(-nodes * (1 + edges_each) / all_nodes);
  }
  floats += nodes * 6 * options.dim + 2 * degree * all_nodes;
  if (floats * sizeof(float) <= system_memory()) return;
  const bool many = data.num_graphs() > 1 && options.batch_size > 1;
  fail("out of memory", "a training step on ", data.source, " takes at least ",
       bytes_text(floats * sizeof(float)), ", and there is ", bytes_text(system_memory()), "; ",
       sampled                  ? "reduce --fanout, --batch-size or --layers"
       : many                   ? "reduce --batch-size"
       : level != Level::kGraph ? "--fanout 10 trains on sampled neighbourhoods instead"
                                : "reduce --dim or --layers");
}

}  // namespace napgnn
