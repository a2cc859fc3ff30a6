#include "reasoning/discrete/network.hpp"

#include <algorithm>

#include "ops/dense.hpp"
#include "ops/edge_network.hpp"
#include "ops/edges.hpp"
#include "ops/row_chain.hpp"
#include "ops/slicing.hpp"

namespace napgnn::reasoning {
namespace {

using discrete::Declaration;
using discrete::Example;

std::vector<Signature> declared(const std::vector<Signature>& algorithms) {
  std::vector<Signature> all;
  all.reserve(algorithms.size());
  for (const Signature& one : algorithms) all.push_back(discrete::declaration_of(one.name).signature());
  return all;
}

Tensor pair_features(Backend& backend, const Declaration& algorithm) {
  std::vector<float> rows;
  for (int pair = 0; pair < algorithm.num_pairs(); ++pair) {
    const int sender = algorithm.sender_of(pair);
    const bool is_self = sender == algorithm.num_codes();
    const auto add = [&](bool bit) { rows.push_back(bit ? 1 : 0); };
    for (const int code : {algorithm.code_of(pair), is_self ? -1 : sender}) {
      for (int state = 0; state < algorithm.num_states(); ++state) add(algorithm.state_of(code) == state);
      add(code == algorithm.num_states());
    }
    add(is_self);
    for (int bit = 0; bit < algorithm.num_type_bits(); ++bit) add((pair >> bit & 1) != 0);
  }
  return {backend, algorithm.num_pairs(), std::ssize(rows) / algorithm.num_pairs(), rows};
}

/// Rows of a column, in groups that each compete in a softmax.
class Groups {
 public:
  /// Returns its place in the result.
  int32_t add(int32_t row) {
    rows_.push_back(row);
    owners_.push_back(count_);
    return static_cast<int32_t>(rows_.size() - 1);
  }
  void close() { ++count_; }

  Tensor log_softmax(const Tensor& column) const {
    return segment_log_softmax(Graph::segments(column.backend(), count_, owners_), pick_rows(column, rows_));
  }

