// The samples of google-deepmind/clrs at commit bfd042f, as the files of `napgnn generate` hold them.

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "datasets/generators/clrs/score.hpp"
#include "datasets/generators/files/file.hpp"
#include "datasets/io/hdf5.hpp"
#include "generators/samples.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

std::vector<std::string> sorted(std::vector<std::string> names) {
  std::sort(names.begin(), names.end());
  return names;
}

/// The sum of the bits of every value, times odd numbers for its place and for its array's name.
uint64_t digest(const Hdf5Reader& file) {
  uint64_t total = 0;
  for (const std::string& name : file.members()) {
    if (name == "lengths") continue;
    uint64_t sum = 0;
    uint64_t place = 0;
    for (const float value : file.read<float>(name).values)
      sum += std::bit_cast<uint32_t>(value + 0.F) * (2 * place++ + 1);
    total += sum * (2 * std::accumulate(name.begin(), name.end(), uint64_t{0}) + 1);
  }
  return total;
}

}  // namespace

TEST_CASE("all 30 algorithms give the reference program's samples, bit for bit", "[shared]") {
  const TempFolder folder;
  REQUIRE(clrs::recipes().size() == 30);
  for (const clrs::Recipe& recipe : clrs::recipes()) {
    const Hdf5Reader theirs(shared_path("reference/clrs/" + recipe.name + ".h5"));
    for (const std::string group : {"tiny/", "train/", "test/"}) {
      CAPTURE(recipe.name, group);
      const auto size = static_cast<int>(theirs.integer_attribute(group, "length"));
      write_samples({recipe, {.sizes = {size}}}, theirs.integer_attribute(group, "seed"),
                    theirs.shape(group + "lengths")[0], folder / "ours.h5");
      const Hdf5Reader ours(folder / "ours.h5");
      REQUIRE(sorted(ours.members()) == sorted(theirs.members(group)));
      for (const std::string& name : ours.members()) {
        CAPTURE(name);
        CHECK(ours.shape(name) == theirs.shape(group + name));
        CHECK((ours.read<float>(name).values == theirs.read<float>(group + name).values));
        if (name == "lengths") continue;
        for (const char* key : {"location", "type"})
          CHECK(ours.text_attribute(name, key) == theirs.text_attribute(group + name, key));
      }
    }
  }
}

TEST_CASE("the reference models' logits get the reference program's scores", "[shared]") {
  const Hdf5Reader file(shared_path("reference/clrs-models.h5"));
  int compared = 0;
  for (const std::string& group : file.members()) {
    if (file.integer_attribute(group, "enforce_permutations") != 0)
      continue;  // Its logits need Sinkhorn first.
    CAPTURE(group);
    const Probe probe = generator_of("clrs:" + group.substr(0, group.find('.'))).probes().back();
    const Array<float> truth = file.read<float>(group + "/batch/output_" + probe.name);
    const Array<float> logits = file.read<float>(group + "/logits/" + probe.name);
    const auto row = [](const Array<float>& array, int64_t index) {
      const size_t width = array.values.size() / array.shape[0];
      return std::span(array.values).subspan(index * width, width);
    };
    clrs::Score score({probe});
    for (int64_t b = 0; b < truth.shape[0]; ++b) {
      Sample sample = {.num_nodes = file.shape(group + "/batch/input_pos")[1], .length = 1};
      const std::span<const float> stored = row(truth, b);
      std::vector<float> cells(stored.begin(), stored.end());
      if (is_one_hot(probe.type)) cells = harden(probe, sample, stored);
      for (size_t i = 0; i < stored.size(); ++i) {
        if (stored[i] == kIgnored) cells[i / expanded_width(probe, sample.num_nodes)] = kIgnored;
      }
      sample.values = {cells};
      score.add(sample, {harden(probe, sample, row(logits, b))});
    }
    CHECK(std::abs(score.overall() - file.read<double>(group + "/score").values[0]) < 1e-6);
    ++compared;
  }
  CHECK(compared == 13);
}

TEST_CASE("the first 8 training samples have the digests of the reference program's") {
  const std::map<std::string, uint64_t> digests = {
      {"activity_selector", 0xc6fad21f95d7204e},
      {"articulation_points", 0xad65671ed0af9c23},
      {"bellman_ford", 0x4deaecddd65e6200},
      {"bfs", 0x4f19eb33abb00000},
      {"binary_search", 0x0f84b45d2dbfdd59},
      {"bridges", 0x97f7449c99ca3199},
      {"bubble_sort", 0x61186ba84ffeaa06},
      {"dag_shortest_paths", 0xd519bce1bc4f6709},
      {"dfs", 0x0fe20a4cef46584b},
      {"dijkstra", 0x7a0a70742f0d33ca},
      {"find_maximum_subarray_kadane", 0xa2c99ebc7cad44ff},
      {"floyd_warshall", 0x4d9dd59f80f4d54c},
      {"graham_scan", 0x3302e7b7a92eb441},
      {"heapsort", 0x98d0fc6cfc5eaa06},
      {"insertion_sort", 0x92e1db18ba3eaa06},
      {"jarvis_march", 0xb80f44d1ffb37e16},
      {"kmp_matcher", 0x853373f11f138688},
      {"lcs_length", 0x5d3cd70b6b100000},
      {"matrix_chain_order", 0xdb4fbbff8bc779b1},
      {"minimum", 0x8e289422153eaa06},
      {"mst_kruskal", 0xdadb1b7674b25356},
      {"mst_prim", 0x8a27b5c63ec4eb7f},
      {"naive_string_matcher", 0x2c3a3c92a7838688},
      {"optimal_bst", 0xe452a81132cfe3aa},
      {"quickselect", 0xab7ae60fecbeaa06},
      {"quicksort", 0x46f2d6c60bdeaa06},
      {"segments_intersect", 0x0125420bc2e00b1e},
      {"strongly_connected_components", 0x6ea1e8cd0a05bbc4},
      {"task_scheduling", 0xeed214a885db1e4e},
      {"topological_sort", 0x8d20c5fb10300000},
  };
  const TempFolder folder;
  REQUIRE(clrs::recipes().size() == digests.size());
  for (const clrs::Recipe& recipe : clrs::recipes()) {
    CAPTURE(recipe.name);
    const clrs::StoredSplit train = clrs::canonical_split(recipe, clrs::Part::kTrain);
    write_samples({recipe, train.options}, train.seed, 8, folder / "ours.h5");
    CHECK(digest(Hdf5Reader(folder / "ours.h5")) == digests.at(recipe.name));
  }
}

}  // namespace napgnn::test
