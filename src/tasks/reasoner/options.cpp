#include "tasks/reasoner/options.hpp"

#include "core/names.hpp"
#include "datasets/generators/clrs/sampler.hpp"

namespace napgnn {

const OptionFields<ReasonerOptions>& ReasonerOptions::fields() {
  using O = ReasonerOptions;
  using enum Option::Trait;
  static const OptionFields<O> fields =
      OptionFields<O>()
          .inherit(TrainOptions::fields(), {"layers", "dropout", "init_scale", "epochs"})
          .add(
              "Reasoners",
              {{&O::protocol,
                {"protocol",
                 "The published recipe that gives the defaults",
                 0,
                 {},
                 one_of({"generalist", "benchmark"})}},
               {&O::processor,
                {"processor",
                 "The network that takes a step",
                 kShapesModel,
                 {},
                 one_of(names_of(reasoning::processors()))}},
               {&O::mode,
                {"mode",
                 "Work on all pairs of nodes, or on the edges",
                 0,
                 {},
                 one_of({"auto", "dense", "sparse"})}},
               {&O::hints,
                {"hints",
                 "The use of the intermediate states",
                 kFromInit,
                 {},
                 one_of(names_of(reasoning::hint_uses()))}},
               {&O::hint_feedback,
                {"hint_feedback",
                 "How a step reads the predicted hints",
                 kFromInit,
                 {},
                 one_of(names_of(reasoning::hint_feedbacks()))}},
               {&O::teacher_forcing,
                {"teacher_forcing", "The chance that a training step reads the true hints", 0, {0, 1}}},
               {&O::triplet_features, {"triplet_features", "Width of the triplets", kShapesModel, {1, 1024}}},
               {&O::loops,
                {"loops", "Of a witness model; training takes from half as many", kFromInit, {1, 10000}}},
               {&O::loops_per_node,
                {"loops_per_node",
                 "It takes at least so many for each node; -1 leaves that to the algorithm",
                 kFromInit,
                 {-1, 100}}},
               {&O::average,
                {"average", "It keeps the mean of its weights over this last share of the steps", 0, {0, 1}}},
               {&O::nodes, {"nodes", "The size for training and validation; 0 for the protocol's"}},
               {&O::val_every, {"val_every", "Steps between validations", 0, {1}}},
               {&O::val_samples,
                {"val_samples", "Validation samples; -1 for the protocol's", kForEval, {-1}}},
               {&O::test_samples,
                {"test_samples",
                 "Test samples; 0 skips the test, -1 is the protocol's",
                 kForEval | kFreeOnResume,
                 {-1}}},
               {&O::family,
                {"family",
                 "The test graphs of salsa: data",
                 kForEval | kFreeOnResume,
                 {},
                 one_of({std::begin(clrs::kFamilyNames), std::end(clrs::kFamilyNames)})}}});
  return fields;
}

reasoning::Config ReasonerOptions::model_config() const {
  return {processor,
          aggregator,
          hints,
          hint_feedback,
          dim,
          heads,
          triplet_features,
          static_cast<float>(epsilon),
          mode == "sparse",
          loops};
}

}  // namespace napgnn
