// The four sorts, and quickselect, which shares quicksort's partition.

#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

/// An array whose items are nodes. They keep their identity and key as they move between slots.
class Items {
 public:
  Items(Trace& trace, std::vector<double> keys)
      : trace_(trace), keys_(std::move(keys)), nodes_(identity(size())), pred_(chain(size())) {
    trace.start(size());
    trace.input("key", kNodeScalar, keys_, "the item's key");
    trace.hint("pred_h", kNodePointer, &pred_,
               "the item before each in the array; the first points to itself");
  }

  int size() const { return count_of(keys_); }
  int node(int slot) const { return nodes_[slot]; }
  double key(int slot) const { return keys_[nodes_[slot]]; }

  void swap(int a, int b) {
    std::swap(nodes_[a], nodes_[b]);
    for (const int slot : {a, a + 1, b, b + 1}) {
      if (slot < size()) pred_[nodes_[slot]] = nodes_[std::max(slot - 1, 0)];
    }
  }

  void output_order() { trace_.output("pred", kNodeOrder, pred_, "the item before each in sorted order"); }

 private:
  Trace& trace_;
  std::vector<double> keys_;
  std::vector<int> nodes_, pred_;
};

void insertion_sort(Trace& trace, Sampler& draw) {
  Items items(trace, draw.keys());
  int i = 0;
  int j = 0;
  trace.hint("i", kOneNode, &i, "the item whose slot was taken");
  trace.hint("j", kOneNode, &j, "the item just inserted");
  trace.frame();
  for (j = 1; j < items.size(); ++j) {
    i = j;
    for (int slot = j; slot > 0 && items.key(slot - 1) > items.key(slot); --slot) {
      i = items.node(slot - 1);
      items.swap(slot - 1, slot);
    }
    trace.frame();
  }
  items.output_order();
}

void bubble_sort(Trace& trace, Sampler& draw) {
  Items items(trace, draw.keys());
  int i = 0;
  int j = 0;
  trace.hint("i", kOneNode, &i, "the item in the first unsorted slot");
  trace.hint("j", kOneNode, &j, "the item in the slot just compared with the one before");
  trace.frame();
  for (int first = 0; first + 1 < items.size(); ++first) {
    for (int slot = items.size() - 1; slot > first; --slot) {
      if (items.key(slot) < items.key(slot - 1)) items.swap(slot, slot - 1);
      i = items.node(first);
      j = items.node(slot);
      trace.frame();
    }
  }
  items.output_order();
}

void heapsort(Trace& trace, Sampler& draw) {
  enum Phase { kBuild, kExtract, kRepair };
  Items items(trace, draw.keys());
  const int n = items.size();
  int heap_length = n;
  std::vector<int> parent(n);
  int i = 0;
  int j = 0;
  int largest = 0;
  int heap_end = 0;
  int phase = kBuild;
  trace.hint("parent", kNodePointer, &parent, "the item's parent in the heap, or itself");
  trace.hint("i", kOneNode, &i, "the item in the slot of the outer loop");
  trace.hint("j", kOneNode, &j, "the item in the slot being sifted");
  trace.hint("largest", kOneNode, &largest, "the item in the slot that held the largest of a family");
  trace.hint("heap_size", kOneNode, &heap_end, "the last item of the heap");
  trace.hint("phase", categorical(Location::kGraph, 3), &phase, "building, extracting or repairing the heap");

  const auto record = [&](int slot_i, int slot_j, int largest_node) {
    for (int slot = 0; slot < n; ++slot) {
      parent[items.node(slot)] = items.node(slot > 0 && slot < heap_length ? (slot - 1) / 2 : slot);
    }
    i = items.node(slot_i);
    j = items.node(slot_j);
    largest = largest_node;
    heap_end = items.node(heap_length - 1);
    trace.frame();
  };
  const auto sift_down = [&](int slot, int outer) {
    while (true) {
      int top = slot;
      for (const int child : {2 * slot + 1, 2 * slot + 2}) {
        if (child < heap_length && items.key(child) > items.key(top)) top = child;
      }
      items.swap(slot, top);
      record(outer, slot, items.node(top));
      if (top == slot) return;
      slot = top;
    }
  };

  record(n - 1, n - 1, n - 1);
  for (int slot = n - 1; slot >= 0; --slot) sift_down(slot, slot);
  for (int last = n - 1; last > 0; --last) {
    items.swap(0, last);
    heap_length = last;
    phase = kExtract;
    record(0, last, 0);
    phase = kRepair;
    sift_down(0, last);
  }
  items.output_order();
}

