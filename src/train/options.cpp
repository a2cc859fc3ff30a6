#include "train/options.hpp"

#include <algorithm>

#include "core/csv.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "datasets/generators/clrs/sampler.hpp"
#include "nn/network.hpp"
#include "reasoning/config.hpp"
#include "train/metrics.hpp"

namespace napgnn {
namespace {

void parse_into(const Option& option, const std::string& text, std::string& value) {
  // A program may have registered an aggregator since the table was made.
  const std::vector<std::string> choices =
      option.name == "aggregator" ? names_of(aggregators()) : option.choices;
  if (std::find(choices.begin(), choices.end(), text) == choices.end())
    fail_unknown(option.name, text, choices);
  value = text;
}

void parse_into(const Option& option, const std::string& text, bool& value) {
  if (text != "true" && text != "false")
    fail_usage(option.flag(), " is '", text, "'; expected true or false");
  value = text == "true";
}

template <class Number>
void parse_into(const Option& option, const std::string& text, Number& value) {
  value = parse_option<Number>(option.flag(), text);
  const auto number = static_cast<double>(value);
  const Option::Range& range = option.range;
  if (number < range.least || (range.open_below && number == range.least)) {
    fail_usage(option.flag(), " is ", text, "; expected ", range.open_below ? "more than " : "at least ",
               range.least);
  }
  if (number > range.most || (range.open_above && number == range.most)) {
    fail_usage(option.flag(), " is ", text, "; expected ", range.open_above ? "less than " : "at most ",
               range.most);
  }
}

std::string to_text(const std::string& value) { return value; }
std::string to_text(bool value) { return value ? "true" : "false"; }
std::string to_text(int64_t value) { return std::to_string(value); }
std::string to_text(double value) { return csv_number(value); }

std::vector<std::string> metric_choices() {
  std::vector<std::string> names = names_of(metrics());
  names.insert(names.begin(), "auto");
  return names;
}

}  // namespace

std::string Option::flag() const {
  std::string text = "--" + name;
  std::replace(text.begin(), text.end(), '_', '-');
  return text;
}

const std::vector<Option>& train_options() {
  using O = TrainOptions;
  constexpr unsigned kNetworks = kGraphTask | kSequenceTask;
  static const std::vector<Option> table = {
      {"aggregator", &O::aggregator, "How a node combines its neighbours", {}, names_of(aggregators())},
      {"dim", &O::dim, "Width of the hidden features", {1, 65536}},
      {"layers", &O::layers, "Rounds of message passing", {0, 1000}, {}, kNetworks},
      {"heads", &O::heads, "Attention heads; they must divide --dim", {1, 65536}},
      {"bias_init", &O::bias_init, "Where NAP's bias starts; the paper has 0", {-1000, 1000}},
      {"epsilon", &O::epsilon, "What NAP adds to the variance of the logits", {1e-30, 1000}},
      {"readout", &O::readout, "How nodes become a graph's features", {}, names_of(readouts()), kGraphTask},
      {"dropout", &O::dropout, "Share of hidden features dropped in training", {0, 0.999}, {}, kNetworks},
      {"global",
       &O::global,
       "Add NAP over each whole graph, beside the local aggregation",
       {},
       {},
       kGraphTask},
      {"init_scale",
       &O::init_scale,
       "Deviation of the first weights; 0 scales them by each layer's inputs",
       {},
       {},
       kNetworks},
      {"optimizer", &O::optimizer, "They differ in how weights decay", {}, {"adamw", "adam"}},
      {"lr", &O::lr, "Learning rate", {.most = 1e38, .open_below = true}},
      {"weight_decay", &O::weight_decay, "Weight decay"},
      {"schedule", &O::schedule, "How the rate falls to 0", {}, {"constant", "linear", "cosine"}},
      {"warmup",
       &O::warmup,
       "Share of the steps over which the rate rises from 0",
       {.most = 1, .open_above = true}},
      {"clip", &O::clip, "Largest norm of the gradient; 0 for any"},
      {"clip_each", &O::clip_each, "Clip each tensor by its own norm"},
      {"adam_epsilon", &O::adam_epsilon, "What Adam adds to its denominator", {1e-30, 1}},
      {"epochs", &O::epochs, "Passes over the training data", {}, {}, kNetworks},
      {"steps", &O::steps, "Updates, in place of --epochs"},
      {"patience", &O::patience, "Stop after this many epochs with no better validation score; 0 for never"},
      {"batch_size", &O::batch_size, "Graphs in a batch, or with --fanout nodes", {1}},
      {"fanout",
       &O::fanout,
       "Train on samples of this many neighbours a node in each layer; 0 for whole graphs",
       {},
       {},
       kGraphTask},
      {"bfloat16", &O::bfloat16,
       "Round the factors of training's products to bfloat16; see bench for the speed"},
      {"metric",
       &O::metric,
       "The score that is reported, and that picks the best epoch",
       {},
       metric_choices(),
       kGraphTask},
      {"split", &O::split, "Which of the data set's splits, from 0", {}, {}, kGraphTask},
      {"folds",
       &O::folds,
       "Cross-validate over this many folds, of which --split picks one",
       {0, 1000},
       {},
       kGraphTask},
      {"directed",
       &O::directed,
       "Keep the edges as given, instead of making them symmetric",
       {},
       {},
       kGraphTask},
      {"no_self_loops", &O::no_self_loops, "Add no self loops", {}, {}, kGraphTask},
      {"seed", &O::seed, "Seeds the weights, the batches, dropout and a made split", {0, 1e19}},

      {"length", &O::length, "Sequences: tokens in a training sequence", {1}, {}, kSequenceTask},
      {"vocabulary",
       &O::vocabulary,
       "Sequences: kinds of token; 0 for the task's own",
       {},
       {},
       kSequenceTask},
      {"data_bias",
       &O::data_bias,
       "Sequences: rounds that add token 64, or if negative remove it",
       {-1e9},
       {},
       kSequenceTask},

      {"protocol",
       &O::protocol,
       "Reasoners: the published recipe that gives the defaults",
       {},
       {"generalist", "benchmark"},
       kReasoningTask},
      {"processor",
       &O::processor,
       "Reasoners: the network that takes a step",
       {},
       names_of(reasoning::processors()),
       kReasoningTask},
      {"mode",
       &O::mode,
       "Reasoners: work on all pairs of nodes, or on the edges",
       {},
       {"auto", "dense", "sparse"},
       kReasoningTask},
      {"hints",
       &O::hints,
       "Reasoners: the use of the intermediate states",
       {},
       names_of(reasoning::hint_uses()),
       kReasoningTask},
      {"hint_feedback",
       &O::hint_feedback,
       "Reasoners: how a step reads the predicted hints",
       {},
       names_of(reasoning::hint_feedbacks()),
       kReasoningTask},
      {"teacher_forcing",
       &O::teacher_forcing,
       "Reasoners: the chance that a training step reads the true hints",
       {0, 1},
       {},
       kReasoningTask},
      {"triplet_features",
       &O::triplet_features,
       "Reasoners: width of the triplets",
       {1, 1024},
       {},
       kReasoningTask},
      {"nodes",
       &O::nodes,
       "Reasoners: the size for training and validation; 0 for the protocol's",
       {},
       {},
       kReasoningTask},
      {"val_every", &O::val_every, "Reasoners: steps between validations", {1}, {}, kReasoningTask},
      {"val_samples",
       &O::val_samples,
       "Reasoners: validation samples; -1 for the protocol's",
       {-1},
       {},
       kReasoningTask},
      {"test_samples",
       &O::test_samples,
       "Reasoners: test samples; 0 skips the test, -1 is the protocol's",
       {-1},
       {},
       kReasoningTask},
      {"family",
       &O::family,
       "Reasoners: the test graphs of salsa: data",
       {},
       {std::begin(clrs::kFamilyNames), std::end(clrs::kFamilyNames)},
       kReasoningTask},
  };
  return table;
}

TrainOptions with_settings(TrainOptions options, const Settings& settings) {
  // Either one, once chosen, clears the default of the other.
  if (settings.contains("epochs") || settings.contains("steps")) options.epochs = options.steps = 0;
  for (const auto& setting : settings) {
    const Option& option = find_named(train_options(), "option", setting.first);
    std::visit([&](auto member) { parse_into(option, setting.second, options.*member); }, option.member);
  }
  if (options.epochs > 0 && options.steps > 0) fail_usage("give --epochs or --steps, not both");
  return options;
}

void check_applicable(TaskKind kind, const Settings& settings) {
  for (const auto& setting : settings) {
    const Option& option = find_named(train_options(), "option", setting.first);
    if ((option.kinds & kind) == 0)
      fail_usage(option.flag(), " does not apply to ",
                 kind == kReasoningTask  ? "reasoners"
                 : kind == kSequenceTask ? "sequence tasks"
                                         : "graph tasks");
  }
}

Settings to_settings(const TrainOptions& options) {
  Settings settings;
  for (const Option& option : train_options()) {
    if ((option.kinds & options.kind) == 0) continue;
    settings[option.name] = std::visit([&](auto member) { return to_text(options.*member); }, option.member);
  }
  if (settings.contains("epochs")) settings.erase(options.steps > 0 ? "epochs" : "steps");
  return settings;
}

Settings overlay(Settings base, const Settings& newer) {
  if (newer.contains("epochs") || newer.contains("steps")) {
    base.erase("epochs");
    base.erase("steps");
  }
  for (const auto& [name, value] : newer) base[name] = value;
  return base;
}

}  // namespace napgnn
