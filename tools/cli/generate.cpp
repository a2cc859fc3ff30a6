#include <fmt/core.h>

#include <map>
#include <memory>
#include <optional>

#include "commands.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/files/file.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

using clrs::Part;

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

constexpr Choice<Part> kParts[] = {{"train", Part::kTrain}, {"val", Part::kVal}, {"test", Part::kTest}};
constexpr Choice<clrs::GraphFamily> kFamilies[] = {{"er", clrs::GraphFamily::kErdosRenyi},
                                                   {"ws", clrs::GraphFamily::kWattsStrogatz},
                                                   {"delaunay", clrs::GraphFamily::kDelaunay}};

/// The options that were given. Each is taken by the generator that it concerns, so any left over is a
/// mistake.
class Given {
 public:
  Argument option(const std::string& name, std::string value_name, std::string help) {
    return {name, std::move(value_name), std::move(help),
            [this, name](const std::string& value) { values_[name] = value; }};
  }
  Argument flag(const std::string& name, std::string help) {
    return {name, "", std::move(help), &flags_[name]};
  }

  std::optional<std::string> take(const std::string& name) {
    auto entry = values_.extract(name);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  template <class Number>
  std::optional<Number> take_number(const std::string& name, Number least, Number most) {
    const std::optional<std::string> text = take(name);
    if (!text) return std::nullopt;
    const auto value = parse_option<int64_t>(name, *text);
    if (value < least || value > most) fail_usage(name, " is ", value, "; expected ", least, " to ", most);
    return static_cast<Number>(value);
  }

  bool take_flag(const std::string& name) { return std::exchange(flags_.at(name), false); }

  void refuse_the_rest(const std::string& dataset) const {
    if (!values_.empty()) fail_usage(values_.begin()->first, " does not apply to ", dataset);
    for (const auto& [name, is_set] : flags_) {
      if (is_set) fail_usage(name, " does not apply to ", dataset);
    }
  }

 private:
  std::map<std::string, std::string> values_;
  std::map<std::string, bool> flags_;
};

struct GenerateCall {
  std::string dataset, out;
  bool force = false;
  bool json = false;
  Given given;
};

/// What every generator takes.
struct Request {
  explicit Request(Given& given)
      : nodes(given.take_number("--nodes", 0, INT32_MAX)),
        samples(given.take_number("--samples", 1, INT32_MAX)),
        seed(given.take_number<uint32_t>("--seed", 0, UINT32_MAX)) {
    if (const std::optional<std::string> name = given.take("--part")) {
      part = find_named(kParts, "part", *name).value;
    } else if (nodes && !samples) {
      samples = 1;  // A whole training set of some large size is rarely what was meant.
    }
  }

  std::optional<int> nodes, samples;
  std::optional<uint32_t> seed;
  Part part = Part::kTrain;
};

std::vector<double> parse_probabilities(const std::string& list) {
  std::vector<double> probabilities;
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    probabilities.push_back(parse_option<double>("--edge-probability", list.substr(start, end - start)));
    start = end + 1;
  }
  return probabilities;
}

Written generate_samples(const clrs::Recipe& recipe, GenerateCall& options) {
  Given& given = options.given;
  const Request request(given);
  clrs::StoredSplit split = clrs::canonical_split(recipe, request.part);
  if (request.nodes) split.options.sizes = {*request.nodes};
  clrs::SamplerOptions& sampler = split.options.sampler;
  if (const auto list = recipe.edge_probability > 0 ? given.take("--edge-probability") : std::nullopt) {
    sampler.edge_probabilities = parse_probabilities(*list);
  }
  if (const auto family = recipe.sparse ? given.take("--family") : std::nullopt) {
    sampler.family = find_named(kFamilies, "graph family", *family).value;
    if (!request.nodes && request.part == Part::kTrain && sampler.family != clrs::GraphFamily::kErdosRenyi) {
      split.options.sizes = {
          split.options.sizes.back()};  // The mix of training sizes is too small for a ring.
    }
  }
  if (recipe.has_pattern)
    sampler.longest_pattern = given.take_number("--longest-pattern", 1, INT32_MAX).value_or(0);
  split.options.rewrites = {.random_pos = given.take_flag("--random-pos"),
                            .pred_as_input = given.take_flag("--pred-as-input"),
                            .permutations = given.take_flag("--permutations"),
                            .drop_hints = given.take_flag("--no-hints") || split.options.rewrites.drop_hints};
  given.refuse_the_rest(options.dataset);
  return write_samples(clrs::Generator(recipe, split.options), request.seed.value_or(split.seed),
                       request.samples.value_or(split.samples), options.out);
}

