#include <algorithm>
#include <sstream>

#include "core/random.hpp"
#include "cpu/cpu.hpp"
#include "model_file/weights.hpp"
#include "models/graph/inference.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "tasks/graph/prediction_files.hpp"
#include "tasks/graph/scorer.hpp"
#include "train/samples.hpp"

namespace napgnn::test {
namespace {

GraphModel load(const std::string& path) {
  return GraphModel::load(*make_cpu_backend(1), read_model_file(path));
}

std::vector<float> outputs_of(const GraphModel& model, Dataset data, int64_t batch_size = 32) {
  const EncodedGraphs graphs = encode_for(model.encoding(), std::move(data), ignore_note);
  return run_model(model, graphs, batch_size, Output::kLogits).values;
}

std::vector<std::string> predicted_lines(const TempFolder& folder, const Dataset& data) {
  TableOutput out(folder / "out.csv");
  const GraphModel model = load(folder / "run");
  write_predictions(model, encode_for(model.encoding(), data, ignore_note), 4, std::nullopt, out);
  out.commit();
  std::istringstream text(read_file(folder / "out.csv"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

double last_field(const std::string& line) { return std::stod(line.substr(line.rfind(',') + 1)); }

}  // namespace

TEST_CASE("a damaged model file is refused, and never misread") {
  const TempFolder folder;
  const Dataset data = ring_graphs(10, Level::kNode, Answer::kClass);
  train_small(data, {}, folder / "run");
  const std::string bytes = read_file(folder / "run/model.safetensors");
  const auto load_bytes = [&](const std::string& changed) {
    write_file(folder / "bad", changed);
    return load(folder / "bad");
  };
  CHECK_THROWS_WITH(load_bytes(""), Mentions("bad: not a napgnn model file"));
  CHECK_THROWS_WITH(load_bytes(bytes.substr(0, 100)), Mentions("cut short, within its header"));
  CHECK_THROWS_WITH(load_bytes(bytes.substr(0, bytes.size() - 1)), Mentions("cut short, within the tensor"));
  CHECK_THROWS_WITH(load(folder / "run/checkpoint.safetensors"),
                    Mentions("its format is 'napgnn checkpoint'"));
  write_tensor_file(folder / "newer", {kModelFormat.name, kModelFormat.version + 1}, {});
  CHECK_THROWS_WITH(load(folder / "newer"), Mentions("use a newer napgnn"));

  const std::vector<float> expected = outputs_of(load(folder / "run"), data);
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::string changed = bytes;
    changed[random.below(std::ssize(changed))] ^= static_cast<char>(1 << random.below(8));
    try {
      const std::vector<float> outputs = outputs_of(load_bytes(changed), data);
      CHECK(outputs == expected);
    } catch (const Error& error) {
      CHECK_THAT(error.what(), Mentions(folder / "bad"));
    }
  }
}

TEST_CASE("a model finds its columns and categories by name") {
  const TempFolder folder;
  const Dataset data = ring_graphs(10, Level::kNode, Answer::kClass);
  train_small(data, {}, folder / "run");
  const GraphModel model = load(folder / "run");
  const std::vector<float> expected = outputs_of(model, data);

  Dataset other = data;
  other.node_columns = {data.node_columns[1], data.node_columns[0]};
  other.node_columns[0].categories = {"red", "green", "blue"};
  for (int32_t& code : other.node_columns[0].codes) code = 2 - code;
  CHECK(outputs_of(model, other) == expected);

  other.node_columns[0].categories[0] = "mauve";
  const std::vector<float> with_unseen = outputs_of(model, other);
  std::replace(other.node_columns[0].codes.begin(), other.node_columns[0].codes.end(), 0, kMissingCode);
  CHECK(with_unseen == outputs_of(model, other));
  CHECK(with_unseen != expected);

  other.node_columns[1] =
      Column::of_numbers("x", Role::kFeature, 2, std::vector<float>(2 * data.num_nodes()));
  CHECK_THROWS_WITH(outputs_of(model, other),
                    Mentions("the node column 'x' holds 2 numbers; the model was trained on 1 number"));
  other.node_columns.pop_back();
  CHECK_THROWS_WITH(
      outputs_of(model, other),
      "rings: the model does not fit this data: it needs the node column 'x', and the data has colour");

  CHECK(outputs_of(model, data, 1) == expected);
}

TEST_CASE("predictions carry the user's ids and class names") {
  const TempFolder folder;
  Dataset data = ring_graphs(30, Level::kNode, Answer::kClass);
  train_small(data, {{"epochs", "40"}}, folder / "run");
  for (int64_t node = 0; node < data.num_nodes(); ++node) data.node_ids.push_back(concat("n", node));
  const std::vector<int32_t> truth = data.node_columns.back().codes;
  data.node_columns.pop_back();
  const std::vector<std::string> lines = predicted_lines(folder, data);
  CHECK(lines[0] == R"(graph,node,prediction,probability_=low,"probability_high, ""very""")");
  REQUIRE(std::ssize(lines) == data.num_nodes() + 1);
  CHECK(lines.back().starts_with(concat("29,n", data.num_nodes() - 1, ",")));
  int64_t right = 0;
  for (size_t node = 0; node < truth.size(); ++node) {
    const bool high = last_field(lines[node + 1]) > 0.5;
    CHECK_THAT(lines[node + 1], Mentions(concat("n", node, high ? R"(,"high, ""very""",)" : ",'=low,")));
    right += high == (truth[node] == 1) ? 1 : 0;
  }
  CHECK(right > data.num_nodes() * 3 / 4);
}

TEST_CASE("predicted numbers are in the user's units, and give the reported error") {
  const TempFolder folder;
  const Dataset data = ring_graphs(20, Level::kGraph, Answer::kNumbers);
  const Scores scores = train_small(data, {}, folder / "run").scores;
  const std::vector<std::string> lines = predicted_lines(folder, data);
  CHECK(lines[0] == "graph,prediction");
  double total = 0;
  for (size_t graph = 0; graph < 20; ++graph)
    total += std::abs(last_field(lines[graph + 1]) - data.graph_columns[0].numbers[graph]);
  CHECK(std::abs(total - (12 * *scores.of[kTrain] + 4 * *scores.of[kVal] + 4 * *scores.of[kTest])) < 0.01);
}

}  // namespace napgnn::test
