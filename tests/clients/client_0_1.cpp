// A program written against napgnn 0.1. Never edit it.
//
//   client_0_1 FIXTURES SCRATCH

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <cmath>
#include <cstdio>
#include <napgnn/boost_graph.hpp>
#include <napgnn/napgnn.hpp>
#include <napgnn/trace.hpp>
#include <napgnn/train.hpp>

namespace {

namespace nn = napgnn::nn;
using napgnn::Column, napgnn::Dataset, napgnn::Level, napgnn::Role;
using Floats = std::vector<float>;
using Ints = std::vector<int32_t>;
using Names = std::vector<std::string>;
using Path = std::filesystem::path;

void expect(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("expected " + what);
}

void expect_near(const Floats& actual, const Floats& expected, const std::string& what) {
  const auto near = [](float a, float b) { return std::abs(a - b) < 1e-4F; };
  expect(std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(), near), what);
}

template <class Kind, class Call>
void expect_refusal(const Call& call, const std::string& mention) {
  try {
    call();
  } catch (const Kind& error) {
    return expect(std::string(error.what()).find(mention) != std::string::npos,
                  mention + " in: " + error.what());
  }
  expect(false, "a refusal that mentions " + mention);
}

void use_data(const Path& scratch) {
  Dataset data = Dataset::of_edges(3, {0, 1}, {1, 2});
  const Floats numbers = {1, 2, 3, 4, 5, 6};
  data.directed = false;
  data.node_ids = {"a", "b", "c"};
  data.graph_ids = {"one"};
  data.node_columns = {Column::of_view("x", 2, numbers), Column::of_text("y", Role::kLabel, {"q", "", "p"}),
                       Column::of_codes("kind", Role::kAttribute, {"only"}, {0, napgnn::kMissingCode, 0})};
  data.edge_columns = {Column::of_numbers("weight", Role::kWeight, 1, {0.5, 2})};
  data.graph_columns = {Column::of_doubles("mass", Role::kFeature, 1, {0.1})};
  data.splits = {napgnn::Split{.level = Level::kNode, .train = {0}, .val = {}, .test = {2}}};
  napgnn::write_dataset(data, scratch / "data", "hdf5", [](const std::string& note) { expect(false, note); });

  const Dataset back =
      napgnn::read_dataset(scratch / "data", {{"from", "hdf5"}, {"drop_loops", "true"}}, napgnn::Notify());
  expect(back.num_graphs() == 1 && back.num_nodes() == 3 && back.num_edges() == 2 && !back.directed,
         "the counts");
  expect(back.src == data.src && back.dst == data.dst && back.node_offsets == data.node_offsets &&
             back.edge_offsets == data.edge_offsets && back.node_ids == data.node_ids,
         "the same graph");
  expect(back.source == scratch / "data" && back.settings.contains("drop_loops"), "how it was read");
  const Column& x = back.node_columns[0];
  Floats row(2);
  x.read_rows(1, 1, row.data());
  expect(x.name == "x" && x.width == 2 && x.rows() == 3 && x.numbers == numbers && row == Floats{3, 4}, "x");
  const Column& y = back.node_columns[1];
  expect(y.categorical && y.is_label() && y.role != Role::kFlagLabel && y.encoded_width() == 2, "a label");
  expect(y.categories == Names{"p", "q"} && y.codes == Ints{1, -1, 0}, "its classes");
  expect(back.graph_columns[0].exact(0) == 0.1 && back.graph_columns[0].doubles.size() == 1, "a double");
  expect(back.splits[0].test == std::vector<int64_t>{2}, "the split");
}

void use_model(const Path& fixtures) {
  const napgnn::Model model =
      napgnn::Model::load(fixtures / "runs/graph-v1", napgnn::Device{.name = "cpu", .threads = 1});
  const Dataset data = napgnn::read_dataset(fixtures / "runs/graph.npz");
  const napgnn::Prediction prediction = model.predict(data);
  const napgnn::Matrix& values = prediction.values;
  expect(values.rows == 30 && values.cols == 3 && values.values.size() == 90 && prediction.notes.empty(),
         "30 rows");
  expect_near({values.row(0).begin(), values.row(0).end()}, {0.235939F, 0.390789F, 0.373272F},
              "the frozen answer");
  expect(prediction.classes[0] == 1 && model.classes() == Names{"0", "1", "2"}, "its class");
  expect(model.level() == Level::kNode && model.answer() == napgnn::Answer::kClass, "a classifier of nodes");
  expect(model.answer() != napgnn::Answer::kLabels && model.answer() != napgnn::Answer::kNumbers,
         "no other kind");
  const napgnn::InputColumn input = model.node_inputs().at(0);
  expect(input.name == "x" && input.width == 3 && input.categories.empty() && model.edge_inputs().size() == 1,
         "inputs");
  expect(model.embed(data, Level::kNode).rows == 30 && model.embed(data, Level::kGraph).cols == 4,
         "embeddings");
  expect_refusal<std::exception>([&] { napgnn::Model::load(fixtures / "runs/graph.npz"); }, "graph.npz");
  expect_refusal<napgnn::Error>([&] { model.predict(Dataset::of_edges(2, {0}, {1})); }, "'x'");
}

