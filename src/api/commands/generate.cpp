#include "api/commands/generate.hpp"

#include "api/commands/shared.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/files/description.hpp"
#include "datasets/generators/files/file.hpp"

namespace napgnn {
namespace {

const OptionTable& generator_options() {
  static const OptionTable table = joined(
      {grouped("Samples",
               {{.name = "part",
                 .help = "Take the defaults below from this split",
                 .choices = one_of({kPartNames.begin(), kPartNames.end()}),
                 .default_text = "train"},
                integer_option("nodes", "The size of a sample, or a task's training length", {0, INT32_MAX}),
                integer_option("samples", "How many; 1 if --nodes is given without --part", {1, INT32_MAX}),
                integer_option("seed", "The sampler's seed", {0, UINT32_MAX})}),
       grouped("Algorithms",
               {switch_option("no_hints", "Keep the number of steps, but not the hints"),
                switch_option("random_pos", "Replace pos by sorted random numbers"),
                switch_option("pred_as_input", "Make a pred_h that never changes an input"),
                switch_option("permutations", "Give a sort's output as a permutation and its first node"),
                text_option("edge_probability", "P[,P]", "clrs graphs: each sample picks one of these"),
                integer_option("longest_pattern", "clrs matchers: draw the pattern's length from 1 to N",
                               {1, INT32_MAX}),
                {.name = "family",
                 .help = "salsa: the kind of graph",
                 .choices = one_of({std::begin(clrs::kFamilyNames), std::end(clrs::kFamilyNames)}),
                 .default_text = "er"}}),
       grouped("Sequences",
               {integer_option("vocabulary", "The number of tokens", {1, INT32_MAX}),
                integer_option("bias", "Rounds of data bias towards the token 64, or against it if negative",
                               {INT32_MIN, INT32_MAX}),
                switch_option("balanced", "As many sequences of each case")})});
  return table;
}

/// The options that were given. Each is taken by the generator that it concerns, so any left over is a
/// mistake.
class GeneratorRequest {
 public:
  explicit GeneratorRequest(const Options& options) : rest_(checked_options(generator_options(), options)) {
    nodes = take_number("nodes");
    samples = take_number("samples");
    seed = take_number("seed");
    if (const std::optional<std::string> name = take("part")) {
      part = enum_named<clrs::Part>(kPartNames, *name);
    } else if (nodes && !samples) {
      samples = 1;  // A whole training set of some large size is rarely what was meant.
    }
  }

