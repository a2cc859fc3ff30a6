// MPI's default is to end the whole job on an error, so no call here has a status to check.

#include <mpi.h>

#include <algorithm>

#include "core/fail.hpp"
#include "launcher.hpp"

namespace napgnn::cli {
namespace {

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    if (size_ != launched_share().count)
      fail("train", "the launcher started ", launched_share().count, " ranks, and MPI sees ", size_,
           "; use the mpirun of the MPI that napgnn was built with");
  }

  Shard share() const override { return {rank_, size_}; }

  void sum(std::span<float> values) override {
    constexpr size_t kMostAtOnce = 1 << 28;
    for (size_t first = 0; first < values.size(); first += kMostAtOnce) {
      MPI_Allreduce(MPI_IN_PLACE, &values[first],
                    static_cast<int>(std::min(kMostAtOnce, values.size() - first)), MPI_FLOAT, MPI_SUM,
                    MPI_COMM_WORLD);
    }
  }

  void broadcast(std::string& text) override {
    auto size = static_cast<int>(text.size());
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    text.resize(size);
    MPI_Bcast(text.data(), size, MPI_CHAR, 0, MPI_COMM_WORLD);
  }

  void leave() override { MPI_Finalize(); }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

std::unique_ptr<Ranks> join_ranks() { return std::make_unique<MpiRanks>(); }

}  // namespace napgnn::cli
