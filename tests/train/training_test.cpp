#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/atomic_file.hpp"
#include "cpu/cpu.hpp"
#include "datasets/transforms/splits.hpp"
#include "model_file/weights.hpp"
#include "nn/aggregators.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "tasks/graph/evaluation.hpp"
#include "train/samples.hpp"

namespace napgnn::test {
namespace {

using Mode = RunFolder::Mode;

Scores evaluate(const std::string& folder, const Dataset& data) {
  const Json results = evaluate_graph_model(
      {*make_cpu_backend(1), read_model_file(folder), {.loaded = data}, {}, ignore_note});
  Scores scores;
  for (const Part part : kParts) {
    if (results.contains(kPartNames[part])) scores.of[part] = results[kPartNames[part]].get<double>();
  }
  return scores;
}

}  // namespace

TEST_CASE("every kind of task is learned, and the saved model scores the same") {
  const Level level = GENERATE(Level::kNode, Level::kGraph);
  const Answer answer = GENERATE(Answer::kClass, Answer::kLabels, Answer::kNumbers);
  CAPTURE(level, answer);
  const Dataset data = ring_graphs(300, level, answer);
  const TempFolder folder;
  const RunResult result =
      train_small(data, {{"epochs", "25"}, {"dropout", "0"}, {"batch_size", "16"}}, folder / "run");
  const double test = result.scores.of[kTest].value();
  // Guessing gives an error of 35 or more, and scores of at most 0.75.
  CHECK((answer == Answer::kNumbers ? test < 15 : test > 0.87));
  CHECK(evaluate(folder / "run", data).of == result.scores.of);
}

TEST_CASE("every aggregator trains, saves and loads at both levels") {
  for (const Level level : {Level::kNode, Level::kGraph}) {
    const Dataset data = ring_graphs(40, level, Answer::kNumbers);
    for (const Aggregator& aggregator : aggregators()) {
      CAPTURE(level, aggregator.name);
      const TempFolder folder;
      const RunResult result =
          train_small(data, {{"aggregator", aggregator.name}, {"epochs", "15"}}, folder / "run");
      CHECK(result.state.epochs.back().loss < result.state.epochs.front().loss);
      CHECK(evaluate(folder / "run", data).of == result.scores.of);
    }
  }
}

TEST_CASE("the reported scores are those of the best validation epoch") {
  const Dataset data = ring_graphs(30, Level::kGraph, Answer::kNumbers);
  const Options settings = {
      {"epochs", "200"}, {"patience", "3"}, {"lr", "0.1"}, {"schedule", "constant"}, {"warmup", "0"}};
  const RunResult stopped = train_small(data, settings);
  const auto& epochs = stopped.state.epochs;
  const auto best =
      std::min_element(epochs.begin(), epochs.end(), [](auto a, auto b) { return a.val < b.val; });
  CHECK(best - epochs.begin() + 1 == stopped.state.best_epoch);
  CHECK(std::ssize(epochs) == stopped.state.best_epoch + 3);
  CHECK(stopped.scores.of[kVal] == best->val);
  const RunResult ending_there =
      train_small(data, overlay(settings, {{"epochs", std::to_string(stopped.state.best_epoch)}}));
  CHECK(ending_there.scores.of == stopped.scores.of);
}

TEST_CASE("held-out labels never reach the weights") {
  const Level level = GENERATE(Level::kNode, Level::kGraph);
  Dataset data = ring_graphs(30, level, Answer::kNumbers);
  data.splits = {random_split(data, 5)};
  const RunResult before = train_small(data, {{"batch_size", "4"}});
  Column& label = (level == Level::kNode ? data.node_columns : data.graph_columns).back();
  for (const int64_t row : data.splits[0].test) label.numbers[row] += 1e4;
  const RunResult after = train_small(data, {{"batch_size", "4"}});
  CHECK(after.state.last_loss == before.state.last_loss);
  CHECK(after.scores.of[kVal] == before.scores.of[kVal]);
  CHECK(after.scores.of[kTest] > 9000);
}

TEST_CASE("parts of a split may be missing") {
  Dataset data = ring_graphs(4, Level::kNode, Answer::kClass);
  std::vector<int64_t> nodes(data.num_nodes());
  std::iota(nodes.begin(), nodes.end(), 0);
  const auto last_graph = nodes.begin() + data.node_offsets[3];
  data.splits = {{Level::kNode, {nodes.begin(), last_graph}, {}, {last_graph, nodes.end()}}};
  const RunResult result = train_small(data, {{"metric", "accuracy"}});
  CHECK(!result.scores.of[kVal]);
  CHECK(result.state.best_epoch == 4);
  const double right =
      result.scores.of[kTest].value() * static_cast<double>(data.num_nodes() - data.node_offsets[3]);
  CHECK(std::abs(right - std::round(right)) < 1e-9);
  CHECK_THROWS_WITH(train_small(data, {{"split", "1"}}),
                    "--split is 1, but the splits of rings run from 0 to 0");
  data.splits[0].train.clear();
  CHECK_THROWS_WITH(train_small(data, {}), "rings: the training part has no labelled nodes");
}

TEST_CASE("with no features the degree is the input") {
  Dataset data = {.source = "stars", .node_offsets = {0, 120}, .directed = false};
  std::vector<int32_t> is_centre(120, 0);
  for (int32_t node = 0; node < 120; ++node) {
    is_centre[node] = node % 4 == 0 ? 1 : 0;
    if (node % 4 == 0) continue;
    data.src.push_back(node);
    data.dst.push_back(node - node % 4);
  }
  data.edge_offsets.push_back(data.num_edges());
  data.node_columns = {Column::of_codes("y", Role::kLabel, {"leaf", "centre"}, is_centre)};
  CHECK(train_small(data, {{"layers", "0"}, {"epochs", "40"}, {"metric", "accuracy"}}).scores.of[kTest] == 1);
}

TEST_CASE("a run that is stopped and resumed leaves the same files") {
  const Dataset data = ring_graphs(30, Level::kGraph, Answer::kClass);
  const Options settings = {{"batch_size", "4"}, {"dropout", "0.3"}, {"schedule", "cosine"}, {"clip", "1"}};
  const TempFolder folder;
  const RunResult unbroken = train_small(data, settings, folder / "whole");
  for (const int64_t step : {0, 3, 10, 11}) {
    CHECK(train_small(data, settings, folder / "parts", Mode::kResume, step).interrupted);
  }
  CHECK(train_small(data, {}, folder / "parts", Mode::kResume).scores.of == unbroken.scores.of);
  CHECK(train_small(data, {}, folder / "parts", Mode::kResume).scores.of == unbroken.scores.of);
  REQUIRE(list_folder(folder / "parts") == std::vector<std::string>{"checkpoint.safetensors", "config.json",
                                                                    "metrics.csv", "model.safetensors"});
  for (const std::string& name : list_folder(folder / "whole")) {
    CHECK((read_file(folder / ("whole/" + name)) == read_file(folder / ("parts/" + name))));
  }

  const auto resume = [&](const Dataset& with, const Options& given) {
    train_small(with, given, folder / "parts", Mode::kResume);
  };
  CHECK_THROWS_WITH(resume(data, {{"dropout", "0.2"}}),
                    Mentions("cannot resume with --dropout 0.2: the run had 0.3"));
  CHECK_THROWS_WITH(resume(data, {{"epochs", "9"}}), Mentions("its learning rate follows its length"));
  CHECK_THROWS_WITH(resume(ring_graphs(30, Level::kGraph, Answer::kClass, 2), {}),
                    Mentions("trained on other data"));
  CHECK_THROWS_WITH(train_small(data, settings, folder / "parts"),
                    Mentions("give --resume to carry on, or --force"));
}

TEST_CASE("a run at a constant rate can be made longer") {
  const Dataset data = ring_graphs(20, Level::kGraph, Answer::kClass);
  const Options settings = {{"schedule", "constant"}, {"warmup", "0"}, {"epochs", "6"}};
  const TempFolder folder;
  train_small(data, settings, folder / "whole");
  train_small(data, overlay(settings, {{"epochs", "2"}}), folder / "parts");
  train_small(data, settings, folder / "parts", Mode::kResume);
  CHECK((read_file(folder / "whole/model.safetensors") == read_file(folder / "parts/model.safetensors")));
}

TEST_CASE("a folder takes one run at a time") {
  const TempFolder folder;
  const RunFolder first(folder / "run", Mode::kNew, ignore_note);
  CHECK_THROWS_WITH(RunFolder(folder / "run", Mode::kReplace, ignore_note),
                    Mentions("another run is writing to it"));
}

TEST_CASE("a diverging run names the step and leaves nothing") {
  const TempFolder folder;
  const Dataset data = ring_graphs(30, Level::kNode, Answer::kClass);
  const char* rate = GENERATE("1e6", "1e30");
  CHECK_THROWS_WITH(train_small(data, {{"lr", rate}, {"batch_size", "4"}}, folder / "run"),
                    Mentions("training diverged at step 2"));
  CHECK(list_folder(folder.path()).empty());
}

TEST_CASE("new data with no split is all test data") {
  const TempFolder folder;
  train_small(ring_graphs(30, Level::kGraph, Answer::kClass), {}, folder / "run");
  const Scores scores = evaluate(folder / "run", ring_graphs(9, Level::kGraph, Answer::kClass, 2));
  CHECK((!scores.of[kTrain] && !scores.of[kVal] && scores.of[kTest]));
}

}  // namespace napgnn::test
