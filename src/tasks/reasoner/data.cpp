#include "tasks/reasoner/data.hpp"

#include <algorithm>
#include <sstream>

#include "core/fail.hpp"
#include "core/hash.hpp"
#include "core/names.hpp"
#include "core/random.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/clrs/sparse.hpp"
#include "datasets/generators/files/array_file.hpp"
#include "datasets/generators/files/description.hpp"
#include "datasets/generators/files/file.hpp"
#include "models/reasoner/answers.hpp"

namespace napgnn {
namespace {

using reasoning::Signature;

bool names_algorithms(const std::string& dataset) {
  const std::optional<GeneratorName> name = parse_generator_name(dataset.substr(0, dataset.find(',')));
  return name && name->suite != Suite::kTask;
}

const clrs::Recipe& recipe_of(const std::string& generator) {
  return recipe_named(*parse_generator_name(generator));
}

clrs::StoredSplit protocol_split(const clrs::Recipe& recipe, Part part, const ReasonerOptions& options) {
  const auto which = static_cast<clrs::Part>(part);
  const bool generalist = options.protocol == "generalist";
  clrs::StoredSplit split = generalist && !recipe.sparse ? clrs::generalist_split(recipe, which)
                                                         : clrs::canonical_split(recipe, which);
  if (generalist && recipe.sparse) {
    split.options.rewrites.random_pos = part != kTest;
    if (part == kTrain) split.samples = 0;
  }
  // Only the hinted models read a sort's answer as a cycle.
  if (!options.processor_kind().is_hinted())
    split.options.rewrites.permutations = split.options.rewrites.pred_as_input = false;
  split.options.sampler.single_precision = options.processor_kind().is_discrete();
  split.options.rewrites.drop_hints =
      options.hints == "none";  // Otherwise even a test reads their first frame.
  if (part == kTest) {
    split.options.sampler.family = enum_named<clrs::GraphFamily>(clrs::kFamilyNames, options.family);
  } else if (options.nodes > 0) {
    split.options.sizes = {static_cast<int>(options.nodes)};
    int& pattern = split.options.sampler.longest_pattern;
    pattern = std::min(pattern, (split.options.sizes[0] - 1) / 2);
  }
  const int64_t asked = part == kVal ? options.val_samples : part == kTest ? options.test_samples : -1;
  if (asked >= 0) split.samples = asked;
  return split;
}

std::vector<Sample> cycled(std::span<const Sample> samples, int64_t index, int64_t count) {
  std::vector<Sample> batch;
  for (int64_t i = 0; i < count; ++i) batch.push_back(samples[(index * count + i) % std::ssize(samples)]);
  return batch;
}

class GeneratorData final : public AlgorithmData {
 public:
  GeneratorData(const clrs::Recipe& recipe, ReasonerOptions options)
      : options_(std::move(options)),
        training_split_(protocol_split(recipe, kTrain, options_)),
        training_(recipe, training_split_.options),
        signature_{recipe.name, training_.probes()} {
    // An algorithm that sparse mode cannot hold is refused now, not after some training.
    constexpr int64_t kTrialSamples = 64;
    if (options_.mode == "sparse" && !recipe.sparse) {
      for (Sample& sample : training_.first(0, kTrialSamples).samples) to_mode(sample);
    }
  }

  const Signature& signature() const override { return signature_; }
  bool scored_by_graph() const override { return training_.recipe().sparse; }
  uint64_t fingerprint() const override { return Hash().add(training_.recipe().dataset_name()).value(); }

  std::vector<Sample> batch(int64_t index, int64_t count) const override {
    if (stored_.empty() && training_split_.samples > 0)
      stored_ = training_.first(training_split_.seed, training_split_.samples).samples;
    std::vector<Sample> samples = stored_.empty() ? training_.batch(options_.seed, index, count).samples
                                                  : cycled(stored_, index, count);
    for (Sample& sample : samples) to_mode(sample);
    return samples;
  }

  void for_each(Part part, int size, const std::function<void(Sample)>& visit) const override {
    clrs::StoredSplit split = protocol_split(training_.recipe(), part, options_);
    if (part == kTrain) {
      const int64_t as_validation = protocol_split(training_.recipe(), kVal, options_).samples;
      split.samples = split.samples > 0 ? std::min(split.samples, as_validation) : as_validation;
    }
    if (split.samples == 0) return;
    if (size > 0) split.options.sizes = {size};
    const clrs::Generator generator(training_.recipe(), split.options);
    clrs::Generator::Run run(generator, split.seed);
    for (int64_t i = 0; i < split.samples; ++i) {
      Sample sample = run.next();
      to_mode(sample);
      visit(std::move(sample));
    }
  }

 private:
  void to_mode(Sample& sample) const {
    if (options_.mode == "sparse")
      clrs::make_sparse(training_.recipe().dataset_name(), signature_.probes, sample);
  }

  ReasonerOptions options_;
  clrs::StoredSplit training_split_;
  clrs::Generator training_;
  Signature signature_;
  mutable std::vector<Sample> stored_;  ///< Made when first needed, which scoring never does.
};

class FileData final : public AlgorithmData {
 public:
  /// `trained_on` is given for scoring.
  FileData(Samples set, ReasonerOptions options, bool scored_by_graph,
           const std::optional<std::string>& trained_on)
      : options_(std::move(options)),
        signature_{set.algorithm, set.probes},
        samples_(std::move(set.samples)),
        scored_by_graph_(scored_by_graph) {
    const std::span<const Sample> all = samples_;
    const size_t tenth = all.size() / 10;
    const size_t train = all.size() - 2 * tenth;
    parts_ = {all.first(train), all.subspan(train, tenth), all.last(tenth)};
    if (trained_on && *trained_on != std::to_string(fingerprint())) parts_ = {{{}, {}, all}};
    for (const Sample& sample : parts_[kTrain])
      by_size_[sample.sparse() ? 0 : sample.num_nodes].push_back(&sample);
  }

