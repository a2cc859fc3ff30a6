#include "tasks/graph/node_explanation.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>
#include <queue>
#include <set>

#include "core/notes.hpp"
#include "core/random.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/notation.hpp"
#include "models/graph/inference.hpp"
#include "models/graph/structure_inputs.hpp"

namespace napgnn {
namespace {

constexpr size_t kEdgesShown = 12;
constexpr int64_t kMostEdgeTrials = 200;

/// The nodes within some hops of one, against the flow of messages, in the order in which a search meets
/// them.
struct Surroundings {
  std::vector<int32_t> order;
  std::map<int32_t, std::pair<int, int32_t>> places;  ///< Each one's hops, and its neighbour on the way back.
};

/// Prepared edges are sorted by receiver.
std::pair<int64_t, int64_t> edges_into(const Dataset& data, int32_t node) {
  const auto [first, end] = std::equal_range(data.dst.begin(), data.dst.end(), node);
  return {first - data.dst.begin(), end - data.dst.begin()};
}

Surroundings surroundings_of(const Dataset& data, int32_t node, int64_t most_hops) {
  Surroundings near = {{node}, {{node, {0, node}}}};
  for (size_t next = 0; next < near.order.size(); ++next) {
    const int32_t receiver = near.order[next];
    const int hops = near.places[receiver].first;
    if (hops == most_hops) break;
    for (auto [e, end] = edges_into(data, receiver); e < end; ++e) {
      if (near.places.emplace(data.src[e], std::pair(hops + 1, receiver)).second)
        near.order.push_back(data.src[e]);
    }
  }
  return near;
}

void keep_edges(Dataset& data, const std::vector<int64_t>& kept) {
  for (std::vector<int32_t>* ends : {&data.src, &data.dst}) {
    for (size_t i = 0; i < kept.size(); ++i) (*ends)[i] = (*ends)[kept[i]];
    ends->resize(kept.size());
  }
  for (Column& column : data.edge_columns) select_rows(column, kept);
  data.edge_offsets = {0, std::ssize(kept)};
}

/// One graph of these nodes, which ascend.
Dataset induced(Dataset data, const std::vector<int64_t>& nodes) {
  std::vector<int32_t> places(data.num_nodes(), -1);
  std::vector<std::string> ids;
  for (const int64_t node : nodes) {
    places[node] = static_cast<int32_t>(ids.size());
    ids.push_back(id_at(data.node_ids, node));
  }
  std::vector<int64_t> kept;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    data.src[e] = places[data.src[e]];
    data.dst[e] = places[data.dst[e]];
    if (data.src[e] >= 0 && data.dst[e] >= 0) kept.push_back(e);
  }
  keep_edges(data, kept);
  for (Column& column : data.node_columns) {
    if (!column.borrowed) {
      select_rows(column, nodes);
      continue;
    }
    column.numbers.resize(nodes.size() * column.width);
    for (size_t i = 0; i < nodes.size(); ++i)
      column.read_rows(nodes[i], 1, &column.numbers[i * column.width]);
    column.borrowed.reset();
  }
  return {.source = data.source,
          .node_offsets = {0, std::ssize(nodes)},
          .edge_offsets = data.edge_offsets,
          .src = std::move(data.src),
          .dst = std::move(data.dst),
          .node_ids = std::move(ids),
          .node_columns = std::move(data.node_columns),
          .edge_columns = std::move(data.edge_columns),
          .settings = data.settings};
}

/// All that can change the answer for `node`.
std::vector<int64_t> nodes_that_matter(const GraphModel& model, const Dataset& data, int32_t node) {
  const NetworkConfig& config = model.network().config();
  std::vector<int64_t> nodes;
  if (config.needs_whole_graphs() || model.encoding().level == Level::kGraph) {
    const auto end = std::ranges::upper_bound(data.node_offsets, node);
    nodes.resize(*end - end[-1]);
    std::iota(nodes.begin(), nodes.end(), end[-1]);
    return nodes;
  }
  int64_t reach = config.layers + 1;  // The farthest senders are scaled by their degrees.
  for (const ColumnEncoding& input : model.encoding().summary_inputs)
    reach += input.name == kWalksName ? input.width() : 0;
  for (const auto& entry : surroundings_of(data, node, reach).places) nodes.push_back(entry.first);
  return nodes;
}

/// The rows in the order of their values. An added loop has none to give.
std::vector<int64_t> sorted_donors(const Column& column, const InputPiece& piece, const Column* directions) {
  std::vector<std::pair<float, int64_t>> keyed;
  std::vector<float> numbers(column.width);
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (directions != nullptr && directions->numbers[row] == 0) continue;
    if (!column.categorical) column.read_rows(row, 1, numbers.data());
    const float key = column.categorical ? static_cast<float>(column.codes[row])
                                         : numbers[std::max<int64_t>(0, piece.index)];
    keyed.emplace_back(std::isnan(key) ? INFINITY : key, row);
  }
  std::ranges::sort(keyed);
  std::vector<int64_t> rows(keyed.size());
  std::ranges::transform(keyed, rows.begin(), &std::pair<float, int64_t>::second);
  return rows;
}

