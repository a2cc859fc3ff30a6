#include <chrono>

#include "binding.hpp"
#include "napgnn/train.hpp"

namespace napgnn::python {
namespace {

/// Taking the GIL at every step would wait for whatever other Python threads are doing.
std::function<bool(double)> now_and_then(const std::function<bool(double)>& progress) {
  using Clock = std::chrono::steady_clock;
  return [&progress, last = Clock::time_point()](double done) mutable {
    constexpr std::chrono::milliseconds kInterval(50);
    if (done < 1 && Clock::now() - last < kInterval) return true;
    const bool goes_on = progress(done);
    last = Clock::now();
    return goes_on;
  };
}

/// The JSON of the results, or nothing if `progress` stopped it.
std::string train_or_compare(bool compares, const Dataset* data, const std::string& name,
                             const std::string& out, const Options& options, const std::string& init,
                             bool resume, bool force, const std::string& device, int threads,
                             const Notify& notify, const std::function<bool(double)>& progress) {
  const TrainSetup setup = {out,   options,           init,   resume,
                            force, {device, threads}, notify, now_and_then(progress)};
  if (compares) return (data != nullptr ? compare(*data, setup) : compare(name, setup)).json;
  return (data != nullptr ? train(*data, setup) : train(name, setup)).json;
}

}  // namespace

void bind_training(nb::module_& module) {
  using namespace nb::literals;
  module.def("train", train_or_compare, "compares"_a, "data"_a.none(), "name"_a, "out"_a, "options"_a,
             "init"_a, "resume"_a, "force"_a, "device"_a, "threads"_a, "notify"_a, "progress"_a,
             WithoutGil());
}

}  // namespace napgnn::python
