#pragma once

#include <string>
#include <vector>

#include "napgnn/model.hpp"
#include "nn/batch.hpp"

namespace napgnn {

/// How one of the user's columns becomes a model's numbers, or comes back from them.
struct ColumnEncoding {
  std::string name;
  bool categorical = false;
  std::vector<std::string> categories;
  std::vector<float> shift, scale;  ///< For each number: the model sees (value - shift) / scale.
  std::vector<float> fallback;      ///< For each number: what stands in for a missing value.

  int64_t width() const { return categorical ? std::ssize(categories) : std::ssize(shift); }
  bool operator==(const ColumnEncoding&) const = default;
};

/// All that a model must remember to read a new data set as it read the one it was trained on.
struct Encoding {
  bool directed = false;
  bool self_loops = true;
  std::vector<ColumnEncoding> node_inputs;  ///< If there are none, the degree is the input.
  std::vector<ColumnEncoding> edge_inputs;
  bool edge_weights = false;

  Level level = Level::kNode;
  Answer answer = Answer::kClass;
  ColumnEncoding label;

  std::map<std::string, std::string> data_settings;  ///< Dataset::settings in training.

  InputWidths node_widths() const;
  InputWidths edge_widths() const;
  /// The columns of a row of targets: a class is one number.
  int64_t target_width() const { return answer == Answer::kClass ? 1 : label.width(); }
};

/// A node with no features is given log(1 + degree), and its degree as a category, the last for all higher
/// ones.
inline constexpr int64_t kDegreeCategories = 32;

/// Takes the statistics of the inputs from `train_graphs` and those of the label from `train_rows`, so that
/// nothing is learned from held-out graphs or labels. Leaves `directed` and `self_loops` to the caller.
Encoding fit_encoding(const Dataset& data, const Column& label, Level level,
                      const std::vector<int64_t>& train_graphs, const std::vector<int64_t>& train_rows);

}  // namespace napgnn
