#pragma once

#include "models/reasoner/graph_sample.hpp"
#include "napgnn/reasoner.hpp"

namespace napgnn {

/// Judges an answer as a whole. `truth` has the true outputs, at the same places.
Verdict judge(const std::string& algorithm, const Judged& on, const std::vector<Probe>& probes,
              const Sample& truth, const reasoning::Answer& answer);

}  // namespace napgnn
