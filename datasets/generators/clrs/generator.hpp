#pragma once

#include <string_view>
#include <vector>

#include "core/probe.hpp"
#include "datasets/generators/clrs/recipe.hpp"
#include "datasets/generators/clrs/rewrites.hpp"

namespace napgnn::clrs {

struct GeneratorOptions {
  /// Sparse samples each pick one of these. Dense batches take them in turn.
  std::vector<int> sizes = {16};
  SamplerOptions sampler;
  Rewrites rewrites;
};

/// Makes the samples of one algorithm. Its const methods may run on several threads at once.
class Generator {
 public:
  /// Throws UsageError for a size or option that the algorithm cannot take, and Error for a size whose
  /// samples will not fit in memory.
  Generator(Recipe recipe, GeneratorOptions options);

  const Recipe& recipe() const { return recipe_; }
  const GeneratorOptions& options() const { return options_; }
  const std::vector<Probe>& probes() const { return rewriter_.probes(); }

  /// About the memory that a finished sample of the largest size takes.
  double sample_bytes() const { return sample_bytes_; }

  /// Batch `step` of the endless stream that `seed` names. Each sample has draws of its own, so a batch is
  /// the same whatever came before it.
  Samples batch(uint64_t seed, int64_t step, int64_t count) const;

  /// The first `count` samples of Run(seed).
  Samples first(uint32_t seed, int64_t count) const;

  /// The samples that the reference program makes from a seed: one after another from the same draws. A dense
  /// run has the last of the sizes.
  class Run {
   public:
    Run(const Generator& generator, uint32_t seed)
        : generator_(generator), random_(seed), positions_(seed, kPositionStream) {}

    Sample next() { return generator_.draw(random_, positions_, generator_.options_.sizes.back()); }

   private:
    static constexpr uint64_t kPositionStream = UINT64_MAX;  // No batch gets that far.

    const Generator& generator_;
    Draws random_, positions_;
  };

 private:
  Sample draw(Draws& random, Draws& positions, int dense_size) const;
  Samples room_for(int64_t count) const;
  void check_size(int size);

  Recipe recipe_;
  GeneratorOptions options_;
  std::vector<Probe> recorded_;  ///< The probes before the rewrites.
  Rewriter rewriter_;
  double sample_bytes_ = 0;
};

enum class Part { kTrain, kVal, kTest };

/// A fixed set of samples: Generator(recipe, options).first(seed, samples).
struct StoredSplit {
  GeneratorOptions options;
  int64_t samples = 0;
  uint32_t seed = 0;
};

/// The benchmark's own train, val and test sets. For SALSA-CLRS, whose sets have no seeds, these follow its
/// distributions, and the test set is its largest on Erdős–Rényi graphs.
StoredSplit canonical_split(const Recipe& recipe, Part part);

/// The data of the generalist protocol (Ibarz et al. 2022) for a dense algorithm. Its training samples are
/// endless, so `samples` is 0 there.
StoredSplit generalist_split(const Recipe& recipe, Part part);

}  // namespace napgnn::clrs
