#include "datasets/generators/clrs/generator.hpp"

#include "core/fail.hpp"
#include "core/system_memory.hpp"

namespace napgnn::clrs {
namespace {

/// Leaves room for a vector that doubles, and for whatever uses the samples.
double memory_budget() { return system_memory() / 2; }

std::vector<int> training_sizes() { return {4, 7, 11, 13, 16}; }

GeneratorOptions completed(const Recipe& recipe, GeneratorOptions options) {
  std::vector<double>& probabilities = options.sampler.edge_probabilities;
  if (probabilities.empty()) probabilities = {recipe.edge_probability};
  for (const double probability : probabilities) {
    if (!(probability >= 0 && probability <= 1)) {
      fail_usage(recipe.dataset_name(), ": the edge probability is ", probability, "; expected 0 to 1");
    }
  }
  if (options.sizes.empty()) fail_usage(recipe.dataset_name(), ": no size is given");
  return options;
}

/// An algorithm declares its probes as it runs, so the smallest run tells them.
std::vector<Probe> describe(const Recipe& recipe) {
  std::vector<Probe> probes;
  Recorder recorder(recipe.dataset_name(), probes, {.every_frame = false, .most_bytes = memory_budget()});
  Draws random(0);
  const SamplerOptions options = {.edge_probabilities = {recipe.edge_probability}};
  Sampler sampler = {random, recipe.min_size, options};
  recipe.run(recorder, sampler);
  recorder.finish();
  return probes;
}

}  // namespace

Generator::Generator(Recipe recipe, GeneratorOptions options)
    : recipe_(std::move(recipe)),
      options_(completed(recipe_, std::move(options))),
      recorded_(describe(recipe_)),
      rewriter_(recorded_, options_.rewrites, recipe_.constant_pred) {
  for (const int size : options_.sizes) check_size(size);
}

void Generator::check_size(int size) {
  const std::string name = recipe_.dataset_name();
  if (size < recipe_.min_size) {
    fail_usage(name, ": size ", size, " is too small, as the algorithm needs at least ", recipe_.min_size);
  }
  if (size >= kMostSampleNodes) {
    fail_usage(name, ": size ", size,
               " is too large, as node numbers are stored as 32-bit floats, which are ", "exact only below ",
               kMostSampleNodes);
  }
  const Extent extent = recipe_.extent(recipe_, size, options_.sampler);
  const double frames = recipe_.frames(extent);
  constexpr double kWorkingBytesPerCell = 48;  // The sampler's arrays and the algorithm's own.
  double widest = recipe_.sparse ? extent.edges : extent.n;
  double values = recipe_.sparse ? extent.edges + 2 * extent.n : 0;
  double hint_values = 0;
  for (const Probe& probe : recorded_) {
    const double cells = cells_of(probe, extent.n, extent.edges);
    widest = std::max(widest, cells);
    if (probe.stage == Stage::kHint && options_.rewrites.drop_hints) continue;
    (probe.stage == Stage::kHint ? hint_values : values) += probe.per_frame ? cells * frames : cells;
  }
  const double bytes = (values + hint_values) * sizeof(float);
  const double peak = bytes + widest * kWorkingBytesPerCell;
  if (peak > memory_budget()) {
    const bool hints_to_blame = peak - hint_values * sizeof(float) <= memory_budget();
    fail(name, "one sample of size ", size, " would take about ", bytes_text(peak),
         ", more than half of the ", bytes_text(system_memory()), " of memory",
         hints_to_blame ? concat("; it would fit without its ", std::llround(frames), " frames of hints")
                        : "");
  }
  if (frames > INT32_MAX) {
    fail_usage(name, ": size ", size, " is too large, as a run would take about ", frames,
               " frames, and lengths are 32-bit");
  }
  sample_bytes_ =
      std::max(sample_bytes_, bytes + sizeof(Sample) + probes().size() * sizeof(std::vector<float>));
}

Sample Generator::draw(Draws& random, Draws& positions, int dense_size) const {
  Sampler sampler = {random, dense_size, options_.sampler};
  if (recipe_.sparse) sampler.size = sampler.pick(options_.sizes);
  const double frames = recipe_.frames(recipe_.extent(recipe_, sampler.size, options_.sampler));
  Recorder recorder(recipe_.dataset_name(), recorded_,
                    {.every_frame = !options_.rewrites.drop_hints,
                     .expected_frames = static_cast<int64_t>(frames),
                     .most_bytes = memory_budget()});
  recipe_.run(recorder, sampler);
  Sample sample = recorder.finish();
  if (!recipe_.trusted && !options_.rewrites.drop_hints) check_sample(recipe_.name, recorded_, sample);
  rewriter_.apply(sample, positions);
  if (!recipe_.trusted && options_.rewrites.drop_hints) check_sample(recipe_.name, probes(), sample);
  return sample;
}

Samples Generator::room_for(int64_t count) const {
  const double bytes = sample_bytes_ * static_cast<double>(count);
  if (bytes > memory_budget()) {
    fail(recipe_.dataset_name(), count, " samples would take about ", bytes_text(bytes),
         ", more than half of the ", bytes_text(system_memory()), " of memory");
  }
  Samples set = {.source = recipe_.dataset_name(), .algorithm = recipe_.name, .probes = probes()};
  set.samples.reserve(count);
  return set;
}

Samples Generator::batch(uint64_t seed, int64_t step, int64_t count) const {
  Samples set = room_for(count);
  for (int64_t i = 0; i < count; ++i) {
    Draws random(seed, step * count + i);
    set.samples.push_back(draw(random, random, options_.sizes[step % options_.sizes.size()]));
  }
  return set;
}

Samples Generator::first(uint32_t seed, int64_t count) const {
  Samples set = room_for(count);
  Run run(*this, seed);
  for (int64_t i = 0; i < count; ++i) set.samples.push_back(run.next());
  return set;
}

StoredSplit canonical_split(const Recipe& recipe, Part part) {
  const auto seed = static_cast<uint32_t>(part) + 1;
  if (recipe.sparse) {
    if (part == Part::kTrain) return {{.sizes = training_sizes()}, 10000, seed};
    return {{.sizes = {part == Part::kVal ? 16 : 1600}, .rewrites = {.drop_hints = true}}, 1000, seed};
  }
  return {{.sizes = {part == Part::kTest ? 64 : 16}},
          part == Part::kTrain ? 1000 : 32 * recipe.evaluation_factor,
          seed};
}

StoredSplit generalist_split(const Recipe& recipe, Part part) {
  StoredSplit split = canonical_split(recipe, part);
  GeneratorOptions& options = split.options;
  options.rewrites = {.random_pos = part != Part::kTest, .pred_as_input = true, .permutations = true};
  if (part == Part::kTest) return split;
  split.samples = part == Part::kTrain ? 0 : 64 * recipe.evaluation_factor;
  if (part == Part::kTrain) options.sizes = training_sizes();
  if (recipe.has_pattern) {
    options.sizes = {20};
    options.sampler.longest_pattern = 8;
  }
  // The algorithms whose default graphs are thin have the probabilities halved.
  const double scale = recipe.edge_probability < 0.5 ? 0.5 : 1;
  for (int i = 0; i < 9; ++i) options.sampler.edge_probabilities.push_back((0.1 + 0.1 * i) * scale);
  return split;
}

}  // namespace napgnn::clrs
