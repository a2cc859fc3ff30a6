#include "train/run_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/page.hpp"

namespace napgnn {
namespace {

constexpr size_t kMostLines = 7;

std::string curve_html(const char* name, const std::string& title, const RunState& state,
                       double EpochRecord::*member) {
  LineChart chart = {title, "epoch", {}, {{name}}};
  for (const EpochRecord& epoch : state.epochs) {
    chart.x_names.push_back(std::to_string(chart.x_names.size() + 1));
    chart.lines[0].values.push_back(epoch.*member);
  }
  const bool is_empty =
      std::ranges::all_of(chart.lines[0].values, [](double value) { return std::isnan(value); });
  return is_empty ? "" : figure_html(name, line_figure(chart));
}

std::string confusion_html(const Json& metrics) {
  constexpr size_t kMostClasses = 20;
  if (!metrics.contains("confusion_matrix") || metrics["classes"].size() > kMostClasses) return "";
  HeatMaps maps = {"Confusion matrix", "predicted", "true", metrics["classes"], metrics["classes"], {{}}};
  maps.counts = true;
  for (const Json& row : metrics["confusion_matrix"])
    maps.panels[0].values.insert(maps.panels[0].values.end(), row.begin(), row.end());
  return figure_html("confusion", heat_figure(maps));
}

/// `ranked` descends.
SquareChart::Line precision_line(const std::string& name, const Ranked& ranked) {
  constexpr double kLeastStep = 0.004;
  const auto positives = static_cast<double>(std::ranges::count(ranked, true, &Ranked::value_type::second));
  SquareChart::Line line = {name};
  double found = 0;
  for (size_t i = 0; i < ranked.size() && found < positives; ++i) {
    found += ranked[i].second ? 1 : 0;
    if (found == 0 || (i + 1 < ranked.size() && ranked[i + 1].first == ranked[i].first && found < positives))
      continue;
    size_t last = i;  // Tied rows pass a threshold together.
    while (last + 1 < ranked.size() && ranked[last + 1].first == ranked[i].first) ++last;
    const std::pair point(found / positives, found / static_cast<double>(last + 1));
    if (line.points.empty() || found == positives ||
        std::hypot(point.first - line.points.back().first, point.second - line.points.back().second) >
            kLeastStep)
      line.points.push_back(point);
  }
  return line;
}

/// Each claim is a probability, beside whether it came true.
SquareChart::Line calibration_line(const Ranked& claims) {
  constexpr size_t kBins = 10;
  constexpr double kFewestRows = 5;
  struct Bin {
    double rows = 0, claimed = 0, came_true = 0;
  };
  std::array<Bin, kBins> bins;
  for (const auto& [probability, truth] : claims) {
    Bin& bin = bins.at(std::min(kBins - 1, static_cast<size_t>(probability * kBins)));
    bin = {bin.rows + 1, bin.claimed + probability, bin.came_true + (truth ? 1 : 0)};
  }
  SquareChart::Line line = {"model"};
  for (const Bin& bin : bins) {
    if (bin.rows >= kFewestRows) line.points.emplace_back(bin.claimed / bin.rows, bin.came_true / bin.rows);
  }
  return line;
}

}  // namespace

std::string classification_sections(const Outcomes& outcomes, const Encoding& encoding,
                                    const std::string& part) {
  if (outcomes.answer == Answer::kNumbers) return "";
  std::vector<Ranked> columns = ranked_columns(outcomes);
  const bool has_logits = outcomes.answer == Answer::kLabels || outcomes.width == 2;
  SquareChart precision = {"Precision against recall", "recall", "precision"};
  Ranked claims;
  for (size_t c = 0; c < columns.size(); ++c) {
    for (const auto& [score, truth] : columns[c])
      claims.emplace_back(has_logits ? 1 / (1 + std::exp(-score)) : std::exp(score), truth);
    if (c >= kMostLines) continue;
    std::ranges::sort(columns[c], std::greater());
    precision.lines.push_back(
        precision_line(outcomes.answer == Answer::kLabels
                           ? concat("label ", c)
                           : encoding.label.categories[outcomes.width == 2 ? outcomes.positive : c],
                       columns[c]));
  }
  return section_html("Errors", concat("On the ", outcomes.rows(), " rows of the ", part, " part",
                                       columns.size() > kMostLines
                                           ? concat(", with curves for the first ", kMostLines, " classes")
                                           : "",
                                       ". Probabilities that can be believed lie near the diagonal.")) +
         confusion_html(all_metrics(outcomes, encoding)) +
         figure_html("precision", square_figure(precision)) +
         figure_html("calibration", square_figure({"Calibration",
                                                   "predicted probability",
                                                   "share that came true",
                                                   {calibration_line(claims)},
                                                   true}));
}

std::string run_report(Task& task, const RunResult& result, const std::string& dataset) {
  const RunState& state = result.state;
  Table scores = {{"part", result.scores.metric}};
  for (const Part part : kParts) {
    if (const std::optional<double>& score = result.scores.of[part])
      scores.push_back({kPartNames[part], fixed_text(*score, 4)});
  }
  Table options = {{"option", "value"}};
  for (const auto& [name, value] : task.config().values) options.push_back({name, value});
  return page_html("A run on " + dataset_title(dataset),
                   table_html(scores) +
                       section_html("Learning curves", concat("The model is that of epoch ", state.best_epoch,
                                                              " of ", state.epochs.size(), ".")) +
                       curve_html("loss", "training loss", state, &EpochRecord::loss) +
                       curve_html("val", "val " + result.scores.metric, state, &EpochRecord::val) +
                       task.report_sections(std::ssize(state.epochs) / 2) + section_html("Options", "") +
                       table_html(options));
}

}  // namespace napgnn
