#pragma once

// The witness block (arXiv 2611.11937). It keeps a vector for each ordered pair of nodes, and each loop lets
// a pair ask about every third node. No channel sums over those, so none drifts with the size.

#include "ops/row_transform.hpp"
#include "reasoning/model.hpp"
#include "reasoning/sample_batch.hpp"
#include "reasoning/witness/reading.hpp"

namespace napgnn::reasoning {

/// One block for all loops and algorithms, and an embedding and read-outs for each algorithm.
class WitnessReasoner final : public Model {
 public:
  /// There is a reading for each algorithm.
  WitnessReasoner(Backend& backend, Config config, std::vector<Signature> algorithms,
                  std::vector<Reading> readings, uint64_t seed);

  const std::vector<Reading>& readings() const { return readings_; }
  /// Those that a prediction takes.
  int64_t loops_for(size_t algorithm, int64_t nodes) const;

  // The three parts of a pass. The state is [pairs, dim].
  Tensor embed(size_t algorithm, const SampleBatch& batch, std::span<const Sample> samples) const;
  Tensor loop(const Tensor& state, int64_t nodes) const;
  /// For each output, a row for each cell and a column for each of its choices.
  std::vector<Tensor> logits(size_t algorithm, const SampleBatch& batch, const Tensor& state) const;

  /// The sum over the outputs of the mean loss of their cells that count, as [1, 1]. If the samples are a
  /// part of `whole_batch`, it is their part of its loss. The loops start from `state` if there is one.
  Tensor loss(size_t algorithm, std::span<const Sample> samples, int64_t loops,
              std::span<const Sample> whole_batch = {}, Tensor state = {}) const;
  /// The state after so many loops.
  Tensor state_after(size_t algorithm, std::span<const Sample> samples, int64_t loops) const;

  std::vector<Answer> decode(size_t algorithm, const SampleBatch& batch, const Tensor& state) const;
  std::vector<Answer> predict(const Signature& data, std::span<const Sample> samples) const override;
  std::unique_ptr<SteppedRun> start(size_t algorithm, Problem problem) const override;

 private:
  struct Affine {
    Tensor weight, bias;
  };
  struct Ends {
    Affine pair_hidden, pair_out, pair_direct, node_hidden, first, second;
    std::vector<Affine> outputs;  ///< For each probe.
  };

  Affine make_affine(const std::string& name, int64_t in, int64_t out, uint64_t seed, Section section);
  Tensor read_out(const Probe& probe, const Affine& map, const SampleBatch& batch,
                  const Tensor& normed) const;

  std::vector<Reading> readings_;
  RowSteps norm_;
  Affine judge_, gate_, out_, up_, down_;
  Tensor theta_;
  std::vector<Ends> ends_;
};

/// The samples' addresses, for a SampleBatch. Throws unless they are dense, of one size, and few enough for
/// `kept_loops` states to fit in memory.
std::vector<const Sample*> checked_batch(std::span<const Sample> samples, int64_t dim, int64_t kept_loops);

}  // namespace napgnn::reasoning
