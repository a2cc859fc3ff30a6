#pragma once

#include <string>
#include <vector>

namespace napgnn {

/// A line of the table with which a run opens: what it uses, or what it leaves out and why.
struct PlanRow {
  std::string topic;
  std::string text;
  bool warns = false;  ///< It tells of a choice that may change the result.
};

using PlanTable = std::vector<PlanRow>;

}  // namespace napgnn