/// Empty for a wide column.
std::string shown_value(const Column& column, int64_t index, int64_t row) {
  if (column.width > 1 && index < 0) return "";
  std::string text =
      index < 0 ? value_text(column, row) : csv_number(column.numbers[row * column.width + index]);
  if (text.empty()) return "(missing)";
  if (column.categorical || index >= 0 || !is_date_notation(column.notation)) return text;
  const std::chrono::year_month_day day{
      std::chrono::sys_days(std::chrono::days(std::llround(std::floor(column.exact(row)))))};
  const auto padded = [](unsigned number) { return concat(number < 10 ? "0" : "", number); };
  return concat(int{day.year()}, "-", padded(unsigned{day.month()}), "-", padded(unsigned{day.day()}));
}

class Explainer {
 public:
  Explainer(const GraphModel& model, const Dataset& all, int32_t node, const Shuffles& shuffles)
      : model_(model),
        encoding_(model.encoding()),
        all_(all),
        shuffles_(shuffles),
        nodes_(nodes_that_matter(model, all, node)),
        data_(induced(all, nodes_)),
        node_(static_cast<int32_t>(std::ranges::lower_bound(nodes_, node) - nodes_.begin())),
        near_(surroundings_of(data_, node_, std::clamp<int64_t>(model.network().config().layers, 1, 3))),
        pieces_(input_pieces(encoding_, data_)) {
    const EncodedGraphs graphs(data_, encoding_, or_silence({}));
    const Prediction prediction = predict_all(model_, graphs, 1);
    const std::span<const float> row = prediction.values.row(row_index());
    output_ = encoding_.answer == Answer::kClass ? prediction.classes[row_index()]
                                                 : std::ranges::max_element(row) - row.begin();
    if (encoding_.answer == Answer::kNumbers) output_ = 0;
    whole_ = score_on(data_);
  }

  std::optional<NodeExplanation> explain() {
    NodeExplanation result = {data_.node_ids[node_],
                              encoding_.answer == Answer::kClass ? encoding_.label.categories[output_]
                              : encoding_.label.width() > 1 ? concat(encoding_.label.name, "[", output_, "]")
                                                            : encoding_.label.name,
                              encoding_.answer != Answer::kNumbers, shown(whole_)};
    add_inputs(result);
    if (encoding_.reads_edges) add_edges(result);
    return stopped_ ? std::nullopt : std::optional(std::move(result));
  }

 private:
  /// The edges between two nodes, both ways.
  struct Link {
    int32_t nearer, farther;
  };
  /// A run of the links, which is tried as one.
  struct Group {
    size_t first, count;
    NodeExplanation::Change change;

    bool operator<(const Group& other) const {
      return std::pair(std::abs(change.effect), other.first) <
             std::pair(std::abs(other.change.effect), first);
    }
  };

  int64_t row_index() const { return encoding_.level == Level::kNode ? node_ : 0; }
  double shown(double score) const {
    return encoding_.answer == Answer::kNumbers ? score : 1 / (1 + std::exp(-score));
  }
  NodeExplanation::Change change_to(double score) const { return {whole_ - score, shown(score)}; }

