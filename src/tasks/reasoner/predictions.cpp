#include "tasks/reasoner/predictions.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/csv.hpp"
#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "models/reasoner/reasoner_file.hpp"
#include "models/reasoner/verdict.hpp"
#include "tasks/graph/model_data.hpp"
#include "tasks/reasoner/steps_page.hpp"

namespace napgnn {
namespace {

constexpr const char* kTruePrefix = "true_";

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

  std::string name(int64_t node) const { return out_.field(id_at(data_.node_ids, node)); }

 private:
  const Dataset& data_;
  const Sample& sample_;
  const TableOutput& out_;
};

/// A row whose cells are all to be ignored is left out.
Json write_outputs(const reasoning::SteppedRun& run, const reasoning::Answer& answer, bool has_truth,
                   const CellText& text, TableOutput& out) {
  const std::vector<Probe>& probes = run.probes();
  const reasoning::Answer& truth = run.sample().values;
  std::vector<size_t> outputs;
  for (size_t i = 0; i < probes.size(); ++i) {
    if (probes[i].stage == Stage::kOutput) outputs.push_back(i);
  }
  const Location location = probes[outputs.front()].location;
  const auto line = [&](const std::string& node, const std::string& other, const auto& field_of) {
    std::string row = location == Location::kGraph  ? ""
                      : location == Location::kNode ? node + ","
                                                    : node + "," + other + ",";
    for (const size_t i : outputs) row += field_of(i, false) + ",";
    for (const size_t i : outputs) row += has_truth ? field_of(i, true) + "," : "";
    row.back() = '\n';
    out << row;
  };
  line("node", "other",
       [&](size_t i, bool is_truth) { return (is_truth ? kTruePrefix : "") + probes[i].name; });
  int64_t rows = 0;
  int64_t exact = 0;
  text.for_each(location, [&](int64_t cell, const std::string& node, const std::string& other) {
    const size_t first = outputs.front();
    if (probes[first].type == ProbeType::kMask && truth[first][cell] == kIgnored) return;
    line(node, other, [&](size_t i, bool is_truth) {
      return text.value(probes[i], (is_truth ? truth : answer)[i], cell);
    });
    ++rows;
    exact += std::all_of(outputs.begin(), outputs.end(), [&](size_t i) {
      if (probes[i].type == ProbeType::kMaskOne) return (answer[i][0] == cell) == (truth[i][0] == cell);
      return std::nearbyint(answer[i][cell]) == truth[i][cell];
    });
  });
  return has_truth ? Json{{"rows", rows}, {"exact_rows", exact}} : Json{{"rows", rows}};
}

void check_one_table(const reasoning::Signature& algorithm) {
  const Probe& first = *std::ranges::find(algorithm.probes, Stage::kOutput, &Probe::stage);
  for (const Probe& probe : algorithm.probes) {
    if (probe.stage == Stage::kOutput && probe.location != first.location) {
      fail_usage(algorithm.name, " has outputs of both ", name_of(first.location), "s and ",
                 name_of(probe.location), "s, which one table cannot hold; Reasoner.start() gives them all");
    }
  }
}

/// Rows of `step,hint,node,other,value`.
class HintTable {
 public:
  /// With `changes_only`, a cell that is as it was in the step before gets no row.
  HintTable(TableOutput& out, const CellText& text, bool changes_only)
      : out_(out), text_(text), changes_only_(changes_only) {
    out << "step,hint,node,other,value\n";
  }

  void add(const reasoning::SteppedRun& run) {
    reasoning::Answer cells = run.hints();
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].empty()) continue;
      const Probe& probe = run.probes()[i];
      const std::string start = concat(run.steps(), ",", probe.name, ",");
      const auto write = [&](int64_t cell, const std::string& node, const std::string& other) {
        out_ << start << join({node, other, text_.value(probe, cells[i], cell)}, ",") << "\n";
      };
      if (!changes_only_ || before_.empty()) text_.for_each(probe.location, write);
      for (int64_t node = 0; changes_only_ && !before_.empty() && node < std::ssize(cells[i]); ++node) {
        if (cells[i][node] != before_[i][node]) write(node, text_.name(node), "");
      }
    }
    before_ = std::move(cells);
  }

 private:
  TableOutput& out_;
  const CellText& text_;
  bool changes_only_;
  reasoning::Answer before_;
};

