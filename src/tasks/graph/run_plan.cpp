#include "tasks/graph/run_plan.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/load/column_lists.hpp"
#include "datasets/load/data_options.hpp"
#include "datasets/transforms/screening.hpp"
#include "datasets/transforms/sorting.hpp"
#include "datasets/transforms/times.hpp"
#include "tasks/graph/defaults.hpp"
#include "tasks/graph/plan_table.hpp"
#include "tasks/graph/snapshots.hpp"
#include "tasks/network_options.hpp"

namespace napgnn {
namespace {

/// `where` says which rows they are.
void refuse_useless_label(const Dataset& data, const std::vector<int64_t>& rows, const char* where) {
  constexpr int64_t kManyClasses = 50;
  const Column& label = *require_label(data).column;
  if (!label.categorical) return;
  std::set<int32_t> classes;
  for (const int64_t row : rows) classes.insert(label.codes[row]);
  if (classes.size() == 1) {
    fail(data.source, "the label '", label.name, "' has only the class ", excerpt(value_text(label, rows[0])),
         where, ", so there is nothing to learn; it needs at least two classes");
  }
  if (*where == '\0' && std::ssize(classes) > std::max(kManyClasses, std::ssize(rows) / 2)) {
    fail(data.source, "the label '", label.name, "' has ", classes.size(), " classes in ", rows.size(),
         " rows, too few rows to learn any; give --regression if it is a number, or another --label");
  }
}

EdgeOptions edge_options(const Dataset& data, const GraphOptions& options, const EarlierModel* earlier) {
  EdgeOptions edges = {.self_loops = !options.no_self_loops,
                       .plan_version = plan_version_of(data.settings),
                       .keeps_file_edges = require_label(data).level == Level::kEdge};
  if (options.directed && options.one_way) fail_usage("give --directed or --one-way, not both");
  if (options.one_way || (options.directed && edges.plan_version == 1)) {
    edges.flow = Flow::kOneWay;
  } else if (options.directed) {
    edges.flow = data.directed ? Flow::kBothWays : Flow::kUndirected;
  } else if (earlier != nullptr && !data.settings.contains("undirected")) {
    edges.flow = earlier->model.encoding().edges.flow;
  } else if (edges.plan_version > 1 && has_direction(data)) {
    edges.flow = Flow::kBothWays;
  }
  if (edges.plan_version == 1 && edges.flow == Flow::kBothWays)
    fail_usage("the model of --init needs --plan-version 2");
  return edges;
}

/// A made split follows the earlier one. From any other, the test rows that the earlier model saw are
/// dropped.
void respect_seen_rows(RunPlan& plan, const Dataset& data, RowParts& rows) {
  const Label label = require_label(data);
  const RowParts before = plan.seen.parts_in(data, label.level, label.column);
  const bool made = !has_own_split(data, label.level) && plan.options.folds == 0 && !is_timed(data);
  int64_t kept = 0;
  int64_t dropped = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (made && rows[row] && before[row]) rows[row] = before[row], ++kept;
    if (rows[row] == kTest && (plan.seen.incomplete || before[row].value_or(kTest) != kTest))
      rows[row].reset(), ++dropped;
  }
  if (kept > 0)
    plan.table.push_back({"seen rows", counted(kept, "row") + " keep their parts from the run of --init"});
  if (dropped == 0) return;
  plan.table.push_back(
      {"seen rows",
       concat(counted(dropped, "test row"), " left out, since the model of --init ",
              plan.seen.incomplete ? "may have seen them and keeps no list" : "has seen them",
              "; if these are other rows, give --unseen"),
       true});
}

/// It looks at no test label. For a label of nodes the edges are prepared, and for one of edges not yet.
void leave_out_copies(Dataset& data, const RowParts& parts, const Options& earlier_settings) {
  const Label label = require_label(data);
  const Parts members = parts_of(data, parts);
  std::vector<int64_t> rows = members[kTrain].rows;
  rows.insert(rows.end(), members[kVal].rows.begin(), members[kVal].rows.end());
  for (std::vector<Column>* columns : {&data.node_columns, &data.edge_columns}) {
    const bool beside_label = columns == &target_of(label.level).columns(data);
    for (Column& column : *columns) {
      if (column.role != Role::kFeature || column.name == kFeaturesName || &column == find_directions(data) ||
          lists_column(data.settings, "features", column.name) ||
          lists_column(earlier_settings, "features", column.name))
        continue;
      if (!(beside_label
                ? copies_label(column, *label.column, rows)
                : label.level == Level::kNode && copies_label_of_an_end(data, column, *label.column, rows)))
        continue;
      column.role = Role::kAttribute;
      column.remark = "it nearly copies the label";
    }
  }
}

void check_options(const GraphOptions& options, const Options& given, Level level,
                   const EarlierModel* earlier) {
  check_network_options(options);
  for (const Option& option : GraphOptions::table()) {
    if (option.group == kLinksGroup && given.contains(option.name))
      fail_usage(flag_of(option.name), " needs --task link");
  }
  if (options.fanout > 0 && level == Level::kGraph)
    fail_usage("--fanout applies only to labels of nodes or edges");
  if (options.unseen && earlier == nullptr)
    fail_usage("--unseen needs --init, the model that has not seen the rows");
}

void add_later_graphs(RunPlan& plan, const Dataset& whole, const RowParts& rows) {
  for (const Part part : {kVal, kTest}) {
    if (std::ranges::count(rows, std::optional(part)) == 0) continue;
    Snapshot snapshot = snapshot_for(whole, plan.encoding.level, rows, part);
    prepare_like(snapshot.data, plan.encoding);
    plan.parts[part] = parts_of(snapshot.data, snapshot.rows)[part];
    plan.later[part] = std::move(snapshot.data);
  }
}

/// Takes the old encoding if it reads the same columns, so that the weights behind it keep their meaning.
bool carry_inputs(const std::vector<ColumnEncoding>& before, std::vector<ColumnEncoding>& now) {
  std::vector<ColumnEncoding> carried = before;
  for (ColumnEncoding& old : carried) {
    const auto same = std::find_if(now.begin(), now.end(), [&](const ColumnEncoding& one) {
      return one.name == old.name && one.categorical == old.categorical &&
             (one.categorical || one.width() == old.width());
    });
    if (same == now.end()) return false;
    for (size_t c = 0; c < std::min(old.least.size(), same->least.size()); ++c) {
      old.least[c] = std::min(old.least[c], same->least[c]);
      old.most[c] = std::max(old.most[c], same->most[c]);
    }
  }
  if (carried.size() != now.size()) return false;
  now = std::move(carried);
  return true;
}

/// Whether the head of `old` can give every value of the label.
bool gives_label(const Encoding& old, const Encoding& fitted, const Column& label) {
  if (old.level != fitted.level || old.answer != fitted.answer || old.label.name != label.name) return false;
  if (!label.categorical) return old.label.width() == label.width;
  const std::vector<int32_t> matches = match_categories(label, old.label);
  return std::find(matches.begin(), matches.end(), kMissingCode) == matches.end();
}

void carry_encoding(RunPlan& plan, const GraphModel& earlier) {
  const Encoding& old = earlier.encoding();
  Encoding& now = plan.encoding;
  if (!carry_inputs(old.node_inputs, now.node_inputs) ||
      !carry_inputs(old.summary_inputs, now.summary_inputs))
    plan.outdated.push_back(Section::kInput);
  if (!carry_inputs(old.edge_inputs, now.edge_inputs) || old.direction_inputs != now.direction_inputs)
    plan.outdated.push_back(Section::kEdgeInput);
  const bool same_label = gives_label(old, now, *require_label(plan.data).column);
  if (same_label) {
    if (!plan.data.settings.contains("positive") || old.label.categories != now.label.categories)
      now.positive = old.positive;
    now.label = old.label;
    now.threshold = now.positive == old.positive ? old.threshold : 0.5;
  }
  if (!same_label ||
      (now.level == Level::kGraph && earlier.network().config().readout != plan.options.readout))
    plan.outdated.push_back(Section::kHead);
}

}  // namespace

