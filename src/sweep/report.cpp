#include "sweep/report.hpp"

#include <algorithm>

#include "core/atomic_file.hpp"
#include "core/csv.hpp"
#include "core/fail.hpp"
#include "core/names.hpp"

namespace napgnn {
namespace {

constexpr double kMebibyte = 1 << 20;

/// Three significant digits of a number that would crowd an axis.
std::string short_name(const std::string& value) {
  char* end = nullptr;
  const double number = std::strtod(value.c_str(), &end);
  if (*end != 0 || value.size() <= 6) return value;
  std::ostringstream text;
  text.precision(1);
  text << std::scientific << number;
  return text.str();
}

/// The option called `name` if it varies, and otherwise the first that does and is not `taken`.
Axis heat_axis(const Grid& grid, const std::string& name, const std::string& taken) {
  const std::vector<Axis>& axes = grid.axes();
  auto found = std::find_if(axes.begin(), axes.end(), [&](const Axis& axis) { return axis.name == name; });
  if (found == axes.end() || name == taken)
    found = std::find_if(axes.begin(), axes.end(), [&](const Axis& axis) { return axis.name != taken; });
  return found == axes.end() ? Axis{"", {""}} : *found;
}

HeatMaps heat_maps(const Grid& grid, const Summary& summary, Part part) {
  const Axis x = heat_axis(grid, "lr", "");
  const Axis y = heat_axis(grid, "dim", x.name);
  HeatMaps maps = {concat(kPartNames[part], " ", summary.metric), x.name, y.name};
  maps.higher_is_better = summary.higher_is_better;
  std::transform(x.values.begin(), x.values.end(), std::back_inserter(maps.x_names), short_name);
  std::transform(y.values.begin(), y.values.end(), std::back_inserter(maps.y_names), short_name);
  for (const Standing& standing : summary.ranking) {
    std::vector<double> shown(x.values.size() * y.values.size(), NAN);
    std::vector<double> best_val = shown;
    for (int64_t cell = 0; cell < grid.num_cells(); ++cell) {
      Options settings = grid.cell_options(cell);
      const auto place_on = [&](const Axis& axis) {
        return std::find(axis.values.begin(), axis.values.end(), settings[axis.name]) - axis.values.begin();
      };
      const size_t place = place_on(y) * x.values.size() + place_on(x);
      const double val = standing.cells[cell].means[kVal] * (summary.higher_is_better ? 1 : -1);
      if (!std::isnan(best_val[place]) && !(val > best_val[place])) continue;
      best_val[place] = val;
      shown[place] = standing.cells[cell].means[part];
    }
    maps.panels.push_back({standing.name, shown});
  }
  return maps;
}

double value_at(const std::vector<double>& values, size_t i) { return i < values.size() ? values[i] : NAN; }

LineChart curves(const Summary& summary, const std::string& title, std::vector<double> RunRecord::*member) {
  LineChart chart = {title, "epoch"};
  for (const Standing& standing : summary.ranking) {
    size_t epochs = 0;
    for (const RunRecord* record : standing.chosen) epochs = std::max(epochs, (record->*member).size());
    Series& line = chart.lines.emplace_back(Series{standing.name});
    for (size_t i = 0; i < epochs; ++i) {
      std::vector<double> values;
      values.reserve(standing.chosen.size());
      for (const RunRecord* record : standing.chosen) values.push_back(value_at(record->*member, i));
      line.values.push_back(estimate(values).mean);
      std::erase_if(values, [](double value) { return std::isnan(value); });
      line.band.emplace_back(values.empty() ? NAN : std::ranges::min(values),
                             values.empty() ? NAN : std::ranges::max(values));
    }
    while (chart.x_names.size() < epochs) chart.x_names.push_back(std::to_string(chart.x_names.size() + 1));
  }
  return chart;
}

LineChart breakdown_chart(const Summary& summary) {
  LineChart chart;
  for (const Standing& standing : summary.ranking) {
    for (const RunRecord* record : standing.chosen) {
      if (record->breakdown.groups.size() <= chart.x_names.size()) continue;
      chart = {concat(summary.metric, " by ", record->breakdown.by), record->breakdown.by,
               record->breakdown.groups};
    }
  }
  for (size_t i = 0; i < chart.x_names.size(); ++i) {
    const double count = summary.ranking[0].mean_of(
        [&](const RunRecord& record) { return value_at(record.breakdown.counts, i); });
    chart.x_notes.push_back(std::isnan(count) ? "" : concat("(", fixed_text(count, 0), ")"));
  }
  for (const Standing& standing : summary.ranking) {
    Series& line = chart.lines.emplace_back(Series{standing.name});
    for (size_t i = 0; i < chart.x_names.size(); ++i) {
      line.values.push_back(
          standing.mean_of([&](const RunRecord& record) { return value_at(record.breakdown.scores, i); }));
    }
  }
  return chart;
}

std::vector<Mark> marks(const Summary& summary, const std::function<double(const Standing&)>& value) {
  std::vector<Mark> all;
  all.reserve(summary.ranking.size());
  for (const Standing& standing : summary.ranking) all.push_back({standing.name, value(standing)});
  return all;
}

std::string ranking_html(const Grid& grid, const Summary& summary) {
  std::vector<Mark> scores = marks(summary, [](const Standing& one) { return one.score.mean; });
  for (size_t i = 0; i < scores.size(); ++i) scores[i].margin = summary.ranking[i].score.margin;
  std::string html =
      section_html("Ranking", concat("Each ", grid.contenders().name,
                                     " has the settings that validated best. Intervals are ",
                                     "95%, by Student's t over the ", summary.unit, "s. ",
                                     summary.higher_is_better ? "Higher" : "Lower", " is better.")) +
      table_html(ranking_table(grid, summary)) +
      figure_html("ranking",
                  mark_figure(concat(kPartNames[summary.part], " ", summary.metric), scores, false, 4));
  if (!summary.baselines.empty()) html += table_html(baseline_table(summary));
  if (summary.comparisons.empty()) return html;
  if (!summary.graph_verdict.empty()) html += section_html("Does the graph help?", summary.graph_verdict);
  return html +
         section_html("Paired differences",
                      concat("Paired by ", summary.unit,
                             ". The p-values are those of paired t-tests, adjusted by Holm's ",
                             "method for all the pairs here; below ", kSignificance,
                             " a difference counts as clear. The intervals are not adjusted.")) +
         table_html(comparison_table(summary));
}

std::string grid_html(const Grid& grid, const Summary& summary) {
  if (grid.num_cells() == 1) return "";
  const auto shares = marks(summary, [](const Standing& one) { return 100 * one.near_best; });
  return section_html(
             "Across the grid",
             concat(
                 "Each cell is a mean over the runs that did not diverge, and a dash if all did. Where more ",
                 "options vary, it shows those that validated best. A cell is near the best if none of its ",
                 "runs diverged and it validates within ", 100 * kNearBest, "% of the best cell here.")) +
         figure_html("heat-val", heat_figure(heat_maps(grid, summary, kVal))) +
         figure_html("heat-train", heat_figure(heat_maps(grid, summary, kTrain))) +
         figure_html("near-best", mark_figure("Share of the grid near the best, %", shares, true, 0));
}

std::string chosen_runs_html(const Summary& summary) {
  std::string html =
      section_html(
          "Learning curves",
          "Means over the chosen runs that reached each epoch. A band spans the least to the greatest.") +
      figure_html("loss", line_figure(curves(summary, "training loss", &RunRecord::losses))) +
      figure_html("val", line_figure(curves(summary, "val " + summary.metric, &RunRecord::vals)));
  if (const LineChart chart = breakdown_chart(summary); !chart.x_names.empty()) {
    html += section_html("By " + chart.x_label,
                         "Means over the chosen runs, on held-out data. Under each group is its mean number "
                         "of rows; a small one is noisy.") +
            figure_html("groups", line_figure(chart));
  }
  const auto cost = [&](const char* name, const char* title, double RunRecord::*member, double unit) {
    const auto mean = [&](const Standing& one) {
      return one.mean_of([&](const RunRecord& record) { return record.*member / unit; });
    };
    return figure_html(name, mark_figure(title, marks(summary, mean), true, 2));
  };
  return html +
         section_html("Time and memory", "Means over the chosen runs. Runs side by side slow one another.") +
         cost("time", "Median training step, ms", &RunRecord::step_ms, 1) +
         cost("memory", "Memory for tensors and graphs, MiB", &RunRecord::memory_bytes, kMebibyte);
}

}  // namespace

Table ranking_table(const Grid& grid, const Summary& summary) {
  Table table = {{grid.contenders().name, concat(kPartNames[summary.part], " ", summary.metric),
                  summary.unit + "s", "val", "parameters", "diverged"}};
  if (grid.num_cells() > 1)
    table[0].insert(table[0].end(), {"grid train", "grid val", "near best", "chosen"});
  for (const Standing& one : summary.ranking) {
    const double parameters = one.mean_of([](const RunRecord& record) { return record.parameters; });
    table.push_back({one.name, interval_text(one.score), std::to_string(one.score.count),
                     fixed_text(one.val, 4), fixed_text(parameters, 0), std::to_string(one.diverged),
                     fixed_text(one.grid_means[kTrain], 4), fixed_text(one.grid_means[kVal], 4),
                     fixed_text(100 * one.near_best, 0) + "%", one.settings});
    table.back().resize(table[0].size());
  }
  return table;
}

Table baseline_table(const Summary& summary) {
  Table table = {{"heuristic", "test " + summary.metric}};
  for (const auto& [name, score] : summary.baselines) table.push_back({name, fixed_text(score, 4)});
  return table;
}

Table comparison_table(const Summary& summary) {
  Table table = {{"pair", "difference", "adjusted p", "verdict"}};
  for (const Comparison& pair : summary.comparisons) {
    table.push_back({concat(pair.first, " - ", pair.second), interval_text(pair.difference),
                     pair.adjusted_p < 1e-4 ? "<0.0001" : fixed_text(pair.adjusted_p, 4), pair.verdict});
  }
  return table;
}

std::string results_csv(const Grid& grid, const std::string& dataset, const std::vector<RunRecord>& records) {
  const std::vector<std::string> leading = {"aggregator", "dim", "lr", "seed"};
  std::vector<std::string> others;
  for (const auto& list : grid.lists()) {
    const bool applies = records.at(0).options.contains(list.first);
    if (applies && std::find(leading.begin(), leading.end(), list.first) == leading.end())
      others.push_back(list.first);
  }
  std::string csv = concat(join(leading, ","), ",train,val,test,", join(others, ","),
                           ",metric,status,parameters,best_epoch,dataset,step_ms,seconds,memory_mib\n");
  for (const RunRecord& record : records) {
    std::vector<std::string> fields;
    const auto add_options = [&](const std::vector<std::string>& names) {
      for (const std::string& name : names)
        fields.push_back(record.options.contains(name) ? csv_text(record.options.at(name)) : "");
    };
    add_options(leading);
    for (const double score : record.scores) fields.push_back(csv_number(score));
    add_options(others);
    fields.insert(fields.end(),
                  {csv_text(record.metric), record.diverged() ? "diverged" : "finished",
                   std::to_string(record.parameters), std::to_string(record.best_epoch), csv_text(dataset)});
    for (const double cost : {record.step_ms, record.seconds, record.memory_bytes / kMebibyte})
      fields.push_back(csv_number(static_cast<float>(cost)));
    csv.append(join(fields, ",")).append("\n");
  }
  return csv;
}

std::string report_html(const Grid& grid, const std::string& dataset, const Summary& summary) {
  Table options = {{"option", "values"}};
  for (const auto& [name, list] : overlay(summary.ranking[0].chosen[0]->options, grid.lists()))
    options.push_back({name, list});
  return page_html(
      concat(join(grid.contenders().values), " on ", dataset_title(dataset)),
      concat("<p>", grid.num_runs(), " runs.</p>", ranking_html(grid, summary), grid_html(grid, summary),
             chosen_runs_html(summary),
             section_html("Options", "Those that were not given are as the first of the ranking had them."),
             table_html(options)));
}

Summary write_report(const std::filesystem::path& folder, const Grid& grid, const std::string& dataset,
                     const std::vector<RunRecord>& records) {
  write_file(folder / "results.csv", results_csv(grid, dataset, records));
  Summary summary = summarize(grid, records);
  write_file(folder / "report.html", report_html(grid, dataset, summary));
  return summary;
}

}  // namespace napgnn