void keep_ids_as_text(const std::vector<Probe>& probes, TableOutput& file) {
  for (const char* name : {"node", "other", "value"}) file.mark_as_text(name);
  for (const Probe& probe : probes) {
    if (!is_pointer(probe)) continue;
    file.mark_as_text(probe.name);
    file.mark_as_text(kTruePrefix + probe.name);
  }
}

Json verdict_fields(const Verdict& verdict) {
  Json fields = {{"verdict", verdict.text}, {"valid", verdict.valid}, {"correct", verdict.correct}};
  for (const auto& [name, value] : verdict.figures)
    fields[name] = name.ends_with("cost") ? Json(value) : Json(std::llround(value));
  return fields;
}

}  // namespace

Json predict_with_reasoner(ModelRequest request, OutputFiles& files) {
  const std::unique_ptr<reasoning::Model> model = load_reasoner(request.backend, request.model);
  const reasoning::Config& config = model->config();
  const Dataset data = planned_data(std::move(request.data), DataUse::kRead, request.notify);
  TableOutput& out = *files.open("out");
  TableOutput* const hints_file = files.open("hints_out");
  TableOutput* const page_file = files.open("page");
  const Options& options = request.options;
  const size_t index = model->choose_algorithm(value_of(options, "algorithm"));
  const reasoning::Signature& algorithm = model->algorithms()[index];
  check_one_table(algorithm);
  if (hints_file != nullptr && config.hints == "none" && !config.kind().is_discrete())
    fail_usage("--hints-out does not apply: the model was trained with no hints");
  GraphProblem given = problem_on_graph(
      algorithm, config, data,
      options.contains("source") ? std::optional(node_named(data, options.at("source"))) : std::nullopt,
      request.notify);
  const std::unique_ptr<reasoning::SteppedRun> run = model->start(index, std::move(given.problem));

  const CellText text(data, run->sample(), out);
  for (TableOutput* file : {&out, hints_file}) {
    if (file != nullptr && !are_integers(data.node_ids)) keep_ids_as_text(run->probes(), *file);
  }
  std::optional<HintTable> hints;
  if (hints_file != nullptr) hints.emplace(*hints_file, text, config.kind().is_discrete());
  std::optional<StepsPage> page;
  if (page_file != nullptr) page.emplace(data, *run, given.judged ? given.judged->source : -1);

  const int64_t limit = run->step_limit(plain_integer(value_of(options, "max_steps")));
  const std::function<std::string()> status = [&] {
    return concat("step ", run->steps(), " of at most ", limit);
  };
  bool goes_on = true;
  run->finish(limit, [&] {
    if (hints) hints->add(*run);
    if (page) page->add_step();
    return goes_on = !request.progress || request.progress(run->steps(), limit, status);
  });
  if (!goes_on) return nullptr;

  const reasoning::Answer answer = run->outputs();
  Json results = {{"algorithm", algorithm.name}};
  std::optional<Verdict> verdict;
  if (given.judged) {
    verdict = judge(algorithm.name, *given.judged, run->probes(), run->sample(), answer);
    results.update(verdict_fields(*verdict));
    if (!verdict->correct) request.notify("the model's answer is " + verdict->text);
  }
  if (page) *page_file << page->html(algorithm.name, verdict);
  results.update(write_outputs(*run, answer, verdict.has_value(), text, out));
  results.update({{"mode", config.sparse ? "sparse" : "dense"},
                  {"steps", run->steps()},
                  {"stopped", run->settled() ? "settled" : "max_steps"}});
  return results;
}

}  // namespace napgnn
