#include "train/loop.hpp"

#include <algorithm>
#include <chrono>
#include <numbers>

#include "nn/adam.hpp"
#include "ops/dense.hpp"
#include "ops/elementwise.hpp"
#include "ops/tape.hpp"
#include "train/exchange.hpp"

namespace napgnn {
namespace {

using Clock = std::chrono::steady_clock;

/// LayerNorm can keep a ruined model's loss finite, so this many times the first loss also counts as
/// diverged.
constexpr double kRuinousGrowth = 1e6;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double median(std::vector<float>& values) {
  if (values.empty()) return NAN;
  std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
  return values[values.size() / 2];
}

void copy_values(const std::vector<Parameter>& from, const std::vector<Parameter>& to) {
  for (size_t i = 0; i < from.size(); ++i)
    from[i].value.backend().scale(from[i].value.view(), nullptr, to[i].value.view());
}

std::vector<Parameter> clone(const std::vector<Parameter>& parameters) {
  std::vector<Parameter> copies = parameters;
  for (Parameter& copy : copies)
    copy.value = Tensor(copy.value.backend(), copy.value.rows(), copy.value.cols());
  copy_values(parameters, copies);
  return copies;
}

class Run {
 public:
  Run(Task& task, const RunControl& control)
      : task_(task),
        control_(control),
        options_(task.options()),
        total_steps_(options_.steps > 0 ? options_.steps : options_.epochs * task.steps_per_epoch()),
        adam_(task.parameters(), {.epsilon = options_.adam_epsilon,
                                  .weight_decay = options_.weight_decay,
                                  .decoupled = options_.optimizer == "adamw",
                                  .max_norm = options_.clip,
                                  .clip_each = options_.clip_each}),
        tensors_{task.parameters().list(), clone(task.parameters().list()), adam_.state()} {}

  RunResult finish() {
    if (control_.folder) control_.folder->restore(task_, state_, tensors_);
    if (control_.ranks) check_ranks_agree(*control_.ranks, task_, state_);
    if (state_.step > total_steps_) {
      fail_usage("cannot resume: the run has taken ", state_.step, " steps, more than the ", total_steps_,
                 " asked for");
    }
    report();
    while (state_.step < total_steps_ && !out_of_patience()) {
      if (control_.ranks ? some_rank_stops_ : stop_requested()) {
        save();
        return {state_, true};
      }
      take_step();
      if (state_.step % task_.steps_per_epoch() == 0 || state_.step == total_steps_) end_epoch();
      report();
      if (seconds_since(last_save_) >= control_.checkpoint_seconds) save();
    }
    if (!leads()) return {state_};
    keep_model();
    Scores scores = {task_.metric_name()};
    for (const Part part : kParts) {
      if (part != kTest || control_.tests) scores.of[part] = naming_step([&] { return task_.score(part); });
    }
    for (const EpochRecord& epoch : state_.epochs) {
      if (!std::isnan(epoch.train) && is_better(epoch.train, scores.of[kTrain].value_or(NAN)))
        scores.of[kTrain] = epoch.train;
    }
    return {state_, false, scores, median(step_ms_)};
  }

 private:
  bool leads() const { return control_.ranks == nullptr || control_.ranks->leads(); }
  bool stop_requested() const { return control_.stop_requested && control_.stop_requested(); }

  [[noreturn]] void fail_diverged(const std::string& cause) const {
    throw Diverged(concat("training diverged at step ", state_.step, ": ", cause, "; try a lower --lr",
                          options_.clip > 0 ? "" : ", or --clip 1"));
  }

  void take_step() {
    task_.load_batch(state_.step);
    const auto start = Clock::now();
    Backend& backend = task_.parameters().backend();
    const ProductPrecision precision(options_.precision_on(backend));
    backend.begin_step();
    Tape tape;
    const Tensor loss = task_.loss(state_.step);
    if (loss) tape.backward(loss);
    std::optional<StepTotals> totals;
    if (control_.ranks) {
      totals = sum_step(*control_.ranks, task_.parameters(),
                        {loss ? loss.to_host()[0] : 0, static_cast<float>(task_.batch_score()),
                         stop_requested() ? 1.F : 0.F});
      some_rank_stops_ = totals->stop_requests > 0;
    }
    adam_.step(state_.step + 1, learning_rate(options_, state_.step, total_steps_));
    if (options_.average > 0) add_to_average();
    backend.end_step();
    // Alone, this is the only wait for the device, after the step's work is queued.
    const double value = totals ? totals->loss : loss.to_host()[0];
    step_ms_.push_back(static_cast<float>(1e3 * seconds_since(start)));

    if (state_.step++ == 0) state_.first_loss = value;
    if (std::isnan(value)) fail_diverged("the loss is NaN");
    if (std::isinf(value) || value > kRuinousGrowth * std::max(1.0, state_.first_loss)) {
      fail_diverged(concat("the loss is ", value));
    }
    state_.last_loss = value;
    state_.epoch_loss_sum += value;
    state_.epoch_score_sum += totals ? totals->score : task_.batch_score();
  }

