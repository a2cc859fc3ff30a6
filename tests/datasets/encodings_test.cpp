// Text is UTF-8 unless something says otherwise.

#include "core/atomic_file.hpp"
#include "datasets/io/gzip.hpp"
#include "datasets/io/json.hpp"
#include "datasets/io/unicode.hpp"
#include "datasets/load/load.hpp"
#include "dump.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {

using namespace std::string_literals;

TEST_CASE("a mark, the option and an XML declaration name the encoding, in that order") {
  CHECK(decode_text("\xEF\xBB\xBFé", "f", "cp1251") == "é");
  CHECK(decode_text("\xFF\xFE\xE9\0\x3D\xD8\0\xDE"s, "f") == "é😀");
  CHECK(decode_text("\xFE\xFF\0\xE9"s, "f") == "é");
  CHECK(decode_text("\xFF\xFE\0\0\xE9\0\0\0"s, "f") == "é");
  CHECK(decode_text("\0001\0\n"s, "f", "UTF-16BE") == "1\n");
  CHECK(decode_text("caf\xE9 \x80\x9F", "f", "cp1252") == "café €Ÿ");
  CHECK(decode_text("Ha", "f", "cp1258") == "Ha");  // Whose decoder waits for an accent after a vowel.
  const std::string latin1 = "<?xml version='1.0' encoding = 'ISO-8859-1'?>";
  CHECK(decode_text(latin1 + "\xE9", "f") == latin1 + "é");
  CHECK(decode_text(latin1 + "\xE9", "f", "cp1251") == latin1 + "й");
  for (const std::string text : {"<?xml version='1.0'?><a encoding='koi8-r'>é", "<?xml encoding='utf-16'?>é"})
    CHECK(decode_text(text, "f") == text);
  CHECK(decode_text(std::string(100'000, '\xE9'), "f", "cp1252").size() == 200'000);
}

TEST_CASE("invalid bytes are refused with their line") {
  for (const std::string bytes : {"a\nb\ncaf\xE9 x", "a\r\nb\r\n\xC0\x80", "a\rb\r\xED\xA0\x80", "é\n\n\xC3"})
    CHECK_THROWS_WITH(decode_text(bytes, "f"),
                      Mentions("f: line 3: the text is not valid UTF-8; give --encoding"));
  CHECK_THROWS_WITH(decode_text("\xFF\xFEx", "f"), Mentions("line 1: the text is not valid UTF-16LE"));
  CHECK_THROWS_WITH(decode_text("a", "f", "runes"),
                    Mentions("f: the encoding 'runes' is unknown; give --encoding"));
}

TEST_CASE("characters are taken apart and put together") {
  CHECK(code_points("aé\xFF😀\xC3") == U"aé\uFFFD😀\uFFFD");
  std::string text;
  for (const char32_t point : {U'a', U'😀', char32_t{0xD800}, char32_t{0x110000}, U'é'})
    append_utf8(text, point);
  CHECK(text == "a😀\uFFFD\uFFFDé");
  CHECK(json_string("é\"\\n\n\t\x01") == R"("é\"\\n\u000a\u0009\u0001")");
}

TEST_CASE("Cyrillic and Japanese files are read with their encoding, and refused without") {
  const auto [encoding, bytes, word] = GENERATE(table<std::string, std::string, std::string>(
      {{"windows-1251", "\xCE\xEC\xF1\xEA", "Омск"},
       {"KOI8-R", "\xEF\xCD\xD3\xCB", "Омск"},
       {"cp932", "\x93\x8C\x8B\x9E\x95\x5C", "東京表"},  // Its last byte is a backslash in ASCII.
       {"EUC-JP", "\xC5\xEC\xB5\xFE", "東京"}}));
  const auto [name, before, after] = GENERATE(table<std::string, std::string, std::string>(
      {{"a.csv", "from,to\n", ",b\n"},
       {"a.txt.gz", "#\n", " b\n"},
       {"dot", "digraph {\n\"", "\" -> b }"},
       {"json", "{\"links\":[\n{\"source\":\"", "\",\"target\":\"b\"}]}"},
       {"gml", "graph [\nnode [ id 1 label \"",
        "\" ] node [ id 2 label \"b\" ] edge [ source 1 target 2 ] ]"},
       {"graphml", "<graphml><graph>\n<node id='", "'/><node id='b'/></graph></graphml>"}}));
  CAPTURE(encoding, name);
  const TempFolder folder;
  const auto save = [path = folder / name](const std::string& text) {
    write_file(path, path.ends_with(".gz") ? gzip(text) : text);
    return path;
  };
  const std::vector<std::string> ids = {word, "b"};
  CHECK(load_dataset(save(before + word + after), {}).node_ids == ids);
  const std::string path = save(before + bytes + after);
  CHECK(load_dataset(path, {}, {.encoding = encoding}).node_ids == ids);
  CHECK_THROWS_WITH(load_dataset(path, {}), Mentions(name + ": line 2: ") && Mentions("--encoding"));
  if (name == "graphml")
    CHECK(load_dataset(save(concat("<?xml encoding=\"", encoding, "\"?>", before, bytes, after)), {})
              .node_ids == ids);
}

TEST_CASE("the encoding applies to a node table, and to every file of a set") {
  const TempFolder folder;
  write_file(folder / "a.csv", "from,to\n1,2\n");
  write_file(folder / "b.csv", "id,city\n1,\xCE\xEC\xF1\xEA\n2,\n");
  CHECK_THAT(dump(load_dataset(folder / "a.csv", {}, {.node_table = folder / "b.csv", .encoding = "cp1251"})),
             Mentions("{Омск}"));
  write_file(folder / "c.cites", "1 2\n");
  write_file(folder / "c.content", "1 0 x\n2 1 \xCE\xEC\xF1\xEA\n");
  CHECK_THAT(dump(load_dataset(folder / "c.cites", {}, {.encoding = "cp1251"})), Mentions("{x|Омск}"));
  CHECK_THROWS_WITH(load_dataset(folder / "c.cites", {}), Mentions("c.content: line 2: "));
}

}  // namespace napgnn::test
