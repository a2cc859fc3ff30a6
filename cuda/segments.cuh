#pragma once

// How the rows of a Csr are dealt to teams, and how a kernel reads an edge's message.

#include <cstring>

#include "cuda/adjacency.hpp"
#include "cuda/team.cuh"

namespace napgnn::gpu {

/// A team's task: a whole row, or a piece of a hub.
struct Segment : Slots {
  int64_t row;
  Slots whole;  ///< All of the row's.

  NAPGNN_DEVICE int64_t degree() const { return whole.end - whole.begin; }
};

/// The first teams of the grid take the pieces of hubs, and the others a row each. A team goes over its
/// segment once for each of the `parts` runs of columns that it takes to cover a row.
struct SegmentPlan {
  Csr csr;
  RowTasks tasks;
  TeamShape shape;
  int parts;
  float* partials = nullptr;  ///< For reduce_rows(): each piece's State, for each part and column lane.

  SegmentPlan(const Adjacency& adjacency, TeamShape team, int64_t num_parts)
      : csr(adjacency.csr),
        tasks(CudaAdjacency::of(adjacency).tasks),
        shape(team),
        parts(narrow(num_parts, "parts")) {}

  /// For a team whose threads share the slots as well as the columns.
  static SegmentPlan of_columns(const Adjacency& adjacency, int64_t width, int pack_size) {
    const int column_lanes = lanes_for(divide_up(width, pack_size));
    // As many slot lanes as leave each a full round of loads in a typical row.
    const int64_t mean_degree = adjacency.csr.num_edges / std::max<int64_t>(1, adjacency.csr.num_rows);
    const auto slot_lanes =
        static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(mean_degree / kLoadsInFlight) | 1));
    return {adjacency,
            {lanes_for(column_lanes * slot_lanes), column_lanes},
            divide_up(width, int64_t{column_lanes} * pack_size)};
  }

  int64_t blocks() const {
    return parts == 0 ? 0 : divide_up((tasks.most_pieces + csr.num_rows) * shape.lanes, kBlockThreads);
  }
};

/// Launches kernel(plan, arguments...), which calls reduce_rows() with this State.
template <class State, class Kernel, class... Arguments>
void launch_reduction(Backend& backend, const Turn& turn, const char* name, Kernel kernel, SegmentPlan plan,
                      const Arguments&... arguments) {
  const Buffer<State> partials(backend,
                               int64_t{plan.tasks.most_pieces} * plan.parts * plan.shape.column_lanes);
  plan.partials = reinterpret_cast<float*>(partials.data());
  launch(turn, name, kernel, plan.blocks(), plan, arguments...);
}

/// False if the team has no task.
NAPGNN_DEVICE bool find_segment(const SegmentPlan& plan, int64_t task, Segment& segment) {
  const RowTasks& tasks = plan.tasks;
  const int64_t place = task - tasks.most_pieces;
  if (place < 0 ? task >= *tasks.num_pieces : place >= plan.csr.num_rows) return false;
  segment.row = place < 0 ? tasks.pieces[task].row : tasks.order ? tasks.order[place] : place;
  segment.begin = segment.whole.begin = plan.csr.offsets[segment.row];
  segment.end = segment.whole.end = plan.csr.offsets[segment.row + 1];
  if (place >= 0) return !tasks.is_hub(segment.degree());
  const Piece& piece = tasks.pieces[task];
  segment.begin = segment.whole.begin + segment.degree() * piece.index / piece.count;
  segment.end = segment.whole.begin + segment.degree() * (piece.index + 1) / piece.count;
  return true;
}

/// Calls body(team, segment, part) for each part of this thread's segment.
template <class Body>
NAPGNN_DEVICE void for_each_segment(const SegmentPlan& plan, const Body& body) {
  const Team team(plan.shape);
  Segment segment;
  if (!find_segment(plan, team.index(), segment)) return;
#pragma unroll 1
  for (int part = 0; part < plan.parts; ++part) body(team, segment, part);
}

/// The States of the pieces of hubs, in device memory. A State is all floats.
template <class State>
struct Partials {
  static constexpr int kFloats = sizeof(State) / sizeof(float);

  const SegmentPlan& plan;
  const Team& team;

  /// Volatile, since another multiprocessor wrote it, and this one's cache may hold what was there before.
  NAPGNN_DEVICE volatile float& at(int64_t piece, int part, int i) const {
    return plan.partials[((piece * plan.parts + part) * kFloats + i) * team.column_lanes + team.column_lane];
  }

  NAPGNN_DEVICE void write(int64_t piece, int part, const State& state) const {
    Pack<kFloats> floats;
    memcpy(&floats, &state, sizeof state);
#pragma unroll
    for (int i = 0; i < kFloats; ++i) at(piece, part, i) = floats.at[i];
  }

  NAPGNN_DEVICE State read(int64_t piece, int part) const {
    const auto floats = make_pack<kFloats>([&](int i) -> float { return at(piece, part, i); });
    State state;
    memcpy(static_cast<void*>(&state), &floats, sizeof state);
    return state;
  }