 private:
  std::vector<int32_t> rows_, owners_;
  int32_t count_ = 0;
};

}  // namespace

DiscreteReasoner::DiscreteReasoner(Backend& backend, Config given, const std::vector<Signature>& signatures,
                                   uint64_t seed)
    : Model(backend, std::move(given), declared(signatures), seed) {
  const int64_t dim = config().dim;
  for (const Signature& signature : algorithms()) {
    const Declaration& algorithm = discrete::declaration_of(signature.name);
    const Tensor pairs = pair_features(backend, algorithm);
    const int64_t out = 1 + algorithm.num_states() + algorithm.num_choices();
    const std::string prefix = prefix_of(signature);
    Parameters& own = own_parameters();
    networks_.push_back(
        {&algorithm, pairs,
         own.matrix(prefix + "hidden.weight", dim, pairs.cols(), pairs.cols(), Section::kInput),
         own.vector(prefix + "hidden.bias", dim, pairs.cols(), Section::kInput),
         own.matrix(prefix + "out.weight", out, dim, dim, Section::kHead),
         own.vector(prefix + "out.bias", out, dim, Section::kHead)});
  }
}

Tensor DiscreteReasoner::Network::logits() const {
  return chain_rows(
      pairs, {{hidden_weight, hidden_bias, {.activation = Activation::kRelu}}, {out_weight, out_bias}});
}

Tensor DiscreteReasoner::loss(size_t index, std::span<const Example> examples) const {
  const Declaration& algorithm = *networks_[index].algorithm;
  Backend& backend = parameters().backend();
  const Tensor logits = networks_[index].logits();
  std::vector<Tensor> columns;
  columns.reserve(logits.cols() + 1);
  for (int64_t c = 0; c < logits.cols(); ++c) columns.push_back(take_columns(logits, c, 1));
  columns.push_back(Tensor::filled(backend, 1, 1, 0));
  const auto row_of = [&](int pair, int column) { return column * algorithm.num_pairs() + pair; };
  const int32_t zero = row_of(0, static_cast<int>(logits.cols()));

  Groups choosing;
  std::vector<int32_t> first_states(algorithm.num_pairs());
  std::vector<int32_t> first_choices(algorithm.num_pairs());
  const auto add_group = [&](int pair, int first, int count) {
    const int32_t place = choosing.add(row_of(pair, first));
    for (int column = first + 1; column < first + count; ++column) choosing.add(row_of(pair, column));
    choosing.close();
    return place;
  };
  for (int pair = 0; pair < algorithm.num_pairs(); ++pair) {
    const bool is_self = algorithm.sender_of(pair) == algorithm.num_codes();
    first_states[pair] = add_group(pair, 1, algorithm.num_states());
    first_choices[pair] = add_group(pair, 1 + algorithm.num_states(), is_self ? 1 : algorithm.num_choices());
  }

  // A way to explain an example is a candidate, the next state and a choice.
  std::array<std::vector<int32_t>, 3> factors;
  Groups ways;
  std::vector<int32_t> first_ways;
  for (const Example& example : examples) {
    first_ways.push_back(static_cast<int32_t>(factors[0].size()));
    for (const auto& [pair, choices] : example.candidates) {
      const int32_t picked = choosing.add(pair == example.candidates.back().pair ? zero : row_of(pair, 0));
      for (int choice = 0; choice < algorithm.num_choices(); ++choice) {
        if ((choices >> choice & 1) == 0) continue;
        ways.add(static_cast<int32_t>(factors[0].size()));
        factors[0].push_back(picked);
        factors[1].push_back(first_states[pair] + example.next_state);
        factors[2].push_back(first_choices[pair] + choice);
      }
    }
    choosing.close();
    ways.close();
  }
  const Tensor logs = choosing.log_softmax(join_rows(columns));
  const Tensor terms =
      add(add(pick_rows(logs, factors[0]), pick_rows(logs, factors[1])), pick_rows(logs, factors[2]));
  // The log of a sum of exponentials is any term less its log-softmax.
  const int64_t count = std::ssize(examples);
  const auto mean = [&](const Tensor& of_ways, float sign) {
    return weighted_sum(pick_rows(of_ways, first_ways),
                        Tensor::filled(backend, count, 1, sign / static_cast<float>(count)));
  };
  return add(mean(ways.log_softmax(terms), 1), mean(terms, -1));
}

discrete::Table DiscreteReasoner::table(size_t index) const {
  const Declaration& algorithm = *networks_[index].algorithm;
  const std::vector<float> logits = networks_[index].logits().to_host();
  if (!std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); }))
    throw NotFinite("the model's table is not finite");
  const auto likeliest = [](const float* first, int count) {
    return static_cast<uint8_t>(std::max_element(first, first + count) - first);
  };
  discrete::Table table;
  for (int pair = 0; pair < algorithm.num_pairs(); ++pair) {
    const float* const row = logits.data() + pair * (std::ssize(logits) / algorithm.num_pairs());
    const bool is_self = algorithm.sender_of(pair) == algorithm.num_codes();
    table.push_back({is_self ? 0 : row[0], likeliest(row + 1, algorithm.num_states()),
                     likeliest(row + 1 + algorithm.num_states(), is_self ? 1 : algorithm.num_choices())});
  }
  return table;
}

bool explains(const discrete::Table& table, const Example& example) {
  const auto is_right = [&](const Example::Candidate& one) {
    return table[one.pair].state == example.next_state && (one.choices >> table[one.pair].choice & 1) != 0;
  };
  float top = 0;
  for (const Example::Candidate& one : example.candidates) top = std::max(top, table[one.pair].score);
  if (top == 0) return is_right(example.candidates.back());
  return std::ranges::all_of(example.candidates,
                             [&](const auto& one) { return table[one.pair].score < top || is_right(one); });
}

}  // namespace napgnn::reasoning
