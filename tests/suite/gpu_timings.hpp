#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <ostream>

#include "core/fail.hpp"
#include "suite/graphs.hpp"

namespace napgnn::test {

/// Queues some work on the back end's stream.
using Work = std::function<void()>;

/// The median of several rounds, each of calls that are queued back to back. It takes about `seconds`.
double milliseconds_of(Backend& backend, double seconds, const Work& work);

template <class T>
void write_array(const std::filesystem::path& path, const std::vector<T>& values) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * sizeof(T));
  if (!file.flush()) fail(path.string(), "cannot be written");
}

/// Another library's way to a sum. It returns a Work for each of its algorithms, or throws an Error if it is
/// not installed.
struct SumPeer {
  std::string name;
  std::function<std::vector<Work>(Backend&, const Csr&, ConstView in, View out)> prepare;
};

struct TimingSetup {
  int64_t width = 128;
  double seconds = 0.5;  ///< For each thing that is timed, roughly.
  double peak_bytes_per_second = 0;
  SumPeer of_neighbors;  ///< `in` is [senders, width].
  SumPeer of_segments;   ///< `in` is [edges, 1].
};

/// Prints a table of times on one graph, whose edges are sorted by receiver. Throws if a peer's result is not
/// ours. Leaves NAP's inputs, results and time in `folder`, for pyg_peer.py.
void time_kernels(Backend& backend, const EdgeList& edges, const TimingSetup& setup,
                  const std::filesystem::path& folder, std::ostream& report);

}  // namespace napgnn::test
