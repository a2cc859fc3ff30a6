#include "datasets/generators/sequences/sequences.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "core/system_memory.hpp"

namespace napgnn::sequences {
namespace {

using Tokens = std::span<const int32_t>;

constexpr int32_t kFirstMarker = 64;
constexpr int32_t kSecondMarker = 50;
constexpr int64_t kMostRounds = 64;  // By then no sequence is left to change.

bool occurs(Tokens tokens, int32_t token) {
  return std::find(tokens.begin(), tokens.end(), token) != tokens.end();
}

int32_t first_minimum(Tokens tokens) {
  return std::min_element(tokens.begin(), tokens.end()) - tokens.begin();
}
int32_t first_maximum(Tokens tokens) {
  return std::max_element(tokens.begin(), tokens.end()) - tokens.begin();
}

void commonest_token(Tokens tokens, int32_t /*which_case*/, std::span<int32_t> targets) {
  std::vector<int32_t> counts(tokens[first_maximum(tokens)] + 1);
  for (const int32_t token : tokens) ++counts[token];
  targets[0] = first_maximum(counts);
}

void chosen_position(Tokens tokens, int32_t which_case, std::span<int32_t> targets) {
  targets[0] = which_case == 0 ? first_minimum(tokens) : which_case == 1 ? 0 : first_maximum(tokens);
}

void own_or_minimum(Tokens tokens, int32_t which_case, std::span<int32_t> targets) {
  if (which_case == 0) {
    std::iota(targets.begin(), targets.end(), 0);
  } else {
    std::fill(targets.begin(), targets.end(), first_minimum(tokens));
  }
}

Rule three_cases(const char* name, const std::string& read_from, SequenceReadout readout) {
  return {
      name,
      "the first minimum's position if 64 occurs, else 0 if 50 does, else the first maximum's; " + read_from,
      readout,
      100,
      true,
      {kFirstMarker, kSecondMarker},
      {"argmin", "first", "argmax"},
      chosen_position};
}

}  // namespace

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all = {
      three_cases("cases-all", "each token gives one logit", SequenceReadout::kLogitPerToken),
      three_cases("cases-first", "read from the first token", SequenceReadout::kFirstToken),
      {"local-global",
       "for each token, its own position if 64 occurs, else the first minimum's",
       SequenceReadout::kEveryToken,
       100,
       true,
       {kFirstMarker},
       {"local", "global"},
       own_or_minimum},
      {"mode",
       "the commonest token, and the smallest of several",
       SequenceReadout::kFirstToken,
       10,
       false,
       {},
       {},
       commonest_token},
  };
  return all;
}

TaskGenerator::TaskGenerator(std::string_view name, TaskOptions options)
    : rule_(find_named(rules(), "task", name)), options_(options) {
  const std::string where = "task:" + rule_.name;
  constexpr int64_t kMost = int64_t{1} << 24;
  if (options_.vocabulary == 0) options_.vocabulary = rule_.vocabulary;
  const int64_t least_vocabulary = rule_.markers.empty() ? 2 : kFirstMarker + 1;
  if (options_.vocabulary < least_vocabulary || options_.vocabulary > kMost) {
    fail_usage(where, ": the vocabulary is ", options_.vocabulary, "; expected ", least_vocabulary, " to ",
               kMost, rule_.markers.empty() ? "" : ", as the token 64 must be in it");
  }
  if (options.length < 1 || options.length > kMost) {
    fail_usage(where, ": the length is ", options.length, "; expected 1 to ", kMost);
  }
  if (options.bias != 0 && rule_.markers.empty())
    fail_usage(where, ": has no cases, so it takes no data bias");
  if (options.bias < -kMostRounds || options.bias > kMostRounds) {
    fail_usage(where, ": the data bias is ", options.bias, "; expected ", -kMostRounds, " to ", kMostRounds);
  }
  task_ = {.name = rule_.name,
           .readout = rule_.readout,
           .vocabulary = options_.vocabulary,
           .length = options.length,
           .val_length = rule_.positional ? std::max<int64_t>(options.length / 2, 1) : 2 * options.length,
           .positional = rule_.positional,
           .cases = rule_.cases};
}

