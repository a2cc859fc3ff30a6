// Algorithms on two strings. The nodes are the letters of the first, then those of the second.

#include "core/fail.hpp"
#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

constexpr int kAlphabet = 4;

using Letters = std::vector<int>;

/// Records the inputs, and the hint `pred_h`, which it keeps in `pred`.
void start_strings(Trace& trace, const Letters& first, const Letters& second, std::vector<int>& pred) {
  std::vector<int> in_second;
  std::vector<double> pos;
  Letters key;
  for (const Letters* letters : {&first, &second}) {
    for (int i = 0; i < count_of(*letters); ++i) {
      pred.push_back(count_of(key) - (i > 0 ? 1 : 0));
      in_second.push_back(letters == &second ? 1 : 0);
      pos.push_back(static_cast<double>(i) / count_of(*letters));
      key.push_back((*letters)[i]);
    }
  }
  trace.start(count_of(key));
  trace.input("pos", kNodeScalar, pos, "the letter's index in its string, over that string's length");
  trace.input("string", kNodeMask, in_second, "the letters of the second string");
  trace.input("key", categorical(Location::kNode, kAlphabet), key, "the letter");
  trace.hint("pred_h", kNodePointer, &pred, "the letter before each in its string; it never changes");
}

/// Every frame is one sweep over the whole table, which reads the lengths of the sweep before.
void lcs_length(Trace& trace, Sampler& draw) {
  enum Step { kDiagonal, kUp, kLeft };
  const Letters x = draw.integers(draw.size - draw.size / 2, kAlphabet);
  const Letters y = draw.integers(draw.size / 2, kAlphabet);
  const int rows = count_of(x);
  const int columns = count_of(y);
  std::vector<int> pred;
  start_strings(trace, x, y, pred);
  // Cell (i, j) lies on the edge from letter i of x to letter j of y.
  Square<int> step(draw.size);
  Square<int> length(draw.size);
  std::fill(step.cells.begin(), step.cells.end(), static_cast<int>(kIgnored));
  const ProbeKind step_kind = categorical(Location::kEdge, 4);
  trace.hint("b_h", step_kind, &step.cells, "the steps so far");
  trace.hint("c", kEdgeScalar, &length.cells, "the longest common subsequence so far of the two prefixes");

  const auto set = [&](int i, int j, int value, Step direction) {
    length(i, rows + j) = value;
    step(i, rows + j) = direction;
  };
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      if (i > 0 && j > 0) {
        set(i, j, 0, kDiagonal);
      } else if (x[i] == y[j]) {
        set(i, j, 1, kDiagonal);
      } else if (j > 0 && length(0, rows + j - 1) == 1) {
        set(i, j, 1, kLeft);
      } else {
        set(i, j, i > 0 ? length(i - 1, rows) : 0, kUp);
      }
    }
  }
  while (true) {
    trace.frame();
    const Square<int> before = length;
    for (int i = 1; i < rows; ++i) {
      for (int j = 1; j < columns; ++j) {
        const int up = before(i - 1, rows + j);
        const int left = before(i, rows + j - 1);
        if (x[i] == y[j]) {
          set(i, j, before(i - 1, rows + j - 1) + 1, kDiagonal);
        } else {
          set(i, j, std::max(up, left), up >= left ? kUp : kLeft);
        }
      }
    }
    if (length.cells == before.cells) break;
  }
  trace.output("b", step_kind, step.cells, "the step back from each cell of the table: diagonal, up or left");
}

struct Search {
  Letters text, pattern;
};

/// A text with the pattern planted in it.
Search draw_search(Sampler& draw) {
  const int longest = draw.options.longest_pattern;
  const int m = longest > 0 ? 1 + draw.random.below(longest) : std::max(draw.size / 5, 1);
  Search search;
  search.pattern = draw.integers(m, kAlphabet);
  search.text = draw.integers(draw.size - m, kAlphabet);
  const int place = draw.random.below(count_of(search.text) - m);
  std::copy(search.pattern.begin(), search.pattern.end(), search.text.begin() + place);
  return search;
}

Extent search_extent(const Recipe& recipe, int size, const SamplerOptions& options) {
  if (size <= int64_t{2} * options.longest_pattern) {
    fail_usage(recipe.dataset_name(), ": size ", size, " is too small for a pattern of ",
               options.longest_pattern, " letters, as the text must be longer than the pattern");
  }
  return dense_extent(recipe, size, options);
}

constexpr const char* kMatchMeaning = "the letter of the text where the pattern first occurs";

