#pragma once

// Running a trained model of nodes, graphs, edges or links.

#include <filesystem>

#include "napgnn/dataset.hpp"
#include "napgnn/device.hpp"

namespace napgnn {

/// What a model predicts.
enum class Answer {
  kClass,    ///< One class of many.
  kLabels,   ///< Many labels, each 0 or 1.
  kNumbers,  ///< Regression.
};

struct Matrix {
  int64_t rows = 0, cols = 0;
  std::vector<float> values;  ///< Row-major.

  std::span<const float> row(int64_t index) const { return std::span(values).subspan(index * cols, cols); }
};

/// A row for each node, graph, edge or pair. A row of a type that lacks the label holds NaN, and the class
/// -1.
struct Prediction {
  Matrix values;  ///< The probability of each class or label, or numbers in the label's units.
  /// For Answer::kClass, as an index into Model::classes(): the likeliest, or of two classes the positive one
  /// where its probability is above Model::threshold().
  std::vector<int32_t> classes;
  /// Of missing values, categories that the model has not seen, and numbers far outside those of training.
  std::vector<std::string> notes;
  std::vector<std::string> ids;   ///< Of the rows, as in the Dataset. Empty means 0, 1, 2 ...
  std::vector<int32_t> src, dst;  ///< For edges and pairs, in place of the ids: the nodes at each row's ends.
};

/// A column that a model reads.
struct InputColumn {
  std::string name;
  int64_t width = 1;
  std::vector<std::string> categories;  ///< Empty for numbers.
};

/// Copies share the weights. Any number of threads may call it at once. It prints nothing, and throws Error.
class Model {
 public:
  /// `path` is a model file, or the folder that training wrote.
  static Model load(const std::filesystem::path& path, const Device& device = {});

  /// `graphs` has the model's input columns, and needs no label. Its edges are prepared as in training.
  Prediction predict(const Dataset& graphs) const;

  /// For nodes, the last block's rows. For graphs, the model's readout of those, or else their mean.
  Matrix embed(const Dataset& graphs, Level level) const;

  // For a model of links. `graph` holds all the links that are known. `relation` may be empty if the model
  // predicts only one. A score is a logit: the higher, the likelier.

  /// The score of a link from node src[i] to node dst[i].
  Prediction score_pairs(const Dataset& graph, std::span<const int32_t> src, std::span<const int32_t> dst,
                         const std::string& relation = "") const;
  /// For each source in turn, its k best new links, the best first.
  Prediction top_k(const Dataset& graph, int64_t k, const std::string& relation = "") const;
  std::vector<std::string> relations() const;

  Level level() const;
  Answer answer() const;
  /// Empty unless the answer is a class.
  const std::vector<std::string>& classes() const;
  /// For two classes or many labels: the probability above which one is predicted. Chosen on validation data.
  double threshold() const;
  /// Of two classes, the one that the threshold is for.
  int32_t positive_class() const;
  /// None means that it reads the nodes' degrees.
  std::vector<InputColumn> node_inputs() const;
  std::vector<InputColumn> edge_inputs() const;

 private:
  struct Impl;
  explicit Model(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
  std::shared_ptr<const Impl> impl_;
};

}  // namespace napgnn
