#include "train/options.hpp"

#include "core/names.hpp"
#include "nn/aggregators.hpp"

namespace napgnn {

Option by_data(Option option) {
  option.default_text = "set by the data";
  return option;
}

const OptionFields<TrainOptions>& TrainOptions::fields() {
  using O = TrainOptions;
  using enum Option::Trait;
  static const OptionFields<O> fields =
      OptionFields<O>()
          .add("Model",
               {{&O::aggregator,
                 {"aggregator",
                  "How a node combines its neighbours",
                  kShapesModel,
                  {},
                  [] { return names_of(aggregators()); }}},
                {&O::dim, by_data({"dim", "Width of the hidden features", kShapesModel, {1, 65536}})},
                {&O::layers, by_data({"layers", "Rounds of message passing", kShapesModel, {0, 1000}})},
                {&O::heads, {"heads", "Attention heads; they must divide --dim", kShapesModel, {1, 65536}}},
                {&O::bias_init, {"bias_init", "Where NAP's bias starts; the paper has 0", 0, {-1000, 1000}}},
                {&O::epsilon,
                 {"epsilon", "What NAP adds to the variance of the logits", kFromInit, {1e-30, 1000}}},
                {&O::dropout,
                 by_data({"dropout", "Share of hidden features dropped in training", 0, {0, 0.999}})},
                {&O::init_scale,
                 {"init_scale", "Deviation of the first weights; 0 scales them by each layer's inputs"}}})
          .add("Training",
               {{&O::optimizer,
                 {"optimizer", "They differ in how weights decay", 0, {}, one_of({"adamw", "adam"})}},
                {&O::lr, by_data({"lr", "Learning rate", 0, {.most = 1e38, .open_below = true}})},
                {&O::weight_decay, {"weight_decay", "Weight decay"}},
                {&O::schedule, by_data({"schedule",
                                        "How the rate falls to 0",
                                        0,
                                        {},
                                        one_of({"constant", "linear", "cosine"})})},
                {&O::warmup, by_data({"warmup",
                                      "Share of the steps over which the rate rises from 0",
                                      0,
                                      {.most = 1, .open_above = true}})},
                {&O::clip, by_data({"clip", "Largest norm of the gradient; 0 for any"})},
                {&O::clip_each, {"clip_each", "Clip each tensor by its own norm"}},
                {&O::adam_epsilon, {"adam_epsilon", "What Adam adds to its denominator", 0, {1e-30, 1}}},
                {&O::epochs, by_data({"epochs", "Passes over the training data"})},
                {&O::steps, by_data({"steps", "Updates, in place of --epochs"})},
                {&O::patience,
                 {"patience", "Stop after this many epochs with no better validation score; 0 for never",
                  kFreeOnResume}},
                {&O::batch_size, by_data({"batch_size",
                                          "Graphs or links in a batch, or with --fanout labelled rows",
                                          kForEval | kForPredict,
                                          {1}})},
                {&O::bfloat16,
                 {"bfloat16", "Round the factors of training's products to bfloat16, for speed"}},
                {&O::tf32, {"tf32", "Round them to TF32, for a GPU's tensor cores"}},
                {&O::seed,
                 {"seed", "Seeds the weights, the batches, dropout and a made split", kForEval, {0, 1e19}}}});
  return fields;
}

Precision TrainOptions::precision_on(const Backend& backend) const {
  if (bfloat16 && tf32) fail_usage("give --bfloat16 or --tf32, not both");
  const Precision precision = bfloat16 ? Precision::kBfloat16 : tf32 ? Precision::kTf32 : Precision::kFloat32;
  if (backend.has(precision)) return precision;
  fail_usage(bfloat16 ? "--bfloat16 needs a CPU with AMX or AVX-512 BF16, or" : "--tf32 needs",
             " a GPU of sm_80 or newer, and this is: ", backend.description());
}

}  // namespace napgnn