void naive_string_matcher(Trace& trace, Sampler& draw) {
  const auto [text, pattern] = draw_search(draw);
  std::vector<int> pred;
  start_strings(trace, text, pattern, pred);
  int shift = 0;
  int i = 0;
  int j = 0;
  trace.hint("s", kOneNode, &shift, "the letter of the text where this attempt starts");
  trace.hint("i", kOneNode, &i, "the letter of the text being compared");
  trace.hint("j", kOneNode, &j, "the letter of the pattern being compared");
  for (int matched = 0; matched < count_of(pattern);) {
    i = shift + matched;
    j = count_of(text) + matched;
    trace.frame();
    if (text[i] == pattern[matched]) {
      ++matched;
    } else {
      matched = 0;
      ++shift;
    }
  }
  trace.output("match", kOneNode, shift, kMatchMeaning);
}

/// The index of the last letter of a prefix of the pattern, -1 for the empty one, and how hints show it.
struct Cursor {
  explicit Cursor(int pattern_start) : first_node(pattern_start), node(pattern_start) {}

  void move_to(int letter) {
    index = letter;
    node = first_node + std::max(letter, 0);
    reset = letter < 0 ? 1 : 0;
  }

  int first_node, node;
  int index = -1, reset = 1;
};

void kmp_matcher(Trace& trace, Sampler& draw) {
  const Search search = draw_search(draw);
  const Letters& pattern = search.pattern;
  const int h = count_of(search.text);
  const int m = count_of(pattern);
  std::vector<int> pred;
  start_strings(trace, search.text, pattern, pred);
  std::vector<int> pi = identity(h + m);
  std::vector<int> is_reset(h + m);
  Cursor k(h);
  Cursor q(h);
  int shift = 0;
  int i = 0;
  int searching = 0;
  trace.hint("pi", kNodePointer, &pi, "where the longest proper border of each prefix of the pattern ends");
  trace.hint("is_reset", kNodeMask, &is_reset, "the prefixes that have no border");
  trace.hint("k", kOneNode, &k.node, "where the current border ends, while the table is built");
  trace.hint("k_reset", kGraphMask, &k.reset, "that border is empty");
  trace.hint("q", kOneNode, &q.node, "the letter whose border is sought; later, the last letter matched");
  trace.hint("q_reset", kGraphMask, &q.reset, "no letter is matched");
  trace.hint("s", kOneNode, &shift, "where a match that ends at i would start");
  trace.hint("i", kOneNode, &i, "the letter of the text being read");
  trace.hint("phase", kGraphMask, &searching, "0 while the table is built, 1 during the search");

  std::vector<int> border(m, -1);
  const auto extend = [&](Cursor& cursor, int letter) {
    while (cursor.index >= 0 && pattern[cursor.index + 1] != letter) {
      cursor.move_to(border[cursor.index]);
      trace.frame();
    }
    if (pattern[cursor.index + 1] == letter) cursor.move_to(cursor.index + 1);
  };

  is_reset[h] = 1;
  q.node = h + std::min(1, m - 1);
  trace.frame();
  for (int t = 1; t < m; ++t) {
    q.node = h + t;
    extend(k, pattern[t]);
    border[t] = k.index;
    pi[h + t] = k.node;
    is_reset[h + t] = k.reset;
    trace.frame();
  }
  searching = 1;
  q.move_to(-1);
  for (i = 0; q.index < m - 1; ++i) {
    shift = std::max(0, i - m + 1);
    trace.frame();
    extend(q, search.text[i]);
  }
  trace.output("match", kOneNode, shift, kMatchMeaning);
}

Recipe matcher(const char* name, const char* summary, void (*run)(Trace&, Sampler&)) {
  return {.name = name,
          .summary = summary,
          .run = run,
          .frames = [](Extent e) { return 1.5 * e.n; },
          .extent = search_extent,
          .min_size = 3,
          .evaluation_factor = 64,
          .constant_pred = true,
          .has_pattern = true};
}

}  // namespace

std::vector<Recipe> string_recipes() {
  return {
      {.name = "lcs_length",
       .summary = "finds a longest common subsequence",
       .run = lcs_length,
       .frames = [](Extent e) { return 0.6 * e.n + 1; },
       .min_size = 2,
       .constant_pred = true},
      matcher("naive_string_matcher", "finds a pattern in a text by trying each shift", naive_string_matcher),
      matcher("kmp_matcher", "finds a pattern in a text, as Knuth, Morris and Pratt do", kmp_matcher),
  };
}

}  // namespace napgnn::clrs
