#pragma once

#include <filesystem>

#include "report/page.hpp"
#include "sweep/summary.hpp"

namespace napgnn {

Table ranking_table(const Grid& grid, const Summary& summary);
Table comparison_table(const Summary& summary);
Table baseline_table(const Summary& summary);

/// A row a run.
std::string results_csv(const Grid& grid, const std::string& dataset, const std::vector<RunRecord>& records);

/// One page that loads nothing and runs no script.
std::string report_html(const Grid& grid, const std::string& dataset, const Summary& summary);

/// Writes results.csv and report.html. The summary points into `records`.
Summary write_report(const std::filesystem::path& folder, const Grid& grid, const std::string& dataset,
                     const std::vector<RunRecord>& records);

}  // namespace napgnn
