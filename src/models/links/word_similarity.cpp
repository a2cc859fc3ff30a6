#include <numeric>
#include <utility>

#include "models/links/heuristics.hpp"

namespace napgnn {
namespace {

constexpr float kOwnShare = 0.5F;

class WordSimilarity final : public LinkScorer {
 public:
  explicit WordSimilarity(const LinkGraph& graph);

  std::vector<float> scores(std::span<const Link> pairs) override;
  void score_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) override;

 private:
  struct Entry {
    int32_t index;
    float value;
  };
  using Lists = std::vector<std::vector<Entry>>;

  /// Calls visit(word, value) for each term of the node's neighbourhood's words, or of its `own`.
  template <class Visit>
  void for_each_word(int32_t node, bool own, const Visit& visit) const;
  /// Calls use() while `dense_` holds those words.
  template <class Use>
  void with_words(int32_t node, bool own, const Use& use);

  void add_to_row(int32_t source, const std::vector<int32_t>& candidates, std::span<float> row);

  const LinkGraph& graph_;
  Lists words_, holders_;  ///< By node, with length 1; and the same by word.
  Lists around_;           ///< Each node's neighbours and itself, with shares that give their words length 1.
  std::vector<float> dense_, by_node_;
};

template <class Visit>
void WordSimilarity::for_each_word(int32_t node, bool own, const Visit& visit) const {
  const Entry itself = {node, 1};
  for (const auto& [member, share] : own ? std::span(&itself, 1) : std::span(around_[node])) {
    for (const auto& [word, value] : words_[member]) visit(word, share * value);
  }
}

template <class Use>
void WordSimilarity::with_words(int32_t node, bool own, const Use& use) {
  for_each_word(node, own, [&](int32_t word, float value) { dense_[word] += value; });
  use();
  for_each_word(node, own, [&](int32_t word, float /*value*/) { dense_[word] = 0; });
}

WordSimilarity::WordSimilarity(const LinkGraph& graph)
    : graph_(graph), words_(graph.data().num_nodes()), around_(words_.size()), by_node_(words_.size()) {
  std::vector<int64_t> all(words_.size());
  std::iota(all.begin(), all.end(), 0);
  const HostInputs inputs = graph.inputs().nodes().gather(all);
  dense_.resize(inputs.widths.numbers);
  holders_.resize(dense_.size());
  std::vector<float> counts(dense_.size() + 1);
  for (const int32_t word : inputs.nonzero_columns) ++counts[word];
  for (size_t i = 0; i < inputs.numbers.size(); ++i) {
    const int32_t word = inputs.nonzero_columns[i];
    if (word < std::ssize(dense_))  // The last is the bias.
      words_[inputs.nonzero_rows[i]].push_back(
          {word, inputs.numbers[i] * std::log(static_cast<float>(all.size()) / counts[word])});
  }
  const auto normalize = [&](int32_t node, bool own, std::vector<Entry>& entries) {
    float square = 0;
    with_words(node, own, [&] {
      for_each_word(node, own, [&](int32_t word, float value) { square += value * dense_[word]; });
    });
    for (Entry& entry : entries) entry.value *= square > 0 ? 1 / std::sqrt(square) : 0;
  };
  for (int32_t node = 0; node < std::ssize(all); ++node) {
    normalize(node, true, words_[node]);
    for (const auto& [word, value] : words_[node]) holders_[word].push_back({node, value});
  }
  std::vector<int32_t> members;
  for (int32_t node = 0; node < std::ssize(all); ++node) {
    graph.neighbors(node, members);
    members.push_back(node);
    for (const int32_t member : members)
      around_[node].push_back({member, 1 / std::sqrt(static_cast<float>(graph.degree(member) + 1))});
    normalize(node, false, around_[node]);
  }
}

std::vector<float> WordSimilarity::scores(std::span<const Link> pairs) {
  std::vector<float> all;
  for (const Link& pair : pairs) {
    float& sum = all.emplace_back();
    for (const bool own : {false, true}) {
      with_words(pair.source, own, [&] {
        for_each_word(pair.target, own, [&](int32_t word, float value) {
          sum += (own ? kOwnShare : 1) * value * dense_[word];
        });
      });
    }
  }
  return all;
}

void WordSimilarity::add_to_row(int32_t source, const std::vector<int32_t>& candidates,
                                std::span<float> row) {
  for (const bool own : {false, true}) {
    std::ranges::fill(by_node_, 0);
    with_words(source, own, [&] {
      for_each_word(source, own, [&](int32_t word, float /*term*/) {
        const float whole = std::exchange(dense_[word], 0);  // So that each word counts once.
        for (size_t i = 0; whole != 0 && i < holders_[word].size(); ++i)
          by_node_[holders_[word][i].index] += whole * holders_[word][i].value;
      });
    });
    for (size_t i = 0; i < candidates.size(); ++i) {
      float sum = own ? kOwnShare * by_node_[candidates[i]] : 0;
      for (size_t j = 0; !own && j < around_[candidates[i]].size(); ++j)
        sum += around_[candidates[i]][j].value * by_node_[around_[candidates[i]][j].index];
      row[i] += sum;
    }
  }
}

void WordSimilarity::score_all(std::span<const int32_t> sources, int32_t relation, std::vector<float>& rows) {
  const std::vector<int32_t>& candidates = graph_.candidates(relation);
  rows.assign(sources.size() * candidates.size(), 0);
  for (size_t i = 0; i < sources.size(); ++i)
    add_to_row(sources[i], candidates, std::span(rows).subspan(i * candidates.size()));
}

}  // namespace

Prior word_similarity() {
  return {"word_similarity", [](const LinkGraph& graph) { return graph.inputs().nodes().is_sparse(); },
          [](const LinkGraph& graph) -> std::unique_ptr<LinkScorer> {
            return std::make_unique<WordSimilarity>(graph);
          }};
}

}  // namespace napgnn
