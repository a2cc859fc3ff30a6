#include "tasks/graph/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "core/hash.hpp"
#include "models/graph/inference.hpp"
#include "ops/slicing.hpp"

namespace napgnn {

LabelledGraphs::LabelledGraphs(Dataset data, const Encoding& encoding, const Notify& notify)
    : inputs(std::move(data), encoding, notify), width(encoding.target_width()) {
  const Label label = require_label(inputs.data());
  targets = encode_targets(source(), *label.column, label.level, encoding);
}

uint64_t LabelledGraphs::fingerprint() const {
  return random_word(inputs.fingerprint(), Hash().add(targets).value());
}

std::vector<float> LabelledGraphs::targets_within(const PartMembers& part,
                                                  std::span<const int64_t> rows) const {
  std::vector<float> chosen(rows.size() * width, NAN);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (std::binary_search(part.rows.begin(), part.rows.end(), rows[i]))
      std::copy_n(&targets[rows[i] * width], width, &chosen[i * width]);
  }
  return chosen;
}

GraphBatch GraphScorer::batch(std::span<const int64_t> graphs, bool keep) {
  std::vector<int64_t> key(graphs.begin(), graphs.end());
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  GraphBatch made = data_.inputs.batch(model_.backend(), graphs);
  if (keep) kept_.emplace(std::move(key), made);
  return made;
}

Outcomes GraphScorer::truth(const PartMembers& part) const {
  const Encoding& encoding = model_.encoding();
  const int64_t width = encoding.target_width();
  Outcomes outcomes = {.answer = encoding.answer,
                       .width = encoding.label.width(),
                       .units = encoding.label.scale,
                       .positive = encoding.positive,
                       .threshold = encoding.threshold};
  outcomes.outputs.resize(part.rows.size() * outcomes.width);
  for (const int64_t row : part.rows) {
    std::copy_n(&data_.targets[row * width], width, std::back_inserter(outcomes.targets));
  }
  return outcomes;
}

template <class Body>
void GraphScorer::for_each_batch(const PartMembers& part, bool keep, const Body& body) {
  for (int64_t first = 0; first < std::ssize(part.graphs); first += batch_size_) {
    const auto graphs =
        std::span(part.graphs).subspan(first, std::min(batch_size_, std::ssize(part.graphs) - first));
    body(model_.network().forward(batch(graphs, keep)), graphs);
  }
}

void GraphScorer::fail_not_finite() const {
  throw Diverged(concat("the model's outputs on ", data_.source(), " are not finite"));
}

DeviceTally GraphScorer::tally(const PartMembers& part, Statistic statistic) {
  const Encoding& encoding = model_.encoding();
  if (!tallied_targets_) {
    const std::vector<int64_t> rows = data_.inputs.output_rows(part.graphs);
    tallied_targets_ =
        Tensor(model_.backend(), std::ssize(rows), encoding.target_width(), data_.targets_within(part, rows));
    units_ = Tensor(model_.backend(), 1, std::ssize(encoding.label.scale), encoding.label.scale);
  }
  std::vector<Tensor> batches;
  for_each_batch(part, true,
                 [&](const Tensor& outputs, std::span<const int64_t>) { batches.push_back(outputs); });
  const Tensor outputs = join_rows(batches);
  DeviceTally tally =
      model_.backend().scorer()->tally({statistic, encoding.answer == Answer::kClass, outputs.view(),
                                        tallied_targets_.view(), units_.data(), encoding.positive});
  if (!tally.finite) fail_not_finite();
  return tally;
}

void GraphScorer::fill_by_batches(const PartMembers& part, bool keep_batches, Outcomes& outcomes) {
  size_t next = 0;  // Batches follow the order of the part's rows.
  for_each_batch(part, keep_batches, [&](const Tensor& on_device, std::span<const int64_t> graphs) {
    const std::vector<float> outputs = on_device.to_host();
    const std::vector<int64_t> rows = data_.inputs.output_rows(graphs);
    for (size_t i = 0; i < rows.size() && next < part.rows.size(); ++i) {
      if (rows[i] != part.rows[next]) continue;
      std::copy_n(&outputs[i * outcomes.width], outcomes.width, &outcomes.outputs[next++ * outcomes.width]);
    }
  });
}

void GraphScorer::fill_by_layers(const PartMembers& part, Outcomes& outcomes) {
  Hash weights;
  for (const Parameter& parameter : model_.network().parameters().list())
    weights.add(parameter.value.to_host());
  if (all_outputs_.rows == 0 || weights.value() != their_weights_) {
    all_outputs_ = {};
    all_outputs_ = run_by_layers(model_, data_.inputs, Output::kLogits);
    their_weights_ = weights.value();
  }
  for (size_t i = 0; i < part.rows.size(); ++i)
    std::copy_n(all_outputs_.row(part.rows[i]).begin(), outcomes.width,
                &outcomes.outputs[i * outcomes.width]);
}

Outcomes GraphScorer::outcomes(const PartMembers& part, bool keep_batches) {
  Outcomes outcomes = truth(part);
  by_layers_ ? fill_by_layers(part, outcomes) : fill_by_batches(part, keep_batches, outcomes);
  if (!std::all_of(outcomes.outputs.begin(), outcomes.outputs.end(),
                   [](float value) { return std::isfinite(value); })) {
    fail_not_finite();
  }
  return outcomes;
}

}  // namespace napgnn
