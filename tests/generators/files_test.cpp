// Generated files, and the commands that write and describe them.

#include <algorithm>
#include <cstdlib>

#include "core/atomic_file.hpp"
#include "datasets/generators/files/array_file.hpp"
#include "datasets/generators/files/description.hpp"
#include "datasets/generators/files/file.hpp"
#include "datasets/generators/salsa/salsa.hpp"
#include "generators/samples.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace napgnn::test {
namespace {

using Words = std::vector<std::string>;

Samples samples_in(const std::filesystem::path& path) { return std::get<Samples>(read_generated(path)); }

bool same(const Samples& a, const Samples& b) {
  return a.algorithm == b.algorithm && a.probes == b.probes && a.samples == b.samples;
}

bool same(const Sequences& a, const Sequences& b) {
  return a.task.name == b.task.name && a.task.length == b.task.length && a.length == b.length &&
         a.tokens == b.tokens && a.targets == b.targets && a.cases == b.cases;
}

/// A sparse file of one graph on two nodes, as another program might write it.
struct HandMade {
  std::vector<int32_t> lengths = {1}, src = {0, 0, 1, 1}, dst = {0, 1, 0, 1};
  std::vector<int64_t> edge_offsets = {0, 4};
  std::vector<float> source = {0, 1}, pi = {1, 1};
  std::string description = to_text(
      {.name = "mine", .count = 1, .probes = {{kOneNode, "s"}, {kNodePointer, "pi", Stage::kOutput}}});

  Samples read() const {
    const TempFolder folder;
    ArrayFileWriter file(folder / "mine.npz");
    file.write("lengths", lengths);
    file.write("node_offsets", std::vector<int64_t>{0, 2});
    file.write("edge_offsets", edge_offsets);
    file.write("src", src);
    file.write("dst", dst);
    file.write("input_s", source);
    file.write("output_pi", pi);
    file.commit(description);
    return samples_in(folder / "mine.npz");
  }
};

}  // namespace

TEST_CASE("every algorithm's file loads as the samples that were written") {
  const TempFolder folder;
  for (const auto* suite : {&clrs::recipes(), &salsa::recipes()}) {
    for (const clrs::Recipe& recipe : *suite) {
      const clrs::Generator generator(recipe, {.sizes = {4, 6}, .rewrites = {true, true, true}});
      for (const char* name : {"samples.h5", "samples.npz"}) {
        CAPTURE(recipe.dataset_name(), name);
        write_samples(generator, 9, 3, folder / name);
        CHECK(same(samples_in(folder / name), generator.first(9, 3)));
      }
    }
  }
}

TEST_CASE("samples that are streamed give the same bytes as those that are kept") {
  const TempFolder folder;
  for (const char* dataset : {"clrs:lcs_length", "salsa:fast_mis"}) {
    for (const std::string extension : {".h5", ".npz"}) {
      const clrs::Generator generator = generator_of(dataset, {.rewrites = {.random_pos = true}});
      write_samples(generator, 1, 5, folder / ("kept" + extension));
      write_samples(generator, 1, 5, folder / ("streamed" + extension), /*kept_bytes=*/0);
      CHECK((read_file(folder / ("kept" + extension)) == read_file(folder / ("streamed" + extension))));
    }
  }
}

TEST_CASE("a task's file loads as the sequences that were written, over several blocks") {
  const TempFolder folder;
  const sequences::TaskGenerator generator("local-global", {.length = 3000});
  for (const char* name : {"task.h5", "task.npz"}) {
    write_sequences(generator, 4, 200, 1500, true, folder / name);
    CHECK(same(std::get<Sequences>(read_generated(folder / name)), generator.draw_balanced(4, 0, 200, 1500)));
  }
}

TEST_CASE("files of version 1 still load, and their seeds still give the same samples") {
  const auto values_match = [](const char* file, const char* dataset) {
    return samples_in(fixture_path(file)).samples ==
           generator_of(dataset, {.sizes = {6}}).first(7, 2).samples;
  };
  CHECK(values_match("generated/lcs_length.v1.h5", "clrs:lcs_length"));
  CHECK(values_match("generated/fast_mis.v1.npz", "salsa:fast_mis"));
  CHECK(values_match("generated/eccentricity.v1.npz", "salsa:eccentricity"));
  CHECK(same(std::get<Sequences>(read_generated(fixture_path("generated/cases-first.v1.npz"))),
             sequences::TaskGenerator("cases-first", {.length = 6}).draw(7, 0, 2, 6)));
}

