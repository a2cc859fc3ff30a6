// One graph as NumPy arrays, in the layouts of PyTorch Geometric, the heterophilous sets and gnn-benchmark.
// They differ mostly in names, so each part is looked for under all of them.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/names.hpp"
#include "datasets/formats/common/array_label.hpp"
#include "datasets/formats/common/matrix_graph.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/npz_layout.hpp"
#include "datasets/graph/categories.hpp"
#include "datasets/graph/columns.hpp"

namespace napgnn::formats::npz {
namespace {

using Keys = std::vector<std::string>;
using Indices = std::vector<int64_t>;

constexpr std::string_view kExtension = ".npy";

// With nothing but the edges to go by, ids this sparse are names, not positions.
constexpr int64_t kMostUnusedNodes = 10'000'000;

[[noreturn]] void fail_shape(const NpyArray& array, const std::string& expected) {
  fail(array.place(), "its shape is ", shape_text(array.shape()), "; expected ", expected);
}

int64_t row_width(const NpyArray& array) {
  if (array.shape().empty()) fail_shape(array, "rows");
  return count_values(array.place(), {array.shape().begin() + 1, array.shape().end()});
}

/// A SciPy matrix of compressed rows, checked.
struct Csr {
  std::string place;
  int64_t rows = 0, columns = 0;
  Indices indptr;
  std::vector<int32_t> indices;
  std::vector<float> values;

  template <class T>
  std::vector<T> dense() const {
    const int64_t count = count_values(place, {rows, columns}, sizeof(T));
    require_memory(place, count * static_cast<int64_t>(sizeof(T)));
    std::vector<T> result(count);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t at = indptr[row]; at < indptr[row + 1]; ++at)
        result[row * columns + indices[at]] += values[at];
    }
    return result;
  }
};

/// The arrays that have not been read yet.
class Arrays {
 public:
  explicit Arrays(const Input& input) : input_(input) {
    for (const std::string& name : input.names()) {
      if (name.ends_with(kExtension)) files_[name.substr(0, name.size() - kExtension.size())] = name;
    }
  }

  /// The first of `keys` that is there and is not pickled.
  std::optional<NpyArray> take(const Keys& keys) {
    for (const std::string& key : keys) {
      const auto entry = files_.extract(key);
      if (entry.empty()) continue;
      NpyArray array(input_.read(entry.mapped()), concat(input_.path().string(), ": ", key));
      if (array.kind() != ValueKind::kOther) return array;
      skipped_.push_back(key);
    }
    return std::nullopt;
  }

  /// The matrix whose parts are named NAME_indptr or NAME_matrix.indptr, and so on.
  std::optional<Csr> take_csr(const std::string& name) {
    const std::string prefix = files_.contains(name + "_indptr") ? name + "_" : name + "_matrix.";
    if (!files_.contains(prefix + "indptr")) return std::nullopt;
    Csr matrix{.place = concat(input_.path().string(), ": ", prefix, "*")};
    const auto part = [&](const char* key) {
      std::optional<NpyArray> array = take({prefix + key});
      if (!array) fail(matrix.place, prefix, key, " is missing or pickled");
      return std::move(*array);
    };
    const Indices shape = part("shape").numbers<int64_t>();
    matrix.indptr = part("indptr").numbers<int64_t>();
    matrix.indices = part("indices").numbers<int32_t>();
    matrix.values = part("data").numbers<float>();
    const Indices& indptr = matrix.indptr;
    if (shape.size() != 2 || indptr.empty() || shape[0] != std::ssize(indptr) - 1 || indptr[0] != 0 ||
        !std::is_sorted(indptr.begin(), indptr.end()) || indptr.back() != std::ssize(matrix.indices) ||
        matrix.indices.size() != matrix.values.size()) {
      fail(matrix.place, "shape, indptr, indices and data do not make a matrix of compressed rows");
    }
    matrix.rows = shape[0];
    matrix.columns = shape[1];
    for (const int32_t index : matrix.indices) {
      if (index < 0 || index >= shape[1])
        fail(matrix.place, "column ", index, " is outside ", shape_text(shape));
    }
    return matrix;
  }

  /// What was passed over, in words; empty if nothing was.
  std::string leftovers() const {
    Keys unused;
    for (const auto& entry : files_) unused.push_back(entry.first);
    Keys parts;
    if (!skipped_.empty()) parts.push_back("skipped, as pickled or not plain numbers: " + join(skipped_));
    if (!unused.empty()) parts.push_back("not used: " + join(unused));
    return join(parts, "; ");
  }

