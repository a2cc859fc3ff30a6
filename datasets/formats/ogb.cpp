// The raw folders of the Open Graph Benchmark's graph and node tasks: gzipped CSV files with no headers.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "datasets/formats/common/array_label.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/labels.hpp"
#include "datasets/io/array.hpp"
#include "datasets/io/rows.hpp"

namespace napgnn::formats::ogb {
namespace {

const std::vector<std::string_view> kSuffixes = {"num-node-list.csv"};

constexpr float kMostCodes = 1000;

class OgbReader {
 public:
  OgbReader(const Input& input, const ReadOptions& options, const Notify& notify)
      : input_(input),
        options_(options),
        notify_(notify),
        raw_(input.stem(kSuffixes, [](const std::string& /*note*/) {})) {
    root_ = raw_.ends_with("raw/") ? raw_.substr(0, raw_.size() - 4) : raw_;
  }

  Dataset read() && {
    data_.node_offsets = read_offsets("num-node-list.csv");
    data_.edge_offsets = read_offsets("num-edge-list.csv");
    if (data_.edge_offsets.size() != data_.node_offsets.size())
      fail(input_.place(raw_ + "num-edge-list.csv"), "it has ", data_.edge_offsets.size() - 1,
           " rows; expected ", data_.num_graphs(), ", one per graph");
    read_edges();
    check_declared_nodes(input_.place(raw_ + "num-node-list.csv"), data_.num_nodes());
    const bool on_nodes = has("node-label.csv");
    // The sets of many graphs list each edge once. Of the others, only some are meant as directed.
    data_.directed = data_.num_graphs() == 1;
    if (has("node-feat.csv"))
      add_features(read_numbers("node-feat.csv", data_.num_nodes(), "node"), data_.node_columns);
    if (has("edge-feat.csv"))
      add_features(read_numbers("edge-feat.csv", data_.num_edges(), "edge"), data_.edge_columns);
    if (on_nodes) {
      data_.node_columns.push_back(read_label("node-label.csv", data_.num_nodes(), "node"));
    } else if (has("graph-label.csv")) {
      data_.graph_columns.push_back(read_label("graph-label.csv", data_.num_graphs(), "graph"));
    }
    if (options_.plan_version >= 2) follow_master_table();
    read_splits(on_nodes ? Level::kNode : Level::kGraph);
    std::vector<std::string> unused = input_.names();
    std::erase_if(unused, [this](const std::string& name) {
      return !name.starts_with(root_) || !name.ends_with(".csv") || used_.contains(name);
    });
    if (!unused.empty()) notify_(input_.path().string() + ": not used: " + short_list(unused));
    return std::move(data_);
  }

 private:
  bool has(const std::string& name) const { return input_.find(raw_ + name).has_value(); }

  /// The files say neither which sets are undirected nor how they are scored. A set is known by its folder's
  /// name, or else by its shape.
  void follow_master_table() {
    const std::filesystem::path folder = std::filesystem::absolute(input_.path() / root_).lexically_normal();
    const std::string name = lower_case(folder.has_filename() ? folder.filename().native()
                                                              : folder.parent_path().filename().native());
    const std::optional<Label> label = find_label(data_);
    const int64_t labels = label && label->column->role == Role::kFlagLabel ? label->column->width : 0;
    const auto is = [&name](std::string_view word) { return name.find(word) != name.npos; };
    const bool one_graph = data_.num_graphs() == 1;
    const bool proteins = one_graph && (is("proteins") || labels == 112);
    if (proteins || is("products") || data_.num_nodes() == 2'449'029) data_.directed = false;
    if (proteins && labels > 0) data_.settings[kUsualMetricKey] = "roc_auc";
    if (!one_graph && labels > 0 && (is("pcba") || is("muv") || labels == 128 || labels == 17))
      data_.settings[kUsualMetricKey] = "average_precision";
  }

  TextFile take(const std::string& path) {
    used_.insert(path);
    return input_.text(path);
  }

  std::vector<int64_t> read_offsets(const std::string& name) {
    std::vector<int64_t> offsets = {0};
    for (Rows rows(take(raw_ + name), 1); rows.next();) {
      const int64_t count = rows.integer(0);
      if (count < 0 || count > INT32_MAX) rows.fail_here("the count ", count, " is impossible");
      offsets.push_back(offsets.back() + count);
    }
    return offsets;
  }

