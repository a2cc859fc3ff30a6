#pragma once

#include <string>
#include <vector>

#include "core/probe.hpp"
#include "datasets/generators/clrs/adjacency.hpp"
#include "napgnn/trace.hpp"

namespace napgnn::clrs {

/// The Trace that fills a Sample.
class Recorder final : public Trace {
 public:
  struct Settings {
    bool every_frame = true;  ///< If not, hints keep their first frame alone, and the rest are only counted.
    int64_t expected_frames = 0;  ///< Room to reserve.
    double most_bytes = 0;        ///< A trace that outgrows this is refused.
  };

  /// With an empty `probes`, the run describes its probes there. Otherwise it must declare just those.
  Recorder(std::string where, std::vector<Probe>& probes, Settings settings);
  Recorder(std::string where, const std::vector<Probe>& probes, Settings settings);

  void start(int num_nodes) override;
  void input(std::string_view name, ProbeKind kind, Value value, std::string_view meaning) override;
  void hint(std::string_view name, ProbeKind kind, Variable variable, std::string_view meaning) override;
  void frame() override;
  void output(std::string_view name, ProbeKind kind, Value value, std::string_view meaning) override;

  /// Starts a dense sample, with the inputs `A` and `adj`.
  void start_dense(const Adjacency& graph);

  /// Starts a sparse sample on the arcs of `graph`, with the input `A` if it is weighted.
  void start_sparse(const Adjacency& graph, bool weighted);

  /// An input that is read at every frame, as a hint is, and is kept even when hints are not.
  void changing_input(std::string_view name, ProbeKind kind, Variable variable, std::string_view meaning);

  Sample finish();

 private:
  struct Watch {
    size_t probe;
    Variable variable;
    bool every_frame;
  };

  size_t declare(std::string_view name, ProbeKind kind, Stage stage, bool per_frame,
                 std::string_view meaning);
  void watch(size_t probe, Variable variable, bool every_frame);
  void append(size_t probe, Value value);

  std::string where_;
  const std::vector<Probe>& probes_;
  std::vector<Probe>* described_ = nullptr;
  Settings settings_;
  Sample sample_;
  std::vector<Watch> watches_;
  double bytes_ = 0;
};

}  // namespace napgnn::clrs