 private:
  const Input& input_;
  std::map<std::string, std::string> files_;
  Keys skipped_;
};

class NpzReader {
 public:
  NpzReader(const Input& input, int plan_version, const Notify& notify)
      : path_(input.path()), arrays_(input), plan_version_(plan_version), notify_(notify) {}

  Dataset read() && {
    read_edges();
    read_edge_columns();
    read_features();
    read_label();
    if (const auto names = arrays_.take({"node_names", "node_ids"})) {
      data_.node_ids = read_names(*names);
      count_nodes(std::ssize(data_.node_ids), names->place());
    }
    if (const auto count = arrays_.take({"num_nodes"})) {
      if (count->count() != 1) fail_shape(*count, "one number");
      count_nodes(count->numbers<int32_t>()[0], count->place());
    }
    read_splits();
    data_.node_offsets.push_back(nodes());
    data_.edge_offsets.push_back(data_.num_edges());
    if (const std::string rest = arrays_.leftovers(); !rest.empty()) notify_(path_ + ": " + rest);
    return std::move(data_);
  }

 private:
  void count_nodes(int64_t count, const std::string& place) {
    if (count < 0) fail(place, "it is negative");
    if (nodes_ && *nodes_ != count)
      fail(place, "it is for ", count, " nodes, but ", counted_by_, " is for ", *nodes_);
    if (!nodes_) counted_by_ = place.substr(path_.size() + 2);
    nodes_ = count;
  }

  /// As the arrays so far have shown it, or else as the edges do.
  int64_t nodes() const {
    if (nodes_) return *nodes_;
    int64_t last = -1;
    for (int64_t e = 0; e < data_.num_edges(); ++e)
      last = std::max<int64_t>({last, data_.src[e], data_.dst[e]});
    if (last > 2 * data_.num_edges() + kMostUnusedNodes) {
      fail(path_, "an edge names node ", last,
           ", far past the number of edges; if that is meant, add num_nodes");
    }
    return last + 1;
  }

  void read_edges() {
    if (const auto by_row = arrays_.take({"edge_index"})) {
      read_pairs(*by_row, by_row->shape().empty() || by_row->shape()[0] == 2);
    } else if (const auto pairs = arrays_.take({"edges"})) {
      read_pairs(*pairs, pairs->shape().empty() || pairs->shape().back() != 2);
      data_.directed = false;
    } else if (std::optional<Csr> matrix = arrays_.take_csr("adj")) {
      if (matrix->rows != matrix->columns) fail(matrix->place, "the adjacency matrix is not square");
      count_nodes(matrix->rows, matrix->place);
      for (int32_t row = 0; row < matrix->rows; ++row) data_.src.resize(matrix->indptr[row + 1], row);
      data_.dst = std::move(matrix->indices);
      if (std::count(matrix->values.begin(), matrix->values.end(), 1.F) == data_.num_edges()) return;
      data_.edge_columns.push_back(
          Column::of_numbers(kWeightName, Role::kWeight, 1, std::move(matrix->values)));
    } else if (const auto format = arrays_.take({"format"})) {
      read_scipy_matrix(*format);
    } else if (const auto dense = arrays_.take({"adj", "adjacency", "adj_matrix", "A"})) {
      if (dense->shape().size() != 2 || dense->shape()[0] != dense->shape()[1])
        fail_shape(*dense, "[nodes, nodes]");
      const int64_t size = dense->shape()[0];
      const std::vector<double> values = dense->numbers<double>();
      std::vector<MatrixEntry> entries;
      for (int64_t at = 0; at < std::ssize(values); ++at)
        if (std::abs(values[at]) > 0)
          entries.push_back({static_cast<int32_t>(at / size), static_cast<int32_t>(at % size), values[at]});
      take_matrix(std::move(entries), size, dense->place());
    } else {
      fail(path_, "found no edges: expected edge_index, edges, adj or adj_indptr; ", arrays_.leftovers());
    }
  }

  void take_matrix(std::vector<MatrixEntry> entries, int64_t size, const std::string& place) {
    count_nodes(size, place);
    data_ = graph_of_matrix(std::move(entries), size);
    data_.node_offsets = data_.edge_offsets = {0};
  }

