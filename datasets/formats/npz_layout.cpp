#include "datasets/formats/npz_layout.hpp"

#include <algorithm>

#include "core/version.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/graph/types.hpp"
#include "datasets/io/npz.hpp"

namespace napgnn::formats::npz {
namespace {

using Strings = std::vector<std::string>;

// The layout is text: the version and what the splits divide, then a unit, role, array and name for each
// column.
constexpr int64_t kVersion = 2;
constexpr size_t kLeadingWords = 2;
constexpr size_t kWordsPerColumn = 4;

constexpr std::array<std::pair<const char*, std::vector<int64_t> Split::*>, 3> kMasks = {
    {{"train_mask", &Split::train}, {"val_mask", &Split::val}, {"test_mask", &Split::test}}};

std::string categories_key(const std::string& key) {
  return key == kLabelName ? "class_names" : key + "_categories";
}

std::string choose_key(const Column& column, const std::string& unit, std::set<std::string>& taken) {
  if (column.is_label() && unit != "edge") return kLabelName;
  if (column.role == Role::kWeight) return "edge_weight";
  if (column.name == kFeaturesName && !column.categorical && unit != "graph")
    return unit == "node" ? "x" : "edge_attr";
  std::string key = unit + "_" + column.name.substr(0, 100);
  std::replace_if(
      key.begin(), key.end(), [](char letter) { return !is_letter(letter) && !is_digit(letter); }, '_');
  while (taken.contains(key) || taken.contains(categories_key(key))) key += "_";
  taken.insert({key, categories_key(key)});
  return key;
}

void write_column(NpzWriter& file, const std::string& key, const Column& column) {
  const Shape shape =
      column.width == 1 && key != "x" ? Shape{column.rows()} : Shape{column.rows(), column.width};
  if (column.categorical) {
    file.write(key, shape, std::vector<int64_t>(column.codes.begin(), column.codes.end()));
    file.write_strings(categories_key(key), column.categories);
  } else if (column.doubles.empty()) {
    file.write(key, shape, column.numbers);
  } else {
    file.write(key, shape, column.doubles);
  }
}

class OwnReader {
 public:
  explicit OwnReader(const Input& input) : input_(input), unused_(input.names()) {}

  Dataset read(const Notify& notify) && {
    const Strings layout = take("napgnn_layout").strings();
    check_format_version(input_.place(kNpzLayoutFile), "the layout",
                         layout.empty() ? 0 : plain_integer(layout[0]).value_or(0), kVersion);
    if (layout.size() % kWordsPerColumn != kLeadingWords) fail(input_.place(kNpzLayoutFile), "it is damaged");
    read_structure();
    for (size_t at = kLeadingWords; at < layout.size(); at += kWordsPerColumn) read_column(&layout[at]);
    for (const auto& [key, part] : kMasks) {
      if (!has(key)) continue;
      const NpyArray array = take(key);
      const std::vector<int32_t> mask = array.numbers<int32_t>();
      const int64_t rows = array.shape().empty() ? 1 : array.shape().back();
      for (int64_t at = 0; at < array.count(); ++at) {
        if (at / rows == std::ssize(data_.splits))
          data_.splits.push_back({layout[1] == "graph" ? Level::kGraph : Level::kNode});
        if (mask[at] != 0) (data_.splits[at / rows].*part).push_back(at % rows);
      }
    }
    if (!unused_.empty())
      notify(input_.path().string() +
             ": not used, as napgnn_layout does not list them: " + short_list(unused_));
    return std::move(data_);
  }

 private:
  bool has(const std::string& key) const {
    return std::binary_search(input_.names().begin(), input_.names().end(), key + ".npy");
  }

  NpyArray take(const std::string& key) {
    std::erase(unused_, key + ".npy");
    return {input_.read(key + ".npy"), input_.place(key + ".npy")};
  }

