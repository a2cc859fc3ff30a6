// Planetoid's citation sets. ind.NAME.allx and .ally hold the first nodes, of which .x and .y are the
// training part; .tx and .ty hold the test nodes, which .test.index names; .graph holds each node's
// neighbours.

#include <algorithm>
#include <numeric>

#include "datasets/formats/format.hpp"
#include "datasets/formats/pickle.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/rows.hpp"

namespace napgnn::formats::planetoid {
namespace {

const std::vector<std::string_view> kSuffixes = {".allx", ".ally", ".tx",    ".ty",
                                                 ".x",    ".y",    ".graph", ".test.index"};

/// The public split validates on the nodes that follow the training ones.
constexpr int64_t kValidationNodes = 500;

/// `first`, then `second`, as one column.
Column stack(const Array<float>& first, const Array<float>& second, const std::string& place) {
  if (first.shape[1] != second.shape[1] || first.shape[1] == 0)
    fail(place, "it has ", second.shape[1], " columns, and the other nodes have ", first.shape[1]);
  std::vector<float> numbers = first.values;
  numbers.insert(numbers.end(), second.values.begin(), second.values.end());
  return Column::of_numbers(kFeaturesName, Role::kFeature, first.shape[1], std::move(numbers));
}

/// A row of zeros is unlabelled.
Column classes_of(const Column& one_hot) {
  std::vector<int32_t> codes(one_hot.rows());
  for (size_t row = 0; row < codes.size(); ++row) {
    const float* const first = &one_hot.numbers[row * one_hot.width];
    const float* const top = std::max_element(first, first + one_hot.width);
    codes[row] = *top > 0 ? static_cast<int32_t>(top - first) : kMissingCode;
  }
  std::vector<std::string> names(one_hot.width);
  for (size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  return Column::of_codes(kLabelName, Role::kLabel, std::move(names), std::move(codes));
}

Dataset read(const Input& input, const ReadOptions& /*options*/, const Notify& notify) {
  const std::string stem = input.stem(kSuffixes, notify);
  const auto place = [&](const char* suffix) { return input.place(stem + suffix); };
  const auto open = [&](const char* suffix) { return Pickle(input.read(stem + suffix), place(suffix)); };
  const auto matrix = [&](const char* suffix, int64_t rows) {
    Array<float> array = open(suffix).matrix();
    if (array.shape[0] != rows) fail(place(suffix), "it has ", array.shape[0], " rows; expected ", rows);
    return array;
  };
  Split split;
  for (Rows rows(input.text(stem + ".test.index"), 1); rows.next();) split.test.push_back(rows.integer(0));
  const Array<float> first = open(".allx").matrix();
  const int64_t known = first.shape[0];
  const int64_t tested = std::ssize(split.test);
  Column features = stack(first, matrix(".tx", tested), place(".tx"));
  Column classes = classes_of(stack(matrix(".ally", known), matrix(".ty", tested), place(".ty")));

  Dataset data{.directed = false};
  int64_t largest = known - 1;
  for (const auto& [src, dst] : open(".graph").neighbors(largest)) {
    if (std::min(src, dst) < 0) fail(place(".graph"), "it names the node ", std::min(src, dst));
    data.src.push_back(static_cast<int32_t>(src));
    data.dst.push_back(static_cast<int32_t>(dst));
  }
  for (const int64_t node : split.test) largest = std::max(largest, node);
  if (largest / 10 > known + tested)
    fail(place(".graph"), "node ", largest, " is far past the ", known + tested, " that have features");
  std::vector<int64_t> rows(largest + 1, kNewRow);
  std::iota(rows.begin(), rows.begin() + known, 0);
  for (int64_t i = 0; i < tested; ++i) {
    if (split.test[i] < 0 || rows[split.test[i]] != kNewRow)
      fail(place(".test.index"), "node ", split.test[i], " is repeated, or is no test node");
    rows[split.test[i]] = known + i;
  }
  if (const int64_t gaps = largest + 1 - known - tested; gaps > 0)
    notify(
        concat(place(".tx"), ": zeros stand for the features of ", counted(gaps, "node"), " that it lacks"));
  for (Column* column : {&features, &classes}) {
    select_rows(*column, rows);
    data.node_columns.push_back(std::move(*column));
  }
  const int64_t trained = open(".y").matrix().shape[0];
  if (trained > known) fail(place(".y"), "it has ", trained, " rows, more than the ", known, " of .ally");
  for (int64_t node = 0; node < std::min(trained + kValidationNodes, known); ++node)
    (node < trained ? split.train : split.val).push_back(node);
  std::sort(split.test.begin(), split.test.end());
  data.splits.push_back(std::move(split));
  data.node_offsets.push_back(largest + 1);
  data.edge_offsets.push_back(data.num_edges());
  return data;
}

bool recognises(const Input& input) {
  const auto is_part = [](const std::string& name) {
    return name.ends_with(".allx") || name.ends_with(".test.index");
  };
  return input.has_stem(kSuffixes) && std::any_of(input.names().begin(), input.names().end(), is_part);
}

}  // namespace

Format format() { return {"planetoid", recognises, read}; }

}  // namespace napgnn::formats::planetoid