  /// Log-odds still move where a probability is saturated.
  double score_on(Dataset data) {
    const int64_t total = kMostEdgeTrials + 2 * std::ssize(pieces_) * shuffles_.repeats + 1;
    stopped_ = stopped_ || (shuffles_.progress && !shuffles_.progress(std::min(trials_++, total - 1), total));
    if (stopped_) return 0;
    const Matrix logits = run_model(model_, {std::move(data), encoding_, or_silence({})}, 1, Output::kLogits);
    const std::span<const float> row = logits.row(row_index());
    if (encoding_.answer == Answer::kNumbers)
      return double{row[output_]} * encoding_.label.scale[output_] + encoding_.label.shift[output_];
    if (encoding_.answer == Answer::kLabels) return row[output_];
    double others = 0;
    for (int64_t c = 0; c < logits.cols; ++c)
      others += c == output_ ? 0 : std::exp(double{row[c]} - row[output_]);
    return -std::log(std::max(others, 1e-300));
  }

  template <class Replaces>
  NodeExplanation::Change replaced(const InputPiece& piece, const Replaces& replaces) {
    const auto columns = piece.of == InputPiece::Of::kNodes ? &Dataset::node_columns : &Dataset::edge_columns;
    const Column& source = (all_.*columns)[piece.column];
    const Column* const directions = piece.of == InputPiece::Of::kEdges ? find_directions(all_) : nullptr;
    const std::vector<int64_t> donors = sorted_donors(source, piece, directions);
    double sum = 0;
    for (int64_t repeat = 0; repeat < shuffles_.repeats; ++repeat) {
      Random random(shuffles_.seed, Stream::kData, repeat);
      Dataset data = data_;
      std::vector<int64_t> from((data.*columns)[piece.column].rows(), kNewRow);
      for (int64_t row = 0; row < std::ssize(from); ++row) {
        if (!replaces(row)) continue;
        // Over the repeats each row gets a value from each part of the range, so that few cannot all be its
        // own.
        const int64_t part = (repeat + row) % shuffles_.repeats;
        const double place =
            (static_cast<double>(part) + random.uniform()) / static_cast<double>(shuffles_.repeats);
        from[row] = donors[static_cast<size_t>(place * static_cast<double>(donors.size()))];
      }
      replace_values((data.*columns)[piece.column], piece, source, from);
      sum += score_on(std::move(data));
    }
    return change_to(sum / static_cast<double>(shuffles_.repeats));
  }

  void add_inputs(NodeExplanation& result) {
    for (const InputPiece& piece : pieces_) {
      if (piece.of == InputPiece::Of::kEdges)
        result.inputs.push_back(
            {replaced(piece, [&](int64_t e) { return data_.src[e] != data_.dst[e]; }), piece.name, "edges"});
      if (piece.of != InputPiece::Of::kNodes) continue;
      const std::string value = shown_value(data_.node_columns[piece.column], piece.index, node_);
      result.inputs.push_back(
          {replaced(piece, [&](int64_t row) { return row == node_; }), piece.name, "node", value});
      if (encoding_.reads_edges || encoding_.level == Level::kGraph)
        result.inputs.push_back(
            {replaced(piece, [&](int64_t row) { return row != node_; }), piece.name, "neighbours"});
    }
    std::ranges::stable_sort(result.inputs, std::greater(),
                             [](const auto& one) { return std::abs(one.effect); });
  }

  Group tried(const std::vector<Link>& links, size_t first, size_t count) {
    std::set<std::pair<int32_t, int32_t>> gone;
    for (const Link& link : std::span(links).subspan(first, count))
      gone.emplace(std::minmax(link.nearer, link.farther));
    std::vector<int64_t> kept;
    for (int64_t e = 0; e < data_.num_edges(); ++e) {
      if (!gone.contains(std::minmax(data_.src[e], data_.dst[e]))) kept.push_back(e);
    }
    Dataset data = data_;
    keep_edges(data, kept);
    ++edge_trials_;
    return {first, count, change_to(score_on(std::move(data)))};
  }

