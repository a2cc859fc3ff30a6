#include <sys/resource.h>

#include <csignal>
#include <numeric>

#include "core/atomic_file.hpp"
#include "core/random.hpp"
#include "datasets/io/hdf5.hpp"
#include "datasets/io/npz.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

// HDF5 1.10 itself leaks a few hundred bytes when it meets a damaged header or a full disk, as these tests
// make it do.
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }

namespace napgnn::test {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

std::vector<float> noise(int64_t count) {
  Random random(1);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.uniform());
  return values;
}

NpyArray npy(const std::string& type, const std::string& order, const std::string& shape,
             const std::string& data) {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': " + order + ", 'shape': " + shape + "}\n";
  return {"\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data, "a.npy"};
}

/// Stands in for a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

template <class Writer>
void write_noise(const std::string& path, int64_t count, rlim_t limit) {
  const FileSizeLimit full_disk(limit);
  Writer writer(path);
  writer.write("a/b", {count}, noise(count));
  writer.commit();
}

}  // namespace

TEST_CASE("HDF5 arrays, text and attributes come back") {
  const TempFolder folder;
  const Strings words = {"", "é/ ", std::string(300000, 'w'), "last"};
  Hdf5Writer writer(folder / "a.h5");
  writer.write<int64_t>("z/deep/whole", {2, 2}, {1, -2, 3, int64_t{1} << 40});
  writer.write<double>("one", {}, {2.5});
  writer.write<float>("none", {0, 3}, {});
  writer.write_strings("words", words);
  writer.set_integer_attribute("/", "seed", (int64_t{1} << 60) + 1);
  writer.set_real_attribute("z", "epsilon", 1e-16);
  writer.set_text_attribute("one", "type", "mask");
  CHECK_FALSE(std::filesystem::exists(folder / "a.h5"));
  writer.commit();

  const Hdf5Reader reader(folder / "a.h5");
  CHECK(reader.members() == Strings{"z", "one", "none", "words"});
  CHECK(reader.is_group("z/deep"));
  CHECK_FALSE(reader.has("y/deep"));
  CHECK(reader.read<double>("z/deep/whole").values == std::vector<double>{1, -2, 3, 0x1p40});
  CHECK(reader.read<float>("one").values == std::vector{2.5F});
  CHECK(reader.read<float>("none").shape == Shape{0, 3});
  CHECK((reader.read_strings("words") == words));
  CHECK(reader.integer_attribute("/", "seed") == (int64_t{1} << 60) + 1);
  CHECK(reader.real_attribute("z", "epsilon") == 1e-16);
  CHECK(reader.text_attribute("one", "type") == "mask");

  CHECK_THROWS_WITH(reader.read<int32_t>("z/deep/whole"), Mentions("too large"));
  CHECK_THROWS_WITH(reader.read<int32_t>("one"), Mentions("not a whole number"));
  CHECK_THROWS_WITH(reader.read<float>("words"), Mentions("a.h5: words: expected numbers"));
  CHECK_THROWS_WITH(reader.read<float>("z"), Mentions("not an array"));
  CHECK_THROWS_WITH(reader.read<float>("y"), Mentions("y: it is missing"));
  CHECK_THROWS_WITH(Hdf5Reader(folder / "b.h5"), Mentions("b.h5: cannot read: No such file"));
}

