#pragma once

// What training is like for every family of reasoners. Each family has a file of its own.

#include "reasoning/model.hpp"
#include "tasks/reasoner/data.hpp"
#include "tasks/reasoner/score.hpp"

namespace napgnn {

struct ReasonerFamily {
  /// Before the options that were given are laid over them. `asked` has those.
  ReasonerOptions (*defaults)(const ReasoningSource& source, const ReasonerOptions& asked);
  /// The options that it does not use. They are refused, and left out of its config.
  std::vector<std::string> unused;
  /// `init` is as in TaskRequest.
  std::unique_ptr<Task> (*make)(Backend&, const ReasoningSource&, ReasonerOptions, const TensorFile* init);
};

const ReasonerFamily& hinted_family();
const ReasonerFamily& witness_family();
const ReasonerFamily& discrete_family();
const ReasonerFamily& family_of(const ReasonerOptions& options);

/// With several algorithms, they take the steps in turn.
class ReasoningTask : public Task {
 public:
  ReasoningTask(const ReasoningSource& source, ReasonerOptions options)
      : options_(std::move(options)), data_(source.for_training(options_)), on_file_(source.is_file()) {}

  const TrainOptions& options() const override { return options_; }
  Config config() const override;
  const Parameters& parameters() const override { return model().parameters(); }
  int64_t steps_per_epoch() const override { return options_.val_every; }

  std::string metric_name() const override { return metric_of(data_); }
  bool higher_is_better() const override { return metric_name() != "mse"; }
  std::optional<double> score(Part part) override;

  uint64_t fingerprint() const override;
  std::map<std::string, std::string> describe_model() const override;
  Json details() override;

 protected:
  virtual const reasoning::Model& model() const = 0;

  std::vector<reasoning::Signature> signatures() const;
  size_t algorithm_of(int64_t step) const { return step % data_.size(); }
  /// How many steps that algorithm has had before.
  int64_t turn_of(int64_t step) const { return step / std::ssize(data_); }

  ReasonerOptions options_;
  AlgorithmList data_;

 private:
  bool on_file_;
  std::vector<AlgorithmScore> tests_;
};

}  // namespace napgnn