/// Lomuto's partition, with its hints.
class Partition {
 public:
  Partition(Trace& trace, Items& items) : items_(items) {
    trace.hint("p", kOneNode, &p_, "the first item of the range");
    trace.hint("r", kOneNode, &r_, "the last item of the range");
    trace.hint("i", kOneNode, &i_, "the first item after those known to be at most the pivot");
    trace.hint("j", kOneNode, &j_, "the item in the slot just compared with the pivot");
  }

  /// Splits the slots low..high around the last key, and returns where that lands. Each step ends with
  /// record(boundary, is_last).
  template <class Record>
  int operator()(int low, int high, Record record) {
    int boundary = low;
    for (int slot = low; slot <= high; ++slot) {
      const bool is_last = slot == high;
      if (is_last) {
        items_.swap(boundary, high);
      } else if (items_.key(slot) <= items_.key(high)) {
        items_.swap(boundary++, slot);
      }
      p_ = items_.node(low);
      r_ = items_.node(high);
      i_ = items_.node(boundary);
      j_ = items_.node(slot);
      record(boundary, is_last);
    }
    return boundary;
  }

 private:
  Items& items_;
  int p_ = 0, r_ = 0, i_ = 0, j_ = 0;
};

void sort_range(Trace& trace, Partition& partition, int low, int high) {
  if (low >= high) return;
  const int middle = partition(low, high, [&](int, bool) { trace.frame(); });
  sort_range(trace, partition, low, middle - 1);
  sort_range(trace, partition, middle + 1, high);
}

void quicksort(Trace& trace, Sampler& draw) {
  Items items(trace, draw.keys());
  Partition partition(trace, items);
  sort_range(trace, partition, 0, items.size() - 1);
  items.output_order();
}

void quickselect(Trace& trace, Sampler& draw) {
  Items items(trace, draw.keys());
  Partition partition(trace, items);
  const double n = items.size();
  double i_rank = 0;
  double target = 0;
  int pivot = 0;
  trace.hint("i_rank", kGraphScalar, &i_rank, "the slot of i over n; within the range once the pivot lands");
  trace.hint("target", kGraphScalar, &target, "the rank sought within the range, over n");
  trace.hint("pivot", kOneNode, &pivot, "the pivot");

  int low = 0;
  int high = items.size() - 1;
  int rank = items.size() / 2;
  while (true) {
    target = rank / n;
    const int middle = partition(low, high, [&](int boundary, bool is_last) {
      i_rank = (is_last ? boundary - low : boundary) / n;
      pivot = items.node(is_last ? boundary : high);
      trace.frame();
    });
    if (rank == middle - low) break;
    if (rank < middle - low) {
      high = middle - 1;
    } else {
      rank -= middle - low + 1;
      low = middle + 1;
    }
  }
  trace.output("median", kOneNode, pivot, "the item of rank n / 2, counting from 0");
}

}  // namespace

std::vector<Recipe> sorting_recipes() {
  const auto n_log_n = [](Extent e) { return e.n * (std::log2(e.n) + 2); };
  return {
      {.name = "insertion_sort",
       .summary = "sorts by inserting each key among those before",
       .run = insertion_sort},
      {.name = "bubble_sort",
       .summary = "sorts by swapping neighbours",
       .run = bubble_sort,
       .frames = [](Extent e) { return 1 + e.n * (e.n - 1) / 2; }},
      {.name = "heapsort", .summary = "sorts with a binary heap", .run = heapsort, .frames = n_log_n},
      {.name = "quicksort",
       .summary = "sorts by partitioning around a pivot",
       .run = quicksort,
       .frames = n_log_n,
       .min_size = 2},
      {.name = "quickselect",
       .summary = "finds the median by partitioning",
       .run = quickselect,
       .frames = [](Extent e) { return 5 * e.n; },
       .evaluation_factor = 64},
  };
}

}  // namespace napgnn::clrs
