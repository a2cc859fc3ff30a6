#include <algorithm>
#include <numeric>

#include "core/atomic_file.hpp"
#include "core/csv.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "core/random.hpp"
#include "core/version.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {

TEST_CASE("random words are SplitMix64's") {
  CHECK(random_word(0, 0) == 0xE220A8397B1DCDAFULL);
  CHECK(random_word(0, 1) == 0x6E789E6AA1B965F4ULL);
}

TEST_CASE("normal draws have mean 0 and variance 1") {
  Random random(1);
  constexpr int kDraws = 40000;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double draw = random.normal();
    sum += draw;
    squares += draw * draw;
  }
  CHECK(std::abs(sum / kDraws) < 0.02);
  CHECK(std::abs(squares / kDraws - 1) < 0.03);
}

TEST_CASE("a shuffle is a permutation that depends on its stream") {
  std::vector<int> ordered(50);
  std::iota(ordered.begin(), ordered.end(), 0);
  auto first = ordered;
  auto second = ordered;
  Random(3, Stream::kBatches, 0).shuffle(first);
  Random(3, Stream::kBatches, 1).shuffle(second);
  CHECK(first != second);
  CHECK(std::is_permutation(first.begin(), first.end(), ordered.begin()));
}

TEST_CASE("an abandoned atomic file leaves the old one and nothing else") {
  const TempFolder folder;
  write_file(folder / "kept", "old");
  AtomicFile(folder / "kept").write("new");
  CHECK(read_file(folder / "kept") == "old");
  CHECK(list_folder(folder.path()) == std::vector<std::string>{"kept"});
  CHECK_THROWS_WITH(write_file(folder / "no/such", ""), Mentions("no/such: cannot write: No such file"));
  CHECK_THROWS_WITH(write_file(folder.path(), ""), Mentions("not a plain file"));
}

TEST_CASE("of two writers that may not replace a file, the second to commit is refused") {
  const TempFolder folder;
  {
    AtomicFile first({folder / "a", false});
    AtomicFile second({folder / "a", false});
    first.write("first");
    second.write("second");
    remove_stale_temporaries(folder / "a");  // Both writers are alive, so it leaves them theirs.
    first.commit();
    CHECK_THROWS_AS(second.commit(), ExistingFileError);
  }
  CHECK(read_file(folder / "a") == "first");
  CHECK(list_folder(folder.path()) == std::vector<std::string>{"a"});
}

TEST_CASE("an input is not replaced under any of its names") {
  const TempFolder folder;
  write_file(folder / "input", "data");
  std::filesystem::create_symlink("input", folder / "soft");
  std::filesystem::create_hard_link(folder / "input", folder / "hard");
  for (const char* name : {"input", "./input", "soft", "hard"})
    CHECK_THROWS_WITH(write_file({folder / name, true, {folder / "input"}}, ""),
                      Mentions("is never replaced"));
  CHECK(read_file(folder / "input") == "data");
  CHECK_THROWS_AS(read_file(folder / "absent"), MissingFileError);
}

TEST_CASE("a link to a file that is yet to be made is written through") {
  const TempFolder folder;
  std::filesystem::create_symlink("target", folder / "link");
  write_file(folder / "link", "new");
  CHECK(read_file(folder / "target") == "new");
  std::filesystem::create_symlink("loop", folder / "loop");
  CHECK_THROWS_WITH(write_file(folder / "loop", ""), Mentions("loop: cannot write"));
}

TEST_CASE("a CSV field is quoted where it must be, and is never a formula") {
  CHECK(csv_text("a,\"b\"") == "\"a,\"\"b\"\"\"");
  CHECK(csv_text("NA", true) == "\"NA\"");
  CHECK(csv_field("=1") == "=1");
  for (const std::string text : {"", "-1", "+2.5", "a-b", "'a"}) CHECK(csv_text(text) == text);
  for (const std::string text : {"=1+1", "@a", "-inf", "+-1", "'=1"}) {
    CHECK(csv_text(text) == "'" + text);
    CHECK(unguard_formula(csv_text(text)) == text);
  }
}

TEST_CASE("a version is one that this napgnn or an older one wrote") {
  CHECK_NOTHROW(check_format_version("f", "it", 1, 2));
  CHECK_THROWS_WITH(check_format_version("f", "it", 0, 2), "f: it has version 0, which no napgnn wrote");
  CHECK_THROWS_WITH(check_format_version("f", "it", 3, 2), Mentions("versions up to 2; use a newer napgnn"));
}

TEST_CASE("an unknown name is answered with known ones") {
  CHECK_THROWS_WITH(fail_unknown("metric", "x", {"mae", "rmse"}), "unknown metric 'x'; known: mae, rmse");
  std::vector<std::string> many(20, "zzzzzzzz");
  many.emplace_back("dijkstra");
  CHECK_THROWS_WITH(fail_unknown("algorithm", "djikstra", many), Mentions("nearest: dijkstra"));
}

TEST_CASE("an option is wholly a finite number") {
  CHECK(parse_option<double>("--lr", "1e-3") == 1e-3);
  CHECK_THROWS_WITH(parse_option<int64_t>("--dim", "6x"), "--dim is '6x'; expected a whole number");
  CHECK_THROWS_AS(parse_option<double>("--lr", "nan"), UsageError);
  CHECK_THROWS_AS(parse_option<uint64_t>("--seed", "-1"), UsageError);
}

}  // namespace napgnn::test