  /// The node's own first.
  std::vector<Link> links_nearby() const {
    std::vector<Link> links;
    std::set<std::pair<int32_t, int32_t>> listed;
    for (const int32_t receiver : near_.order) {
      for (auto [e, end] = edges_into(data_, receiver); e < end; ++e) {
        const int32_t sender = data_.src[e];
        if (sender != receiver && near_.places.contains(sender) &&
            listed.emplace(std::minmax(sender, receiver)).second)
          links.push_back({receiver, sender});
      }
    }
    return links;
  }

  /// A hub has too many links to try each, so they are tried in groups, and the group that matters most is
  /// halved.
  void add_edges(NodeExplanation& result) {
    constexpr size_t kFirstGroups = 32;
    const std::vector<Link> links = links_nearby();
    const size_t own = std::ranges::count(links, node_, &Link::nearer);
    std::priority_queue<Group> groups;
    for (const auto& [first, end] : {std::pair(size_t{0}, own), std::pair(own, links.size())}) {
      const size_t size = (end - first + kFirstGroups - 1) / kFirstGroups;
      for (size_t at = first; at < end; at += size) groups.push(tried(links, at, std::min(size, end - at)));
    }
    std::vector<Group> singles;
    for (; !groups.empty() && singles.size() < kEdgesShown;) {
      const Group group = groups.top();
      groups.pop();
      if (group.count == 1) singles.push_back(group);
      if (group.count == 1 || edge_trials_ >= kMostEdgeTrials) continue;
      groups.push(tried(links, group.first, group.count / 2));
      groups.push(tried(links, group.first + group.count / 2, group.count - group.count / 2));
    }
    std::sort(singles.rbegin(), singles.rend());
    result.drawing = {concat("the edges that moved ", result.node), {{result.node}}};
    drawn_ = {{node_, 0}};
    for (const Group& single : singles) add_edge(links[single.first], single.change, result);
  }

  void add_edge(Link link, NodeExplanation::Change change, NodeExplanation& result) {
    const Column* const directions =
        encoding_.edges.flow == Flow::kBothWays ? find_directions(data_) : nullptr;
    bool inward = directions == nullptr;
    for (auto [e, end] = edges_into(data_, link.nearer); directions != nullptr && e < end; ++e)
      inward = inward || (data_.src[e] == link.farther && directions->numbers[e] > 0);
    const auto [source, target] =
        inward ? std::pair(link.farther, link.nearer) : std::pair(link.nearer, link.farther);
    result.edges.push_back(
        {change, data_.node_ids[source], data_.node_ids[target], near_.places.at(link.nearer).first + 1});
    const size_t from = place_in(result.drawing, source);
    const size_t to = place_in(result.drawing, target);
    result.drawing.edges.push_back({from, to, change.effect, encoding_.edges.flow != Flow::kUndirected});
  }

  /// Draws the node, with its way back to the middle, if it is not there yet.
  size_t place_in(RingChart& drawing, int32_t node) {
    if (const auto found = drawn_.find(node); found != drawn_.end()) return found->second;
    const auto [hops, back] = near_.places.at(node);
    const size_t parent = place_in(drawing, back);
    drawing.edges.insert(drawing.edges.begin(), {parent, drawing.nodes.size(), 0, false});
    drawing.nodes.push_back({data_.node_ids[node], hops, parent});
    return drawn_[node] = drawing.nodes.size() - 1;
  }

  const GraphModel& model_;
  const Encoding& encoding_;
  const Dataset& all_;
  const Shuffles& shuffles_;
  std::vector<int64_t> nodes_;
  Dataset data_;
  int32_t node_;
  Surroundings near_;
  std::vector<InputPiece> pieces_;
  int64_t output_ = 0, trials_ = 0, edge_trials_ = 0;
  double whole_ = 0;
  bool stopped_ = false;
  std::map<int32_t, size_t> drawn_;
};

}  // namespace

std::optional<NodeExplanation> explain_node(const GraphModel& model, const EncodedGraphs& graphs,
                                            int64_t node, const Shuffles& shuffles) {
  return Explainer(model, graphs.data(), static_cast<int32_t>(node), shuffles).explain();
}

}  // namespace napgnn
