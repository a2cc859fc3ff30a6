// compare, the sequence tasks and predict --attention, as a user calls them.

#include <csignal>
#include <map>
#include <sstream>
#include <thread>

#include "core/atomic_file.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace napgnn::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// The words of `line`, then `more`, which may hold spaces.
Words call(const std::string& line, const Words& more) {
  Words words = split(line, ' ');
  words.insert(words.end(), more.begin(), more.end());
  words.insert(words.end(), {"--device", "cpu"});
  return words;
}

Outcome succeed(const Words& words) {
  Outcome outcome = run_napgnn(words);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome;
}

void check_refused(const Words& words, int status, const std::string& message) {
  const Outcome outcome = run_napgnn(words);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, Mentions(message));
}

/// The rows of results.csv, less the three columns of time and memory.
std::vector<Words> results_in(const std::string& folder) {
  std::vector<Words> rows;
  for (const std::string& line : split(read_file(folder + "/results.csv"), '\n')) {
    Words& row = rows.emplace_back(split(line, ','));
    row.resize(row.size() - 3);
  }
  return rows;
}

constexpr const char* kSweep =
    "compare task:mode --aggregators nap,sum --dim 8 --lr 0.01,1e30 --steps 30 --length 8 --batch-size 8 "
    "--seeds 2";

}  // namespace

TEST_CASE("a sweep gives the same results unbroken, in shards, and killed and resumed") {
  const TempFolder folder;
  const Outcome whole = succeed(call(kSweep, {"--out", folder / "whole", "--jobs", "2"}));
  const std::vector<Words> expected = results_in(folder / "whole");
  REQUIRE(expected.size() == 9);
  CHECK(Words(expected[0].begin(), expected[0].begin() + 7) ==
        split("aggregator,dim,lr,seed,train,val,test", ','));
  CHECK_THAT(read_file(folder / "whole/results.csv"), Mentions("diverged") && Mentions("finished"));
  CHECK_THAT(read_file(folder / "whole/report.html"), Mentions("Save as SVG") && Mentions("Across the grid"));

  succeed(call(kSweep, {"--out", folder / "shards", "--shard", "1/2"}));
  CHECK(!fs::exists(folder / "shards/results.csv"));
  CHECK(succeed(call(kSweep, {"--out", folder / "shards", "--shard", "0/2"})).out == whole.out);
  CHECK(results_in(folder / "shards") == expected);

  for (const int signal : {SIGKILL, SIGTERM}) {
    const std::string out = folder / std::to_string(signal);
    const Words words = call(kSweep, {"--out", out, "--threads", "1"});
    Process process(words);
    for (int waited = 0; waited < 60000 && !fs::exists(out + "/runs/0.json"); ++waited)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    process.signal(signal);
    process.wait();
    const std::string first_run = read_file(out + "/runs/0.json");  // It holds its time, which never repeats.
    succeed(words);
    CHECK(read_file(out + "/runs/0.json") == first_run);
    CHECK(results_in(out) == expected);
  }

  // A run of the sweep is the run that train makes.
  const std::string alone =
      succeed(call("train task:mode --dim 8 --lr 0.01 --steps 30 --length 8 --batch-size 8 --json",
                   {"--out", folder / "run"}))
          .out;
  const std::string scores = "\"val\":" + expected[1][5] + ",\"test\":" + expected[1][6];
  CHECK_THAT(alone, Mentions(scores));
  CHECK_THAT(succeed(call("eval --json", {folder / "run", "task:mode"})).out, Mentions(scores));
  check_refused(call("eval", {folder / "run", "task:cases-all"}), 1, "trained on task:mode");

  check_refused(call(kSweep, {"--out", folder / "whole", "--layers", "1"}), 1,
                "another sweep: it was not given layers");
  Words other_data = call(kSweep, {"--out", folder / "whole"});
  other_data[1] = "task:cases-first";
  other_data.insert(other_data.end(), {"--vocabulary", "70"});
  check_refused(other_data, 1, "it holds another sweep");
  CHECK(results_in(folder / "whole") == expected);
}

TEST_CASE("a grid is checked before anything is written") {
  const TempFolder folder;
  const Words out = {"--out", folder / "out"};
  check_refused(call("compare task:mode --aggregators sum,nap --dim 8,6,12", out), 2,
                "heads do not divide the width 6");
  check_refused(call("compare toy:vote --aggregators sum --splits 2", out), 2, "no splits of its own");
  check_refused(call("compare task:mode --aggregators sum --shard 2/2", out), 2, "I counts from 0");
  check_refused(call("compare task:mode --aggregators sum --global", out), 2,
                "does not apply to sequence tasks");
  write_file(folder / "grid.json", R"({"aggregators": ["sum"], "lr": [0.1, "fast"]})");
  check_refused(call("compare task:mode --config", {folder / "grid.json", "--out", folder / "out"}), 2,
                "grid.json: --lr");
  CHECK(!fs::exists(folder / "out"));
}