  /// As scipy.sparse.save_npz writes one.
  void read_scipy_matrix(const NpyArray& kind) {
    const std::string format = kind.kind() == ValueKind::kText && kind.count() == 1 ? kind.strings()[0] : "";
    if (format != "csr" && format != "csc" && format != "coo")
      fail(path_, "it is a SciPy matrix in the format ", excerpt(format),
           ", which is not read; save matrix.tocsr()");
    const auto part = [&](const char* key) {
      std::optional<NpyArray> array = arrays_.take({key});
      if (!array) fail(path_, "the SciPy matrix lacks its ", key, ", or that is not plain numbers");
      return std::move(*array);
    };
    const Indices shape = part("shape").numbers<int64_t>();
    if (shape.size() != 2 || shape[0] != shape[1])
      fail(path_, "the SciPy matrix has the shape ", shape_text(shape),
           "; expected a square adjacency matrix");
    check_declared_nodes(path_, shape[0]);
    const std::vector<double> values = part("data").numbers<double>();
    std::vector<int32_t> columns = part(format == "coo" ? "col" : "indices").numbers<int32_t>();
    std::vector<int32_t> rows = format == "coo" ? part("row").numbers<int32_t>() : std::vector<int32_t>();
    const Indices starts = format == "coo" ? Indices() : part("indptr").numbers<int64_t>();
    for (int32_t row = 0; row + 1 < std::ssize(starts) && starts[row] == std::ssize(rows); ++row)
      rows.resize(std::clamp(starts[row + 1], starts[row], std::max(starts[row], std::ssize(values) + 1)),
                  row);
    if (rows.size() != values.size() || columns.size() != values.size())
      fail(path_, "the parts of the SciPy matrix differ in length");
    if (format == "csc") std::swap(rows, columns);
    std::vector<MatrixEntry> entries;
    for (size_t i = 0; i < values.size(); ++i) {
      if (std::min(rows[i], columns[i]) < 0 || std::max(rows[i], columns[i]) >= shape[0])
        fail(path_, "the entry (", rows[i], ", ", columns[i], ") is outside ", shape_text(shape));
      if (values[i] != 0) entries.push_back({rows[i], columns[i], values[i]});
    }
    arrays_.take({"_is_array"});
    take_matrix(std::move(entries), shape[0], path_ + ": shape");
  }

  void read_pairs(const NpyArray& array, bool two_rows) {
    if (array.count() == 0) return;
    if (array.shape().size() != 2 || array.shape()[two_rows ? 0 : 1] != 2) {
      fail_shape(array, "[2, edges] or [edges, 2]");
    }
    const std::vector<int32_t> ends = array.numbers<int32_t>();
    const size_t edges = ends.size() / 2;
    data_.src.resize(edges);
    data_.dst.resize(edges);
    for (size_t e = 0; e < edges; ++e) {
      data_.src[e] = ends[two_rows ? e : 2 * e];
      data_.dst[e] = ends[two_rows ? edges + e : 2 * e + 1];
    }
  }

  static void add_numbers(std::vector<Column>& columns, const NpyArray& array, const char* name, Role role) {
    const int64_t width = row_width(array);
    if (width > 0) columns.push_back(column_from_array(name, role, width, array));
  }

  void read_edge_columns() {
    const auto add = [this](const Keys& keys, const char* name, Role role) {
      const std::optional<NpyArray> array = arrays_.take(keys);
      if (!array) return;
      if (array->shape().empty() || array->shape()[0] != data_.num_edges()) {
        fail_shape(*array, concat(data_.num_edges(), " rows, one per edge"));
      }
      add_numbers(data_.edge_columns, *array, name, role);
    };
    if (data_.edge_columns.empty()) add({"edge_weight", "edge_weights"}, kWeightName, Role::kWeight);
    add({"edge_attr", "edge_features"}, kFeaturesName, Role::kFeature);
  }

  void read_features() {
    if (const auto array = arrays_.take({"x", "X", "node_features", "features", "attr_matrix"})) {
      add_numbers(data_.node_columns, *array, kFeaturesName, Role::kFeature);
      count_nodes(array->shape()[0], array->place());
    } else if (const std::optional<Csr> matrix = arrays_.take_csr("attr")) {
      count_nodes(matrix->rows, matrix->place);
      if (matrix->columns == 0) return;
      data_.node_columns.push_back(
          Column::of_numbers(kFeaturesName, Role::kFeature, matrix->columns, matrix->dense<float>()));
    }
  }

  static std::vector<std::string> read_names(const NpyArray& array) {
    std::vector<std::string> names;
    if (array.kind() == ValueKind::kText) {
      names = array.strings();
      for (std::string& name : names) name.erase(name.find_last_not_of("\r\n") + 1);  // Cora-ML's have these.
    } else {
      for (const int64_t number : array.numbers<int64_t>()) names.push_back(std::to_string(number));
    }
    return names;
  }

