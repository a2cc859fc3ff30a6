#pragma once

#include <nlohmann/json.hpp>

#include "napgnn/reasoner.hpp"
#include "reasoning/model.hpp"

namespace napgnn {

/// A web page that plays a run on its graph. Of a large graph it shows the nodes nearest the source, and of a
/// long run fewer and fewer of the steps.
class StepsPage {
 public:
  /// `data` and `run` must outlive it. `source` is -1 if there is none.
  StepsPage(const Dataset& data, const reasoning::SteppedRun& run, int source);

  /// Call it after each step.
  void add_step();
  /// With the run's answer as the last picture.
  std::string html(const std::string& algorithm, const std::optional<Verdict>& verdict) const;

 private:
  /// From the first of the probes that have cells: a pointer for each node, a class for each, and marked
  /// edges.
  nlohmann::json picture(const reasoning::Answer& cells) const;

  const Dataset& data_;
  const reasoning::SteppedRun& run_;
  int source_;
  std::vector<int32_t> shown_;
  std::vector<int32_t> places_;  ///< Of each node among those shown, or -1.
  std::vector<std::pair<int32_t, int32_t>> edges_;
  nlohmann::json pictures_ = nlohmann::json::array();
  int64_t next_step_ = 1;
};

}  // namespace napgnn
