#include "core/probe.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <utility>

#include "core/fail.hpp"

namespace napgnn {
namespace {

void check_edges(std::string_view where, const Sample& sample) {
  const std::vector<int64_t>& offsets = sample.offsets;
  if (std::ssize(offsets) != sample.num_nodes + 1 || offsets.front() != 0 ||
      offsets.back() != sample.num_edges() || !std::is_sorted(offsets.begin(), offsets.end())) {
    fail(where, "the edges are not grouped by node");
  }
  for (int64_t node = 0; node < sample.num_nodes; ++node) {
    const auto begin = sample.neighbors.begin() + offsets[node];
    const auto end = sample.neighbors.begin() + offsets[node + 1];
    if (std::adjacent_find(begin, end, std::greater_equal()) != end) {
      fail(where, "the neighbours of node ", node, " do not ascend");
    }
    if (sample.entry(node, node) < 0) fail(where, "node ", node, " has no loop");
    if (*begin < 0 || end[-1] >= sample.num_nodes) fail(where, "node ", node, " has an edge to no node");
  }
  for (int64_t node = 0; node < sample.num_nodes; ++node) {
    for (int64_t entry = offsets[node]; entry < offsets[node + 1]; ++entry) {
      const int32_t other = sample.neighbors[entry];
      if (sample.entry(other, node) < 0) fail(where, "the edge ", node, " -> ", other, " has no reverse");
    }
  }
}

/// Whether the pointers, which are all nodes, lead through every node once: to one that points to itself, or
/// if `cyclic` back to where they began.
bool is_order(std::span<const float> pred, bool cyclic) {
  std::vector<bool> marked(pred.size());
  for (size_t node = 0; node < pred.size(); ++node) {
    if (static_cast<size_t>(pred[node]) != node) marked[static_cast<size_t>(pred[node])] = true;
  }
  const size_t last = cyclic ? 0 : std::find(marked.begin(), marked.end(), false) - marked.begin();
  if (last == pred.size()) return false;
  marked.assign(pred.size(), false);
  size_t node = last;
  size_t before = last;
  for (size_t passed = 0; passed < pred.size(); ++passed) {
    if (marked[node]) return false;
    marked[node] = true;
    before = std::exchange(node, static_cast<size_t>(pred[node]));
  }
  return node == (cyclic ? last : before);
}

void check_values(std::string_view where, const Probe& probe, const Sample& sample,
                  const std::vector<float>& values) {
  const int64_t cells = sample.cells(probe);
  const int64_t expected = cells * (probe.per_frame ? sample.length : 1);
  if (std::ssize(values) != expected) {
    fail(where, "'", probe.name, "' has ", values.size(), " values; expected ", expected);
  }
  if (probe.type == ProbeType::kScalar) {
    for (const float value : values) {
      if (!std::isfinite(value))
        fail(where, "'", probe.name, "' holds ", value, "; expected a finite number");
    }
    return;
  }
  const bool holds_nodes = probe.type != ProbeType::kMask && probe.type != ProbeType::kCategorical;
  const float low = holds_nodes ? 0 : kIgnored;
  const int64_t high = holds_nodes                      ? sample.num_nodes - 1
                       : probe.type == ProbeType::kMask ? 1
                                                        : probe.classes - 1;
  for (const float value : values) {
    if (!(value >= low && value <= static_cast<float>(high)) || value != std::floor(value)) {
      fail(where, "'", probe.name, "' holds ", value, "; expected a whole number from ", low, " to ", high);
    }
  }
  if (const bool cyclic = probe.type == ProbeType::kPermutationPointer;
      cyclic || probe.type == ProbeType::kShouldBePermutation) {
    for (int64_t start = 0; start < expected; start += cells) {
      if (!is_order(std::span(values).subspan(start, cells), cyclic))
        fail(where, "'", probe.name, "' does not order all the nodes");
    }
  }
  if (!sample.sparse() || probe.type != ProbeType::kPointer || probe.location != Location::kNode) return;
  for (int64_t i = 0; i < expected; ++i) {
    if (sample.entry(i % cells, static_cast<int64_t>(values[i])) < 0) {
      fail(where, "'", probe.name, "' points from node ", i % cells, " to ", values[i], ", which is no edge");
    }
  }
}

int64_t first_greatest(std::span<const float> logits) {
  return std::max_element(logits.begin(), logits.end()) - logits.begin();
}

}  // namespace

std::span<const float> Sample::frame(int64_t probe, int64_t index) const {
  const size_t width = values[probe].size() / length;
  return std::span(values[probe]).subspan(index * width, width);
}

int64_t Sample::entry(int64_t from, int64_t to) const {
  if (!sparse()) return from * num_nodes + to;
  const auto end = neighbors.begin() + offsets[from + 1];
  const auto found = std::lower_bound(neighbors.begin() + offsets[from], end, to);
  return found != end && *found == to ? found - neighbors.begin() : -1;
}

int64_t find_probe(const std::vector<Probe>& probes, std::string_view name) {
  for (int64_t i = 0; i < std::ssize(probes); ++i) {
    if (probes[i].name == name) return i;
  }
  return -1;
}

bool same_probes(const std::vector<Probe>& a, const std::vector<Probe>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](Probe x, const Probe& y) {
    x.meaning = y.meaning;
    return x == y;
  });
}

