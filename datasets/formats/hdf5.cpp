// napgnn's own format, which holds everything in a Dataset. docs/hdf5.md gives the layout.

#include "datasets/io/hdf5.hpp"
#include "core/version.hpp"

#include <algorithm>
#include <array>

#include "core/names.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn::formats::hdf5 {
namespace {

constexpr const char* kFormatName = "napgnn-dataset";
constexpr int64_t kVersion = 2;

const std::vector<std::string> kLevelNames = {"node", "graph"};  // As Level.

template <class Owner, class Value>
struct Member {
  const char* name;
  std::vector<Value> Owner::*values;
};

constexpr std::array<Member<Dataset, std::string>, 2> kIds = {
    {{"node_ids", &Dataset::node_ids}, {"graph_ids", &Dataset::graph_ids}}};
constexpr std::array<Member<Dataset, Column>, 3> kColumns = {{{"node_columns", &Dataset::node_columns},
                                                              {"edge_columns", &Dataset::edge_columns},
                                                              {"graph_columns", &Dataset::graph_columns}}};
constexpr std::array<Member<Split, int64_t>, 3> kParts = {
    {{"train", &Split::train}, {"val", &Split::val}, {"test", &Split::test}}};

/// HDF5 reads a slash in a name, and a lone dot, as a path.
std::string escape(const std::string& name) {
  if (name == ".") return "%2E";
  std::string key;
  for (const char letter : name)
    key += letter == '/' ? "%2F" : letter == '%' ? "%25" : std::string(1, letter);
  return key;
}

std::string unescape(std::string_view key) {
  if (key == "%2E") return ".";
  std::string name;
  while (!key.empty()) {
    const bool slash = key.starts_with("%2F");
    name += slash ? '/' : key[0];
    key.remove_prefix(slash || key.starts_with("%25") ? 3 : 1);
  }
  return name;
}

template <class T>
void write_list(Hdf5Writer& file, const std::string& name, const std::vector<T>& values) {
  file.write(name, {std::ssize(values)}, values);
}

void write_column(Hdf5Writer& file, const std::string& group, const Column& column) {
  if (column.categorical) {
    write_list(file, group + "/codes", column.codes);
    file.write_strings(group + "/categories", column.categories);
  } else {
    // Deflating is slow, and pays only for the likes of a bag of words.
    const bool sparse =
        std::count(column.numbers.begin(), column.numbers.end(), 0.F) > std::ssize(column.numbers) / 4 * 3;
    const auto packing = sparse ? Hdf5Writer::Packing::kDeflated : Hdf5Writer::Packing::kPlain;
    if (column.doubles.empty()) {
      file.write(group + "/numbers", {column.rows(), column.width}, column.numbers, packing);
    } else {
      file.write(group + "/numbers", {column.rows(), column.width}, column.doubles, packing);
    }
  }
  file.set_text_attribute(group, "role", role_names()[static_cast<size_t>(column.role)]);
}

void write(const Dataset& data, const Destination& destination, const Notify& /*notify*/) {
  Hdf5Writer file(destination);
  file.set_text_attribute("/", "format", kFormatName);
  file.set_integer_attribute("/", "version", least_format_version(data));
  file.set_integer_attribute("/", "directed", data.directed ? 1 : 0);
  write_list(file, "node_offsets", data.node_offsets);
  write_list(file, "edge_offsets", data.edge_offsets);
  write_list(file, "src", data.src);
  write_list(file, "dst", data.dst);
  for (const auto& [name, ids] : kIds) {
    if (!(data.*ids).empty()) file.write_strings(name, data.*ids);
  }
  for (const auto& [name, columns] : kColumns) {
    for (const Column& column : data.*columns)
      write_column(file, concat(name, "/", escape(column.name)), column);
  }
  for (size_t i = 0; i < data.splits.size(); ++i) {
    const std::string group = concat("splits/", i);
    for (const auto& [name, part] : kParts) write_list(file, concat(group, "/", name), data.splits[i].*part);
    file.set_text_attribute(group, "level", level_name(data.splits[i].level));
  }
  file.commit();
}

template <class T>
std::vector<T> read_list(const Hdf5Reader& file, const std::string& name) {
  Array<T> array = file.read<T>(name);
  if (array.shape.size() != 1)
    fail(file.place(name), "its shape is ", shape_text(array.shape), "; expected a list");
  return std::move(array.values);
}

/// The enumerator that a text attribute names.
template <class Enum>
Enum read_choice(const Hdf5Reader& file, const std::string& object, const std::string& attribute,
                 const std::vector<std::string>& names) {
  const std::string value = file.text_attribute(object, attribute);
  const auto found = std::find(names.begin(), names.end(), value);
  if (found == names.end())
    fail(file.place(object), attribute, " is '", value, "'; expected one of ", join(names));
  return static_cast<Enum>(found - names.begin());
}

/// A misspelt name in a file written by hand would otherwise lose its data unseen.
void note_strangers(const Hdf5Reader& file, const std::string& group, const std::vector<std::string>& known,
                    const Notify& notify) {
  std::vector<std::string> names = file.members(group);
  for (const std::string& name : known) std::erase(names, name);
  if (!names.empty()) notify(file.place(group) + ": not used: " + join(names));
}

Column read_column(const Hdf5Reader& file, const std::string& group, std::string name,
                   int64_t least_borrowed_bytes) {
  if (!file.is_group(group)) fail(file.place(group), "a column is a group that holds numbers, or codes");
  const auto role = read_choice<Role>(file, group, "role", role_names());
  if (file.has(group + "/codes")) {
    std::vector<std::string> categories = file.read_strings(group + "/categories");
    return Column::of_codes(std::move(name), role, std::move(categories),
                            read_list<int32_t>(file, group + "/codes"));
  }
  const std::string numbers = group + "/numbers";
  const Shape shape = file.shape(numbers);
  if (shape.empty() || shape.size() > 2)
    fail(file.place(numbers), "its shape is ", shape_text(shape), "; expected [rows, width]");
  const int64_t width = shape.size() == 2 ? shape[1] : 1;
  if (role == Role::kFeature && shape.size() == 2 &&
      4.0 * shape[0] * width >= static_cast<double>(least_borrowed_bytes)) {
    if (auto rows = file.map_rows(numbers))
      return {.name = std::move(name), .width = width, .borrowed = std::move(rows)};
  }
  if (file.is_float32(numbers))
    return Column::of_numbers(std::move(name), role, width, file.read<float>(numbers).values);
  return Column::of_doubles(std::move(name), role, width, file.read<double>(numbers).values);
}

Split read_split(const Hdf5Reader& file, const std::string& group, const Notify& notify) {
  Split split{.level = read_choice<Level>(file, group, "level", kLevelNames)};
  for (const auto& [name, part] : kParts) {
    const std::string array = concat(group, "/", name);
    if (file.has(array)) split.*part = read_list<int64_t>(file, array);
    std::sort((split.*part).begin(), (split.*part).end());
  }
  note_strangers(file, group, names_of(kParts), notify);
  return split;
}

void check_version(const Hdf5Reader& file) {
  if (!file.has_attribute("/", "format") || file.text_attribute("/", "format") != kFormatName) {
    fail(file.place("/"), "it is an HDF5 file, but not a napgnn data set: its attribute 'format' is not '",
         kFormatName, "'");
  }
  check_format_version(file.place("/"), "the data set", file.integer_attribute("/", "version"), kVersion);
}

Dataset read(const Input& input, const ReadOptions& options, const Notify& notify) {
  const Hdf5Reader file(input.chosen_path());
  check_version(file);
  Dataset data;
  data.directed = !file.has_attribute("/", "directed") || file.integer_attribute("/", "directed") != 0;
  data.node_offsets = read_list<int64_t>(file, "node_offsets");
  data.edge_offsets = read_list<int64_t>(file, "edge_offsets");
  data.src = read_list<int32_t>(file, "src");
  data.dst = read_list<int32_t>(file, "dst");
  std::vector<std::string> known = {"node_offsets", "edge_offsets", "src", "dst", "splits"};
  for (const auto& [name, ids] : kIds) {
    known.emplace_back(name);
    if (file.has(name)) data.*ids = file.read_strings(name);
  }
  for (const auto& [name, columns] : kColumns) {
    known.emplace_back(name);
    if (!file.has(name)) continue;
    for (const std::string& key : file.members(name)) {
      (data.*columns)
          .push_back(
              read_column(file, concat(name, "/", key), unescape(key),
                          columns == &Dataset::node_columns ? options.least_borrowed_bytes : INT64_MAX));
    }
  }
  const size_t splits = file.has("splits") ? file.members("splits").size() : 0;
  for (size_t i = 0; i < splits; ++i) data.splits.push_back(read_split(file, concat("splits/", i), notify));
  note_strangers(file, "/", known, notify);
  return data;
}

bool recognises(const Input& input) { return input.head().starts_with("\x89HDF"); }

}  // namespace

Format format() { return {"hdf5", recognises, read, {".h5", ".hdf5"}, write}; }

}  // namespace napgnn::formats::hdf5