void TaskGenerator::draw_biased(Random& random, std::span<int32_t> tokens) const {
  for (int32_t& token : tokens) token = random.below(task_.vocabulary);
  for (int64_t round = 0; round < std::abs(options_.bias); ++round) {
    if (occurs(tokens, kFirstMarker) == (options_.bias > 0) || random.below(2) == 0) continue;
    if (options_.bias > 0) {
      tokens[random.below(std::ssize(tokens))] = kFirstMarker;
      continue;
    }
    for (int32_t& token : tokens) {
      if (token == kFirstMarker) token = random.below(task_.vocabulary);
    }
  }
}

void TaskGenerator::draw_case(Random& random, int32_t which, std::span<int32_t> tokens) const {
  // Waiting for a long sequence that happens to lack a marker would take for ever, so those are kept out
  // token by token.
  const Tokens barred = Tokens(rule_.markers).first(which);
  do {
    for (int32_t& token : tokens) {
      do {
        token = random.below(task_.vocabulary);
      } while (occurs(barred, token));
    }
  } while (which < std::ssize(rule_.markers) && !occurs(tokens, rule_.markers[which]));
}

Sequences TaskGenerator::draw(uint64_t seed, int64_t first, int64_t count, int64_t length,
                              bool balanced) const {
  const std::string where = "task:" + rule_.name;
  if (length < 1 || (task_.positional && length > task_.length)) {
    fail_usage(where, ": the length is ", length, "; expected at least 1, and no more than the ",
               task_.length, " positions that a model learns");
  }
  const int64_t answers = task_.readout == SequenceReadout::kEveryToken ? length : 1;
  const double bytes =
      static_cast<double>(count) * static_cast<double>(length + answers + 1) * sizeof(int32_t);
  if (bytes > system_memory() / 2) {
    fail(where, count, " sequences of length ", length, " would take ", bytes_text(bytes),
         ", more than half of the ", bytes_text(system_memory()), " of memory");
  }
  Sequences drawn = {task_, length, std::vector<int32_t>(count * length),
                     std::vector<int32_t>(count * answers), std::vector<int32_t>(count)};
  const uint64_t stream = random_word(seed, 2 * length + (balanced ? 1 : 0));
  for (int64_t i = 0; i < count; ++i) {
    Random random(stream, Stream::kData, first + i);
    const std::span<int32_t> tokens = std::span(drawn.tokens).subspan(i * length, length);
    if (balanced) {
      draw_case(random, (first + i) % (std::ssize(rule_.markers) + 1), tokens);
    } else {
      draw_biased(random, tokens);
    }
    int32_t& which = drawn.cases[i];
    while (which < std::ssize(rule_.markers) && !occurs(tokens, rule_.markers[which])) ++which;
    rule_.answer(tokens, which, std::span(drawn.targets).subspan(i * answers, answers));
  }
  return drawn;
}

Sequences TaskGenerator::draw(uint64_t seed, int64_t first, int64_t count, int64_t length) const {
  return draw(seed, first, count, length, false);
}

Sequences TaskGenerator::draw_balanced(uint64_t seed, int64_t first, int64_t count, int64_t length) const {
  return draw(seed, first, count, length, true);
}

std::vector<double> accuracy_by_case(const Sequences& truth, std::span<const int32_t> predicted) {
  if (predicted.size() != truth.targets.size()) {
    fail("accuracy_by_case", "there are ", predicted.size(), " predictions; expected ", truth.targets.size());
  }
  std::vector<double> right(std::max<size_t>(truth.task.cases.size(), 1));
  std::vector<double> asked(right.size());
  for (size_t i = 0; i < predicted.size(); ++i) {
    const int32_t which = truth.cases[i / (predicted.size() / truth.cases.size())];
    right[which] += predicted[i] == truth.targets[i] ? 1 : 0;
    ++asked[which];
  }
  for (size_t which = 0; which < right.size(); ++which) right[which] /= asked[which];
  return right;
}

}  // namespace napgnn::sequences