TEST_CASE("graphs in folds, and an algorithm, can be compared") {
  const TempFolder folder;
  write_file(folder / "grid.json",
             R"({"aggregators": ["vpa"], "global": [false, true], "folds": 3, "dim": 4})");
  const Words graphs = {folder / "grid.json", "--out", folder / "graphs"};
  succeed(call("compare toy:vote --layers 1 --epochs 1 --config", graphs));
  CHECK(results_in(folder / "graphs").size() == 7);
  CHECK_THAT(read_file(folder / "graphs/report.html"),
             Mentions("accuracy by node degree") && Mentions("17-32"));
  check_refused(call("compare toy:power-law --layers 1 --epochs 1 --config", graphs), 1,
                "it ran on other data");

  const std::string line =
      "compare clrs:bfs --aggregators max,nap --seeds 1 --dim 8 --steps 2 --nodes 4 --val-samples 2";
  CHECK_THAT(succeed(call(line + " --batch-size 2 --test-samples 0 --json", {"--out", folder / "bfs"})).out,
             Mentions("\"part\":\"val\"") && Mentions("too few pairs to tell"));
}

TEST_CASE("a sweep folder of format version 1 is still read") {
  const TempFolder folder;
  fs::copy(fixture_path("sweep/v1"), folder / "old", fs::copy_options::recursive);
  const Outcome outcome = succeed(
      call("compare task:mode --aggregators sum --dim 8 --steps 10 --seeds 1", {"--out", folder / "old"}));
  CHECK_THAT(outcome.err, !Mentions("runs to do"));
  CHECK(results_in(folder / "old")[1][6] == "0.10546875");
}

TEST_CASE("each readout of the sequence tasks learns, and a broken run resumes exactly") {
  const TempFolder folder;
  for (const std::string task : {"cases-all", "cases-first", "local-global"}) {
    const auto train = [&](const std::string& steps, const std::string& out) {
      succeed(call(
          "train task:" + task + " --dim 8 --length 4 --lr 0.01 --schedule constant --batch-size 32 --resume",
          {"--steps", steps, "--out", folder / (task + out)}));
      return read_file(folder / (task + out + "/metrics.csv"));
    };
    train("100", "broken");
    const std::string metrics = train("200", "whole");
    CHECK(train("200", "broken") == metrics);
    INFO(task << "\n" << metrics);
    CHECK(std::stod(split(split(metrics, '\n').at(2), ',').at(5)) > 0.3);  // Guessing gives a quarter.
  }
}

TEST_CASE("predict writes each edge's attention weights") {
  const TempFolder folder;
  const std::string data = folder / "edges.csv";
  write_file(data, "source,target\nann,bob\nbob,cy\ncy,ann\ncy,dee\ndee,eve\n");
  const std::string nodes = folder / "nodes.csv";
  write_file(nodes, "id,age,team\nann,1,a\nbob,2,b\ncy,3,a\ndee,0,b\neve,2,a\n");
  const auto predict = [&](const std::string& aggregator) {
    succeed(call("train --dim 4 --heads 2 --layers 2 --epochs 1 --lr 1e-20 --bias-init 0.5 --global",
                 {data, "--node-table", nodes, "--label", "team", "--aggregator", aggregator, "--out",
                  folder / aggregator}));
    return call("predict --force", {folder / aggregator, data, "--node-table", nodes, "--out",
                                    folder / "p.csv", "--attention", folder / "a.csv"});
  };
  for (const std::string aggregator : {"softmax", "gatv2", "nap"}) {
    succeed(predict(aggregator));
    const Words lines = split(read_file(folder / "a.csv"), '\n');
    CHECK(lines.at(0) == "source,target,layer,head_0,head_1,direction");
    CHECK_THAT(read_file(folder / "a.csv"), Mentions("\neve,dee,1,") && !Mentions("\neve,ann,"));
    // Over a target's edges softmax sums to 1, and NAP less its bias to 0.
    std::map<Words, double> sums;
    for (size_t i = 1; i < lines.size(); ++i) {
      const Words row = split(lines[i], ',');
      sums[{row.at(1), row.at(2)}] += std::stod(row.at(4)) - (aggregator == "nap" ? 0.5 : 0);
    }
    CHECK(sums.size() == 2 * (split(read_file(folder / "p.csv"), '\n').size() - 1));
    for (const auto& sum : sums) CHECK(std::abs(sum.second - (aggregator == "nap" ? 0 : 1)) < 1e-4);
  }
  check_refused(predict("sum"), 2, "needs a model with attention layers");
}

}  // namespace napgnn::test
