#include <functional>

#include "core/fail.hpp"
#include "datasets/generators/files/array_file.hpp"
#include "datasets/generators/files/description.hpp"
#include "datasets/generators/files/file.hpp"

namespace napgnn {
namespace {

/// An array that is filled from a stream of items.
template <class Item>
struct Filler {
  std::function<void()> begin;
  std::function<void(const Item&, int64_t index)> append;
};

/// Calls visit_all(visitor) to go through the stream: once if the file can take the arrays in turns, and
/// otherwise once for each.
template <class Item, class VisitAll>
void fill(const ArrayFileWriter& file, const std::vector<Filler<Item>>& fillers, const VisitAll& visit_all) {
  const size_t together = file.interleaves() ? fillers.size() : 1;
  for (size_t first = 0; first < fillers.size(); first += together) {
    const auto group = std::span(fillers).subspan(first, together);
    for (const Filler<Item>& filler : group) filler.begin();
    visit_all([&](const Item& item, int64_t index) {
      for (const Filler<Item>& filler : group) filler.append(item, index);
    });
  }
}

void check_count(const std::filesystem::path& path, int64_t count) {
  if (count < 1 || count > INT32_MAX) {
    fail_usage(path.string(), ": the number of samples is ", count, "; expected 1 to ", INT32_MAX);
  }
}

std::vector<int32_t> senders(const Sample& sample) {
  std::vector<int32_t> src;
  src.reserve(sample.neighbors.size());
  for (int32_t node = 0; node < sample.num_nodes; ++node) src.resize(sample.offsets[node + 1], node);
  return src;
}

template <class VisitAll>
void write_probes(ArrayFileWriter& file, const std::string& where, const std::vector<Probe>& probes,
                  const SampleSizes& sizes, const VisitAll& visit_all) {
  std::vector<Filler<Sample>> fillers;
  std::vector<float> expanded;
  for (size_t p = 0; p < probes.size(); ++p) {
    const Probe& probe = probes[p];
    const std::string name = array_name(probe);
    fillers.push_back({[&, name] {
                         file.begin<float>(name, sizes.shape(probe));
                         file.annotate(name, "location", name_of(probe.location));
                         file.annotate(name, "type", name_of(probe.type));
                       },
                       [&, name, p](const Sample& sample, int64_t index) {
                         require_memory(where, sizes.floats(probe, index) * sizeof(float));
                         expanded.assign(sizes.floats(probe, index), 0);
                         expand(probe, sample.num_nodes, sample.values[p], expanded.data());
                         file.append(name, expanded);
                       }});
  }
  if (sizes.sparse) {
    file.write("node_offsets", sizes.node_offsets);
    file.write("edge_offsets", sizes.edge_offsets);
    fillers.push_back({[&] { file.begin<int32_t>("src", {sizes.edge_offsets.back()}); },
                       [&](const Sample& sample, int64_t) { file.append("src", senders(sample)); }});
    fillers.push_back({[&] { file.begin<int32_t>("dst", {sizes.edge_offsets.back()}); },
                       [&](const Sample& sample, int64_t) { file.append("dst", sample.neighbors); }});
  }
  file.write("lengths", sizes.lengths);
  fill(file, fillers, visit_all);
}

}  // namespace

void write_sample_set(const Samples& set, const Destination& destination) {
  check_count(destination.path, std::ssize(set.samples));
  check_samples(set, true);
  const Sample& first = set.samples.front();
  SampleSizes sizes = {.sparse = first.sparse()};
  for (const Sample& sample : set.samples) {
    if (!sizes.sparse && sample.num_nodes != first.num_nodes) {
      fail(destination.path.string(), "a file holds dense samples of one size, and these have ",
           first.num_nodes, " and ", sample.num_nodes, " nodes");
    }
    sizes.add(sample.num_nodes, sample.num_edges(), sample.length);
  }
  ArrayFileWriter file(destination);
  write_probes(file, destination.path.string(), set.probes, sizes, [&](const auto& visit) {
    for (int64_t i = 0; i < std::ssize(set.samples); ++i) visit(set.samples[i], i);
  });
  file.commit(to_text({.name = set.algorithm,
                       .count = std::ssize(set.samples),
                       .nodes = sizes.sparse ? 0 : first.num_nodes,
                       .probes = set.probes}));
}

Written write_samples(const clrs::Generator& generator, uint32_t seed, int64_t count,
                      const Destination& destination, double kept_bytes) {
  check_count(destination.path, count);
  constexpr int64_t kSizeBytesPerSample = 40;
  require_memory(destination.path.string(), count * kSizeBytesPerSample);
  ArrayFileWriter file(destination);

  // The shapes depend on every sample's length, so a first run comes before any writing.
  SampleSizes sizes = {.sparse = generator.recipe().sparse};
  const bool keep = count == 1 || generator.sample_bytes() * static_cast<double>(count) <= kept_bytes;
  std::vector<Sample> kept;
  clrs::Generator::Run first_run(generator, seed);
  for (int64_t i = 0; i < count; ++i) {
    Sample sample = first_run.next();
    if (!sizes.sparse && i > 0 && sample.num_nodes != sizes.node_offsets[1]) {
      fail(generator.recipe().dataset_name(), "sample ", i, " has ", sample.num_nodes,
           " nodes, and those before it ", sizes.node_offsets[1], "; runs of one size must agree");
    }
    sizes.add(sample.num_nodes, sample.num_edges(), sample.length);
    if (keep) kept.push_back(std::move(sample));
  }

  write_probes(file, destination.path.string(), generator.probes(), sizes, [&](const auto& visit) {
    clrs::Generator::Run run(generator, seed);
    for (int64_t i = 0; i < count; ++i) {
      if (keep) {
        visit(kept[i], i);
        continue;
      }
      const Sample sample = run.next();
      if (sample.length != sizes.lengths[i] ||
          sample.num_nodes != sizes.node_offsets[i + 1] - sizes.node_offsets[i]) {
        fail(generator.recipe().dataset_name(), "sample ", i,
             " came out differently when made again; all randomness must come from the Draws");
      }
      visit(sample, i);
    }
  });
  file.commit(to_text({.name = generator.recipe().name,
                       .seed = seed,
                       .count = count,
                       .nodes = sizes.sparse ? 0 : sizes.node_offsets[1],
                       .probes = generator.probes()}));
  return {count, sizes.node_offsets.back()};
}

Written write_sequences(const sequences::TaskGenerator& generator, uint64_t seed, int64_t count,
                        int64_t length, bool balanced, const Destination& destination) {
  check_count(destination.path, count);
  ArrayFileWriter file(destination);
  const SequenceTask& task = generator.task();
  const auto filler = [&](const char* name, std::vector<int32_t> Sequences::*member, const Shape& shape) {
    return Filler<Sequences>{
        [&file, name, shape] { file.begin<int32_t>(name, shape); },
        [&file, name, member](const Sequences& block, int64_t) { file.append(name, block.*member); }};
  };
  const bool per_token = task.readout == SequenceReadout::kEveryToken;
  const std::vector fillers = {
      filler("tokens", &Sequences::tokens, {count, length}),
      filler("targets", &Sequences::targets, per_token ? Shape{count, length} : Shape{count}),
      filler("cases", &Sequences::cases, {count})};
  constexpr int64_t kBlockTokens = 1 << 18;
  const int64_t block = kBlockTokens / std::max<int64_t>(length, 1) + 1;
  fill(file, fillers, [&](const auto& visit) {
    for (int64_t first = 0; first < count; first += block) {
      const int64_t size = std::min(block, count - first);
      visit(balanced ? generator.draw_balanced(seed, first, size, length)
                     : generator.draw(seed, first, size, length),
            first);
    }
  });
  file.commit(to_text({.name = task.name,
                       .seed = seed,
                       .count = count,
                       .nodes = length,
                       .vocabulary = task.vocabulary,
                       .training_length = task.length}));
  return {count, count * length};
}

void generate(const Algorithm& algorithm, int size, int64_t samples, uint32_t seed, const std::string& path) {
  // A user's algorithm gives no forecast of its frames, so its samples are never kept.
  write_samples(clrs::Generator(clrs::recipe_of(algorithm), {.sizes = {size}}), seed, samples, path, 0);
}

}  // namespace napgnn
