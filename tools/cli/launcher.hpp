#pragma once

#include <memory>

#include "train/ranks.hpp"

namespace napgnn::cli {

/// This process's place among those that Open MPI, MPICH or Intel MPI started. Alone, it is 0 of 1.
WorkShare launched_share();

/// Its place among those on this machine.
WorkShare local_share();

/// Those that this process may run on, and no more than its share among the ranks of the machine.
int own_cores();

/// Ranks that say when they end well. A process that exits without leave() ends the whole job.
class LaunchedRanks : public Ranks {
 public:
  virtual void leave() = 0;
};

/// For a launched_share() of several. Throws if this build has no MPI.
std::unique_ptr<LaunchedRanks> join_ranks();

}  // namespace napgnn::cli
