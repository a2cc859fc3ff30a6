#include "tasks/graph/options.hpp"
#include "core/atomic_file.hpp"
#include "core/csv.hpp"
#include "cpu/cpu.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "tasks/training_run.hpp"
#include "train/config_file.hpp"
#include "train/loop.hpp"

namespace napgnn::test {

TEST_CASE("options survive a config file exactly") {
  const GraphOptions options = with_options(
      GraphOptions(),
      {{"lr", "0.0002187000000000001"}, {"steps", "7"}, {"directed", "true"}, {"seed", "9007199254740993"}});
  CHECK(options.epochs == 0);
  const std::string text = config_text({to_options(options), &GraphOptions::table(), 2});
  CHECK(to_options(with_options(GraphOptions(), parse_config("c", text))) == to_options(options));
}

TEST_CASE("a config file loads as people save it") {
  const TempFolder folder;
  write_file(folder / "c.json", "\xEF\xBB\xBF{\r\n // wide\r\n \"dim\": 128.0, \"batch-size\": \"8\"}\r\n");
  CHECK(read_config(folder / "c.json") == Options{{"dim", "128"}, {"batch_size", "8"}});
}

TEST_CASE("a bad option is named, with its file") {
  CHECK_THROWS_WITH(with_options(TrainOptions(), {{"dim", "0"}}), "--dim is 0; expected at least 1");
  CHECK_THROWS_WITH(with_options(TrainOptions(), {{"lr", "0"}}), "--lr is 0; expected more than 0");
  CHECK_THROWS_WITH(with_options(TrainOptions(), {{"warmup", "1"}}), "--warmup is 1; expected less than 1");
  CHECK_THROWS_WITH(with_options(TrainOptions(), {{"epochs", "1"}, {"steps", "1"}}),
                    "give --epochs or --steps, not both");
  const TempFolder folder;
  write_file(folder / "c.json", R"({"dimm": 3})");
  CHECK_THROWS_WITH(TrainingRun(*make_cpu_backend(1), {"toy:vote"}, {.config = folder / "c.json"}, {}),
                    Mentions("c.json: unknown option 'dimm'; nearest: dim"));
  CHECK_THROWS_WITH(parse_config("c.json", "{\n\"dim\": }"), Mentions("c.json: parse error at line 2"));
  CHECK_THROWS_WITH(parse_config("c.json", R"({"format_version": 99})"), Mentions("use a newer napgnn"));
  CHECK(overlay({{"epochs", "5"}}, {{"steps", "2"}}) == Options{{"steps", "2"}});
}

TEST_CASE("schedules") {
  const auto rate = [](const char* schedule, double warmup, int64_t step) {
    return std::round(1e6 * learning_rate({.lr = 2, .schedule = schedule, .warmup = warmup}, step, 100)) /
           1e6;
  };
  CHECK(rate("constant", 0, 99) == 2);
  CHECK(rate("linear", 0, 0) == 2);
  CHECK(rate("linear", 0, 75) == 0.5);
  CHECK(rate("cosine", 0, 25) == 1.707107);
  CHECK(rate("linear", 0.1, 0) == 0.18);
  CHECK(rate("linear", 0.1, 9) == 1.8);
  CHECK(rate("linear", 0.1, 11) == 1.78);
}

TEST_CASE("text stays text in a CSV file") {
  CHECK(csv_text("plain") == "plain");
  CHECK(csv_text("-1") == "-1");
  CHECK(csv_text("a,\"b\"\n") == "\"a,\"\"b\"\"\n\"");
  CHECK(csv_text("=1+1") == "'=1+1");
  CHECK(csv_text("-2+3") == "'-2+3");
  CHECK(csv_text("@x,y") == "\"'@x,y\"");
}

}  // namespace napgnn::test
