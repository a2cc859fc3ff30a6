// Saving a data set destroys neither an input nor anything that it did not write.

#include <algorithm>

#include "core/atomic_file.hpp"
#include "datasets/io/output.hpp"
#include "datasets/load/load.hpp"
#include "dump.hpp"
#include "outcomes.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

namespace fs = std::filesystem;

Dataset two_edges() { return Dataset::of_edges(3, {0, 1}, {1, 2}); }

void fill_folder(const fs::path& folder, const Files& files) {
  fs::create_directories(folder);
  for (const auto& [name, text] : files) write_file(folder / name, text);
}

Files contents_of(const fs::path& folder) {
  Files files;
  for (const std::string& name : list_folder(folder)) files[name] = read_file(folder / name);
  return files;
}

}  // namespace

TEST_CASE("every format keeps a file's mode, its links, and its contents unless told to replace them") {
  for (const std::string& format : format_names(true)) {
    if (format == "tu" || format == "parquet") continue;  // A folder; and what only Python can write.
    CAPTURE(format);
    const TempFolder folder;
    const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
    write_file(folder / "file.out", "old");
    fs::permissions(folder / "file.out", mode);
    fs::create_symlink("file.out", folder / "link.out");
    CHECK_THROWS_AS(save_dataset(two_edges(), {folder / "link.out", false}, {}, format), ExistingFileError);
    CHECK_THROWS_WITH(
        save_dataset(two_edges(), {folder / "link.out", true, {folder / "file.out"}}, {}, format),
        Mentions("an input, which is never replaced"));
    CHECK(read_file(folder / "file.out") == "old");
    save_dataset(two_edges(), folder / "link.out", {}, format);
    CHECK(fs::is_symlink(folder / "link.out"));
    CHECK(fs::status(folder / "file.out").permissions() == mode);
    CHECK(load_dataset(folder / "file.out", {}, {.format = format}).num_edges() == 2);
  }
}

TEST_CASE("a load lists the files that it read, and none of them is replaced") {
  const TempFolder folder;
  const Files tables = {
      {"edges.csv", "from,to\n1,2\n"}, {"nodes.csv", "id,k\n1,5\n2,6\n"}, {"notes.md", "mine"}};
  fill_folder(folder / "in", tables);
  write_zip(folder / "in.zip", tables);
  std::vector<fs::path> read;
  load_dataset(folder / "in.zip", {}, {.node_table = folder / "in/nodes.csv", .files_read = &read});
  CHECK(read == std::vector<fs::path>{folder / "in.zip", folder / "in/nodes.csv"});
  read.clear();
  const Dataset data = load_dataset(folder / "in", {}, {.files_read = &read});
  std::sort(read.begin(), read.end());
  CHECK(read == std::vector<fs::path>{folder / "in/edges.csv", folder / "in/nodes.csv"});
  for (const char* output : {"in/", "in/nodes.csv"})
    CHECK_THROWS_WITH(save_dataset(data, {folder / output, true, read}, {}), Mentions("is never replaced"));
  CHECK(contents_of(folder / "in") == tables);
  for (const char* absent : {"no.csv", "no.h5", "cora.cites"})
    CHECK_THROWS_AS(load_dataset(folder / absent, {}), MissingFileError);
}

TEST_CASE("a folder output deletes nothing") {
  const TempFolder folder;
  const Files mine = {
      {"notes.md", "mine"}, {"old_edges.csv", "from,to\n7,8\n"}, {"old_nodes.csv", "id\n7\n8\n"}};
  fill_folder(folder / "out", mine);
  CHECK_THROWS_AS(save_dataset(two_edges(), {folder / "out/", false}, {}), ExistingFileError);
  Dataset data = two_edges();
  data.node_columns = {Column::of_numbers("k", Role::kFeature, 1, {4, 5, 6})};
  for (int pass = 0; pass < 2; ++pass) save_dataset(data, folder / "out/", {});
  for (const auto& [name, text] : mine) CHECK(read_file(folder / ("out/" + name)) == text);
  CHECK(dump(load_dataset(folder / "out", {})) == dump(data));
  CHECK(list_folder(folder.path()) == std::vector<std::string>{"out"});
}

TEST_CASE("a folder output is refused if a file there would be read with it, or in its place") {
  const auto [format, name] = GENERATE(table<std::string, std::string>({{"csv", "nodes.tsv"},
                                                                        {"csv", "Edges.csv.gz"},
                                                                        {"csv", "old_A.txt"},
                                                                        {"tsv", "edges.csv"},
                                                                        {"tu", "out_node_labels.txt"}}));
  const TempFolder folder;
  fill_folder(folder / "out", {{name, "mine"}});
  CHECK_THROWS_WITH(save_dataset(two_edges(), folder / "out/", {}, format),
                    Mentions(name) && Mentions("nothing was written"));
  CHECK(contents_of(folder / "out") == Files{{name, "mine"}});
}

TEST_CASE("of two writers of a new folder, the second is refused") {
  const TempFolder folder;
  FolderOutput first({folder / "out", false});
  FolderOutput second({folder / "out", false});
  write_file(first / "a", "first");
  write_file(second / "b", "second");
  first.commit();
  CHECK_THROWS_AS(second.commit(), ExistingFileError);
  CHECK(contents_of(folder / "out") == Files{{"a", "first"}});
}

}  // namespace napgnn::test
