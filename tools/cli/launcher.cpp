#include "launcher.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/parse.hpp"

namespace napgnn::cli {
namespace {

/// The first of these variables that is set, or `otherwise`.
int64_t from_environment(std::initializer_list<const char*> names, int64_t otherwise) {
  for (const char* name : names) {
    if (const char* text = std::getenv(name)) return parse_option<uint32_t>(name, text);
  }
  return otherwise;
}

}  // namespace

Shard launched_share() {
  const Shard share = {from_environment({"OMPI_COMM_WORLD_RANK", "PMI_RANK"}, 0),
                       from_environment({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}, 1)};
  if (share.index >= share.count) fail_usage("the launcher gave rank ", share.index, " of ", share.count);
  return share;
}

Shard local_share() {
  return {from_environment({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"}, 0),
          std::max<int64_t>(1, from_environment({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}, 1))};
}

}  // namespace napgnn::cli
