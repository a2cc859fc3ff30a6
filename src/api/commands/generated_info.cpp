#include "api/commands/generated_info.hpp"

#include <fmt/core.h>

#include "api/commands/info_view.hpp"
#include "core/names.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/files/file.hpp"

namespace napgnn {
namespace {

InfoView suite_view(Suite suite) {
  InfoView view;
  const std::vector<SuiteMember> members = members_of(suite);
  size_t width = 0;
  for (const SuiteMember& member : members) width = std::max(width, member.name.size());
  for (const SuiteMember& member : members) {
    view.object["datasets"].push_back({{"name", member.name}, {"summary", member.summary}});
    view.lines.push_back(fmt::format("{:<{}}  {}", member.name, width, member.summary));
  }
  return view;
}

struct Counts {
  int64_t graphs = 0, nodes = 0, edges = 0, simple_edges = 0, node_features = 0;
};

void add_counts(InfoView& view, const Counts& counts) {
  view.object.update({{"graphs", counts.graphs},
                      {"nodes", counts.nodes},
                      {"edges", counts.edges},
                      {"simple_edges", counts.simple_edges},
                      {"node_features", counts.node_features}});
  view.row("graphs", std::to_string(counts.graphs));
  view.row("nodes", std::to_string(counts.nodes));
  view.row("edges", fmt::format("{} ({} simple)", counts.edges, counts.simple_edges));
}

/// A dense sample's edges are those of its input A. One that has no such input is a complete graph.
Counts count(const Samples& set) {
  Counts counts = {.graphs = std::ssize(set.samples)};
  const int64_t weights = find_probe(set.probes, "A");
  const bool has_graph = weights >= 0 && set.probes[weights].location == Location::kEdge;
  for (const Sample& sample : set.samples) {
    const int64_t n = sample.num_nodes;
    counts.nodes += n;
    if (sample.sparse() || !has_graph) {
      counts.edges += sample.num_edges();
      counts.simple_edges += (sample.num_edges() - n) / 2;
      continue;
    }
    const auto joins = [&](int64_t from, int64_t to) {
      return sample.values[weights][sample.entry(from, to)] != 0;
    };
    for (int64_t i = 0; i < n; ++i) {
      for (int64_t j = 0; j < n; ++j) {
        counts.edges += joins(i, j);
        counts.simple_edges += i < j && (joins(i, j) || joins(j, i));
      }
    }
  }
  for (const Probe& probe : set.probes) {
    if (probe.stage != Stage::kInput || probe.location != Location::kNode ||
        probe.type == ProbeType::kPointer)
      continue;
    counts.node_features += std::max(probe.classes, 1);
  }
  return counts;
}

void add_probes(InfoView& view, const std::vector<Probe>& probes) {
  const auto type_of = [](const Probe& probe) {
    return fmt::format("{}{}", name_of(probe.type),
                       probe.classes > 0 ? fmt::format(" ({})", probe.classes) : "");
  };
  size_t name_width = 0;
  size_t type_width = 0;
  for (const Probe& probe : probes) {
    name_width = std::max(name_width, probe.name.size());
    type_width = std::max(type_width, type_of(probe).size());
  }
  view.lines.emplace_back();
  for (const Stage stage : {Stage::kInput, Stage::kHint, Stage::kOutput}) {
    for (const Probe& probe : probes) {
      if (probe.stage != stage) continue;
      view.lines.push_back(fmt::format("{:<8}{:<{}}  {:<7}{:<{}}  {}", name_of(stage), probe.name, name_width,
                                       name_of(probe.location), type_of(probe), type_width, probe.meaning));
      view.object["probes"].push_back({{"name", probe.name},
                                       {"stage", name_of(stage)},
                                       {"location", name_of(probe.location)},
                                       {"type", name_of(probe.type)},
                                       {"classes", probe.classes > 0 ? Json(probe.classes) : Json()},
                                       {"meaning", probe.meaning}});
    }
  }
}

void add_data(InfoView& view, const Samples& set) {
  const bool sparse = set.samples.front().sparse();
  view.object.update({{"algorithm", set.algorithm}, {"sparse", sparse}, {"frames", set.longest()}});
  view.row("algorithm", set.algorithm + (sparse ? ", stored sparsely" : ""));
  add_counts(view, count(set));
  view.row("frames", fmt::format("up to {}", set.longest()));
  add_probes(view, set.probes);
}

void add_data(InfoView& view, const Sequences& sequences) {
  const SequenceTask& task = sequences.task;
  const int64_t n = sequences.length;
  const int64_t graphs = sequences.count();
  view.object.update({{"task", task.name}, {"length", n}, {"classes", task.classes()}});
  view.row("task", task.name);
  add_counts(view, {graphs, graphs * n, graphs * n * n, graphs * (n * (n - 1) / 2), task.vocabulary});
  view.row("sequences",
           fmt::format("{} tokens out of {}, as a complete graph that stores no edges", n, task.vocabulary));
  view.row("lengths", fmt::format("{} in training, {} in validation", task.length, task.val_length));
  view.row("positions", task.positional ? "learned" : "none");
  std::vector<std::string> cases;
  for (int32_t which = 0; which < std::ssize(task.cases); ++which) {
    const int64_t members = std::count(sequences.cases.begin(), sequences.cases.end(), which);
    view.object["cases"][task.cases[which]] = members;
    cases.push_back(fmt::format("{} ({})", task.cases[which], members));
  }
  if (!cases.empty()) view.row("cases", join(cases));
}

/// The counts are those of what `napgnn generate` writes by default.
InfoView generator_view(const GeneratorName& name) {
  InfoView view;
  if (name.suite == Suite::kTask) {
    const sequences::TaskGenerator generator(name.member);
    view.lines = {generator.rule().summary, "", "One epoch:"};
    add_data(view, generator.draw(1, 0, sequences::kEpochSequences, generator.task().length));
    return view;
  }
  const clrs::Recipe& recipe = recipe_named(name);
  const clrs::StoredSplit train = clrs::canonical_split(recipe, clrs::Part::kTrain);
  view.lines = {recipe.summary, "", "The train split:"};
  add_data(view, clrs::Generator(recipe, train.options).first(train.seed, train.samples));
  return view;
}

}  // namespace

std::optional<Outcome> describe_generated(const std::string& dataset) {
  InfoView view;
  if (const std::optional<GeneratorName> name = parse_generator_name(dataset)) {
    view = name->member.empty() ? suite_view(name->suite) : generator_view(*name);
  } else if (is_generated_file(dataset)) {
    std::visit([&](const auto& data) { add_data(view, data); }, read_generated(dataset));
  } else {
    return std::nullopt;
  }
  return outcome_of(view.object, view.lines);
}

}  // namespace napgnn