  void read_structure() {
    const NpyArray edges = take("edge_index");
    if (edges.shape().size() != 2 || edges.shape()[0] != 2)
      fail(edges.place(), "its shape is ", shape_text(edges.shape()), "; expected [2, edges]");
    data_.src = edges.numbers<int32_t>();
    data_.dst.assign(data_.src.begin() + edges.shape()[1], data_.src.end());
    data_.src.resize(edges.shape()[1]);
    data_.directed = take("directed").numbers<int32_t>() != std::vector{0};
    const std::vector<int64_t> nodes = take("num_nodes").numbers<int64_t>();
    if (nodes.size() != 1) fail(input_.place("num_nodes.npy"), "expected one number");
    data_.node_offsets =
        has("node_offsets") ? take("node_offsets").numbers<int64_t>() : std::vector<int64_t>{0, nodes[0]};
    data_.edge_offsets = has("edge_offsets") ? take("edge_offsets").numbers<int64_t>()
                                             : std::vector<int64_t>{0, data_.num_edges()};
    if (data_.node_offsets.empty()) fail(input_.place("node_offsets.npy"), "it is empty");
    if (has("node_names")) data_.node_ids = take("node_names").strings();
    if (has("graph_names")) data_.graph_ids = take("graph_names").strings();
  }

  void read_column(const std::string* words) {
    const auto* const unit =
        std::find_if(kUnits.begin(), kUnits.end(), [&](const Unit& one) { return one.name == words[0]; });
    const auto named = std::find(role_names().begin(), role_names().end(), words[1]);
    if (unit == kUnits.end() || named == role_names().end())
      fail(input_.place(kNpzLayoutFile), "it is damaged");
    const auto role = static_cast<Role>(named - role_names().begin());
    const NpyArray array = take(words[2]);
    const int64_t width = array.shape().size() == 2 ? array.shape()[1] : 1;
    (data_.*unit->columns)
        .push_back(has(categories_key(words[2]))
                       ? Column::of_codes(words[3], role, take(categories_key(words[2])).strings(),
                                          array.numbers<int32_t>())
                       : column_from_array(words[3], role, width, array));
  }

  const Input& input_;
  Strings unused_;
  Dataset data_;
};

}  // namespace

Column column_from_array(std::string name, Role role, int64_t width, const NpyArray& array) {
  return array.fits_float() ? Column::of_numbers(std::move(name), role, width, array.numbers<float>())
                            : Column::of_doubles(std::move(name), role, width, array.numbers<double>());
}

Dataset read_own_npz(const Input& input, const Notify& notify) { return OwnReader(input).read(notify); }

void write_npz(const Dataset& data, const Destination& destination, const Notify& notify) {
  NpzWriter file(destination);
  file.begin<int64_t>("edge_index", {2, data.num_edges()});
  for (const std::vector<int32_t>* ends : {&data.src, &data.dst})
    file.append(std::vector<int64_t>(ends->begin(), ends->end()));
  file.write<int64_t>("num_nodes", {}, {data.num_nodes()});
  file.write_booleans("directed", {}, {static_cast<uint8_t>(data.directed)});
  if (data.num_graphs() > 1) {
    file.write("node_offsets", {data.num_graphs() + 1}, data.node_offsets);
    file.write("edge_offsets", {data.num_graphs() + 1}, data.edge_offsets);
  }
  if (!data.node_ids.empty()) file.write_strings("node_names", data.node_ids);
  if (!data.graph_ids.empty()) file.write_strings("graph_names", data.graph_ids);

  const Level level = data.splits.empty() ? Level::kNode : data.splits[0].level;
  std::vector<Split> splits = data.splits;
  if (std::erase_if(splits, [level](const Split& split) { return split.level != level; }) > 0)
    notify(destination.path.string() +
           ": warning: npz cannot hold splits of both nodes and graphs; those like the first are kept");
  const int64_t rows = level == Level::kNode ? data.num_nodes() : data.num_graphs();
  for (const auto& [key, part] : kMasks) {
    std::vector<uint8_t> mask(splits.size() * rows);
    for (size_t i = 0; i < splits.size(); ++i) {
      for (const int64_t row : splits[i].*part) mask[i * rows + row] = 1;
    }
    if (!splits.empty())
      file.write_booleans(key, splits.size() == 1 ? Shape{rows} : Shape{std::ssize(splits), rows}, mask);
  }

  Strings layout = {std::to_string(least_format_version(data)), level_name(level)};
  std::set<std::string> taken = {"edge_index",   "edge_weight", "edge_attr",  "edge_offsets",
                                 "node_offsets", "node_names",  "graph_names"};
  for (const Unit& unit : kUnits) {
    for (const Column& column : data.*unit.columns) {
      const std::string key = choose_key(column, unit.name, taken);
      write_column(file, key, column);
      layout.insert(layout.end(),
                    {unit.name, role_names()[static_cast<size_t>(column.role)], key, column.name});
    }
  }
  file.write_strings("napgnn_layout", layout);
  file.commit();
}

}  // namespace napgnn::formats::npz
