// The discrete machine's frontier, against steps in which every node acts.

#include <algorithm>

#include "core/random.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/clrs/generator.hpp"
#include "reasoning/discrete/machine.hpp"
#include "support/catch.hpp"

namespace napgnn::reasoning::discrete {
namespace {

Samples graphs_of(const std::string& algorithm, int size, int64_t count) {
  return clrs::Generator(recipe_named(*parse_generator_name("salsa:" + algorithm)), {.sizes = {size}})
      .first(1, count);
}

/// As the docs state it.
Frame full_step(const Declaration& algorithm, const Table& table, const Input& input, const Frame& nodes) {
  const auto code = [&](int32_t node) {
    bool is_front = nodes[node].state == algorithm.queue;
    for (int32_t other = 0; other < std::ssize(nodes); ++other)
      is_front &= nodes[other].state != algorithm.queue ||
                  std::pair(nodes[other].value, other) >= std::pair(nodes[node].value, node);
    return is_front ? algorithm.num_states() : int{nodes[node].state};
  };
  const auto rank = [&](const Arc& arc) {
    return std::pair(algorithm.offered(nodes[arc.node], arc.weight), arc.node);
  };
  Frame next = nodes;
  for (int32_t j = 0; j < std::ssize(nodes); ++j) {
    Rule top = table[algorithm.self_pair(code(j))];
    for (const Arc& arc : input.incoming[j]) {
      const bool best =
          !std::isnan(arc.weight) && std::ranges::none_of(input.incoming[j], [&](const Arc& other) {
            return !std::isnan(other.weight) && nodes[other.node].state == nodes[arc.node].state &&
                   rank(other) < rank(arc);
          });
      const Rule& rule = table[algorithm.pair(
          code(j), code(arc.node), algorithm.type_bits(nodes, arc.node, j, arc.weight) | (best ? kBest : 0))];
      if (rule.score <= top.score) continue;
      top = rule;
      next[j] = algorithm.chosen(nodes[j], rule.choice, arc.node, rank(arc).first);
    }
    next[j].state = top.state;
  }
  return next;
}

/// Most nodes must be idle, or none would ever sleep.
Table random_table(const Declaration& algorithm, Random& random) {
  Table table;
  for (int pair = 0; pair < algorithm.num_pairs(); ++pair) {
    const auto state = static_cast<uint8_t>(random.below(algorithm.num_states()));
    if (algorithm.sender_of(pair) == algorithm.num_codes()) {
      table.push_back({0, random.below(4) == 0
                              ? state
                              : static_cast<uint8_t>(algorithm.state_of(algorithm.code_of(pair)))});
    } else if (pair % 2 == 1 && random.below(2) == 0) {
      table.push_back(table.back());
    } else {
      table.push_back({static_cast<float>(random.below(8) - 5), state,
                       static_cast<uint8_t>(random.below(algorithm.num_choices()))});
    }
  }
  return table;
}

}  // namespace

TEST_CASE("the frontier's steps are the full ones, for any table") {
  Random random(3);
  for (const char* name : {"bellman_ford", "dijkstra", "dfs", "fast_mis"}) {
    const Declaration& algorithm = declaration_of(name);
    const Samples set = graphs_of(name, 9, 40);
    int64_t changes = 0;
    for (const Sample& sample : set.samples) {
      std::vector<bool> missing(sample.num_edges());
      std::generate(missing.begin(), missing.end(), [&] { return random.below(3) == 0; });
      const auto input = input_of(algorithm, set.probes, sample, missing);
      const auto table = random_table(algorithm, random);
      Machine machine(algorithm, table, input);
      for (int step = 0; step < 12; ++step, ++changes) {
        Frame before = machine.nodes();
        if (algorithm.draws_lots && step % 2 == 0) load_lots(input, step, before);
        const Frame expected = full_step(algorithm, table, input, before);
        if (expected == before && algorithm.roots == Declaration::Roots::kLowestLeft) break;
        REQUIRE(machine.step() == (expected != before));
        REQUIRE(machine.nodes() == expected);
        if (expected == before) break;
      }
    }
    CHECK(changes > 100);
  }
}

}  // namespace napgnn::reasoning::discrete
