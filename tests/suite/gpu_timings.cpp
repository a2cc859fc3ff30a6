#include "suite/gpu_timings.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>

#include "ops/attention.hpp"
#include "ops/pooling.hpp"
#include "ops/row_transform.hpp"
#include "ops/tape.hpp"
#include "suite/compare.hpp"

namespace napgnn::test {
namespace {

constexpr int64_t kHeads = 4;

class Timings {
 public:
  Timings(Backend& backend, const EdgeList& edges, const TimingSetup& setup, std::ostream& report)
      : backend_(backend), edges_(edges), setup_(setup), report_(report), graph_(edges.on(backend)) {
    for (Tensor* tensor : {&q_, &k_, &v_, &d_out_})
      *tensor = normal_input(random_, edges.num_receivers, setup.width).on(backend).require_gradient();
    report_ << '\n'
            << edges.name << ": " << edges.num_receivers << " nodes, " << edges.size() << " edges, width "
            << setup.width << ", " << kHeads << " heads\n";
  }

  void sums() {
    const auto of_neighbors = [&] { return pool(graph_, Reducer::kSum, v_); };
    const double ours = time("sum", of_neighbors, traffic(2, sizeof(int32_t)));
    compare_with(setup_.of_neighbors, v_, of_neighbors(), ours, "; the aim is 1");

    const Tensor numbers = normal_input(random_, edges_.size(), 1).on(backend_);
    const auto of_segments = [&] { return segment_pool(graph_, Reducer::kSum, numbers); };
    compare_with(setup_.of_segments, numbers, of_segments(),
                 time("sum of a number an edge", of_segments, traffic(0, sizeof(float))), "");
  }

  void others() {
    for (const Reducer reducer : {Reducer::kSum, Reducer::kMax}) {
      time(
          reducer == Reducer::kSum ? "sum, forward and backward" : "max, forward and backward",
          [&] { differentiate([&] { return pool(graph_, reducer, v_); }); }, traffic(4, 2 * sizeof(int32_t)));
    }
    const Tensor ones = Tensor::filled(backend_, 1, setup_.width, 1);
    time(
        "LayerNorm and GELU",
        [&] { transform_rows(v_, {.gain = ones, .bias = ones, .activation = Activation::kGelu}); },
        traffic(2, 0));
    time(
        "NAP", [&] { attend(Weighting::kNap); }, traffic(4, sizeof(int32_t)));
    time_attention("softmax", Weighting::kSoftmax);
  }

  void nap(const std::filesystem::path& folder) {
    const double milliseconds = time_attention("NAP", Weighting::kNap);
    std::filesystem::create_directories(folder);
    write_array(folder / "shape", std::vector<int64_t>{edges_.num_receivers, kHeads, setup_.width / kHeads});
    write_array(folder / "milliseconds", std::vector<double>{milliseconds});
    write_array(folder / "src", edges_.src);
    write_array(folder / "dst", edges_.dst);
    const Tensors results = differentiate([&] { return attend(Weighting::kNap); });
    const Tensors all = {q_, k_, v_, d_out_, results[0], results[1], results[2], results[3]};
    const char* const names[] = {"q", "k", "v", "d_out", "out", "d_q", "d_k", "d_v"};
    for (size_t i = 0; i < all.size(); ++i) write_array(folder / names[i], all[i].to_host());
  }

 private:
  /// The least that any method must move: each [nodes, width] matrix once, and some bytes for each edge.
  double traffic(int64_t matrices, int64_t bytes_per_edge) const {
    return static_cast<double>(matrices * v_.size() * sizeof(float) + bytes_per_edge * edges_.size());
  }

  std::ostream& start_line(const std::string& name, double milliseconds) {
    return report_ << "  " << std::left << std::setw(36) << name << std::right << std::fixed
                   << std::setprecision(4) << std::setw(10) << milliseconds << " ms" << std::setprecision(2);
  }

  double time(const std::string& name, const Work& work, double bytes = 0) {
    const double milliseconds = milliseconds_of(backend_, setup_.seconds, work);
    start_line(name, milliseconds);
    if (bytes > 0 && setup_.peak_bytes_per_second > 0) {
      report_ << std::setw(8) << 1e5 * bytes / milliseconds / setup_.peak_bytes_per_second
              << "% of peak bandwidth";
    }
    report_ << std::endl;
    return milliseconds;
  }

  void compare_with(const SumPeer& peer, const Tensor& in, const Tensor& ours, double our_milliseconds,
                    const char* aim) {
    const Tensor theirs(backend_, ours.rows(), ours.cols());
    std::vector<Work> algorithms;
    try {
      algorithms = peer.prepare(backend_, graph_.incoming().csr, in.view(), theirs.view());
    } catch (const Error& error) {
      report_ << "    " << peer.name << " was not timed: " << error.what() << '\n';
      return;
    }
    const std::vector<float> expected = ours.to_host();
    double best = INFINITY;
    for (const Work& algorithm : algorithms) {
      backend_.fill(0, theirs.view());
      best = std::min(best, milliseconds_of(backend_, setup_.seconds, algorithm));
      expect_close(peer.name + " against napgnn", theirs.to_host(), {expected.begin(), expected.end()}, 1e-4);
    }
    start_line("  " + peer.name, best)
        << "    napgnn is " << best / our_milliseconds << " times as fast" << aim << '\n';
  }

  Tensor attend(Weighting weighting) const {
    return attention(graph_, q_, k_, v_, {.weighting = weighting, .heads = kHeads, .epsilon = 1e-6F});
  }

  /// The output, and the gradients of q, k and v.
  Tensors differentiate(const std::function<Tensor()>& forward) const {
    Tape tape;
    const Tensor out = forward();
    tape.backward(out, d_out_);
    return {out, q_.gradient().take(), k_.gradient().take(), v_.gradient().take()};
  }

  double time_attention(const std::string& name, Weighting weighting) {
    // Forward reads three matrices and writes one. Backward reads four and writes three.
    return time(
        name + ", forward and backward", [&] { differentiate([&] { return attend(weighting); }); },
        traffic(11, 2 * sizeof(int32_t)));
  }

  Backend& backend_;
  const EdgeList& edges_;
  const TimingSetup& setup_;
  std::ostream& report_;
  Graph graph_;
  Random random_{1};
  Tensor q_, k_, v_, d_out_;
};

}  // namespace

double milliseconds_of(Backend& backend, double seconds, const Work& work) {
  constexpr int kRounds = 5;
  const auto run = [&](int64_t repeats) {
    backend.synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int64_t i = 0; i < repeats; ++i) work();
    backend.synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(repeats);
  };
  run(2);  // Loads the kernels, and fills the memory pool.
  const auto repeats = static_cast<int64_t>(1 + seconds / kRounds / run(1));
  std::vector<double> rounds(kRounds);
  for (double& round : rounds) round = run(repeats);
  std::sort(rounds.begin(), rounds.end());
  return 1e3 * rounds[kRounds / 2];
}

void time_kernels(Backend& backend, const EdgeList& edges, const TimingSetup& setup,
                  const std::filesystem::path& folder, std::ostream& report) {
  Timings timings(backend, edges, setup, report);
  timings.sums();
  timings.others();
  timings.nap(folder);
}

}  // namespace napgnn::test