  /// The mean takes the place of the best weights. Until it starts, that is the latest.
  void add_to_average() {
    const auto averaged = std::llround(options_.average * static_cast<double>(total_steps_));
    const int64_t count = state_.step + 1 - (total_steps_ - averaged);
    if (count <= 1) return copy_values(tensors_.weights, tensors_.best_weights);
    for (size_t i = 0; i < tensors_.weights.size(); ++i)
      move_towards(tensors_.best_weights[i].value, tensors_.weights[i].value, 1 / static_cast<float>(count));
  }

  template <class Work>
  std::invoke_result_t<Work> naming_step(const Work& work) const {
    try {
      return work();
    } catch (const Diverged& error) {
      fail_diverged(error.what());
    }
  }

  void end_epoch() {
    const int64_t steps = state_.step - (state_.epochs.empty() ? 0 : state_.epochs.back().step);
    auto [val, val_loss] = leads() ? naming_step([&] { return task_.validate(); }) : Validation();
    if (control_.ranks) {
      val = from_leader(*control_.ranks, val);
      val_loss = from_leader(*control_.ranks, val_loss);
    }
    const double best = state_.best_epoch > 0 ? state_.epochs[state_.best_epoch - 1].val : NAN;
    state_.epochs.push_back({state_.step, learning_rate(options_, state_.step - 1, total_steps_),
                             state_.epoch_loss_sum / static_cast<double>(steps), val,
                             state_.epoch_score_sum / static_cast<double>(steps)});
    state_.epoch_loss_sum = state_.epoch_score_sum = 0;
    if (options_.average > 0) {
      state_.best_epoch = std::ssize(state_.epochs);
    } else if (is_better(val, best) || (val == best && val_loss < state_.best_val_loss)) {
      state_.best_val_loss = val_loss;
      state_.best_epoch = std::ssize(state_.epochs);
      copy_values(tensors_.weights, tensors_.best_weights);
    }
  }

  bool is_better(double value, double best) const {
    return std::isnan(best) || (task_.higher_is_better() ? value > best : value < best);
  }

  bool out_of_patience() const {
    return options_.patience > 0 && std::ssize(state_.epochs) - state_.best_epoch >= options_.patience;
  }

  void report() const {
    if (control_.on_progress) control_.on_progress(state_, total_steps_);
  }

  /// Leaves the task with its best weights, calibrated, and saves all if there is a folder. The checkpoint
  /// goes first: it is the largest, so a full disk most likely stops there, with nothing changed; and after a
  /// kill the rest can be made again from it.
  void keep_model() {
    if (control_.folder) control_.folder->save_checkpoint(task_, state_, tensors_);
    if (state_.best_epoch > 0) copy_values(tensors_.best_weights, tensors_.weights);
    if (state_.step > 0) naming_step([&] { task_.calibrate(); });
    if (control_.folder) control_.folder->save_model(task_, state_);
  }

  void save() {
    if (control_.folder && leads()) {
      const std::vector<Parameter> current = clone(tensors_.weights);
      keep_model();
      copy_values(current, tensors_.weights);
    }
    last_save_ = Clock::now();
  }

  Task& task_;
  const RunControl& control_;
  const TrainOptions& options_;
  int64_t total_steps_;
  Adam adam_;
  RunTensors tensors_;
  RunState state_;
  std::vector<float> step_ms_;
  bool some_rank_stops_ = false;
  Clock::time_point last_save_ = Clock::now();
};

}  // namespace

RunResult train(Task& task, const RunControl& control) { return Run(task, control).finish(); }

double learning_rate(const TrainOptions& options, int64_t step, int64_t total) {
  const auto share = [&](double done) {
    if (options.schedule == "linear") return 1 - done;
    return options.schedule == "cosine" ? (1 + std::cos(std::numbers::pi * done)) / 2 : 1;
  };
  const double done = static_cast<double>(step) / static_cast<double>(total);
  if (done >= options.warmup) return options.lr * share(done);
  // A straight rise to where the schedule stands when the warm-up ends.
  const double risen = static_cast<double>(step + 1) / (options.warmup * static_cast<double>(total));
  return options.lr * share(options.warmup) * std::min(1.0, risen);
}

}  // namespace napgnn
