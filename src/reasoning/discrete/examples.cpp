#include "reasoning/discrete/examples.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "reasoning/discrete/traces.hpp"

namespace napgnn::reasoning::discrete {
namespace {

/// Leaves out about `share` of the cells, with or without their reverses.
std::vector<bool> thinned(const Sample& sample, double share, bool both_ways, Random& random) {
  std::vector<bool> missing(sample.num_edges());
  for (int32_t u = 0; u < sample.num_nodes; ++u) {
    for (int64_t cell = sample.offsets[u]; cell < sample.offsets[u + 1]; ++cell) {
      const int32_t v = sample.neighbors[cell];
      missing[cell] = both_ways && v < u ? bool{missing[sample.entry(v, u)]} : random.uniform() < share;
    }
  }
  return missing;
}

void tie_weights(Input& input) {
  for (Arcs* arcs : {&input.incoming, &input.outgoing}) {
    for (Arc& arc : arcs->all) arc.weight = std::floor(3 * arc.weight);
  }
}

std::vector<int> codes_of(const Declaration& algorithm, const Frame& nodes) {
  std::vector<int> codes;
  int64_t front = -1;
  for (const Node& node : nodes) {
    if (node.state == algorithm.queue && (front < 0 || node.value < nodes[front].value))
      front = std::ssize(codes);
    codes.push_back(node.state);
  }
  if (front >= 0) codes[front] = algorithm.num_states();
  return codes;
}

}  // namespace

void ExampleSet::add(const std::vector<Probe>& probes, const Sample& sample, uint64_t seed) {
  Random random(seed);
  const auto add_run = [&](Input input) {
    if (algorithm_.draws_lots) {  // A variant may take more rounds than the sample did.
      input.lots.resize(2 * sample.num_nodes * sample.num_nodes);
      for (float& lot : input.lots) lot = static_cast<float>(random.uniform());
    }
    trace(algorithm_, input,
          [&](const Frame& before, const Frame& after) { add_step(input, before, after); });
  };
  add_run(input_of(algorithm_, probes, sample));
  const bool both_ways = algorithm_.undirected || random.below(3) == 0;
  Sample complete = sample;
  if (const int64_t weights = find_probe(probes, "A"); weights >= 0) {
    // The reverse of a one-way edge may be taken for an edge now, so it needs a weight.
    std::ranges::replace(complete.values[weights], 0.F, 1.F);
  }
  Input variant =
      input_of(algorithm_, probes, complete, thinned(sample, 0.7 * random.uniform(), both_ways, random));
  if (random.below(2) == 0) tie_weights(variant);
  add_run(std::move(variant));
}

void ExampleSet::add_step(const Input& input, const Frame& before, const Frame& after) {
  const std::vector<int> codes = codes_of(algorithm_, before);
  Example example;
  for (int32_t j = 0; j < input.num_nodes(); ++j) {
    example.next_state = after[j].state;
    example.changed = before[j] != after[j];
    example.candidates.clear();
    Node moved = before[j];
    moved.state = after[j].state;
    std::array<int32_t, kMostStates> best = {};
    for (int state = 0; state < algorithm_.num_states(); ++state)
      best[state] = best_sender(algorithm_, before, input.incoming[j], state,
                                [&](int32_t i) { return before[i].state; });
    for (const auto& [i, weight] : input.incoming[j]) {
      const int bits = algorithm_.type_bits(before, i, j, weight) | (best[before[i].state] == i ? kBest : 0);
      const int pair = algorithm_.pair(codes[j], codes[i], bits);
      // Of edges of one type, the lowest sender's would win.
      if (std::ranges::find(example.candidates, pair, &Example::Candidate::pair) != example.candidates.end())
        continue;
      unsigned choices = 0;
      // A node that stays is explained by self alone, so that it can sleep.
      for (int choice = 0; example.changed && choice < algorithm_.num_choices(); ++choice) {
        if (algorithm_.chosen(moved, choice, i, algorithm_.offered(before[i], weight)) == after[j])
          choices |= 1U << choice;
      }
      example.candidates.push_back({pair, choices});
    }
    std::sort(example.candidates.begin(), example.candidates.end());
    example.candidates.push_back({algorithm_.self_pair(codes[j]), moved == after[j] ? 1U : 0U});
    examples_.insert(example);
  }
}

std::vector<Example> ExampleSet::finish() const {
  std::set<int> idle;  // Self acts on the code alone, so it cannot both change a node and leave one.
  for (const Example& example : examples_) {
    if (!example.changed) idle.insert(example.candidates.back().pair);
  }
  std::set<Example> distinct;
  for (Example example : examples_) {
    if (example.changed && idle.contains(example.candidates.back().pair))
      example.candidates.back().choices = 0;
    if (std::ranges::all_of(example.candidates, [](const auto& one) { return one.choices == 0; }))
      fail(algorithm_.name, "a step of its trace is beyond the discrete machine");
    distinct.insert(std::move(example));
  }
  return {distinct.begin(), distinct.end()};
}

}  // namespace napgnn::reasoning::discrete
