#include "tasks/reasoner/predictions.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/csv.hpp"
#include "core/names.hpp"
#include "datasets/graph/columns.hpp"
#include "models/reasoner/graph_sample.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "reasoning/inference.hpp"
#include "tasks/graph/model_data.hpp"

namespace napgnn {
namespace {

/// Turns a sample's cells into CSV fields.
class CellText {
 public:
  CellText(const Dataset& data, const Sample& sample, const TableOutput& out)
      : data_(data), sample_(sample), out_(out) {}

  /// Calls body(cell, its node, its other node), with empty names for those that the location lacks.
  template <class Body>
  void for_each(Location location, const Body& body) const {
    const int64_t n = sample_.num_nodes;
    if (location == Location::kGraph) return body(0, "", "");
    for (int64_t i = 0; i < n; ++i) {
      if (location == Location::kNode) {
        body(i, name(i), "");
      } else if (sample_.sparse()) {
        for (int64_t e = sample_.offsets[i]; e < sample_.offsets[i + 1]; ++e)
          body(e, name(i), name(sample_.neighbors[e]));
      } else {
        for (int64_t j = 0; j < n; ++j) body(i * n + j, name(i), name(j));
      }
    }
  }

  std::string value(ProbeKind kind, const std::vector<float>& cells, int64_t cell) const {
    if (kind.type == ProbeType::kMaskOne) return static_cast<int64_t>(cells[0]) == cell ? "1" : "0";
    return is_pointer(kind) ? name(static_cast<int64_t>(cells[cell])) : csv_number(cells[cell]);
  }

 private:
  std::string name(int64_t node) const { return out_.field(node_name(data_, node)); }

  const Dataset& data_;
  const Sample& sample_;
  const TableOutput& out_;
};

/// The outputs of a graph algorithm share one location. A row whose cells are all to be ignored is left out.
Json write_outputs(const std::vector<Probe>& probes, const Sample& sample, const reasoning::Answer& answer,
                   const CellText& text, TableOutput& out) {
  std::vector<size_t> outputs;
  for (size_t i = 0; i < probes.size(); ++i) {
    if (probes[i].stage == Stage::kOutput) outputs.push_back(i);
  }
  const Location location = probes[outputs.front()].location;
  const auto line = [&](const std::string& node, const std::string& other, const auto& field_of) {
    std::string row = location == Location::kGraph  ? ""
                      : location == Location::kNode ? node + ","
                                                    : node + "," + other + ",";
    for (const size_t i : outputs) row += field_of(i) + (i == outputs.back() ? "\n" : ",");
    out << row;
  };
  line("node", "other", [&](size_t i) { return probes[i].name; });
  int64_t rows = 0;
  int64_t exact = 0;
  text.for_each(location, [&](int64_t cell, const std::string& node, const std::string& other) {
    const size_t first = outputs.front();
    if (probes[first].type == ProbeType::kMask && sample.values[first][cell] == kIgnored) return;
    line(node, other, [&](size_t i) { return text.value(probes[i], answer[i], cell); });
    ++rows;
    exact += std::all_of(outputs.begin(), outputs.end(), [&](size_t i) {
      if (probes[i].type == ProbeType::kScalar)
        return std::nearbyint(answer[i][cell]) == sample.values[i][cell];
      return text.value(probes[i], answer[i], cell) == text.value(probes[i], sample.values[i], cell);
    });
  });
  return {{"rows", rows}, {"exact_rows", exact}};
}

}  // namespace

Json predict_with_reasoner(ModelRequest request, OutputFiles& files) {
  const reasoning::Reasoner model = load_reasoner(request.backend, request.model);
  const Dataset data = planned_data(std::move(request.data), DataUse::kRead, request.notify);
  TableOutput& out = *files.open("out");
  TableOutput* const hints = files.open("hints_out");
  const Options& options = request.options;
  const std::optional<std::string> source =
      options.contains("source") ? std::optional(options.at("source")) : std::nullopt;
  const size_t algorithm = choose_algorithm(model, value_of(options, "algorithm"));
  const std::vector<Probe>& probes = model.algorithms()[algorithm].probes;
  if (model.config().hints == "none") {
    if (hints) fail_usage("--hints-out does not apply: the model was trained with no hints");
    if (!options.contains("max_steps"))
      fail_usage("the model predicts no hints that could settle: give --max-steps");
  }
  const Sample sample =
      sample_on_graph(model.algorithms()[algorithm], model.config().sparse, data, source, request.notify);
  const CellText text(data, sample, out);
  for (TableOutput* file : {&out, hints}) {
    if (file == nullptr || are_integers(data.node_ids)) continue;
    for (const char* name : {"node", "other", "value"}) file->mark_as_text(name);
    for (const Probe& probe : probes) {
      if (is_pointer(probe)) file->mark_as_text(probe.name);
    }
  }
  const auto write_hints = [&](int64_t step, const reasoning::Answer& cells) {
    for (size_t i = 0; hints && i < probes.size(); ++i) {
      if (cells[i].empty()) continue;
      const std::string start = concat(step, ",", probes[i].name, ",");
      text.for_each(probes[i].location, [&](int64_t cell, const std::string& node, const std::string& other) {
        *hints << start << join({node, other, text.value(probes[i], cells[i], cell)}, ",") << "\n";
      });
    }
  };
  if (hints) *hints << "step,hint,node,other,value\n";

  constexpr int64_t kStepsPerNode = 3;  // Those of a depth-first search.
  constexpr int64_t kMostSteps = 1000;
  const int64_t max_steps = options.contains("max_steps")
                                ? std::stoll(options.at("max_steps"))
                                : std::min(kMostSteps, kStepsPerNode * sample.num_nodes);
  reasoning::SteppedRun run(model, algorithm, sample);
  do {
    run.step();
    write_hints(run.steps(), run.hints());
  } while (!run.settled() && run.steps() < max_steps);
  Json results = write_outputs(probes, sample, run.outputs(), text, out);
  results.update({{"algorithm", model.algorithms()[algorithm].name},
                  {"mode", model.config().sparse ? "sparse" : "dense"},
                  {"steps", run.steps()},
                  {"stopped", run.settled() ? "settled" : "max_steps"}});
  return results;
}

}  // namespace napgnn
