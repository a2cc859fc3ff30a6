#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "datasets/graph/edges.hpp"
#include "napgnn/model.hpp"
#include "nn/batch.hpp"

namespace napgnn {

/// What is done to one of a column's numbers, in double precision, before its shift and scale.
struct Warp {
  int64_t index = 0;
  double center = 0, spread = 1;
  bool asinh = false;  ///< Compresses a heavy tail as a logarithm does, and passes through 0.

  double operator()(double value) const {
    return asinh ? std::asinh((value - center) / spread) : (value - center) / spread;
  }
  bool operator==(const Warp&) const = default;
};

/// Whether float32 would blur the differences between values with that center and spread.
inline bool exceeds_float(const Warp& warp) {
  return std::abs(warp.center) > 100 * std::abs(warp.spread) || std::abs(warp.spread) < 1e-30;
}

/// How one of the user's columns becomes a model's numbers, or comes back from them.
struct ColumnEncoding {
  std::string name;
  bool categorical = false;
  std::vector<std::string> categories;
  std::vector<float> shift, scale;  ///< For each number: the model sees (value - shift) / scale.
  std::vector<float> fallback;      ///< For each number: what stands in for a missing value.

  // Plan version 1 has none of these.
  std::vector<Warp> warps;
  std::vector<double> least, most;  ///< For each number: its range in training.
  std::vector<int64_t>
      flagged;                 ///< The numbers that had gaps. Each has one more input, 1 where it is missing.
  std::string notation, unit;  ///< As in Column.
  bool any_spelling = false;   ///< A category also matches in another letter case.
  std::vector<std::string> owners;  ///< The types of nodes, or the relations, that have it. Empty means all.

  int64_t width() const { return categorical ? std::ssize(categories) : std::ssize(shift); }
  int64_t input_width() const { return width() + std::ssize(flagged); }
  bool operator==(const ColumnEncoding&) const = default;
};

InputWidths widths_of(const std::vector<ColumnEncoding>& columns);

/// The links that a model predicts.
struct LinkEncoding {
  struct Relation {
    std::string name;            ///< Empty if the edges have no types.
    std::string source, target;  ///< Types of nodes. Empty stands for any node.

    bool is_bipartite() const { return !source.empty() && !target.empty() && source != target; }
  };

  std::vector<Relation> relations;
  std::vector<std::string> mirrors;  ///< Relations that only list one of those backwards. They are left out.
  bool directed = false;

  bool is_bipartite() const { return std::ranges::all_of(relations, &Relation::is_bipartite); }
};

/// All that a model must remember to read a new data set as it read the one it was trained on.
struct Encoding {
  EdgeOptions edges;
  std::vector<ColumnEncoding> node_inputs;  ///< If there are none, the degree is the input.
  std::vector<ColumnEncoding> edge_inputs;
  std::vector<ColumnEncoding>
      summary_inputs;  ///< Of edge_summaries(), walk_returns() and learned_rows(), beside the nodes' own.
  /// Each edge input has one set of weights for each direction, and two more inputs say which applies.
  bool direction_inputs = false;
  bool edge_weights = false;
  bool reads_edges = true;  ///< If not, the input of nodes with no features is the same for all.
  double weight_unit = 1;   ///< Weights are divided by it.

  Level level = Level::kNode;
  Answer answer = Answer::kClass;
  ColumnEncoding label;
  int32_t positive = 1;    ///< Of two classes, the one to find.
  double threshold = 0.5;  ///< The probability above which that class, or one of many labels, is predicted.

  Options data_settings;  ///< Dataset::settings in training.

  std::string node_type, edge_type;  ///< The columns of Role::kType, if any.
  LinkEncoding links;                ///< For Level::kPair, which has no label.

  bool reads_degrees() const;
  InputWidths node_widths() const;
  InputWidths edge_widths() const;
  /// The columns of a row of targets: a class is one number.
  int64_t target_width() const { return answer == Answer::kClass ? 1 : label.width(); }
};

/// The inputs of nodes that come from no column.
struct MadeInputs {
  int64_t walk_steps = 0;
  std::string learned_rows = "none";  ///< Or featureless, or all.
};

/// The edges of `data` are prepared as `edges` says. With no label, it is for links. Takes the statistics of
/// the inputs from `train_graphs` and those of the label from `train_rows`, so that nothing is learned from
/// held-out graphs or labels.
Encoding fit_encoding(const Dataset& data, const EdgeOptions& edges, const std::vector<int64_t>& train_graphs,
                      const std::vector<int64_t>& train_rows, const MadeInputs& made = {});

/// For an aggregator that hears no neighbour. A labelled edge keeps its own inputs.
void ignore_edges(Encoding& encoding);

}  // namespace napgnn
