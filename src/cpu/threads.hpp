#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>

#include "cpu/cpu.hpp"

namespace napgnn::cpu {

inline int64_t divide_up(int64_t count, int64_t step) { return (count + step - 1) / step; }

/// Runs tasks on a team of threads. Callers cut their work by its shape alone, never by the number of
/// threads, and add partial results in the order of the tasks. That is why any number of threads gives the
/// same bits.
///
/// Several threads may call at once: one has the team, and the others work alone.
class Threads {
 public:
  /// As in make_cpu_backend().
  Threads(int count, HostTeam host);
  ~Threads();

  int count() const { return count_; }

  template <class Body>
  void for_each(int64_t tasks, const Body& body) const {
    run(tasks, &body, call<Body>);
  }

  /// Calls body(tile, first, count) for tiles of `step` that cover [0, total).
  template <class Body>
  void for_each_tile(int64_t total, int64_t step, const Body& body) const {
    for_each(divide_up(total, step),
             [&](int64_t tile) { body(tile, tile * step, std::min(step, total - tile * step)); });
  }

 private:
  class Job;
  class Team;
  using Call = void (*)(const void*, int64_t);

  template <class Body>
  static void call(const void* body, int64_t task) {
    (*static_cast<const Body*>(body))(task);
  }

  void run(int64_t tasks, const void* body, Call call_body) const;

  int count_;
  HostTeam host_;
  mutable std::mutex team_in_use_;
  /// Started on first use. One that a fork() left without threads is abandoned.
  mutable Team* team_ = nullptr;
};

/// Rows a tile, for work that streams through a matrix: 32 KiB of it, so that a second pass finds it in L1.
inline int64_t tile_rows(int64_t cols) { return std::max<int64_t>(8, 8192 / std::max<int64_t>(cols, 16)); }

}  // namespace napgnn::cpu
