#pragma once

#include "models/graph/graph_model.hpp"
#include "tasks/graph/parts.hpp"

namespace napgnn {

/// The model that a run starts from.
struct EarlierModel {
  const GraphModel& model;
  SeenRows seen;
};

/// The choices about the data that depend on a run's own options, such as its seed.
struct RunPlan {
  Dataset data;  ///< In the order of its ids, with its edges prepared. With --time, the training part's.
  GraphOptions options;
  Parts parts;
  Encoding encoding;
  SeenRows seen;                  ///< With this run's own.
  std::vector<Section> outdated;  ///< Of the earlier model.
  PlanTable table;
  /// With --time, the graphs of the later parts. Their `parts` count the rows of these.
  std::array<std::optional<Dataset>, 3> later;
};

/// `data` has had apply_plan(). Options that `given` leaves out follow it. `earlier` may be null.
RunPlan plan_run(const Backend& backend, Dataset data, const Options& given, const EarlierModel* earlier);

}  // namespace napgnn
