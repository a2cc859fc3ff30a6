#include "bench/limits.hpp"

#include "bench/timing.hpp"
#include "ops/tensor.hpp"

namespace napgnn::bench {

double memory_bandwidth(Backend& backend, double seconds) {
  constexpr int64_t kSide = 5792;  // 128 MiB
  double ms = 0;
  {
    const Tensor a = Tensor::filled(backend, kSide, kSide, 1);
    const Tensor b = Tensor::filled(backend, kSide, kSide, 1);
    ms = median_ms(backend, seconds, [&] { backend.add(a.view(), b.view(), a.view()); });
  }
  backend.memory().trim();
  return 3.0 * kSide * kSide * sizeof(float) / ms / 1e6;
}

double product_rate(Backend& backend, double seconds) {
  constexpr int64_t kRows = 6144;
  const int64_t side = backend.name() == "cpu" ? 256 : 4096;  // Each is fastest on a size of its own.
  const Tensor a = Tensor::filled(backend, kRows, side, 1);
  const Tensor b = Tensor::filled(backend, side, side, 1);
  const Tensor out(backend, kRows, side);
  return 2.0 * kRows * side * side /
         median_ms(backend, seconds,
                   [&] {
                     backend.matmul({a.view(), b.view()}, out.view());
                   }) /
         1e6;
}

}  // namespace napgnn::bench
