#include "models/reasoner/answers.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "datasets/generators/clrs/rewrites.hpp"

namespace napgnn {
namespace {

/// A sample that has only the first frame of its hints does not say how many steps to take.
reasoning::Answer answer_to(const reasoning::Model& model, size_t algorithm, const reasoning::Signature& data,
                            const Sample& sample) {
  if (sample.length > 1 || model.config().hints == "none")
    return std::move(model.predict(data, {&sample, 1}).front());
  const std::unique_ptr<reasoning::SteppedRun> run = model.start(algorithm, {sample});
  run->finish();
  return run->outputs();
}

/// Leaves out the probes for which some sample has no values.
Samples without_empty(Samples set) {
  for (size_t i = set.probes.size(); i-- > 0;) {
    const bool some_lack =
        std::ranges::any_of(set.samples, [&](const Sample& one) { return one.values[i].empty(); });
    if (!some_lack) continue;
    set.probes.erase(set.probes.begin() + static_cast<int64_t>(i));
    for (Sample& sample : set.samples) sample.values.erase(sample.values.begin() + static_cast<int64_t>(i));
  }
  return set;
}

}  // namespace

Samples fitted(Samples set, const reasoning::Signature& known, bool sparse, bool whole) {
  clrs::conform(set, known.probes, sparse);
  std::vector<int64_t> places;
  for (const Probe& probe : known.probes) {
    const int64_t place = places.emplace_back(find_probe(set.probes, probe.name));
    if (place < 0 ? !whole && probe.stage == Stage::kOutput : same_probes({set.probes[place]}, {probe}))
      continue;
    fail(set.source, "the data has the probes ", join(names_of(set.probes)), "; the model needs the ",
         name_of(probe.stage), " '", probe.name, "', a ", name_of(probe.location), " ", name_of(probe.type),
         probe.stage == Stage::kHint ? ", in its first frame at least" : "");
  }
  set.probes = known.probes;
  for (Sample& sample : set.samples) {
    std::vector<std::vector<float>> values;
    values.reserve(places.size());
    for (const int64_t place : places)
      values.push_back(place < 0 ? std::vector<float>() : std::move(sample.values[place]));
    sample.values = std::move(values);
  }
  return set;
}

Samples with_answers(const reasoning::Model& model, size_t algorithm, const Samples& set) {
  check_samples(set, false);
  reasoning::Signature known = model.algorithms()[algorithm];
  // It tells a discrete model which edges are one-way.
  if (const int64_t edges = find_probe(set.probes, "adj"); edges >= 0 && model.config().kind().is_discrete())
    known.probes.push_back(set.probes[edges]);
  Samples answered = fitted(without_empty(set), known, model.config().sparse, false);
  for (Sample& sample : answered.samples) {
    reasoning::Answer answer = answer_to(model, algorithm, known, sample);
    for (size_t i = 0; i < known.probes.size(); ++i) {
      if (known.probes[i].stage == Stage::kOutput) sample.values[i] = std::move(answer[i]);
    }
  }
  return answered;
}

}  // namespace napgnn