int64_t expanded_width(ProbeKind kind, int64_t num_nodes) {
  if (!is_one_hot(kind.type)) return 1;
  return kind.type == ProbeType::kCategorical ? kind.classes : num_nodes;
}

void expand(ProbeKind kind, int64_t num_nodes, std::span<const float> cells, float* out) {
  if (!is_one_hot(kind.type)) {
    std::copy(cells.begin(), cells.end(), out);
    return;
  }
  const int64_t width = expanded_width(kind, num_nodes);
  std::fill_n(out, std::ssize(cells) * width, 0.F);
  for (const float cell : cells) {
    if (cell == kIgnored) {
      out[width - 1] = kIgnored;
    } else {
      out[static_cast<int64_t>(cell)] = 1;
    }
    out += width;
  }
}

std::vector<float> harden(ProbeKind kind, const Sample& sample, std::span<const float> logits) {
  const bool chooses = kind.type != ProbeType::kScalar && kind.type != ProbeType::kMask;
  const bool on_edges = sample.sparse() && kind == kNodePointer;
  const int64_t choices = !chooses                               ? 1
                          : kind.type == ProbeType::kCategorical ? kind.classes
                                                                 : sample.num_nodes;
  const int64_t expected = on_edges ? sample.num_edges() : sample.cells(kind) * choices;
  if (std::ssize(logits) != expected)
    fail("harden", "there are ", logits.size(), " logits; expected ", expected);

  std::vector<float> cells(sample.cells(kind));
  for (int64_t i = 0; i < std::ssize(cells); ++i) {
    if (on_edges) {
      const int64_t begin = sample.offsets[i];
      const int64_t entry = begin + first_greatest(logits.subspan(begin, sample.offsets[i + 1] - begin));
      cells[i] = static_cast<float>(sample.neighbors[entry]);
    } else if (chooses) {
      cells[i] = static_cast<float>(first_greatest(logits.subspan(i * choices, choices)));
    } else {
      cells[i] = kind.type == ProbeType::kMask ? static_cast<float>(logits[i] > 0) : logits[i];
    }
  }
  return cells;
}

void check_probes(std::string_view where, const std::vector<Probe>& probes) {
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  bool has_output = false;
  for (const Probe& probe : probes) {
    if (probe.name.empty() || !std::all_of(probe.name.begin(), probe.name.end(), plain)) {
      fail(where, "the probe name '", probe.name, "' is not made of letters, digits and underscores");
    }
    if (&probes[find_probe(probes, probe.name)] != &probe)
      fail(where, "two probes are called '", probe.name, "'");
    if (probe.type == ProbeType::kCategorical && probe.classes < 2) {
      fail(where, "'", probe.name, "' has ", probe.classes, " classes; expected at least 2");
    }
    const bool of_nodes = probe.type == ProbeType::kMaskOne ||
                          probe.type == ProbeType::kShouldBePermutation ||
                          probe.type == ProbeType::kPermutationPointer;
    if (of_nodes && probe.location != Location::kNode) {
      fail(where, "'", probe.name, "' is a ", name_of(probe.type), ", which only nodes can have");
    }
    if (probe.stage != Stage::kInput && probe.per_frame != (probe.stage == Stage::kHint)) {
      fail(where, "the ", name_of(probe.stage), " '", probe.name, probe.per_frame ? "' has" : "' has no",
           " frames");
    }
    has_output = has_output || probe.stage == Stage::kOutput;
  }
  if (!has_output) fail(where, "there is no output");
}

void check_sample(std::string_view where, const std::vector<Probe>& probes, const Sample& sample) {
  if (sample.num_nodes < 1 || sample.num_nodes > kMostSampleNodes) {
    fail(where, "has ", sample.num_nodes, " nodes; expected 1 to ", kMostSampleNodes);
  }
  if (sample.length < 1) fail(where, "has ", sample.length, " frames; expected at least 1");
  if (sample.values.size() != probes.size()) {
    fail(where, "has ", sample.values.size(), " probes; expected ", probes.size());
  }
  if (sample.sparse()) check_edges(where, sample);
  for (size_t i = 0; i < probes.size(); ++i) check_values(where, probes[i], sample, sample.values[i]);
}

}  // namespace napgnn