void use_reasoner(const Path& fixtures) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, boost::no_property,
                        boost::property<boost::edge_weight_t, double>>
      path(3);
  add_edge(0, 1, 0.5, path);
  add_edge(1, 2, 0.25, path);
  const Dataset weighted =
      napgnn::from_boost(path, get(boost::edge_weight, path), get(boost::vertex_index, path));
  expect(!weighted.directed && weighted.dst == Ints{1, 2} &&
             weighted.edge_columns[0].numbers == Floats{0.5, 0.25},
         "a path");

  const napgnn::Reasoner model = napgnn::Reasoner::load(fixtures / "runs/reasoner-v1.safetensors", {});
  expect(model.algorithms() == Names{"bfs"}, "bfs");
  napgnn::Reasoner::Run run = model.start(napgnn::from_boost(path), 2, "bfs");
  expect(run.inputs() == Names{"pos", "s"} && run.hints() == Names{"reach_h", "pi_h"} &&
             run.outputs() == Names{"pi"},
         "probes");
  expect(run.get("reach_h") == Floats{0, 0, 1} && run.pairs().size() == 7 && !run.settled(), "the start");
  run.step();
  run.set("s", Floats{0});
  expect(
      run.steps() == 1 && run.get("s") == Floats{0} && run.get("pi").size() == 3 && run.hidden().size() == 24,
      "a step");
  expect_refusal<napgnn::UsageError>([&] { model.start_blank(3, "bfs"); }, "sparse mode");
}

void use_operations(const nn::Engine& engine) {
  const nn::Graph graph(engine, 2, 1, Ints{0, 1}, Ints{0, 0});
  const nn::Tensor x(engine, 2, 1, Floats{-1, 3});
  const nn::Tensor one(engine, 1, 1, Floats{1});
  expect(graph.num_receivers() == 1 && x.rows() == 2 && x.cols() == 1, "shapes");
  expect_near(nn::linear(x, one, one).values(), {0, 4}, "linear");
  expect_near(nn::subtract(nn::multiply(x, x), nn::add(x, x)).values(), {3, 3}, "arithmetic");
  expect_near(nn::concat_columns(nn::relu(x), nn::pick_rows(x, Ints{1, 0})).values(), {0, 3, 3, -1},
              "rows and columns");
  expect_near(nn::add(nn::gelu(one), nn::sigmoid(nn::dropout(one, 0, 7))).values(), {0.84134F + 0.73106F},
              "activations");
  expect_near(nn::pool(graph, x, "max").values(), {3}, "max");
  expect_near(nn::attention(graph, one, x, x, 1).values(), {4}, "NAP's weights of -1 and 1");
  expect_near(nn::attention(graph, one, x, x, 1, "nap", one, one).values(), {6}, "those plus 1");
  expect_near(nn::squared_error(x, Floats{NAN, 1}).values(), {4}, "a squared error");
  one.assign(Floats{0});
  expect_near(nn::binary_cross_entropy(one, Floats{1}).values(), {std::log(2.F)}, "one bit");
}

