// Stands for the ranks in a build without MPI.

#include "core/fail.hpp"
#include "launcher.hpp"

namespace napgnn::cli {

std::unique_ptr<Ranks> join_ranks() {
  fail("train", "it was started on ", launched_share().count,
       " ranks, but this build has no MPI; build it with Open MPI installed");
}

}  // namespace napgnn::cli
