#include <chrono>

#include "api/commands/command.hpp"
#include "api/commands/generate.hpp"
#include "binding.hpp"
#include "core/names.hpp"

namespace napgnn::python {
namespace {

using OnEpoch = std::function<bool(int64_t, int64_t, double, std::optional<double>, std::optional<double>)>;

/// The JSON of the results, which is empty if a callback stopped a training.
std::string run_named(const std::string& name, const std::vector<std::string>& arguments, const Dataset* data,
                      const Samples* samples, const Options& options, const Notify& warn,
                      const Notify& inform, const std::function<bool(double)>& progress,
                      const std::optional<OnEpoch>& on_epoch) {
  using Clock = std::chrono::steady_clock;
  Call call = {arguments, data == nullptr ? std::nullopt : std::optional(*data), options, warn, inform};
  if (samples != nullptr) call.samples = {std::shared_ptr<void>(), samples};  // The caller holds them.
  call.on_plan = [&](const PlanTable& plan) {
    for (const PlanRow& row : plan) (row.warns ? warn : inform)(concat(row.topic, ": ", row.text));
  };
  if (on_epoch) {
    call.on_epoch = [tell = *on_epoch](const Epoch& epoch) {
      return tell(epoch.number, epoch.step, epoch.loss, epoch.train, epoch.val);
    };
  }
  // Taking the GIL at every step would wait for whatever other Python threads are doing.
  call.progress = [&progress, last = Clock::time_point()](int64_t done, int64_t total,
                                                          const auto& /*status*/) mutable {
    constexpr std::chrono::milliseconds kInterval(50);
    if (done != total && Clock::now() - last < kInterval) return true;
    const bool goes_on = progress(total > 0 ? static_cast<double>(done) / static_cast<double>(total) : 0);
    last = Clock::now();
    return goes_on;
  };
  return find_named(commands(), "command", name).run(std::move(call)).json;
}

nb::dict generate(const std::string& dataset, const Options& options) {
  nb::dict arrays;
  for (GeneratedArray& array : without_gil([&] { return generate_arrays(dataset, options); })) {
    arrays[array.name.c_str()] =
        std::visit([&](auto& values) { return to_numpy(std::move(values), array.shape); }, array.values);
  }
  return arrays;
}

}  // namespace

void bind_commands(nb::module_& module) {
  using namespace nb::literals;
  module.def("run", run_named, "name"_a, "arguments"_a, "data"_a.none(), "samples"_a.none(), "options"_a,
             "warn"_a, "inform"_a, "progress"_a, "on_epoch"_a.none(), WithoutGil());
  module.def("generate", generate);
}

}  // namespace napgnn::python
