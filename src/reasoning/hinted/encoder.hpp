#pragma once

#include "reasoning/config.hpp"
#include "reasoning/hinted/linear.hpp"
#include "reasoning/sample_batch.hpp"

namespace napgnn::reasoning {

/// See linear.hpp.
struct Channels {
  Tensor nodes, pairs;
};

/// The encoders of one algorithm's inputs and hints. `values` has a tensor for each probe that reads() names.
class Encoder {
 public:
  /// The names of the parameters start with `prefix`.
  Encoder(Parameters& parameters, const std::string& prefix, const std::vector<Probe>& probes,
          const Config& config, const Start& start);

  bool reads(size_t probe) const;
  Folding folding() const;
  Channels channels(const SampleBatch& batch, const std::vector<Tensor>& values) const;
  /// The pairs that a pointer or an edge mask links. Waits for the device.
  Subgraph adjacency(const SampleBatch& batch, const std::vector<Tensor>& values) const;

 private:
  struct Entry {
    size_t probe;
    ProbeKind kind;
    Location home;  ///< Where its channels are: a node pointer's are on the pairs.
    std::vector<Linear> layers;
  };

  Tensor matrix(std::initializer_list<Location> rows, Location encoded) const;

  std::vector<Entry> entries_;
  Backend* backend_;
  int64_t dim_;
};

}  // namespace napgnn::reasoning