Written generate_sequences(const std::string& name, GenerateCall& options) {
  Given& given = options.given;
  const Request request(given);
  if (request.part == Part::kTest) fail_usage(options.dataset, " has the parts train and val, and no test");
  const sequences::TaskGenerator generator(
      name, {.length = request.nodes.value_or(sequences::TaskOptions().length),
             .vocabulary = given.take_number("--vocabulary", 1, INT32_MAX).value_or(0),
             .bias = given.take_number("--bias", INT32_MIN, INT32_MAX).value_or(0)});
  const bool balanced = !generator.task().cases.empty() && given.take_flag("--balanced");
  if (balanced && generator.options().bias != 0) fail_usage("--balanced and --bias exclude each other");
  given.refuse_the_rest(options.dataset);
  const bool train = request.part == Part::kTrain;
  return write_sequences(
      generator, request.seed.value_or(train ? 1 : 2),
      request.samples.value_or(train ? sequences::kEpochSequences : sequences::kValSequences),
      train ? generator.task().length : generator.task().val_length, balanced, options.out);
}

int generate(GenerateCall& options) {
  const std::optional<GeneratorName> name = parse_generator_name(options.dataset);
  if (!name || name->member.empty()) {
    fail_usage("'", options.dataset, "' is not a generator such as clrs:bfs, salsa:bfs or task:mode; ",
               "`napgnn info ", name ? options.dataset : "clrs", "` lists some");
  }
  if (options.out.empty()) fail_usage("--out is required");
  prepare_output(options.out, options.force);
  const Written written = name->suite == Suite::kTask ? generate_sequences(name->member, options)
                                                      : generate_samples(recipe_named(*name), options);
  if (options.json) {
    fmt::print("{{\"graphs\":{},\"nodes\":{}}}\n", written.graphs, written.nodes);
  } else {
    fmt::print("{}: {} {} of {}, with {} nodes in all\n", printable(options.out), written.graphs,
               written.graphs == 1 ? "sample" : "samples", options.dataset, written.nodes);
  }
  return 0;
}

}  // namespace

Command generate_command() {
  const auto options = std::make_shared<GenerateCall>();
  Given& given = options->given;
  return {"generate",
          "Write samples of an algorithm or a sequence task",
          {{"DATASET", "", "clrs:NAME, salsa:NAME or task:NAME; `napgnn info clrs` lists the names",
            &options->dataset},
           {"--out", "FILE", "The file to write, named .h5 or .npz", &options->out},
           given.option("--part", "NAME",
                        "Take the defaults below from this split: train (default), val or test"),
           given.option("--nodes", "N", "The size of a sample, or a task's training length"),
           given.option("--samples", "N", "How many; 1 if --nodes is given without --part"),
           given.option("--seed", "N", "The sampler's seed"),
           given.flag("--no-hints", "Keep the number of steps, but not the hints"),
           given.flag("--random-pos", "Replace pos by sorted random numbers"),
           given.flag("--pred-as-input", "Make a pred_h that never changes an input"),
           given.flag("--permutations", "Give a sort's output as a permutation and its first node"),
           given.option("--edge-probability", "P[,P]", "clrs graphs: each sample picks one of these"),
           given.option("--longest-pattern", "N", "clrs matchers: draw the pattern's length from 1 to N"),
           given.option("--family", "NAME", "salsa: er (default), ws or delaunay"),
           given.option("--vocabulary", "N", "task: the number of tokens"),
           given.option("--bias", "N",
                        "task: rounds of data bias towards the token 64, or against it if negative"),
           given.flag("--balanced", "task: as many sequences of each case"),
           {"--force", "", "Replace FILE if it exists", &options->force},
           {"--json", "", "Print one JSON object", &options->json}},
          [options] { return generate(*options); }};
}

}  // namespace napgnn::cli
