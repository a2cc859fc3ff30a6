#pragma once

// Which two columns of an edge table hold the ends of its edges.

#include <array>
#include <optional>

#include "datasets/formats/table/tables.hpp"

namespace napgnn {

/// The columns of the sender and the receiver.
using Ends = std::array<size_t, 2>;

/// The columns that are called source and target, from and to, or the like.
std::optional<Ends> usual_ends(const TableStart::Names& names);

/// Whether there are such columns, or two whose names differ only in those words, as from_account and
/// to_account do.
bool names_ends(const TableStart::Names& names);

/// Whether there is any pair of names that might mean the ends, as user_1 and user_2 might.
bool suggests_ends(const TableStart::Names& names);

/// Follows the options, or else the values and the names, as docs/formats.md describes. Throws if they leave
/// a doubt. `node_table` may be null.
Ends choose_ends(const TextFile& file, const TableStart& table, const TextFile* node_table,
                 const ReadOptions& options, const Notify& notify);

/// The share of the ids in `nodes` that each of two columns of `edges` uses; 0 if no two columns hold them.
double share_of_nodes_named(const TextFile& edges, const TextFile& nodes, const ReadOptions& options);

}  // namespace napgnn