TEST_CASE("a damaged file is refused, with the place and the cause") {
  CHECK(HandMade().read().samples[0].values == std::vector<std::vector<float>>{{1}, {1, 1}});
  CHECK_THROWS_WITH((HandMade{.lengths = {0}}.read()), Mentions("mine.npz: lengths: a sample has 0 frames"));
  CHECK_THROWS_WITH((HandMade{.src = {0, 1, 0, 1}}.read()),
                    Mentions("src: the edges of sample 0 are not grouped"));
  CHECK_THROWS_WITH((HandMade{.src = {0, 0, 1, 5}}.read()), Mentions("sample 0: the edges are not grouped"));
  CHECK_THROWS_WITH((HandMade{.dst = {0, 9, 0, 1}}.read()), Mentions("node 0 has an edge to no node"));
  CHECK_THROWS_WITH((HandMade{.src = {0, 0, 1}, .dst = {0, 1, 1}, .edge_offsets = {0, 3}}.read()),
                    Mentions("has no reverse"));
  CHECK_THROWS_WITH((HandMade{.src = {0, 1}, .dst = {0, 1}, .edge_offsets = {0, 2}}.read()),
                    Mentions("which is no edge"));
  CHECK_THROWS_WITH((HandMade{.edge_offsets = {0, -4}}.read()),
                    Mentions("edge_offsets: sample 0 runs from 0 to -4"));
  CHECK_THROWS_WITH((HandMade{.source = {1, 1}}.read()), Mentions("'s' is not one-hot"));
  CHECK_THROWS_WITH((HandMade{.pi = {1, 2}}.read()), Mentions("'pi' holds 2"));
  CHECK_THROWS_WITH((HandMade{.pi = {1}}.read()), Mentions("output_pi: the shape is [1]; expected [2]"));
  CHECK_THROWS_WITH((HandMade{.description = "{"}.read()), Mentions("its description is damaged"));
  CHECK_THROWS_WITH((HandMade{.description = R"({"version": 2})"}.read()), Mentions("use a newer napgnn"));
}

TEST_CASE("generate writes what its options ask for") {
  const TempFolder folder;
  const std::string out = folder / "out.h5";
  const auto generate = [&](Words words) {
    words.insert(words.begin(), {"generate", "--force", "--out", out});
    const Outcome outcome = run_napgnn(words);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return read_generated(out);
  };
  const auto samples = [&](const Words& words) { return std::get<Samples>(generate(words)); };
  CHECK(same(samples({"clrs:bfs", "--part", "test"}), generator_of("clrs:bfs", {{64}}).first(3, 32)));
  CHECK(same(samples({"clrs:bfs", "--nodes", "5", "--seed", "4294967295", "--edge-probability", "0.1,0.9"}),
             generator_of("clrs:bfs", {{5}, {{0.1, 0.9}}}).first(UINT32_MAX, 1)));
  CHECK(same(samples({"clrs:kmp_matcher", "--samples", "3", "--longest-pattern", "7", "--pred-as-input",
                      "--random-pos"}),
             generator_of("clrs:kmp_matcher", {{16}, {.longest_pattern = 7}, {true, true}}).first(1, 3)));
  CHECK(same(samples({"clrs:heapsort", "--samples", "2", "--permutations", "--no-hints"}),
             generator_of("clrs:heapsort", {.rewrites = {false, false, true, true}}).first(1, 2)));
  CHECK(same(samples({"salsa:dfs", "--samples", "2", "--family", "ws"}),
             generator_of("salsa:dfs", {{16}, {.family = clrs::GraphFamily::kWattsStrogatz}}).first(1, 2)));
  CHECK(same(std::get<Sequences>(generate({"task:cases-all", "--part", "val", "--bias", "-2"})),
             sequences::TaskGenerator("cases-all", {.bias = -2}).draw(2, 0, 1024, 64)));
}

