// What bench counts. Its times are never checked.

#include <cmath>

#include "cli/calls.hpp"

namespace napgnn::test {

TEST_CASE("bench's rates are its counts over its times") {
  const auto timed = json_of({"bench", "--aggregators", "nap,gin", "--dim", "8", "--layers", "1", "--seconds",
                              "0", "--device", "cpu", "--json"});
  CHECK(timed.at("nodes") == 2400);
  CHECK(timed.at("edges") == 68124);
  const auto& nap = timed.at("aggregators").at(0);
  const auto count = [&](const char* rate, const char* time) {
    return std::llround(1e6 * nap.at(rate).get<double>() * nap.at(time).get<double>());
  };
  // Two products for the input layer, and three each for qkv, mix, ff1, ff2 and the head.
  CHECK(count("step_gflops", "step_ms") == 2LL * 2400 * 8 * (2 * 50 + 3 * (24 + 8 + 32 + 32 + 121)));
  CHECK(count("kernel_gbs", "kernel_ms") == 6LL * (68124 + 2400) * 8 * 4);
  CHECK(timed.at("aggregators").at(1).at("kernel_ms").is_null());
}

TEST_CASE("bench takes its batch from all through a data set") {
  const TempFolder folder;
  std::filesystem::create_directory(folder / "set");
  write_file(folder / "set/a_A.txt", "1, 2\n3, 4\n5, 6\n8, 9\n");
  write_file(folder / "set/a_graph_indicator.txt", "1\n1\n2\n2\n3\n3\n3\n4\n4\n4\n4\n");
  write_file(folder / "set/a_graph_labels.txt", "0\n0\n1\n1\n");
  const auto timed = json_of({"bench", folder / "set", "--aggregators", "sum", "--batch-size", "2",
                              "--seconds", "0", "--device", "cpu", "--json"});
  CHECK(timed.at("nodes") == 2 + 3);
}

TEST_CASE("bench refuses bad flags before it times anything") {
  check_error(run_napgnn({"bench", "--aggregators", "nap,mystery"}), 2, "mystery");
  check_error(run_napgnn({"bench", "--seconds", "-1"}), 2, "--seconds is -1");
}

}  // namespace napgnn::test