TEST_CASE("arrays can be written in slabs, and must be filled") {
  const TempFolder folder;
  const Shape shape = {5, 3, 30000};
  const std::vector<float> values = noise(450000);
  Hdf5Writer hdf5(folder / "a.h5");
  NpzWriter npz(folder / "a.npz");
  hdf5.create<float>("x", shape, Hdf5Writer::Packing::kDeflated);
  npz.begin<float>("x", shape);
  hdf5.append("x", std::span(values).first(180000));
  npz.append(std::span(values).first(180000));
  CHECK_THROWS_WITH(hdf5.commit(), Mentions("do not fill"));
  CHECK_THROWS_WITH(npz.commit(), Mentions("never written"));
  CHECK_THROWS_WITH(hdf5.append("x", values), Mentions("do not fit"));
  CHECK_THROWS_WITH(npz.append(values), Mentions("more bytes"));
  hdf5.append("x", std::span(values).subspan(180000));
  npz.append(std::span(values).subspan(180000));
  hdf5.commit();
  npz.commit();
  CHECK((Hdf5Reader(folder / "a.h5").read<float>("x").values == values));
  CHECK((read_npz_array(folder / "a.npz", "x").numbers<float>() == values));
  CHECK(read_npz_array(folder / "a.npz", "x").shape() == shape);
}

TEST_CASE("a full disk gives one error and leaves the old file") {
  const TempFolder folder;
  write_file(folder / "a", "old");
  for (const int64_t count : {1000, 500000}) {
    for (const rlim_t limit : {rlim_t{0}, rlim_t{100}, rlim_t{1000}, static_cast<rlim_t>(count * 3)}) {
      CAPTURE(count, limit);
      CHECK_THROWS_WITH(write_noise<Hdf5Writer>(folder / "a", count, limit),
                        Mentions("a: cannot write: File too"));
      CHECK_THROWS_WITH(write_noise<NpzWriter>(folder / "a", count, limit),
                        Mentions("a: cannot write: File too"));
    }
  }
  CHECK(list_folder(folder.path()) == Strings{"a"});
  CHECK(read_file(folder / "a") == "old");
  write_noise<Hdf5Writer>(folder / "a", 10, 1 << 20);
  CHECK(Hdf5Reader(folder / "a").read<float>("a/b").values == noise(10));
}

TEST_CASE("npy arrays of every ordinary type and order are read") {
  using Reals = std::vector<double>;
  CHECK(npy("'|b1'", "False", "(2,)", "\1\0"s).numbers<double>() == Reals{1, 0});
  CHECK(npy("'|i1'", "False", "()", "\xFE").numbers<double>() == Reals{-2});
  CHECK(npy("'>u2'", "False", "(1L,)", "\xFF\1").numbers<double>() == Reals{65281});
  CHECK(npy("'<i2'", "False", "(1,)", "\1\xFF").numbers<double>() == Reals{-255});
  CHECK(npy("'>f4'", "False", "(1,)", "\xBF\xC0\0\0"s).numbers<double>() == Reals{-1.5});
  CHECK(npy("'>f2'", "False", "(4,)", "\xC1\0\0\1\x7B\xFF\x7C\0"s).numbers<double>() ==
        Reals{-2.5, 0x1p-24, 65504, std::numeric_limits<double>::infinity()});
  CHECK(npy("'|u1'", "True", "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13"s).numbers<double>() ==
        Reals{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  CHECK(npy("'|S2'", "False", "(2,)", "a\0bc"s).strings() == Strings{"a", "bc"});
  CHECK(npy("'>U2'", "False", "(1,)", "\0\1\xF6\0\0\0\0\0"s).strings() == Strings{"😀"});
  CHECK(npy("'|O'", "False", "(3,)", "pickle").kind() == ValueKind::kOther);
  CHECK(npy("[('shape', '<i4')]", "False", "(1,)", "abcd").kind() == ValueKind::kOther);

  CHECK_THROWS_WITH(npy("'<u4'", "False", "(1,)", "\xFF\xFF\xFF\xFF").numbers<int32_t>(),
                    Mentions("4294967295"));
  CHECK_THROWS_WITH(npy("'<i8'", "False", "(9999999999,)", "abc"), Mentions("truncated"));
  CHECK_THROWS_WITH(npy("'<i8'", "False", "(9999999999, 9999999999)", ""), Mentions("impossible"));
  CHECK_THROWS_WITH(npy("'<i8'", "False", "(2, ", ""), Mentions("shape is damaged"));
}

}  // namespace napgnn::test
