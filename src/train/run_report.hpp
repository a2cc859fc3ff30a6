#pragma once

#include "train/loop.hpp"
#include "train/metrics.hpp"

namespace napgnn {

/// The page of a finished run: its scores, its learning curves, the task's own sections, and its options.
std::string run_report(Task& task, const RunResult& result, const std::string& dataset);

/// For classes or labels: the confusion matrix, precision against recall, and calibration. `part` names the
/// rows.
std::string classification_sections(const Outcomes& outcomes, const Encoding& encoding,
                                    const std::string& part);

}  // namespace napgnn
