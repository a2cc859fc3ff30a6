// train, eval and predict, as a user calls them.

#include <algorithm>
#include <csignal>
#include <iterator>
#include <sstream>
#include <thread>

#include "cli/calls.hpp"

namespace napgnn::test {
namespace {

Words small_training(const Words& more) {
  Words words = {"train", "toy:vote", "--dim", "8", "--layers", "1", "--device", "cpu"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace

TEST_CASE("train, eval and predict agree, on any number of threads") {
  const TempFolder folder;
  const auto trained =
      json_of(small_training({"--epochs", "3", "--threads", "1", "--out", folder / "a", "--json"}));
  CHECK(trained.at("metric") == "accuracy");
  CHECK(trained.at("steps") == 3);
  CHECK(trained.at("loss") > 0);
  CHECK(trained.at("step_ms") > 0);
  // The table of 9 categories, qkv, gain and bias, mix, ff1, ff2, four norms and the head.
  CHECK(trained.at("parameters") == 72 + 216 + 8 + 72 + 288 + 264 + 112 + 45);

  json_of({"train", "toy:vote", "--config", folder / "a/config.json", "--threads", "2", "--device", "cpu",
           "--out", folder / "b", "--json"});
  CHECK(same_file(folder, "a/model.safetensors", "b/model.safetensors"));
  CHECK(read_file(folder / "a/metrics.csv").starts_with("epoch,step,lr,loss,val\n1,1,"));

  json_of({"convert", "toy:vote", folder / "vote.h5", "--json"});
  const auto evaluated =
      json_of({"eval", folder / "a/model.safetensors", folder / "vote.h5", "--device", "cpu", "--json"});
  for (const char* key : {"metric", "train", "val", "test"}) CHECK(evaluated.at(key) == trained.at(key));

  const Words predict = {"predict", folder / "a", "toy:vote", "--out", folder / "p.csv", "--json"};
  CHECK(json_of(predict).at("rows") == 4000);
  CHECK(read_file(folder / "p.csv").starts_with("node,prediction,probability_blue,"));
  check_error(run_napgnn(predict), 1, "p.csv: it exists; give --force");
  check_error(run_napgnn({"eval", folder / "a", "toy:power-law"}), 1,
              "toy:power-law: the model does not fit this data");
}

TEST_CASE("after Ctrl-C or a kill, --resume ends with the same bits") {
  const TempFolder folder;
  json_of(small_training({"--epochs", "12", "--out", folder / "whole", "--json"}));
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::string name = std::to_string(signal);
    Process run(small_training({"--epochs", "12", "--out", folder / name, "--checkpoint-every", "0"}));
    for (int waited = 0; waited < 60000 && !std::filesystem::exists(folder / (name + "/metrics.csv"));
         ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    run.signal(signal);
    const int status = run.wait().status;
    CHECK((status == 128 + signal || status == 0));  // On a busy machine the run may win the race.
    json_of({"train", "toy:vote", "--device", "cpu", "--out", folder / name, "--resume", "--json"});
    CHECK(list_folder(folder / name) == list_folder(folder / "whole"));
    CHECK(same_file(folder, "whole/model.safetensors", name + "/model.safetensors"));
    CHECK(same_file(folder, "whole/metrics.csv", name + "/metrics.csv"));
  }
}

TEST_CASE("a wrong call gets one line and status 2") {
  check_error(run_napgnn({"trian"}), 2, "unknown command 'trian'");
  check_error(run_napgnn({"train"}), 2, "DATASET is required");
  check_error(run_napgnn(small_training({"--epoch", "3"})), 2, "unknown flag '--epoch'; nearest: --epochs");
  check_error(run_napgnn(small_training({"--lr", "fast"})), 2, "--lr is 'fast'; expected a number");
  check_error(run_napgnn(small_training({"--aggregator", "avg"})), 2, "unknown aggregator 'avg'");
  check_error(run_napgnn(small_training({"--heads", "3"})), 2, "3 heads do not divide the width 8");
  check_error(run_napgnn(small_training({"--resume"})), 2, "--resume needs --out");
  check_error(run_napgnn({"predict", "model", "toy:vote"}), 2, "--out is required");
}

TEST_CASE("a failure leaves nothing half-written") {
  const TempFolder folder;
  check_error(run_napgnn({"train", folder / "absent.npz", "--out", folder / "run"}), 1, "absent.npz");
  check_error(run_napgnn(small_training({"--lr", "1e30", "--out", folder / "run"})), 1, "diverged at step");
  check_error(run_napgnn({"train", "toy:vote", "--dim", "65536", "--layers", "900"}), 1,
              "reduce --dim or --layers");
  constexpr int64_t kDiskSize = 3000;
  const Words training = small_training({"--epochs", "1", "--out", folder / "run", "--force", "--json"});
  check_error(run_napgnn(training, kDiskSize), 1, "checkpoint.safetensors: cannot write");
  CHECK(list_folder(folder.path()).empty());

  json_of(training);
  const std::string model = read_file(folder / "run/model.safetensors");
  const Words files = list_folder(folder / "run");
  check_error(run_napgnn(training, kDiskSize), 1, "cannot write");
  check_error(run_napgnn({"predict", folder / "run", "toy:vote", "--out", folder / "run/p.csv"}, kDiskSize),
              1, "p.csv: cannot write");
  CHECK(list_folder(folder / "run") == files);
  CHECK((read_file(folder / "run/model.safetensors") == model));
}

TEST_CASE("the frozen version 1 of a run still predicts and resumes") {
  const TempFolder folder;
  const std::string data = fixture_path("runs/graph.npz");
  std::filesystem::copy(fixture_path("runs/graph-v1"), folder / "run");
  json_of({"predict", folder / "run", data, "--out", folder / "p.csv", "--json"});
  const auto fields_of = [](const std::string& path) {
    std::string text = read_file(path);
    std::replace(text.begin(), text.end(), ',', ' ');
    std::istringstream stream(text.substr(text.find('\n')));
    return std::vector<double>(std::istream_iterator<double>(stream), {});
  };
  const std::vector<double> expected = fields_of(fixture_path("runs/graph-v1-predictions.csv"));
  const std::vector<double> actual = fields_of(folder / "p.csv");
  REQUIRE(expected.size() == 150);
  REQUIRE(actual.size() == expected.size());
  for (size_t i = 0; i < expected.size(); ++i) CHECK(std::abs(actual[i] - expected[i]) < 1e-4);

  // The loss of an unbroken run of that length, when the files were made.
  constexpr double kLoss = 1.0554944;
  const auto resumed =
      json_of({"train", data, "--out", folder / "run", "--resume", "--epochs", "8", "--json"});
  CHECK(std::abs(resumed.at("loss").get<double>() - kLoss) < 1e-3);
  const auto repeated = json_of(
      {"train", data, "--config", fixture_path("runs/graph-v1/config.json"), "--epochs", "8", "--json"});
  CHECK(std::abs(repeated.at("loss").get<double>() - kLoss) < 1e-3);
}

TEST_CASE("frozen runs of a sequence model and a reasoner still score and resume") {
  struct Case {
    const char* run;
    const char* data;
    const char* steps;
    double val, loss;  // When the files were made; the loss is that of an unbroken run of `steps`.
    Words eval_flags;
  };
  for (const Case& c : {Case{"sequence-v1", "task:mode", "70", 0.27734, 1.72872, {}},
                        Case{"reasoner-run-v1", "salsa:bfs", "6", 0.5, 2.33430, {"--test-samples", "0"}}}) {
    const TempFolder folder;
    std::filesystem::copy(fixture_path("runs") / c.run, folder / "run");
    Words eval = {"eval", folder / "run", c.data, "--json"};
    eval.insert(eval.end(), c.eval_flags.begin(), c.eval_flags.end());
    CHECK(std::abs(json_of(eval).at("val").get<double>() - c.val) < 5e-3);
    const auto resumed =
        json_of({"train", c.data, "--out", folder / "run", "--resume", "--steps", c.steps, "--json"});
    CHECK(std::abs(resumed.at("loss").get<double>() - c.loss) < 1e-3);
  }
}

TEST_CASE("real files train", "[shared]") {
  struct Case {
    const char* path;
    const char* metric;
    double least;
  };
  // Well above guessing, and below what a full run reaches.
  for (const Case c : {Case{"linqs/cora", "accuracy", 0.6}, Case{"npz/polblogs.npz", "roc_auc", 0.5},
                       Case{"tu/MUTAG.zip", "accuracy", 0.7}, Case{"tu/Cuneiform", "accuracy", 0.08}}) {
    INFO(c.path);
    const auto result = json_of({"train", shared_path(std::string("data/") + c.path), "--dim", "16",
                                 "--layers", "1", "--steps", "40", "--lr", "0.02", "--json"});
    CHECK(result.at("metric") == c.metric);
    CHECK(result.at("train") > c.least);
  }
}

}  // namespace napgnn::test