  /// Whether every other piece of the hub has been written. It is so for exactly one of them.
  NAPGNN_DEVICE bool arrives_last(Piece& first) const {
    __threadfence();
    team.sync();
    int last = 0;
    if (team.rank == 0 && atomicAdd(&first.arrivals, 1) == first.count - 1) {
      first.arrivals = 0;  // For the next kernel.
      last = 1;
    }
    __threadfence();
    team.sync();
    return team.from_first(last) != 0;
  }
};

/// For each part of each row, empty rows included, the threads of slot lane 0 call finish(team, segment,
/// part, state). The state is fold(team, segment, part), or for a hub the merge(earlier, later) of its
/// pieces'. The team that ends last merges them, but always in the order of the pieces.
template <class State, class Fold, class Merge, class Finish>
NAPGNN_DEVICE void reduce_rows(const SegmentPlan& plan, const Fold& fold, const Merge& merge,
                               const Finish& finish) {
  const Team team(plan.shape);
  const int64_t task = team.index();
  Segment segment;
  if (!find_segment(plan, task, segment)) return;
  const bool is_piece = task < plan.tasks.most_pieces;
  const Partials<State> partials = {plan, team};
  const auto first_piece = [&] { return task - plan.tasks.pieces[task].index; };
  // One loop folds and then merges, so that finish() is inlined once.
#pragma unroll 1
  for (int turn = 0; turn < (is_piece ? 2 * plan.parts : plan.parts); ++turn) {
    if (turn == plan.parts && !partials.arrives_last(plan.tasks.pieces[first_piece()])) return;
    const bool folds = turn < plan.parts;
    const int part = folds ? turn : turn - plan.parts;
    State state = folds ? fold(team, segment, part) : partials.read(first_piece(), part);
    if (team.slot_lane > 0) continue;
#pragma unroll 1
    for (int i = 1; !folds && i < plan.tasks.pieces[task].count; ++i)
      state = merge(state, partials.read(first_piece() + i, part));
    if (is_piece && folds) {
      partials.write(task, part, state);
    } else {
      finish(team, segment, part, state);
    }
  }
}

/// With a plan of_columns(): reduces term(row, slot, column) over each row's slots, and calls finish(segment,
/// column, the Reductions) once for each pack of the `width` columns.
template <class Policy, int kSize, class Term, class Finish>
NAPGNN_DEVICE void reduce_columns(const SegmentPlan& plan, int64_t width, const Term& term,
                                  const Finish& finish) {
  using State = Reductions<kSize>;
  const auto column_of = [](const Team& team, int part) {
    return (part * team.column_lanes + team.column_lane) * kSize;
  };
  reduce_rows<State>(
      plan,
      [&](const Team& team, const Segment& segment, int part) {
        const int column = column_of(team, part);
        return team.reduce_slots<Policy, kSize>(
            segment, column < width, [&](int64_t slot) { return term(segment.row, slot, column); });
      },
      [](State total, const State& more) {
#pragma unroll
        for (int i = 0; i < kSize; ++i) total.set(i, Policy::merge(total[i], more[i]));
        return total;
      },
      [&](const Team& team, const Segment& segment, int part, const State& total) {
        if (column_of(team, part) < width) finish(segment, column_of(team, part), total);
      });
}

/// What a kernel is compiled for. The commonest case, the senders' rows alone, gets loops with no branches.
template <int kPackSize, bool kIsPlain>
struct Reading {
  static constexpr int kSize = kPackSize;
  static constexpr bool kPlain = kIsPlain;

  /// nodes[sender] + edges[edge], of which one may be absent.
  NAPGNN_DEVICE static Pack<kSize> sum(ConstView nodes, const EdgeRows& edges, int64_t sender, int64_t edge,
                                       int column) {
    if constexpr (kPlain) {
      return load<kSize>(nodes.row(sender) + column);
    } else {
      const Pack<kSize> first = load<kSize>((nodes ? nodes.row(sender) : edges.row(edge)) + column);
      return nodes && edges ? first + load<kSize>(edges.row(edge) + column) : first;
    }
  }

  NAPGNN_DEVICE static float weight(const float* weights, int64_t edge) {
    return !kPlain && weights ? weights[edge] : 1.F;
  }

  NAPGNN_DEVICE static Pack<kSize> message(const Messages& messages, int64_t sender, int64_t edge,
                                           int column) {
    return sum(messages.nodes, messages.edges, sender, edge, column) * weight(messages.weights, edge);
  }

  /// The same for a slot of the incoming edges.
  NAPGNN_DEVICE static Pack<kSize> message(const Messages& messages, const Csr& csr, int64_t slot,
                                           int column) {
    return message(messages, kPlain || messages.nodes ? csr.neighbors[slot] : 0, csr.edge(slot), column);
  }
};

/// Calls body(a Reading). `plain` says that there are nodes, and no edge features or weights.
template <class Body>
void with_reading(bool widest, bool plain, const Body& body) {
  if (!widest) return body(Reading<1, false>{});
  if (!plain) return body(Reading<kWidestPack, false>{});
  body(Reading<kWidestPack, true>{});
}

inline bool is_plain(const Messages& messages) { return !messages.edges && !messages.weights; }

}  // namespace napgnn::gpu
