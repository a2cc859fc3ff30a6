#include "tasks/graph/options.hpp"

#include "core/names.hpp"
#include "datasets/load/data_options.hpp"
#include "tasks/links/ranking.hpp"
#include "tasks/network_options.hpp"
#include "train/metrics.hpp"

namespace napgnn {

const OptionFields<GraphOptions>& GraphOptions::fields() {
  using O = GraphOptions;
  using enum Option::Trait;
  const auto metric_names = [] {
    std::vector<std::string> names = names_of(metrics());
    names.insert(names.begin(), "auto");
    names.insert(names.end(), link_metric_names().begin(), link_metric_names().end());
    return names;
  };
  static const OptionFields<O> fields =
      OptionFields<O>()
          .inherit(TrainOptions::fields())
          .add(
              "Model",
              {{&O::block, by_data({"block",
                                    "The paper's block, or a bare layer",
                                    kShapesModel,
                                    {},
                                    one_of({"paper", "plain"})})},
               {&O::norm,
                by_data({"norm",
                         "In a plain block",
                         kShapesModel,
                         {},
                         one_of({std::begin(PlainParts::kNormNames), std::end(PlainParts::kNormNames)})})},
               {&O::skip,
                by_data({"skip",
                         "How a plain block adds its input",
                         kShapesModel,
                         {},
                         one_of({std::begin(PlainParts::kSkipNames), std::end(PlainParts::kSkipNames)})})},
               {&O::head, {"head", "What gives the outputs", kFromInit, {}, one_of({"linear", "mlp"})}},
               {&O::virtual_node,
                {"virtual_node", "Add a node that hears and speaks to all of its graph", kShapesModel}},
               {&O::walk_steps, by_data({"walk_steps",
                                         "Add as inputs the chances that random walks of 1 to N steps return",
                                         kFromInit,
                                         {0, 256}})},
               {&O::learned_rows, by_data({"learned_rows",
                                           "The nodes that get a row of weights of their own, by id",
                                           kFromInit,
                                           {},
                                           one_of({"none", "featureless", "all"})})},
               {&O::input_dropout, by_data({"input_dropout",
                                            "Share of the nodes' input numbers dropped in training",
                                            0,
                                            {0, 0.999}})},
               {&O::readout,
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
                {&O::no_self_loops, {"no_self_loops", "Add no self loops", kFromInit}}})
          .add(
              kLinksGroup,
              {{&O::decoder, by_data({"decoder",
                                      "How a pair of nodes gets its score",
                                      0,
                                      {},
                                      one_of({std::begin(LinkConfig::kDecoderNames),
                                              std::end(LinkConfig::kDecoderNames)})})},
               {&O::candidates,
                by_data({"candidates", "Targets that a link must beat in training; 0 for one random pair"})},
               {&O::negatives,
                by_data(
                    {.name = "negatives",
                     .help =
                         "What held-out links are ranked against: the pairs of a file, drawn pairs, or all",
                     .traits = kForEval,
                     .value_name = "FILE|drawn|all"})},
               {&O::average,
                by_data(
                    {"average",
                     "Keep the mean of the weights over this last share of the steps; 0 for the best epoch's",
                     0,
                     {.most = 1}})},
               {&O::val_messages,
                {"val_messages", "Validation links carry messages in the test", kForEval}}});
  return fields;
}

NetworkConfig GraphOptions::network() const {
  NetworkConfig config = network_config(*this);
  config.readout = readout;
  config.block.global = global;
  config.virtual_node = virtual_node;
  config.mlp_head = head == "mlp";
  if (block == "plain") {
    config.block.plain = {enum_named<PlainParts::Norm>(PlainParts::kNormNames, norm),
                          enum_named<PlainParts::Skip>(PlainParts::kSkipNames, skip)};
  } else if (norm != "none" || skip != "none") {
    fail_usage(norm != "none" ? "--norm" : "--skip", " needs --block plain; the paper's block has its own");
  }
  if (fanout > 0 && config.needs_whole_graphs())
    fail_usage(global ? "--global" : "--virtual-node",
               " needs whole graphs, so it does not go with --fanout");
  checked_aggregator(aggregator, config.block);
  return config;
}

Config GraphOptions::config(const Encoding& encoding) const {
  Options values = to_options(*this);
  for (const Option& option : table()) {
    if (option.group == kLinksGroup && encoding.level != Level::kPair) values.erase(option.name);
  }
  for (const auto& [name, value] : encoding.data_settings) {
    const Option* const option = find_option(data_options(), name);
    if (option != nullptr && !option->has(Option::kOfReader)) values[name] = option->checked(value);
  }
  values["plan_version"] = std::to_string(encoding.edges.plan_version);
  return {values, &table(), 2};
}

const OptionTable& GraphOptions::table() {
  static const OptionTable rows = joined({data_options(), fields().table()});
  return rows;
}

}  // namespace napgnn