TEST_CASE("a refused or failed generate says why, and leaves nothing") {
  const TempFolder folder;
  const auto refuses = [&](Words words, int status, const std::string& cause, int64_t file_size_limit = -1) {
    if (std::count(words.begin(), words.end(), "--out") == 0)
      words.insert(words.end(), {"--out", folder / "out.h5"});
    words.insert(words.begin(), "generate");
    const Outcome outcome = run_napgnn(words, file_size_limit);
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.err, Mentions(cause));
    CHECK(list_folder(folder.path()) == Words{"kept.npz"});
    CHECK(read_file(folder / "kept.npz") == "old");
  };
  write_file(folder / "kept.npz", "old");
  refuses({"clrs:djikstra"}, 2, "nearest: dijkstra");
  refuses({"task:mod"}, 2, "known: cases-all");
  refuses({"cora"}, 2, "not a generator");
  refuses({"clrs:bfs", "--family", "ws"}, 2, "--family does not apply to clrs:bfs");
  refuses({"task:mode", "--no-hints"}, 2, "--no-hints does not apply");
  refuses({"clrs:bfs", "--seed", "4294967296"}, 2, "expected at most 4294967295");
  refuses({"clrs:bfs", "--samples", "0"}, 2, "--samples is 0");
  refuses({"clrs:quicksort", "--nodes", "1"}, 2, "needs at least 2");
  refuses({"clrs:floyd_warshall", "--nodes", "100000"}, 1, "of memory");
  refuses({"clrs:bfs", "--out", folder / "out.csv"}, 2, "must end in .h5");
  refuses({"clrs:bfs", "--out", folder / "kept.npz"}, 1, "give --force");
  refuses({"clrs:dijkstra", "--out", folder / "kept.npz", "--force"}, 1, "cannot write", 20000);
  refuses({"clrs:dijkstra"}, 1, "cannot write", 20000);
}

TEST_CASE("info lists a suite, and describes a generator or its file") {
  const TempFolder folder;
  const std::string listing = run_napgnn({"info", "clrs"}).out;
  CHECK(std::count(listing.begin(), listing.end(), '\n') == 30);
  CHECK_THAT(run_napgnn({"info", "salsa", "--json"}).out, Mentions(R"({"name":"salsa:fast_mis","summary":)"));
  CHECK_THAT(run_napgnn({"info", "clrs:bfs"}).out,
             Mentions("hint    reach_h  node   mask      the nodes reached so far"));
  CHECK_THAT(run_napgnn({"info", "task:mode", "--json"}).out, Mentions(R"("graphs":3200,"nodes":409600,)"));

  run_napgnn({"generate", "clrs:bfs", "--nodes=5", "--samples=2", "--edge-probability=1", "--out",
              folder / "full.npz"});
  CHECK_THAT(run_napgnn({"info", folder / "full.npz", "--json"}).out,
             Mentions(R"("graphs":2,"nodes":10,"edges":50,"simple_edges":20,"node_features":2)"));
  for (const std::string& dataset : {folder / "full.npz", std::string("task:mode")}) {
    const Outcome outcome = run_napgnn({"convert", dataset, folder / "graph.h5"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Mentions("a graph data set is needed"));
  }
}

TEST_CASE("a user's algorithm must repeat itself, and keep its number of nodes") {
  const TempFolder folder;
  int runs = 0;
  const auto write = [&](bool grows) {
    const auto run = [&](Trace& trace, Draws& /*random*/, int size) {
      ++runs;
      trace.start(grows ? runs : size);
      for (int i = 0; i < runs; ++i) trace.frame();
      trace.output("answer", kOneNode, 0, "");
    };
    generate({.name = "mine", .run = run}, 3, 2, 1, folder / "mine.h5");
  };
  CHECK_THROWS_WITH(write(true), Mentions("runs of one size must agree"));
  CHECK_THROWS_WITH(write(false), Mentions("came out differently"));
  CHECK(list_folder(folder.path()).empty());
}

TEST_CASE("the example's algorithm sorts, and its file is a data set") {
  const TempFolder folder;
  REQUIRE(std::system(("'" NAPGNN_SELECTION_SORT "' '" + folder / "sorts.h5" + "'").c_str()) == 0);
  const Samples ours = samples_in(folder / "sorts.h5");
  const Samples built_in = generator_of("clrs:heapsort").first(1, 1000);  // It draws the same keys.
  REQUIRE(ours.samples.size() == 1000);
  CHECK(std::equal(
      ours.samples.begin(), ours.samples.end(), built_in.samples.begin(),
      [](const Sample& a, const Sample& b) { return a.length == 17 && a.values.back() == b.values.back(); }));
  CHECK_THAT(run_napgnn({"info", folder / "sorts.h5"}).out, Mentions("the item just placed"));
}

}  // namespace napgnn::test
