#include "reasoning/sample_batch.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "ops/pooling.hpp"
#include "ops/slicing.hpp"
#include "reasoning/model.hpp"

namespace napgnn::reasoning {
namespace {

/// The list whose element i is of(i).
template <class Of>
std::vector<int32_t> listed(int64_t count, const Of& of) {
  if (count > INT32_MAX)
    fail("reasoner", "a batch has ", count, " cells; expected at most ", INT32_MAX,
         "; use fewer nodes, or sparse mode");
  std::vector<int32_t> list(count);
  for (int64_t i = 0; i < count; ++i) list[i] = static_cast<int32_t>(of(i));
  return list;
}

std::vector<int32_t> counting(int64_t count) {
  return listed(count, [](int64_t i) { return i; });
}

/// Pooling over it gives the `rows` of a matrix that has `of`.
Graph gatherer(Backend& backend, int64_t of, const std::vector<int32_t>& rows) {
  return {backend, of, std::ssize(rows), rows, counting(std::ssize(rows))};
}

std::vector<int32_t> owners(const std::vector<int64_t>& offsets) {
  std::vector<int32_t> list;
  for (size_t i = 0; i + 1 < offsets.size(); ++i) list.resize(offsets[i + 1], static_cast<int32_t>(i));
  return list;
}

}  // namespace

Tensor Subgraph::pick(const Tensor& of_pairs) const {
  return picks ? pool(*picks, Reducer::kSum, of_pairs) : of_pairs;
}

SampleBatch::SampleBatch(Backend& backend, SampleList samples)
    : samples_(samples), pairs_(make_pairs(backend)) {}

Graph SampleBatch::make_pairs(Backend& backend) {
  for (const Sample* sample : samples_) {
    node_offsets_.push_back(node_offsets_.back() + sample->num_nodes);
    pair_offsets_.push_back(pair_offsets_.back() + sample->num_edges());
  }
  firsts_ = seconds_ = reverses_ = counting(pair_offsets_.back());
  for (int64_t b = 0; b < num_samples(); ++b) {
    const Sample& sample = *samples_[b];
    const int64_t n = sample.num_nodes;
    const bool sparse = sample.sparse();
    // The list is symmetric and sorted, so the reverses of the pairs (i, j) come in the order of j's own.
    std::vector<int64_t> next = sample.offsets;
    for (int64_t i = 0, cell = 0; i < n; ++i) {
      for (const int64_t end = sparse ? sample.offsets[i + 1] : cell + n; cell < end; ++cell) {
        const int64_t j = sparse ? sample.neighbors[cell] : cell - i * n;
        const int64_t pair = first_pair(b) + cell;
        firsts_[pair] = static_cast<int32_t>(first_node(b) + i);
        seconds_[pair] = static_cast<int32_t>(first_node(b) + j);
        reverses_[pair] = static_cast<int32_t>(first_pair(b) + (sparse ? next[j]++ : j * n + i));
      }
    }
  }
  return {backend, num_nodes(), seconds_, firsts_};
}

Subgraph SampleBatch::subgraph(const std::vector<bool>& linked) const {
  std::vector<int32_t> kept, firsts, seconds;
  for (int32_t pair = 0; pair < std::ssize(firsts_); ++pair) {
    if (firsts_[pair] != seconds_[pair] && (linked.empty() || !(linked[pair] || linked[reverses_[pair]])))
      continue;
    kept.push_back(pair);
    firsts.push_back(firsts_[pair]);
    seconds.push_back(seconds_[pair]);
  }
  if (kept.size() == firsts_.size()) return {pairs_};
  return {Graph(backend(), num_nodes(), seconds, firsts), gatherer(backend(), pairs_.num_edges(), kept)};
}

const Graph& SampleBatch::triples() const {
  if (triples_) return *triples_;
  const int64_t n = samples_.front()->num_nodes;
  const int64_t count = pairs_.num_edges() * n;
  return triples_.emplace(backend(), num_nodes(), pairs_.num_edges(),
                          listed(count, [n](int64_t t) { return t / (n * n * n) * n + t % n; }),
                          listed(count, [n](int64_t t) { return t / n; }));
}

Tensor SampleBatch::transposed(const Tensor& of_pairs) const {
  if (!reversal_) reversal_ = gatherer(backend(), pairs_.num_edges(), reverses_);
  return pool(*reversal_, Reducer::kSum, of_pairs);
}

Tensor SampleBatch::to_nodes(const Tensor& of_samples) const {
  if (!spread_) spread_ = gatherer(backend(), num_samples(), owners(node_offsets_));
  return pool(*spread_, Reducer::kSum, of_samples);
}

const Graph& SampleBatch::members() const {
  if (!members_) members_ = Graph::segments(backend(), num_samples(), owners(node_offsets_));
  return *members_;
}

Tensor SampleBatch::max_over_nodes(const Tensor& of_nodes) const {
  return segment_pool(members(), Reducer::kMax, of_nodes);
}

Tensor SampleBatch::pointer_means(const Tensor& of_triples) const {
  if (!over_first_) {
    const int64_t n = samples_.front()->num_nodes;
    const auto segments = [&](const auto& pair_of) {
      return Graph::segments(backend(), pairs_.num_edges(), listed(of_triples.rows(), pair_of));
    };
    over_first_ = segments([n](int64_t t) { return t / (n * n * n) * n * n + t % (n * n); });
    over_second_ = segments([n](int64_t t) { return t / (n * n) * n + t % n; });
  }
  return join_columns({segment_pool(*over_first_, Reducer::kMean, of_triples),
                       segment_pool(*over_second_, Reducer::kMean, of_triples)});
}

const Graph& SampleBatch::choices(ProbeKind kind) const {
  if (is_pointer(kind)) return kind.location == Location::kNode ? pairs_ : triples();
  if (kind.type == ProbeType::kMaskOne) return members();
  int64_t cells = 0;
  for (const Sample* sample : samples_) cells += sample->cells(kind);
  std::map<int, Graph>& graphs = classes_[cells];
  if (!graphs.contains(kind.classes)) {
    const auto cell_of = listed(cells * kind.classes, [&](int64_t i) { return i / kind.classes; });
    graphs.emplace(kind.classes, Graph::segments(backend(), cells, cell_of));
  }
  return graphs.at(kind.classes);
}

int64_t SampleBatch::elements(ProbeKind kind, const Sample& sample) {
  if (is_pointer(kind))
    return kind.location == Location::kNode ? sample.num_edges() : sample.cells(kind) * sample.num_nodes;
  return sample.cells(kind) * expanded_width(kind, sample.num_nodes);
}

void SampleBatch::append(ProbeKind kind, const Sample& sample, std::span<const float> cells,
                         std::vector<float>& out) {
  const size_t start = out.size();
  out.resize(start + elements(kind, sample));
  if (!is_pointer(kind)) return expand(kind, sample.num_nodes, cells, &out[start]);
  for (int64_t cell = 0; cell < std::ssize(cells); ++cell) {
    const auto target = static_cast<int64_t>(cells[cell]);
    out[start + (sample.sparse() ? sample.entry(cell, target) : cell * sample.num_nodes + target)] = 1;
  }
}

Tensor SampleBatch::upload(ProbeKind kind, const std::vector<float>& values) const {
  const int64_t width = kind.type == ProbeType::kCategorical ? kind.classes : 1;
  return {backend(), std::ssize(values) / width, width, values};
}

std::vector<float> SampleBatch::truth(const Probe& probe, int64_t index, int64_t frame) const {
  std::vector<float> values;
  values.reserve(num_samples() * elements(probe, *samples_.back()));
  for (const Sample* sample : samples_) {
    const std::span<const float> all = sample->values[index];
    const int64_t cells = sample->cells(probe);
    append(probe, *sample, all.subspan(std::min(frame * cells, std::ssize(all) - cells), cells), values);
  }
  return values;
}

std::vector<std::vector<float>> SampleBatch::hardened(ProbeKind kind, const Tensor& logits) const {
  const std::vector<float> values = logits.to_host();
  if (!std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); }))
    throw NotFinite("the model's outputs are not finite");
  std::vector<std::vector<float>> cells;
  int64_t start = 0;
  for (const Sample* sample : samples_) {
    cells.push_back(harden(kind, *sample, std::span(values).subspan(start, elements(kind, *sample))));
    start += elements(kind, *sample);
  }
  return cells;
}

float cell_weight(const Probe& probe, size_t index, std::span<const Sample> samples) {
  int64_t count = 0;
  for (const Sample& sample : samples) {
    const std::vector<float>& values = sample.values[index];
    const auto first = values.begin() + (probe.stage == Stage::kHint ? sample.cells(probe) : 0);
    count += values.end() - first;
    if (probe.type != ProbeType::kScalar) count -= std::count(first, values.end(), kIgnored);
  }
  return 1.F / static_cast<float>(std::max<int64_t>(count, 1));
}

}  // namespace napgnn::reasoning
