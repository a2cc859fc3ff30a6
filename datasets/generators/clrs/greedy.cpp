#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

void activity_selector(Trace& trace, Sampler& draw) {
  const int n = draw.size;
  std::vector<double> start = draw.keys();
  std::vector<double> finish = draw.keys();
  for (int i = 0; i < n; ++i) {
    if (start[i] > finish[i]) std::swap(start[i], finish[i]);
  }
  trace.start(n);
  trace.input("s", kNodeScalar, start, "when the activity starts");
  trace.input("f", kNodeScalar, finish, "when it finishes");
  const std::vector<int> pred = chain(n);
  std::vector<int> selected(n);
  int m = 0;
  int k = 0;
  trace.hint("pred_h", kNodePointer, &pred, kChainMeaning);
  trace.hint("selected_h", kNodeMask, &selected, "the activities chosen so far");
  trace.hint("m", kOneNode, &m, "the activity just considered");
  trace.hint("k", kOneNode, &k, "the last one chosen");
  trace.frame();
  const std::vector<int> by_finish = ascending(finish);
  for (const int activity : by_finish) {
    m = activity;
    if (m == by_finish.front() || start[m] >= finish[k]) {
      selected[m] = 1;
      k = m;
    }
    trace.frame();
  }
  trace.output("selected", kNodeMask, selected, "a largest set of activities that do not overlap");
}

void task_scheduling(Trace& trace, Sampler& draw) {
  const int n = draw.size;
  std::vector<int> deadline = draw.integers(n, n);
  for (int& slot : deadline) ++slot;
  const std::vector<double> penalty = draw.keys();
  trace.start(n);
  trace.input("d", kNodeScalar, deadline, "the task's deadline, from 1 to n");
  trace.input("w", kNodeScalar, penalty, "the penalty for missing it");
  const std::vector<int> pred = chain(n);
  std::vector<int> selected(n);
  int i = 0;
  int time = 0;
  trace.hint("pred_h", kNodePointer, &pred, kChainMeaning);
  trace.hint("selected_h", kNodeMask, &selected, "the tasks chosen so far");
  trace.hint("i", kOneNode, &i, "the task just considered");
  trace.hint("t", kGraphScalar, &time, "the number chosen");
  trace.frame();
  for (const int task : descending(penalty)) {
    i = task;
    if (time < deadline[i]) {
      selected[i] = 1;
      ++time;
    }
    trace.frame();
  }
  trace.output("selected", kNodeMask, selected, "the tasks that are on time when run by descending penalty");
}

}  // namespace

std::vector<Recipe> greedy_recipes() {
  return {
      {.name = "activity_selector",
       .summary = "chooses the most intervals that do not overlap",
       .run = activity_selector,
       .constant_pred = true},
      {.name = "task_scheduling",
       .summary = "chooses unit tasks with deadlines, the dearest first",
       .run = task_scheduling,
       .constant_pred = true},
  };
}

}  // namespace napgnn::clrs