  std::optional<std::string> take(const std::string& name) {
    const auto entry = rest_.extract(name);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  std::optional<int64_t> take_number(const std::string& name) {
    return plain_integer(take(name).value_or(""));
  }
  bool take_switch(const std::string& name) { return take(name) == "true"; }

  void refuse_the_rest(const std::string& dataset) const {
    for (const auto& [name, value] : rest_) {
      if (value != "false") fail_usage(flag_of(name), " does not apply to ", dataset);
    }
  }

  std::optional<int64_t> nodes, samples, seed;
  clrs::Part part = clrs::Part::kTrain;

 private:
  Options rest_;
};

GeneratorName generator_named(const std::string& dataset) {
  const std::optional<GeneratorName> name = parse_generator_name(dataset);
  if (!name || name->member.empty()) {
    fail_usage("'", dataset, "' is not a generator such as clrs:bfs, salsa:bfs or task:mode; `napgnn info ",
               name ? dataset : "clrs", "` lists some");
  }
  return *name;
}

clrs::StoredSplit requested_split(const clrs::Recipe& recipe, GeneratorRequest request) {
  clrs::StoredSplit split = clrs::canonical_split(recipe, request.part);
  if (request.nodes) split.options.sizes = {static_cast<int>(*request.nodes)};
  clrs::SamplerOptions& sampler = split.options.sampler;
  if (const auto list = recipe.edge_probability > 0 ? request.take("edge_probability") : std::nullopt) {
    sampler.edge_probabilities.clear();
    for (const std::string& one : split_at(*list, ','))
      sampler.edge_probabilities.push_back(parse_option<double>("--edge-probability", one));
  }
  if (const auto family = recipe.sparse ? request.take("family") : std::nullopt) {
    sampler.family = enum_named<clrs::GraphFamily>(clrs::kFamilyNames, *family);
    // The mix of training sizes is too small for a ring.
    if (!request.nodes && request.part == clrs::Part::kTrain &&
        sampler.family != clrs::GraphFamily::kErdosRenyi)
      split.options.sizes = {split.options.sizes.back()};
  }
  if (recipe.has_pattern)
    sampler.longest_pattern = static_cast<int>(request.take_number("longest_pattern").value_or(0));
  split.options.rewrites = {
      .random_pos = request.take_switch("random_pos"),
      .pred_as_input = request.take_switch("pred_as_input"),
      .permutations = request.take_switch("permutations"),
      .drop_hints = request.take_switch("no_hints") || split.options.rewrites.drop_hints};
  request.refuse_the_rest(recipe.dataset_name());
  split.seed = request.seed.value_or(split.seed);
  split.samples = request.samples.value_or(split.samples);
  return split;
}

Written generate_sequences(const std::string& name, GeneratorRequest request, const Destination& out) {
  if (request.part == clrs::Part::kTest)
    fail_usage("task:", name, " has the parts train and val, and no test");
  const sequences::TaskGenerator generator(name,
                                           {.length = request.nodes.value_or(sequences::TaskOptions().length),
                                            .vocabulary = request.take_number("vocabulary").value_or(0),
                                            .bias = request.take_number("bias").value_or(0)});
  const bool balanced = !generator.task().cases.empty() && request.take_switch("balanced");
  if (balanced && generator.options().bias != 0) fail_usage("--balanced and --bias exclude each other");
  request.refuse_the_rest("task:" + name);
  const bool train = request.part == clrs::Part::kTrain;
  return write_sequences(
      generator, request.seed.value_or(train ? 1 : 2),
      request.samples.value_or(train ? sequences::kEpochSequences : sequences::kValSequences),
      train ? generator.task().length : generator.task().val_length, balanced, out);
}

const OptionTable& generated_output() {
  static const OptionTable table =
      grouped("Output", {text_option("out", "FILE", "The file to write, named .h5 or .npz"),
                         switch_option("force", "Replace FILE if it exists")});
  return table;
}

Outcome run_generate(Call call) {
  const GeneratorName name = generator_named(call.arguments[0]);
  const Options own = take_options(call.options, generated_output());
  if (!own.contains("out")) fail_usage("--out is required");
  const Destination out(own.at("out"), is_on(own, "force"));
  check_destination(out);
  remove_stale_temporaries(out.path);
  Written written;
  if (name.suite == Suite::kTask) {
    written = generate_sequences(name.member, GeneratorRequest(call.options), out);
  } else {
    const clrs::StoredSplit split = requested_split(recipe_named(name), GeneratorRequest(call.options));
    written =
        write_samples(clrs::Generator(recipe_named(name), split.options), split.seed, split.samples, out);
  }
  return outcome_of({{"graphs", written.graphs}, {"nodes", written.nodes}},
                    std::vector{concat(own.at("out"), ": ", counted(written.graphs, "sample"), " of ",
                                       call.arguments[0], ", with ", written.nodes, " nodes in all")});
}

}  // namespace

std::vector<GeneratedArray> generate_arrays(const std::string& dataset, const Options& options) {
  const GeneratorName name = generator_named(dataset);
  if (name.suite == Suite::kTask)
    fail_usage("'", dataset, "' is not a generator such as clrs:bfs or salsa:bfs; give `out` to write it");
  const clrs::StoredSplit split = requested_split(recipe_named(name), GeneratorRequest(options));
  const Samples set = clrs::Generator(recipe_named(name), split.options).first(split.seed, split.samples);
  SampleSizes sizes = {.sparse = set.samples.front().sparse()};
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  for (const Sample& sample : set.samples) {
    sizes.add(sample.num_nodes, sample.num_edges(), sample.length);
    for (int32_t node = 0; sizes.sparse && node < sample.num_nodes; ++node)
      src.resize(dst.size() + sample.offsets[node + 1], node);
    dst.insert(dst.end(), sample.neighbors.begin(), sample.neighbors.end());
  }
  std::vector<GeneratedArray> arrays;
  for (size_t p = 0; p < set.probes.size(); ++p) {
    const Probe& probe = set.probes[p];
    const Shape shape = sizes.shape(probe);
    require_memory(dataset, count_values(dataset, shape) * static_cast<int64_t>(sizeof(float)));
    std::vector<float> all(count_values(dataset, shape));
    float* next = all.data();
    for (int64_t i = 0; i < std::ssize(set.samples); next += sizes.floats(probe, i++))
      expand(probe, set.samples[i].num_nodes, set.samples[i].values[p], next);
    arrays.push_back({array_name(probe), shape, std::move(all)});
  }
  const auto add_list = [&](const char* key, const auto& list) {
    arrays.push_back({key, {std::ssize(list)}, list});
  };
  add_list("lengths", sizes.lengths);
  if (!sizes.sparse) return arrays;
  add_list("node_offsets", sizes.node_offsets);
  add_list("edge_offsets", sizes.edge_offsets);
  add_list("src", src);
  add_list("dst", dst);
  return arrays;
}

Command generate_command() {
  return {"generate",
          "Write samples of an algorithm or a sequence task",
          "napgnn generate clrs:bfs --part val --out bfs.h5",
          {{"DATASET", "clrs:NAME, salsa:NAME or task:NAME; `napgnn info clrs` lists the names"}},
          joined({generated_output(), generator_options()}),
          run_generate};
}

}  // namespace napgnn
