#include "tasks/graph/options.hpp"

#include "core/names.hpp"
#include "datasets/load/data_options.hpp"
#include "nn/network.hpp"
#include "train/metrics.hpp"

namespace napgnn {

const OptionFields<GraphOptions>& GraphOptions::fields() {
  using O = GraphOptions;
  using enum Option::Trait;
  const auto metric_names = [] {
    std::vector<std::string> names = names_of(metrics());
    names.insert(names.begin(), "auto");
    return names;
  };
  static const OptionFields<O> fields =
      OptionFields<O>()
          .inherit(TrainOptions::fields())
          .add("Model",
               {{&O::readout,
                 {"readout",
                  "How nodes become a graph's features",
                  kFromInit,
                  {},
                  one_of(names_of(readouts()))}},
                {&O::global,
                 {"global", "Add NAP over each whole graph, beside the local aggregation", kShapesModel}}})
          .add("Training",
               {{&O::fanout,
                 {"fanout",
                  "Train on samples of this many neighbours a node in each layer; 0 for whole graphs"}},
                {&O::metric,
                 {"metric",
                  "The score that is reported, and that picks the best epoch",
                  kForEval,
                  {},
                  metric_names}}})
          .add("Split",
               {{&O::split, {"split", "Which of the data set's splits, from 0", kForEval}},
                {&O::folds,
                 {"folds", "Cross-validate over this many folds, of which --split picks one", 0, {0, 1000}}},
                {&O::unseen,
                 {"unseen", "The model was trained on none of these rows, whatever their ids", kForEval}}})
          .add("Edges",
               {{&O::directed,
                 {"directed", "Tell incoming from outgoing edges, even if every edge has its reverse"}},
                {&O::one_way, {"one_way", "Send messages only from source to target"}},
                {&O::no_self_loops, {"no_self_loops", "Add no self loops", kFromInit}}});
  return fields;
}

const OptionTable& GraphOptions::table() {
  static const OptionTable rows = joined({data_options(), fields().table()});
  return rows;
}

}  // namespace napgnn
