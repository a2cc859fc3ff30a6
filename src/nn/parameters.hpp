#pragma once

#include <string>
#include <vector>

#include "ops/tensor.hpp"

namespace napgnn {

/// Where in a model a parameter is, and so which change to the data makes its trained value useless.
enum class Section {
  kInput,      ///< Reads the nodes' inputs. In a reasoner, every encoder.
  kEdgeInput,  ///< Reads the edges' inputs. Each block has its own.
  kBody,
  kHead,  ///< Gives the outputs. In a reasoner, every decoder.
};

struct Parameter {
  std::string name;
  Tensor value;
  bool is_vector = false;  ///< Held as [1, n], and stored in files as [n].
  Section section = Section::kBody;
  bool decays = true;
  /// If above 0, it is a running statistic. A step hands in what it saw in place of a gradient, and the
  /// optimiser then moves it this share of the way there. So it changes only between steps, and ranks agree
  /// on it.
  float momentum = 0;
};

/// A model's trainable tensors, in the order they were made. Each draws its start from the seed and its own
/// name, so two models with one seed start alike in the parts that they share.
class Parameters {
 public:
  Parameters(Backend& backend, uint64_t seed, float init_scale = 0)
      : backend_(backend.shared_from_this()), seed_(seed), init_scale_(init_scale) {}

  /// Uniform within 1 / sqrt(fan_in), as PyTorch starts a Linear. With an `init_scale`, as BERT starts: a
  /// matrix is normal with that deviation, cut at twice it, and a vector is 0.
  Tensor matrix(const std::string& name, int64_t rows, int64_t cols, int64_t fan_in,
                Section section = Section::kBody);
  Tensor vector(const std::string& name, int64_t size, int64_t fan_in, Section section = Section::kBody);
  Tensor constant(const std::string& name, int64_t size, float value, Section section = Section::kBody);
  Tensor statistic(const std::string& name, int64_t size, float value);
  /// Spares the one made last from weight decay.
  void spare_last() { list_.back().decays = false; }

  const std::vector<Parameter>& list() const { return list_; }
  /// The number of floats.
  int64_t count() const;
  Backend& backend() const { return *backend_; }

 private:
  Tensor drawn(const std::string& name, int64_t rows, int64_t cols, int64_t fan_in) const;
  Tensor add(const std::string& name, Tensor value, bool is_vector, Section section);

  std::shared_ptr<Backend> backend_;
  uint64_t seed_;
  float init_scale_;
  std::vector<Parameter> list_;
};

}  // namespace napgnn
