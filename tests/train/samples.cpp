#include "train/samples.hpp"

#include "core/random.hpp"
#include "cpu/cpu.hpp"
#include "tasks/graph/task.hpp"

namespace napgnn::test {
namespace {

Column label_of(const std::vector<float>& signals, Answer answer) {
  std::vector<int32_t> codes;
  std::vector<float> numbers;
  for (const float signal : signals) {
    codes.push_back(signal > 0 ? 1 : 0);
    if (answer == Answer::kNumbers) numbers.push_back(1000 + 100 * signal);
    if (answer == Answer::kLabels)
      numbers.insert(numbers.end(), {signal > 0 ? 1.F : 0.F, signal < 0.3 ? 1.F : 0.F});
  }
  if (answer == Answer::kClass) return Column::of_codes("y", Role::kLabel, {"=low", "high, \"very\""}, codes);
  if (answer == Answer::kNumbers) return Column::of_numbers("y", Role::kLabel, 1, numbers);
  numbers[0] = NAN;
  return Column::of_numbers("y", Role::kFlagLabel, 2, numbers);
}

}  // namespace

Dataset ring_graphs(int64_t count, Level level, Answer answer, uint64_t seed) {
  Random random(seed);
  Dataset data = {.source = "rings", .directed = false};
  std::vector<float> x;
  std::vector<float> lengths;
  std::vector<float> signals;
  std::vector<int32_t> colours;
  for (int64_t graph = 0; graph < count; ++graph) {
    const auto first = static_cast<int32_t>(data.num_nodes());
    const auto size = static_cast<int32_t>(4 + random.below(4));
    float total = 0;
    for (int32_t i = 0; i < size; ++i) {
      total += x.emplace_back(static_cast<float>(random.normal()));
      colours.push_back(static_cast<int32_t>(random.below(3)));
      lengths.push_back(static_cast<float>(random.uniform()));
      data.src.push_back(first + i);
      data.dst.push_back(first + (i + 1) % size);
    }
    for (int32_t i = 0; level == Level::kNode && i < size; ++i) {
      signals.push_back((x[first + (i + 1) % size] + x[first + (i + size - 1) % size]) / 2);
    }
    if (level == Level::kGraph) signals.push_back(total / static_cast<float>(size));
    data.node_offsets.push_back(first + size);
    data.edge_offsets.push_back(first + size);
  }
  for (float& value : x) value = 500 + 50 * value;  // Unusable unless it is standardised.
  data.node_columns = {Column::of_numbers("x", Role::kFeature, 1, x),
                       Column::of_codes("colour", Role::kFeature, {"blue", "green", "red"}, colours)};
  data.edge_columns = {Column::of_numbers("length", Role::kFeature, 1, lengths)};
  (level == Level::kNode ? data.node_columns : data.graph_columns).push_back(label_of(signals, answer));
  return data;
}

Dataset two_cliques(bool for_links) {
  constexpr int32_t kSize = 8;
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  std::vector<std::string> relations;
  std::vector<std::string> labels;
  for (int32_t from = 0; from < 2 * kSize; ++from) {
    for (int32_t to = from + 1; to / kSize == from / kSize; ++to) {
      if ((from + 2 * to) % 5 == 0) continue;
      src.push_back(from);
      dst.push_back(to);
      relations.emplace_back(to % 2 == 0 ? "even" : "odd");
      labels.emplace_back(to - from > 2 ? "yes" : "no");
    }
  }
  Dataset data = Dataset::of_edges(int64_t{2} * kSize, src, dst);
  data.edge_columns.push_back(Column::of_text("relation", Role::kType, relations));
  if (!for_links) data.edge_columns.push_back(Column::of_text("long", Role::kLabel, labels));
  return data;
}

RunResult train_small(const Dataset& data, const Options& settings, const std::string& folder,
                      RunFolder::Mode mode, int64_t stop_at_step) {
  Options all =
      overlay({{"dim", "8"}, {"layers", "1"}, {"heads", "2"}, {"lr", "0.02"}, {"epochs", "4"}}, settings);
  std::optional<RunFolder> run_folder;
  if (!folder.empty() && run_folder.emplace(folder, mode, ignore_note).has_checkpoint())
    all = run_folder->resumed_options(GraphOptions::table(), all);
  const auto task = make_graph_task(*make_cpu_backend(1), data, all, ignore_note);
  int64_t step = 0;
  return train(*task, {.folder = run_folder ? &*run_folder : nullptr,
                       .stop_requested = [&] { return step == stop_at_step; },
                       .on_progress = [&](const RunState& state, int64_t) { step = state.step; }});
}

}  // namespace napgnn::test