  void read_edges() {
    Rows rows(take(raw_ + "edge.csv"), 2);
    for (int64_t graph = 0; rows.next();) {
      while (graph < data_.num_graphs() && data_.num_edges() == data_.edge_offsets[graph + 1]) ++graph;
      if (graph == data_.num_graphs())
        rows.fail_here("an edge past the ", data_.edge_offsets.back(), " declared");
      const int64_t nodes = data_.node_offsets[graph + 1] - data_.node_offsets[graph];
      for (size_t i = 0; i < 2; ++i) {
        const int64_t node = rows.integer(i);
        if (node < 0 || node >= nodes)
          rows.fail_here("node ", node, " is outside the ", nodes, " of graph ", graph);
        (i == 0 ? data_.src : data_.dst).push_back(static_cast<int32_t>(data_.node_offsets[graph] + node));
      }
    }
    if (data_.num_edges() != data_.edge_offsets.back())
      fail(rows.place(), data_.edge_offsets.back(), " edges declared; ", data_.num_edges(), " found");
  }

  /// Unlike elsewhere, a row of nothing but gaps is a row.
  LabelArray read_numbers(const std::string& name, int64_t expected, const char* unit) {
    const TextFile file = take(raw_ + name);
    const std::string_view text = file.text();
    LabelArray array{.place = file.place(), .integers = text.find_first_of(".eE") == text.npos};
    int64_t rows = 0;
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      const std::string_view line = trimmed(text.substr(start, end - start));
      if (line.empty() && (rows >= expected || array.width > 1)) continue;
      const int64_t width = std::count(line.begin(), line.end(), ',') + 1;
      if (rows++ == 0) array.width = width;
      if (width != array.width)
        file.fail_at(start, counted(width, "value"), " where ", array.width, " were expected");
      for (size_t at = 0, stop = 0; at <= line.size(); at = stop + 1) {
        stop = std::min(line.find(',', at), line.size());
        const std::string_view field = trimmed(line.substr(at, stop - at));
        const std::optional<double> value = parse_number(field);
        if (!value && !spells_missing(field) && field != "\"\"")
          file.fail_at(start, "found ", excerpt(field), "; expected a number");
        array.values.push_back(value.value_or(NAN));
      }
    }
    if (rows != expected)
      fail(file.place(), "it has ", rows, " rows; expected ", expected, ", one per ", unit);
    return array;
  }

  /// The molecules' features are numbers of categories: element, chirality, kind of bond.
  void add_features(LabelArray array, std::vector<Column>& columns) const {
    if (array.values.empty()) return;
    const auto is_code = [](double value) { return value >= 0 && value < kMostCodes; };
    if (data_.num_graphs() == 1 || !array.integers ||
        !std::all_of(array.values.begin(), array.values.end(), is_code)) {
      columns.push_back(
          Column::of_doubles(kFeaturesName, Role::kFeature, array.width, std::move(array.values)));
      return;
    }
    for (int64_t i = 0; i < array.width; ++i) {
      std::vector<float> codes(array.values.size() / array.width);
      for (size_t row = 0; row < codes.size(); ++row)
        codes[row] = static_cast<float>(array.values[row * array.width + i]);
      columns.push_back(
          as_categories(Column::of_numbers(concat(kCodePrefix, i), Role::kFeature, 1, std::move(codes))));
    }
  }

  Column read_label(const std::string& name, int64_t rows, const char* unit) {
    return label_from_array(read_numbers(name, rows, unit), true, {});
  }

  void read_splits(Level level) {
    for (const std::string& name : input_.names()) {
      if (!name.starts_with(root_ + "split/") || !name.ends_with("/train.csv")) continue;
      const std::string folder = name.substr(0, name.rfind('/') + 1);
      const auto read_part = [&](const char* part) {
        std::vector<int64_t> members;
        for (Rows rows(take(folder + part), 1); rows.next();) members.push_back(rows.integer(0));
        std::sort(members.begin(), members.end());
        return members;
      };
      data_.splits.push_back({level, read_part("train.csv"), read_part("valid.csv"), read_part("test.csv")});
    }
    if (data_.splits.empty())
      notify_(input_.path().string() + ": it has no folder split/; name the one that holds raw/ and split/");
  }

  const Input& input_;
  const ReadOptions& options_;
  const Notify& notify_;
  std::string raw_, root_;
  std::set<std::string> used_;
  Dataset data_;
};

Dataset read(const Input& input, const ReadOptions& options, const Notify& notify) {
  return OgbReader(input, options, notify).read();
}

bool recognises(const Input& input) { return input.has_stem(kSuffixes); }

}  // namespace

Format format() { return {"ogb", recognises, read}; }

}  // namespace napgnn::formats::ogb
