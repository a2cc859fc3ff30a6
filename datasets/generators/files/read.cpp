#include <algorithm>

#include "core/fail.hpp"
#include "datasets/generators/files/array_file.hpp"
#include "datasets/generators/files/description.hpp"
#include "datasets/generators/files/file.hpp"

namespace napgnn {
namespace {

/// The inverse of expand().
std::vector<float> compact(const std::string& where, const Probe& probe, int64_t num_nodes,
                           std::span<const float> values) {
  if (!is_one_hot(probe.type)) return {values.begin(), values.end()};
  const int64_t width = expanded_width(probe, num_nodes);
  std::vector<float> cells(values.size() / width);
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::span<const float> row = values.subspan(i * width, width);
    const auto hot = std::find_if(row.begin(), row.end(), [](float value) { return value != 0; });
    if (std::count(row.begin(), row.end(), 0.F) != width - 1 || (*hot != 1 && *hot != kIgnored)) {
      fail(where, "'", probe.name, "' is not one-hot");
    }
    cells[i] = *hot == kIgnored ? kIgnored : static_cast<float>(hot - row.begin());
  }
  return cells;
}

std::vector<int64_t> read_offsets(const ArrayFileReader& file, const std::string& name, int64_t count,
                                  int64_t widest) {
  std::vector<int64_t> offsets = file.read<int64_t>(name, {count + 1});
  for (int64_t i = 0; i < count; ++i) {
    if (offsets[0] != 0 || offsets[i + 1] <= offsets[i] || offsets[i + 1] - offsets[i] > widest) {
      fail(file.place(name), "sample ", i, " runs from ", offsets[i], " to ", offsets[i + 1],
           "; expected offsets that rise from 0, by at most ", widest);
    }
  }
  return offsets;
}

SampleSizes read_sizes(const ArrayFileReader& file, const Description& description) {
  SampleSizes sizes = {.sparse = description.nodes == 0};
  for (const int32_t length : file.read<int32_t>("lengths", {description.count})) {
    if (length < 1) fail(file.place("lengths"), "a sample has ", length, " frames; expected at least 1");
    sizes.add(description.nodes, description.nodes * description.nodes, length);
    count_values(file.place("lengths"), {sizes.edge_offsets.back()},
                 sizeof(float));  // Before it can overflow.
  }
  if (sizes.sparse) {
    sizes.node_offsets = read_offsets(file, "node_offsets", description.count, kMostSampleNodes);
    sizes.edge_offsets = read_offsets(file, "edge_offsets", description.count, INT32_MAX);
  }
  return sizes;
}

void read_edges(const ArrayFileReader& file, const SampleSizes& sizes, std::vector<Sample>& samples) {
  const std::vector<int32_t> src = file.read<int32_t>("src", {sizes.edge_offsets.back()});
  const std::vector<int32_t> dst = file.read<int32_t>("dst", {sizes.edge_offsets.back()});
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto begin = src.begin() + sizes.edge_offsets[i];
    const auto end = src.begin() + sizes.edge_offsets[i + 1];
    if (!std::is_sorted(begin, end) || samples[i].num_nodes > end - begin) {
      fail(file.place("src"), "the edges of sample ", i, " are not grouped by node, with a loop at each");
    }
    for (int64_t node = 0; node <= samples[i].num_nodes; ++node) {
      samples[i].offsets.push_back(std::lower_bound(begin, end, node) - begin);
    }
    samples[i].neighbors.assign(dst.begin() + sizes.edge_offsets[i], dst.begin() + sizes.edge_offsets[i + 1]);
  }
}

Samples read_samples(const ArrayFileReader& file, const Description& description, const std::string& source) {
  const SampleSizes sizes = read_sizes(file, description);
  Samples set = {source, description.name, description.probes};
  for (int64_t i = 0; i < description.count; ++i) {
    set.samples.push_back(
        {.num_nodes = sizes.node_offsets[i + 1] - sizes.node_offsets[i], .length = sizes.lengths[i]});
  }
  if (sizes.sparse) read_edges(file, sizes, set.samples);
  const auto place = [&](int64_t sample) { return source + ": sample " + std::to_string(sample); };
  int64_t bytes = 0;
  for (const Probe& probe : set.probes) {
    const std::vector<float> values = file.read<float>(array_name(probe), sizes.shape(probe));
    int64_t start = 0;
    for (int64_t i = 0; i < description.count; ++i) {
      Sample& sample = set.samples[i];
      const int64_t used = (probe.per_frame ? sample.length : 1) * sample.cells(probe) *
                           expanded_width(probe, sample.num_nodes);
      sample.values.push_back(
          compact(place(i), probe, sample.num_nodes, std::span(values).subspan(start, used)));
      start += sizes.floats(probe, i);
      require_memory(source, bytes += sample.values.back().size() * sizeof(float));
    }
  }
  for (int64_t i = 0; i < description.count; ++i) check_sample(place(i), set.probes, set.samples[i]);
  return set;
}

std::vector<int32_t> read_indices(const ArrayFileReader& file, const std::string& name, const Shape& shape,
                                  int64_t bound) {
  std::vector<int32_t> values = file.read<int32_t>(name, shape);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] >= 0 && values[i] < bound) continue;
    fail(file.place(name), "sequence ", i / (values.size() / shape[0]), " holds ", values[i],
         "; expected 0 to ", bound - 1);
  }
  return values;
}

Sequences read_sequences(const ArrayFileReader& file, const Description& description,
                         const std::string& source) {
  Sequences sequences;
  try {
    const sequences::TaskGenerator generator(description.name,
                                             {description.training_length, description.vocabulary});
    sequences = generator.draw(0, 0, 0, description.nodes);  // None, but with the task and its checks.
  } catch (const UsageError& error) {
    fail(source, error.what());
  }
  const SequenceTask& task = sequences.task;
  const Shape one_each = {description.count};
  const Shape per_token = {description.count, sequences.length};
  sequences.tokens = read_indices(file, "tokens", per_token, task.vocabulary);
  sequences.targets =
      read_indices(file, "targets", task.readout == SequenceReadout::kEveryToken ? per_token : one_each,
                   task.positional ? sequences.length : task.vocabulary);
  sequences.cases = read_indices(file, "cases", one_each, std::max<int64_t>(std::ssize(task.cases), 1));
  return sequences;
}

}  // namespace

bool is_generated_file(const std::filesystem::path& path) { return ArrayFileReader::recognises(path); }

GeneratedData read_generated(const std::filesystem::path& path) {
  const ArrayFileReader file(path);
  const Description description = parse_description(path, file.description());
  if (description.probes.empty()) return read_sequences(file, description, path);
  return read_samples(file, description, path);
}

}  // namespace napgnn