  const Signature& signature() const override { return signature_; }
  bool scored_by_graph() const override { return scored_by_graph_; }

  uint64_t fingerprint() const override {
    Hash hash;
    for (const Sample& sample : samples_) {
      hash.add(sample.neighbors);
      for (const std::vector<float>& values : sample.values) hash.add(values);
    }
    return hash.value();
  }

  std::vector<Sample> batch(int64_t index, int64_t count) const override {
    if (by_size_.size() == 1) return cycled(parts_[kTrain], index, count);
    Random random(options_.seed, Stream::kBatches, index);
    const auto& alike = by_size_.at(parts_[kTrain][random.below(std::ssize(parts_[kTrain]))].num_nodes);
    std::vector<Sample> samples(count);
    for (Sample& sample : samples) sample = *alike[random.below(std::ssize(alike))];
    return samples;
  }

  void for_each(Part part, int, const std::function<void(Sample)>& visit) const override {
    const int64_t asked = part == kTest ? options_.test_samples : options_.val_samples;
    const int64_t all = std::ssize(parts_[part]);
    for (const Sample& sample : parts_[part].first(asked < 0 ? all : std::min(asked, all))) visit(sample);
  }

 private:
  ReasonerOptions options_;
  Signature signature_;
  std::vector<Sample> samples_;
  bool scored_by_graph_;
  std::array<std::span<const Sample>, 3> parts_;
  std::map<int64_t, std::vector<const Sample*>> by_size_;  ///< Those for training.
};

std::vector<Probe> without_hints(std::vector<Probe> probes) {
  std::erase_if(probes, [](const Probe& probe) { return probe.stage == Stage::kHint; });
  return probes;
}

AlgorithmList file_data(Samples set, const std::vector<Probe>& wanted, const ReasonerOptions& options,
                        const std::optional<std::string>& trained_on) {
  const auto is_output = [](const Probe& probe) { return probe.stage == Stage::kOutput; };
  const bool by_graph =
      set.samples.front().sparse() && std::count_if(set.probes.begin(), set.probes.end(), is_output) == 1;
  const Signature known = {set.algorithm, wanted};
  set = fitted(std::move(set), known, options.mode == "sparse", true);
  AlgorithmList list;
  list.push_back(std::make_unique<FileData>(std::move(set), options, by_graph, trained_on));
  return list;
}

}  // namespace

bool is_reasoning_data(const std::string& dataset) {
  if (names_algorithms(dataset)) return true;
  return is_generated_file(dataset) &&
         !parse_description(dataset, ArrayFileReader(dataset).description()).probes.empty();
}

ReasoningSource::ReasoningSource(const DataSource& data) : file_(data.samples) {
  const std::string& dataset = data.name;
  if (file_) {
    check_samples(*file_, true);
  } else if (data.loaded || !is_reasoning_data(dataset)) {
    fail_usage(dataset, " is neither an algorithm, such as clrs:bfs, nor a file of an algorithm's samples");
  } else if (!names_algorithms(dataset)) {
    file_ = std::make_shared<Samples>(std::get<Samples>(read_generated(dataset)));
  }
  if (file_ && file_->samples.empty()) fail(dataset, "it has no samples");
  if (file_) return;
  std::istringstream parts(dataset);
  std::string suite;
  for (std::string part; std::getline(parts, part, ',');) {
    if (part.empty()) continue;
    if (!names_algorithms(part)) part.insert(0, suite + ":");
    suite = part.substr(0, part.find(':'));
    const GeneratorName name = *parse_generator_name(part);
    const std::vector<std::string> members =
        name.member.empty() ? names_of(members_of(name.suite)) : std::vector{part};
    generators_.insert(generators_.end(), members.begin(), members.end());
  }
}

bool ReasoningSource::sparse() const {
  if (file_) return file_->samples.front().sparse();
  return std::any_of(generators_.begin(), generators_.end(),
                     [](const std::string& generator) { return recipe_of(generator).sparse; });
}

bool ReasoningSource::has_only_outputs() const {
  return file_ && !sparse() && file_->longest() == 1 &&
         std::ranges::count(file_->probes, Stage::kHint, &Probe::stage) == 0;
}

AlgorithmList ReasoningSource::generated(const ReasonerOptions& options) const {
  AlgorithmList list;
  for (const std::string& generator : generators_)
    list.push_back(std::make_unique<GeneratorData>(recipe_of(generator), options));
  return list;
}

AlgorithmList ReasoningSource::for_training(const ReasonerOptions& options) const {
  if (!file_) return generated(options);
  return file_data(*file_,
                   options.processor_kind().is_hinted() ? file_->probes : without_hints(file_->probes),
                   options, std::nullopt);
}

AlgorithmList ReasoningSource::for_scoring(const ReasonerOptions& options,
                                           const std::vector<Signature>& known,
                                           const std::string& trained_on) const {
  if (!file_) return generated(options);
  const auto match = std::ranges::find(known, file_->algorithm, &Signature::name);
  // A discrete model finds what it needs by name, and its own probes lack those that tell of one-way edges.
  const bool as_they_are = match == known.end() || options.processor_kind().is_discrete();
  return file_data(*file_, as_they_are ? without_hints(file_->probes) : match->probes, options, trained_on);
}

}  // namespace napgnn
