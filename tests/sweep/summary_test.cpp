// The grid, the statistics, and what is concluded from made-up runs.

#include "sweep/summary.hpp"

#include <set>

#include "support/catch.hpp"
#include "sweep/report.hpp"

namespace napgnn::test {
namespace {

bool near(double actual, double expected) { return std::abs(actual - expected) <= 1e-9 * std::abs(expected); }

/// `fill` gets each run's settings, and sets its scores.
std::vector<RunRecord> made_up(const Grid& grid, const std::function<void(Options, RunRecord&)>& fill) {
  std::vector<RunRecord> records(grid.num_runs());
  for (int64_t run = 0; run < grid.num_runs(); ++run) {
    records[run] = {.options = grid.run_options(run), .metric = "accuracy"};
    fill(records[run].options, records[run]);
  }
  return records;
}

}  // namespace

// From scipy.stats: t.interval with sem, ttest_rel and ttest_1samp.
TEST_CASE("the statistics agree with SciPy's") {
  const std::vector<double> a = {0.812, 0.797, 0.825, 0.803, 0.819};
  const std::vector<double> b = {0.801, 0.799, 0.809, 0.790, 0.811};
  CHECK(near(estimate(a).mean, 0.8112));
  CHECK(near(estimate(a).margin, 0.014168033698205296));
  CHECK(near(estimate(a).p_value, 9.393055296125082e-09));
  CHECK(near(estimate({a[0], NAN, a[1]}).margin, 0.09529653552131023));
  CHECK(near(paired_difference(a, b).p_value, 0.04079494916593222));
  CHECK(near(paired_difference(a, b).mean + paired_difference(a, b).margin, 0.01777557557296101));
  CHECK(near(paired_difference(a, {b[0], b[1], NAN, NAN, NAN}).p_value, 0.6144982940974004));
  CHECK(std::isnan(estimate({1}).margin));
  CHECK(paired_difference(a, a).p_value == 1);
}

TEST_CASE("Holm's adjustment steps down, never falls, and skips what was not tested") {
  const std::vector<double> adjusted = holm_adjusted({0.04, 0.01, NAN, 0.03, 0.005, 0.9});
  for (const auto& [place, expected] :
       std::map<int, double>{{0, 0.09}, {1, 0.04}, {3, 0.09}, {4, 0.025}, {5, 0.9}})
    CHECK(near(adjusted[place], expected));
  CHECK(std::isnan(adjusted[2]));
}

TEST_CASE("a grid holds every combination once, in one spelling") {
  const Grid grid(
      {{"aggregator", "nap, sum"}, {"lr", "1e-2,0.1"}, {"dim", "8,16,32"}, {"splits", "all"}, {"seeds", "2"}},
      4);
  std::set<Options> runs;
  for (int64_t run = 0; run < grid.num_runs(); ++run) runs.insert(grid.run_options(run));
  CHECK(runs.size() == 2 * 2 * 3 * 4 * 2);
  CHECK(grid.lists().at("lr") == "0.01,0.1");
  CHECK(Grid(grid.lists()).lists() == grid.lists());
  CHECK(Grid({{"aggregator", "nap"}, {"folds", "5"}}).num_runs() == 5);
  CHECK_THROWS_WITH(Grid(Options{{"aggregator", "nap"}, {"lr", "0.1,1e-1"}}), Mentions("twice"));
  CHECK_THROWS_WITH(Grid(Options{{"aggregator", "nap,"}}), Mentions("aggregator"));
  CHECK_THROWS_WITH(Grid(Options{{"lr", "0.1"}}), Mentions("--aggregators is required"));
}

TEST_CASE("validation alone chooses, and a cell that diverged is passed over") {
  const Grid grid({{"aggregator", "sum,nap,max"}, {"lr", "1,2,3"}, {"seeds", "4"}});
  const auto records = made_up(grid, [](Options run, RunRecord& record) {
    const double noise = 0.01 * std::stod(run["seed"]);
    const double lead = run["aggregator"] == "nap"   ? 0.1 + noise / 10
                        : run["aggregator"] == "max" ? 0.014 - noise
                                                     : 0;
    if (run["lr"] == "1") record.scores = {1, 0.5, 0.99};
    if (run["lr"] == "2") record.scores = {1, 0.6 + lead, 0.7 + noise + lead};
    if (run["lr"] == "3" && run["seed"] != "0") record.scores = {1, 0.9, 0.9};
    if (run["lr"] == "3" && run["seed"] == "0") record.divergence = "NaN";
  });
  const Summary summary = summarize(grid, records);
  CHECK(summary.ranking[0].name == "nap");
  CHECK(summary.ranking[0].settings == "lr 2");
  CHECK(summary.ranking[0].diverged == 1);
  CHECK(near(summary.ranking[1].score.mean, 0.715));
  CHECK(near(summary.ranking[0].near_best, 1.0 / 3));
  CHECK(summary.ranking[1].near_best == 0);
  CHECK(summary.comparisons[0].verdict == "nap is better");
  CHECK(summary.comparisons[2].verdict == "no clear difference");
}

TEST_CASE("whether the graph helps does not depend on how many other aggregators take part") {
  for (const char* others : {"nap,mlp", "nap,mlp,sum,max,min,mean"}) {
    const Grid grid({{"aggregator", others}, {"seeds", "3"}});
    const auto records = made_up(grid, [](Options run, RunRecord& record) {
      const double gain = run["aggregator"] == "nap" ? 0.08 + 0.02 * std::stod(run["seed"]) : 0;
      record.scores = {1, 0.5 + gain, 0.5 + gain};
    });
    CHECK_THAT(summarize(grid, records).graph_verdict, Mentions("the graph helps"));
  }
}

TEST_CASE("each split chooses for itself, and counts once; a lower error wins") {
  const Grid grid({{"aggregator", "sum,nap"}, {"lr", "1,2"}, {"split", "0,1"}, {"seeds", "3"}});
  const auto records = made_up(grid, [](Options run, RunRecord& record) {
    record.higher_is_better = false;
    record.data = run["split"].size();
    const double error = (run["lr"] == "1") == run["split"].empty() ? 1 : 5;
    record.scores = {0, error, run["aggregator"] == "nap" ? error : 2 * error};
  });
  const Summary summary = summarize(grid, records);
  CHECK(summary.ranking[0].name == "nap");
  CHECK(summary.ranking[0].unit_scores == std::vector<double>{1, 1});
  CHECK(summary.comparisons[0].verdict == "nap is better");
}

TEST_CASE("a user's names stay text, also when every run diverged") {
  const Grid grid({{"aggregator", "sum,nap"}, {"lr", "1,2"}});
  const auto records = made_up(grid, [](const Options&, RunRecord& record) { record.divergence = "NaN"; });
  const std::string name = "=1+1,<script>\"\xff";
  const std::string page = report_html(grid, name, summarize(grid, records));
  CHECK_THAT(page, Mentions("=1+1,&#60;script&#62;&#34;\uFFFD") && !Mentions("<script") && !Mentions("nan"));
  CHECK_THAT(results_csv(grid, name, records), Mentions(",diverged,0,0,\"'=1+1,<script>\"\"\xff\","));
}

}  // namespace napgnn::test
