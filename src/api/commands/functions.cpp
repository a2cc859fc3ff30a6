// The functions of napgnn/train.hpp, each a call of one command.

#include "api/commands/shared.hpp"
#include "core/names.hpp"

namespace napgnn {
namespace {

const Command& command_named(const std::string& name) { return find_named(commands(), "command", name); }

/// As everywhere in C++, the device is the CPU unless another is named.
Outcome call_plainly(const std::string& name, Call call) {
  const Command& command = command_named(name);
  if (find_option(command.options, "device") != nullptr) call.options.emplace("device", Device().name);
  call.inform = call.notify;
  return command.run(std::move(call));
}

Outcome call_with_setup(const std::string& name, std::string dataset, std::optional<Dataset> loaded,
                        const TrainSetup& setup, std::shared_ptr<const Samples> samples = {}) {
  Call call = {.arguments = {std::move(dataset)},
               .loaded = std::move(loaded),
               .options = setup.options,
               .notify = setup.notify,
               .on_plan = setup.on_plan,
               .on_epoch = setup.on_epoch,
               .samples = std::move(samples)};
  call.options.insert({{"device", setup.device.name}, {"threads", std::to_string(setup.device.threads)}});
  if (!setup.out.empty()) call.options["out"] = setup.out;
  if (!setup.init.empty()) call.options["init"] = setup.init;
  if (setup.resume) call.options["resume"] = "true";
  if (setup.force) call.options["force"] = "true";
  if (setup.progress) {
    call.progress = [&](int64_t done, int64_t total, const auto& /*status*/) {
      return setup.progress(static_cast<double>(done) / static_cast<double>(std::max<int64_t>(1, total)));
    };
  }
  return call_plainly(name, std::move(call));
}

double number_in(const Json& value) { return value.is_null() ? NAN : value.get<double>(); }

TrainResult train_result(const Outcome& outcome) {
  if (outcome.stopped) return {.stopped = true};
  const Json results = Json::parse(outcome.json);
  const auto score = [&](Part part) {
    return results.contains(kPartNames[part]) ? std::optional(number_in(results[kPartNames[part]]))
                                              : std::nullopt;
  };
  return {false, results["metric"], score(kTrain), score(kVal), score(kTest), outcome.json};
}

CompareResult compare_result(const Outcome& outcome) {
  const Json results = Json::parse(outcome.json);
  CompareResult result = {.stopped = results["pending"] != 0, .json = outcome.json};
  for (const Json& one : results.value("ranking", Json::array()))
    result.ranking.push_back({one["name"], number_in(one["score"]), number_in(one["margin"])});
  return result;
}

}  // namespace

TrainResult train(const std::string& dataset, const TrainSetup& setup) {
  return train_result(call_with_setup("train", dataset, std::nullopt, setup));
}

TrainResult train(Dataset data, const TrainSetup& setup) {
  const std::string name = data.source;
  return train_result(call_with_setup("train", name, std::move(data), setup));
}

TrainResult evaluate(const std::filesystem::path& model, const std::string& dataset, const Options& options,
                     const Notify& notify) {
  return train_result(call_plainly("eval", {{model, dataset}, std::nullopt, options, notify}));
}

TrainResult evaluate(const std::filesystem::path& model, Dataset data, const Options& options,
                     const Notify& notify) {
  return train_result(call_plainly("eval", {{model, data.source}, std::move(data), options, notify}));
}

TrainResult train(Samples data, const TrainSetup& setup) {
  const auto samples = std::make_shared<const Samples>(std::move(data));
  return train_result(call_with_setup("train", samples->algorithm, std::nullopt, setup, samples));
}

TrainResult evaluate(const std::filesystem::path& model, Samples data, const Options& options,
                     const Notify& notify) {
  const auto samples = std::make_shared<const Samples>(std::move(data));
  return train_result(call_plainly(
      "eval",
      {.arguments = {model, samples->algorithm}, .options = options, .notify = notify, .samples = samples}));
}

CompareResult compare(const std::string& dataset, const TrainSetup& setup) {
  return compare_result(call_with_setup("compare", dataset, std::nullopt, setup));
}

CompareResult compare(Dataset data, const TrainSetup& setup) {
  const std::string name = data.source;
  return compare_result(call_with_setup("compare", name, std::move(data), setup));
}

std::string run_command(const std::string& name, const std::vector<std::string>& arguments,
                        const Options& options, const Notify& notify) {
  return call_plainly(name, {arguments, std::nullopt, options, notify}).json;
}

}  // namespace napgnn