  void read_label() {
    LabelArray label;
    if (const auto array = arrays_.take({"y", "Y", "node_labels", "labels"})) {
      label = {.place = array->place(),
               .width = row_width(*array),
               .integers = array->kind() == ValueKind::kInteger};
      count_nodes(array->shape()[0], label.place);
      if (array->kind() == ValueKind::kText) {
        if (label.width != 1) fail_shape(*array, "one class name per node");
        CategoryBuilder classes;
        for (const std::string& name : read_names(*array)) classes.add(name);
        data_.node_columns.push_back(std::move(classes).finish(kLabelName, Role::kLabel));
        return;
      }
      label.values = array->numbers<double>();
    } else if (const std::optional<Csr> matrix = arrays_.take_csr("labels")) {
      count_nodes(matrix->rows, matrix->place);
      label = {.place = matrix->place, .width = matrix->columns, .values = matrix->dense<double>()};
    }
    if (label.values.empty()) return;
    if (const auto names = label.width == 1 ? arrays_.take({"class_names"}) : std::nullopt) {
      label.class_names = read_names(*names);
    }
    data_.node_columns.push_back(label_from_array(label, plan_version_ == 1, notify_));
  }

  /// The chosen nodes of each split, from masks of shape [nodes], [splits, nodes] or [nodes, splits].
  std::vector<Indices> read_masks(const NpyArray& array) {
    const Shape& shape = array.shape();
    if (shape.empty() || shape.size() > 2 || array.count() == 0) fail_shape(array, "a mask over the nodes");
    const bool plural = array.place().ends_with("masks");
    bool nodes_last = shape.size() == 1 || (shape[0] == shape[1] ? plural : shape[1] > shape[0]);
    if (nodes_ && shape.front() != shape.back()) nodes_last = shape.back() == *nodes_;
    const int64_t count = nodes_last ? shape.back() : shape.front();
    count_nodes(count, array.place());
    const std::vector<int32_t> mask = array.numbers<int32_t>();
    std::vector<Indices> chosen(array.count() / count);
    for (int64_t at = 0; at < array.count(); ++at) {
      if (mask[at] == 0) continue;
      if (mask[at] != 1) fail(array.place(), "entry ", at, " is ", mask[at], "; a mask holds only 0 and 1");
      const int64_t splits = std::ssize(chosen);
      chosen[nodes_last ? at / count : at % splits].push_back(nodes_last ? at % count : at / splits);
    }
    return chosen;
  }

  std::vector<Indices> read_part(const Keys& words) {
    for (const std::string& word : words) {
      if (const auto masks = arrays_.take({word + "_mask", word + "_masks"})) return read_masks(*masks);
      const auto list = arrays_.take({word + "_idx", word + "_index", "idx_" + word});
      if (!list) continue;
      if (list->is_boolean()) return read_masks(*list);
      if (row_width(*list) != 1) fail_shape(*list, "a list of nodes");
      Indices chosen = list->numbers<int64_t>();
      std::sort(chosen.begin(), chosen.end());
      return {chosen};
    }
    return {};
  }

  void read_splits() {
    const std::array parts = {read_part({"train"}), read_part({"val", "valid", "validation"}),
                              read_part({"test"})};
    const size_t count = std::max({parts[0].size(), parts[1].size(), parts[2].size()});
    const auto pick = [&](const std::vector<Indices>& part, size_t split) {
      if (part.size() > 1 && part.size() != count)
        fail(path_, "its masks give both ", part.size(), " and ", count, " splits");
      return part.empty() ? Indices()
                          : part[part.size() == 1 ? 0 : split];  // One test set may serve all splits.
    };
    for (size_t i = 0; i < count; ++i) {
      Split& split = data_.splits.emplace_back();
      split.train = pick(parts[0], i);
      split.val = pick(parts[1], i);
      split.test = pick(parts[2], i);
    }
  }

  std::string path_;
  Arrays arrays_;
  int plan_version_;
  const Notify& notify_;
  Dataset data_;
  std::optional<int64_t> nodes_;
  std::string counted_by_;
};

Dataset read(const Input& input, const ReadOptions& options, const Notify& notify) {
  return input.find(kNpzLayoutFile) ? read_own_npz(input, notify)
                                    : NpzReader(input, options.plan_version, notify).read();
}

bool recognises(const Input& input) {
  const auto is_array = [](const std::string& name) {
    return name.ends_with(kExtension) && name.find('/') == std::string::npos;
  };
  return input.chosen().empty() && std::any_of(input.names().begin(), input.names().end(), is_array);
}

}  // namespace

Format format() { return {"npz", recognises, read, {".npz"}, write_npz}; }

}  // namespace napgnn::formats::npz
