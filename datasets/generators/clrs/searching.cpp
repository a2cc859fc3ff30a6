// Searches in an array that stays as it is.

#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

void start_array(Trace& trace, const std::vector<double>& key, const std::vector<int>& pred) {
  trace.start(count_of(key));
  trace.input("key", kNodeScalar, key, "the item's key");
  trace.hint("pred_h", kNodePointer, &pred, kChainMeaning);
}

void minimum(Trace& trace, Sampler& draw) {
  const std::vector<double> key = draw.keys();
  const std::vector<int> pred = chain(draw.size);
  start_array(trace, key, pred);
  int least = 0;
  int i = 0;
  trace.hint("min_h", kOneNode, &least, "the least item so far");
  trace.hint("i", kOneNode, &i, "the item just read");
  for (i = 0; i < draw.size; ++i) {
    if (key[i] < key[least]) least = i;
    trace.frame();
  }
  trace.output("min", kOneNode, least, "the item with the least key");
}

void binary_search(Trace& trace, Sampler& draw) {
  std::vector<double> key = draw.keys();
  std::sort(key.begin(), key.end());
  const double target = draw.random.uniform();
  const std::vector<int> pred = chain(draw.size);
  start_array(trace, key, pred);
  trace.input("target", kGraphScalar, target, "the key sought");
  int low = 0;
  int high = draw.size - 1;
  int mid = high / 2;
  trace.hint("low", kOneNode, &low, "the first item of the range");
  trace.hint("high", kOneNode, &high, "the last item of the range");
  trace.hint("mid", kOneNode, &mid, "the middle of the range");
  trace.frame();
  while (low < high) {
    if (target <= key[mid]) {
      high = mid;
    } else {
      low = mid + 1;
    }
    mid = (low + high) / 2;
    trace.frame();
  }
  trace.output("return", kOneNode, high, "the first item that is at least the target, or else the last");
}

void kadane(Trace& trace, Sampler& draw) {
  const std::vector<double> key = draw.random.uniforms(draw.size, -1, 1);
  const std::vector<int> pred = chain(draw.size);
  start_array(trace, key, pred);
  int best_low = 0;
  int best_high = 0;
  double best_sum = key[0];
  int i = 0;
  int j = 0;
  double sum = key[0];
  trace.hint("best_low", kOneNode, &best_low, "the first item of the best run so far");
  trace.hint("best_high", kOneNode, &best_high, "the last item of that run");
  trace.hint("best_sum", kGraphScalar, &best_sum, "the sum of that run");
  trace.hint("i", kOneNode, &i, "the first item of the best run that ends at j");
  trace.hint("j", kOneNode, &j, "the item just read");
  trace.hint("sum", kGraphScalar, &sum, "the sum from i to j");
  trace.frame();
  for (j = 1; j < draw.size; ++j) {
    if (sum + key[j] >= key[j]) {
      sum += key[j];
    } else {
      i = j;
      sum = key[j];
    }
    if (sum > best_sum) {
      best_low = i;
      best_high = j;
      best_sum = sum;
    }
    trace.frame();
  }
  trace.output("start", kOneNode, best_low, "the first item of the run with the greatest sum");
  trace.output("end", kOneNode, best_high, "the last item of that run");
}

}  // namespace

std::vector<Recipe> searching_recipes() {
  return {
      {.name = "minimum",
       .summary = "finds the least key",
       .run = minimum,
       .evaluation_factor = 64,
       .constant_pred = true},
      {.name = "binary_search",
       .summary = "finds a key's place in a sorted array",
       .run = binary_search,
       .frames = [](Extent e) { return std::log2(e.n) + 2; },
       .evaluation_factor = 64,
       .constant_pred = true},
      {.name = "find_maximum_subarray_kadane",
       .summary = "finds the run of keys with the greatest sum",
       .run = kadane,
       .evaluation_factor = 32,
       .constant_pred = true},
  };
}

}  // namespace napgnn::clrs
