// What only large files reach.

#include "core/atomic_file.hpp"
#include "core/borrowed_numbers.hpp"
#include "core/random.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/load/load.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {

TEST_CASE("a large edge list keeps every line, whatever lies among its plain pairs") {
  const TempFolder folder;
  for (const uint64_t seed : {0, 1, 2}) {
    Random random(seed);
    std::string text;
    std::vector<std::string> ends;
    const std::vector<std::string> awkward = {"007", "12345678", "123456789", "12345678901",
                                              "9x",  "-1",       "1:"};
    while (text.size() < 1'200'000) {
      const bool may_be_awkward = seed > 0 && ends.size() > 1000;
      for (const char* after : {",", seed == 1 ? "\r\n" : "\n"}) {
        const bool odd = may_be_awkward && random.below(5000) == 0;
        text += ends.emplace_back(odd ? awkward[random.below(std::ssize(awkward))]
                                      : std::to_string(random.below(1 << random.below(17)))) +
                after;
      }
      if (seed != 2 || text.size() < 590'000 || text.size() > 600'000) continue;
      // The middle of the file falls inside quotes, on lines that look like edges.
      std::string name;
      while (name.size() < 20'000) name += "1,2\n";
      ends.insert(ends.end(), {name + "3", "4"});
      text += "\"" + name + "3\",4\n";
    }
    write_file(folder / "edges.csv", text);
    const Dataset data = load_dataset(folder / "edges.csv", {});
    std::vector<std::string> found;
    for (int64_t e = 0; e < data.num_edges(); ++e)
      found.insert(found.end(), {id_at(data.node_ids, data.src[e]), id_at(data.node_ids, data.dst[e])});
    const bool same = found == ends;  // Too long to print.
    CHECK(same);
  }
}

TEST_CASE("features that stay in their HDF5 file are those that were written, and damage is still found") {
  constexpr int64_t kRows = 3001;
  constexpr int64_t kWidth = 51;
  const TempFolder folder;
  Random random(1);
  std::vector<float> numbers(kRows * kWidth);
  for (float& number : numbers) number = static_cast<float>(random.normal());
  Dataset data = Dataset::of_edges(kRows, {0}, {1});
  data.node_columns = {Column::of_view("x", kWidth, numbers),
                       Column::of_numbers("packed", Role::kFeature, 1, std::vector<float>(kRows))};
  save_dataset(data, folder / "a.h5", {});
  Dataset mapped = load_dataset(folder / "a.h5", {}, {.least_borrowed_bytes = 0});
  CHECK(mapped.node_columns[0].borrowed->blocks.size() == 3);
  CHECK(mapped.node_columns[1].rows() == kRows);

  std::string bytes = read_file(folder / "a.h5");
  bytes[bytes.size() / 2] ^= 1;
  write_file(folder / "a.h5", bytes);
  CHECK_THROWS_WITH(load_dataset(folder / "a.h5", {}, {.least_borrowed_bytes = 0}),
                    Mentions("a checksum is wrong"));
  own_numbers(mapped);
  const bool same = mapped.node_columns[0].numbers == numbers;
  CHECK(same);
}

}  // namespace napgnn::test
