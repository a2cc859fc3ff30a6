#pragma once

#include <memory>

#include "core/ranks.hpp"

namespace napgnn::cli {

/// This process's place among those that Open MPI, MPICH or Intel MPI started. Alone, it is 0 of 1.
Shard launched_share();

/// Its place among those on this machine.
Shard local_share();

/// For a launched_share() of several. Throws if this build has no MPI.
std::unique_ptr<Ranks> join_ranks();

}  // namespace napgnn::cli
