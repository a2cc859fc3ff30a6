#include "core/atomic_file.hpp"
#include "cpu/cpu.hpp"
#include "model_file/weights.hpp"
#include "models/graph/graph_model.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "tasks/training_run.hpp"
#include "train/samples.hpp"

namespace napgnn::test {
namespace {

/// The first parts of the names of the tensors that do not start as those of `init`.
std::string new_parts(const std::string& init, DataSource data, const Options& settings = {}) {
  const TrainingRun run(*make_cpu_backend(1), std::move(data),
                        {.options = overlay(settings, {{"seed", "5"}}), .init = init}, ignore_note);
  const TensorFile before = read_model_file(init);
  std::string parts;
  for (const Parameter& parameter : run.task().parameters().list()) {
    const auto stored = before.tensors.find(parameter.name);
    const std::string part = parameter.name.substr(0, parameter.name.find('.')) + " ";
    if ((stored == before.tensors.end() || stored->second.values != parameter.value.to_host()) &&
        !parts.ends_with(part))
      parts += part;
  }
  return parts;
}

}  // namespace

TEST_CASE("fine-tuning keeps the weights that still mean the same") {
  const TempFolder folder;
  const std::string init = folder / "init";
  train_small(ring_graphs(10, Level::kNode, Answer::kClass), {}, init);
  Dataset other = ring_graphs(12, Level::kNode, Answer::kClass, 2);
  CHECK(new_parts(init, {.loaded = other}).empty());
  CHECK(new_parts(init, {.loaded = ring_graphs(12, Level::kGraph, Answer::kNumbers)}) == "head ");
  other.node_columns.back().categories[0] = "another class";
  CHECK(new_parts(init, {.loaded = other}) == "head ");
  other.node_columns[0].name = "another input";
  CHECK(new_parts(init, {.loaded = other}) == "input head ");

  CHECK_THROWS_WITH(new_parts(init, {.loaded = other}, {{"dim", "16"}}),
                    "--dim is 16, but the model of --init has 8");
  CHECK_THROWS_WITH(new_parts(init, {"clrs:bfs"}),
                    Mentions("it holds a graph network, and this data needs a reasoner"));
  CHECK(new_parts(fixture_path("runs/reasoner-v1.safetensors"), {"salsa:bfs"}).empty());
}

TEST_CASE("a fine-tuned model reads its inputs as the first did, also after a resume with no --init") {
  const TempFolder folder;
  train_small(ring_graphs(10, Level::kNode, Answer::kClass), {}, folder / "init");
  const auto fine_tune = [&](const TrainingRequest& request, int64_t stop_at_step) {
    int64_t step = 0;
    TrainingRun(*make_cpu_backend(1), {.loaded = ring_graphs(12, Level::kNode, Answer::kClass, 2)}, request,
                ignore_note)
        .finish({.stop_requested = [&] { return step == stop_at_step; },
                 .on_progress = [&](const RunState& state, int64_t) { step = state.step; }});
  };
  fine_tune({{{"epochs", "4"}}, folder / "whole", folder / "init"}, -1);
  fine_tune({{{"epochs", "4"}}, folder / "broken", folder / "init"}, 2);
  fine_tune({.out = folder / "broken", .resume = true}, -1);
  CHECK(read_file(folder / "whole/model.safetensors") == read_file(folder / "broken/model.safetensors"));
  const auto scaling = [&](const char* run) {
    const ColumnEncoding x = stored_encoding(read_model_file(folder / run)).node_inputs.at(0);
    return std::pair(x.shift, x.scale);
  };
  CHECK(scaling("whole") == scaling("init"));
}

}  // namespace napgnn::test
