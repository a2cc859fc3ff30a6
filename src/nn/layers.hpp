#pragma once

#include "core/random.hpp"
#include "nn/batch.hpp"
#include "nn/parameters.hpp"
#include "ops/dense.hpp"
#include "ops/row_chain.hpp"

namespace napgnn {

/// Gives each place in a forward pass its own dropout key. By default it drops nothing, for evaluation.
class DropoutSource {
 public:
  DropoutSource() = default;
  /// `row_names` is as in Dropout, and must outlive the backward pass.
  DropoutSource(float rate, uint64_t seed, int64_t step, const int32_t* row_names = nullptr)
      : rate_(rate), keys_(seed, Stream::kDropout, step), row_names_(row_names) {}

  Dropout next() { return {rate_, keys_.word(), row_names_}; }

 private:
  float rate_ = 0;
  Random keys_{0};
  const int32_t* row_names_ = nullptr;
};

/// NAME.weight [out, in] and NAME.bias [out].
class Linear {
 public:
  Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out,
         Section section = Section::kBody)
      : weight_(parameters.matrix(name + ".weight", out, in, in, section)),
        bias_(parameters.vector(name + ".bias", out, in, section)) {}
  struct StartingBias {
    float value;
  };
  Linear(Parameters& parameters, const std::string& name, int64_t in, int64_t out, StartingBias bias)
      : weight_(parameters.matrix(name + ".weight", out, in, in)),
        bias_(parameters.constant(name + ".bias", out, bias.value)) {}

  Tensor operator()(const Tensor& x) const { return linear(x, weight_, bias_); }
  /// This layer and then `steps`, for chain_rows().
  DenseStage then(RowSteps steps) const { return {weight_, bias_, std::move(steps)}; }

 private:
  Tensor weight_, bias_;
};

/// NAME.weight and NAME.bias, [width] each.
class LayerNorm {
 public:
  /// Leaves out the normalisation, and takes only the later steps.
  LayerNorm() = default;
  LayerNorm(Parameters& parameters, const std::string& name, int64_t width, float epsilon = 1e-5F)
      : gain_(parameters.constant(name + ".weight", width, 1)),
        bias_(parameters.constant(name + ".bias", width, 0)),
        epsilon_(epsilon) {}

  /// The normalisation, and then the later steps of `steps`.
  RowSteps then(RowSteps steps) const;
  Tensor operator()(const Tensor& x, RowSteps steps = {}) const {
    return transform_rows(x, then(std::move(steps)));
  }

 private:
  Tensor gain_, bias_;
  float epsilon_ = 0;
};

/// As PyTorch's: NAME.weight, NAME.bias, NAME.running_mean and NAME.running_var. While a Tape is open it uses
/// the batch's own moments.
class BatchNorm {
 public:
  BatchNorm(Parameters& parameters, const std::string& name, int64_t width)
      : gain_(parameters.constant(name + ".weight", width, 1)),
        bias_(parameters.constant(name + ".bias", width, 0)),
        mean_(parameters.statistic(name + ".running_mean", width, 0)),
        variance_(parameters.statistic(name + ".running_var", width, 1)) {}

  Tensor operator()(const Tensor& x) const;

 private:
  Tensor gain_, bias_, mean_, variance_;
};

/// A linear layer over the numbers and the one-hot categories: NAME.weight [out, numbers] and NAME.bias [out]
/// if there are numbers, and NAME.table [categories, out] if there are categories.
class InputLinear {
 public:
  InputLinear(Parameters& parameters, const std::string& name, InputWidths widths, int64_t out,
              Section section);

  /// Absent if there are no inputs.
  Tensor operator()(const Inputs& inputs) const;

 private:
  Tensor weight_, bias_, table_;
};

}  // namespace napgnn
