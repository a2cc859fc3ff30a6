#pragma once

#include <array>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// The edges as the file gave them, beside prepared ones.
struct FileEdges {
  Dataset rows;                   ///< Only the offsets, the edges and their columns, with the label.
  std::vector<int64_t> prepared;  ///< For each: a prepared edge along it, with the same inputs.
};

/// The data's own edges, or once they are prepared its FileEdges.
inline const Dataset& file_edges(const Dataset& data) {
  return data.file_edges ? data.file_edges->rows : data;
}

/// What is predicted for, with its rows in a data set. The rows of pairs are the edges that link them.
struct Target {
  Level level;
  const char* name;  ///< As messages and files spell it.

  bool has_two_ends() const { return level == Level::kEdge || level == Level::kPair; }

  /// Graph g owns the rows [offsets[g], offsets[g + 1]).
  std::vector<int64_t> offsets(const Dataset& data) const;
  int64_t rows(const Dataset& data) const;
  const std::vector<Column>& columns(const Dataset& data) const;
  /// For messages.
  std::string id(const Dataset& data, int64_t row) const;
};

/// In the order of Level.
inline constexpr std::array<Target, 4> kTargets = {
    {{Level::kNode, "node"}, {Level::kGraph, "graph"}, {Level::kEdge, "edge"}, {Level::kPair, "pair"}}};

inline const Target& target_of(Level level) { return kTargets.at(static_cast<size_t>(level)); }
inline const char* level_name(Level level) { return target_of(level).name; }

}  // namespace napgnn