RunPlan plan_run(const Backend& backend, Dataset data, const Options& given, const EarlierModel* earlier) {
  const bool first_plan = plan_version_of(data.settings) == 1;
  const Level level = require_label(data).level;
  if (data.settings.contains("relation")) fail_usage("--relation needs --task link");
  if (!first_plan) sort_by_id(data);
  if (level == Level::kEdge) sort_edges(data);
  if (!first_plan) refuse_useless_label(data, labelled_rows(*require_label(data).column), "");
  // The split needs none of the defaults, and they look at its training rows.
  const GraphOptions asked = with_options(GraphOptions(), given);
  RowParts all_rows = split_rows(data, asked, plan_version_of(data.settings));
  std::optional<Dataset> whole;
  RowParts early_rows;
  if (is_timed(data) && std::ranges::count(all_rows, std::optional(kTrain)) > 0) {
    Snapshot early = snapshot_for(whole.emplace(std::move(data)), level, all_rows, kTrain);
    forget_unused_categories(data = std::move(early.data));
    early_rows = std::move(early.rows);
  }
  const RowParts& rows = whole ? early_rows : all_rows;
  RunPlan plan = {std::move(data)};
  if (earlier != nullptr && !asked.unseen) plan.seen = earlier->seen;
  plan.options = with_options(graph_defaults(plan.data, require_label(plan.data), rows, given), given);
  const GraphOptions& options = plan.options;
  check_options(options, given, level, earlier);
  const Aggregator& aggregator = checked_aggregator(options.aggregator, options.network().block);

  const Options earlier_settings = earlier == nullptr ? Options() : earlier->model.encoding().data_settings;
  if (level == Level::kEdge) leave_out_copies(plan.data, rows, earlier_settings);
  const EdgeOptions edges = edge_options(plan.data, options, earlier);
  const bool tells_direction = edges.flow == Flow::kBothWays && aggregator.takes_edge_inputs;
  if (backend.name() == "cpu") check_step_fits(plan.data, level, options, tells_direction);
  const PlanRow edges_row = describe_edges(whole ? *whole : plan.data, edges);
  prepare_edges(plan.data, edges);
  std::optional<Dataset> prepared_whole = whole;
  if (prepared_whole) prepare_edges(*prepared_whole, edges);
  const Dataset& everything = prepared_whole ? *prepared_whole : plan.data;

  if (earlier != nullptr && !first_plan) respect_seen_rows(plan, everything, all_rows);
  plan.parts = parts_of(plan.data, rows);
  const PartMembers& train = plan.parts[kTrain];
  if (train.rows.empty())
    fail(plan.data.source, "the training part has no labelled ", level_name(level), "s");
  if (!first_plan) refuse_useless_label(plan.data, train.rows, " in the training part");
  if (!first_plan && level == Level::kNode) leave_out_copies(plan.data, rows, earlier_settings);

  plan.encoding =
      fit_encoding(plan.data, edges, train.graphs, train.rows, {options.walk_steps, options.learned_rows});
  plan.encoding.direction_inputs = tells_direction;
  if (!aggregator.reads_edges) ignore_edges(plan.encoding);
  if (earlier != nullptr) carry_encoding(plan, earlier->model);
  plan.seen.add_run(everything, plan.encoding, all_rows);
  if (whole) add_later_graphs(plan, *whole, all_rows);
  PlanTable opening = describe_plan(plan, edges_row);
  if (whole) std::ranges::copy(describe_times(*whole, level, all_rows), std::back_inserter(opening));
  plan.table.insert(plan.table.begin(), opening.begin(), opening.end());
  return plan;
}

}  // namespace napgnn
