// The models of google-deepmind/clrs at commit bfd042f.

#include <algorithm>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "datasets/generators/clrs/generator.hpp"
#include "datasets/generators/clrs/score.hpp"
#include "datasets/io/hdf5.hpp"
#include "ops/backends.hpp"
#include "ops/tape.hpp"
#include "reasoning/hinted/inference.hpp"
#include "reasoning/hinted/loss.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

std::vector<Sample> read_batch(const Hdf5Reader& file, const std::string& group,
                               const std::vector<Probe>& probes) {
  std::vector<Sample> samples;
  for (const int32_t length : file.read<int32_t>(group + "lengths").values)
    samples.push_back({.num_nodes = file.shape(group + "input_pos")[1], .length = length});
  for (const Probe& probe : probes) {
    const std::vector<float> all =
        file.read<float>(concat(group, name_of(probe.stage), "_", probe.name)).values;
    for (size_t b = 0; b < samples.size(); ++b) {
      Sample& sample = samples[b];
      const int64_t width = expanded_width(probe, sample.num_nodes);
      const float* row = &all[b * all.size() / samples.size()];
      for (float& cell :
           sample.values.emplace_back(sample.cells(probe) * (probe.per_frame ? sample.length : 1))) {
        const float* hot = std::find_if(row, row + width, [](float value) { return value != 0; });
        cell = !is_one_hot(probe.type) ? *row : *hot == kIgnored ? kIgnored : static_cast<float>(hot - row);
        row += width;
      }
    }
  }
  return samples;
}

/// The greatest difference. That of a permutation's diagonal, near -1e6, may be 1e4 times as large.
double worst_error(const std::vector<float>& actual, const std::vector<float>& expected) {
  REQUIRE(actual.size() == expected.size());
  double worst = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]) / (expected[i] < -1e5 ? 1e4 : 1);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

void check_case(Backend& backend, const Hdf5Reader& file, const std::string& name) {
  constexpr double kTolerance = 1e-4;
  const std::string algorithm = name.substr(0, name.find('.'));
  const std::string processor = name.substr(name.find('.') + 1);
  const bool permutations = file.integer_attribute(name, "enforce_permutations") != 0;
  const std::vector<Probe> probes = clrs::Generator(find_named(clrs::recipes(), "algorithm", algorithm),
                                                    {.rewrites = {.permutations = permutations}})
                                        .probes();
  const std::vector<Sample> samples = read_batch(file, name + "/batch/", probes);
  const reasoning::HintedReasoner model(backend,
                                        {.processor = processor,
                                         .aggregator = processor.starts_with("gat") ? "softmax" : "max",
                                         .dim = 8,
                                         .heads = 2,
                                         .triplet_features = 4},
                                        {{algorithm, probes}}, {});
  const std::vector<Parameter>& parameters = model.parameters().list();
  REQUIRE(parameters.size() == file.members(name + "/weights").size());
  for (const Parameter& parameter : parameters)
    parameter.value.assign(file.read<float>(concat(name, "/weights/", parameter.name)).values);

  const std::vector<reasoning::Answer> logits = reasoning::output_logits(model, 0, samples);
  for (const std::string& output : file.members(name + "/logits")) {
    CAPTURE(output);
    std::vector<float> joined;
    for (const reasoning::Answer& answer : logits) {
      const std::vector<float>& part = answer[find_probe(probes, output)];
      joined.insert(joined.end(), part.begin(), part.end());
    }
    CHECK(worst_error(joined, file.read<float>(concat(name, "/logits/", output)).values) < kTolerance);
  }
  clrs::Score score(probes);
  const std::vector<reasoning::Answer> answers = model.predict(model.algorithms()[0], samples);
  for (size_t b = 0; b < samples.size(); ++b) score.add(samples[b], answers[b]);
  CHECK(std::abs(score.overall() - file.read<double>(name + "/score").values[0]) < 1e-6);

  Tape tape;
  const Tensor loss = reasoning::training_loss(model, 0, samples, {.gumbel = false});
  tape.backward(loss);
  CHECK(worst_error(loss.to_host(), file.read<float>(name + "/loss").values) < kTolerance);
  for (const Parameter& parameter : parameters) {
    CAPTURE(parameter.name);
    std::vector<float> gradient = parameter.value.gradient().take().to_host();
    gradient.resize(parameter.value.size());  // One that nothing reaches is 0.
    CHECK(worst_error(gradient, file.read<float>(concat(name, "/grads/", parameter.name)).values) <
          kTolerance);
  }
}

}  // namespace

TEST_CASE("the reasoner gives the reference program's logits, score, loss and gradients", "[shared]") {
  const Hdf5Reader file(shared_path("reference/clrs-models.h5"));
  REQUIRE(file.members().size() == 14);
  for (const auto& backend : backends_under_test()) {
    for (const std::string& name : file.members()) {
      CAPTURE(backend->description(), name);
      check_case(*backend, file, name);
    }
  }
}

}  // namespace napgnn::test