void use_layers(const Path& fixtures, const Path& scratch) {
  const nn::Engine engine({.threads = 1});
  use_operations(engine);
  nn::Parameters parameters(engine, 1);
  const nn::Tensor table = parameters.matrix("table", 4, 8);
  const nn::Block block(parameters, "block", "nap", 8, 2);
  const nn::LayerNorm norm(parameters, "norm", 8);
  const nn::Linear head(parameters, "head", 8, 2);
  const nn::Graph graph(engine, 4, Ints{0, 1, 2}, Ints{1, 2, 3});
  nn::Adam adam(parameters, 0.01, 1);
  const auto loss = [&] { return nn::cross_entropy(head(norm(block(graph, table))), Ints{0, 1, -1, 1}); };
  for (int step = 0; step < 40; ++step) {
    nn::Tape tape;
    tape.backward(loss());
    adam.step(0.02);
  }
  expect(loss().values()[0] < 0.05F, "that it learns");
  parameters.save(scratch / "weights.safetensors");

  nn::Parameters frozen(engine);
  const nn::Tensor bias = frozen.constant("bias", 3, 0);
  frozen.load(fixtures / "runs/weights-v1.safetensors");
  nn::Tape tape;
  tape.backward(nn::multiply(bias, bias));
  expect_near(bias.take_gradient(), {2, 4, 6}, "the frozen weights, doubled");
}

void use_training(const Path& fixtures, const Path& scratch) {
  const std::string name = fixtures / "runs/graph.npz";
  napgnn::TrainSetup setup = {.out = scratch / "run",
                              .options = {{"epochs", "3"}, {"batch-size", "1"}},
                              .init = fixtures / "runs/graph-v1",
                              .resume = false,
                              .force = true,
                              .device = {},
                              .notify = {},
                              .progress = [](double done) { return done == 0; }};
  expect(napgnn::train(name, setup).stopped, "a stop");
  setup.progress = {};
  setup.resume = true;
  setup.force = false;
  const napgnn::TrainResult result = napgnn::train(napgnn::read_dataset(name), setup);
  expect(!result.stopped && result.metric == "accuracy" && result.train && result.val && result.test,
         "scores");
  expect(result.json.find("\"steps\":3") != std::string::npos, "3 steps");

  const nn::MakeLayer make = [](nn::Parameters&, const std::string&, int64_t) -> nn::Layer {
    return [](const nn::Graph& graph, const nn::Tensor& x) { return nn::pool(graph, x, "mean"); };
  };
  nn::register_aggregator("mine", make);
  Dataset plain = napgnn::read_dataset(name);
  plain.edge_columns.clear();
  setup = {.out = scratch / "sweep",
           .options = {{"aggregators", "mine,sum"}, {"seeds", "2"}, {"dim", "4"}, {"epochs", "2"}}};
  const napgnn::CompareResult sweep = napgnn::compare(plain, setup);
  const napgnn::CompareResult::Entry& best = sweep.ranking.at(0);
  expect(!sweep.stopped && best.score >= sweep.ranking.at(1).score && !(best.margin < 0), "a ranking");
  expect(sweep.json.find(best.name) != std::string::npos, "its JSON");
  expect_refusal<napgnn::UsageError>([&] { napgnn::compare(name, {}); }, "out");
}

void use_traces(const Path& scratch) {
  const auto run = [](napgnn::Trace& trace, napgnn::Draws& draws, int size) {
    const std::vector<double> keys = draws.uniforms(size);
    const std::vector<int> order = draws.permutation(size);
    int cursor = draws.below(size);
    trace.start(size);
    trace.input("key", napgnn::kNodeScalar, keys, "the keys");
    trace.input("coin", napgnn::kNodeMask, draws.coins(size, 0.5), "a toss");
    trace.hint("cursor", napgnn::kOneNode, &cursor, "a node");
    trace.frame();
    trace.output("next", napgnn::kNodePointer, order, "another node");
    trace.output("kind", napgnn::categorical(napgnn::Location::kGraph, 2), 1, "a class");
  };
  napgnn::generate(napgnn::Algorithm{.name = "own", .min_size = 1, .run = run}, 4, 10, 1,
                   scratch / "own.npz");
  napgnn::train(scratch / "own.npz",
                {.out = scratch / "own", .options = {{"steps", "1"}, {"dim", "4"}, {"batch_size", "2"}}});
  napgnn::Reasoner::Run blank = napgnn::Reasoner::load(scratch / "own").start_blank(4);
  expect(blank.get("pos") == Floats{0, 0.25, 0.5, 0.75} && blank.pairs().size() == 16, "a blank start");
}

}  // namespace

int main(int argc, char** argv) try {
  expect(argc == 3, "FIXTURES SCRATCH");
  use_data(argv[2]);
  use_model(argv[1]);
  use_reasoner(argv[1]);
  use_layers(argv[1], argv[2]);
  use_training(argv[1], argv[2]);
  use_traces(argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
