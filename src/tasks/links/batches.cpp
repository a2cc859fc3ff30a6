#include "tasks/links/batches.hpp"

#include <numeric>

#include "ops/edges.hpp"
#include "ops/elementwise.hpp"
#include "ops/loss.hpp"
#include "ops/slicing.hpp"
#include "tasks/links/negatives.hpp"

namespace napgnn {

LinkBatches::LinkBatches(const GraphModel& model, LinkGraph& graph, std::vector<Link> links,
                         bool hides_reverses, const GraphOptions& options)
    : model_(model), graph_(graph), links_(std::move(links)), options_(options) {
  for (const Link& link : links_) {
    graph.append_edges_of(link, hides_reverses, edges_);
    edge_offsets_.push_back(std::ssize(edges_));
  }
  if (options.fanout > 0)
    sampler_.emplace(graph.inputs(), model.network().config(), options.fanout, options.seed);
}

std::span<const int64_t> LinkBatches::members(int64_t step) {
  const int64_t epoch = step / steps_per_epoch();
  if (std::exchange(shuffled_for_, epoch) != epoch) {
    order_.resize(links_.size());
    std::iota(order_.begin(), order_.end(), 0);
    Random(options_.seed, Stream::kBatches, epoch).shuffle(order_);
  }
  const int64_t first = step % steps_per_epoch() * options_.batch_size;
  return std::span(order_).subspan(first, std::min(options_.batch_size, std::ssize(order_) - first));
}

std::vector<LinkBatches::Contest> LinkBatches::contests_for(std::span<const Link> links,
                                                            Random random) const {
  std::vector<const std::vector<int32_t>*> pools;
  std::vector<Contest> contests;
  std::vector<size_t> contest_of;
  for (int32_t relation = 0; relation < 2 * graph_.num_relations(); ++relation) {
    const std::vector<int32_t>& pool = graph_.candidates(relation);
    contest_of.push_back(std::ranges::find(pools, &pool) - pools.begin());
    if (contest_of.back() < pools.size()) continue;
    pools.push_back(&pool);
    Contest& contest =
        contests.emplace_back(Contest{.has_all_candidates = std::ssize(pool) <= options_.candidates});
    if (contest.has_all_candidates) contest.candidates = pool;
    while (std::ssize(contest.candidates) < std::min(options_.candidates, std::ssize(pool)))
      contest.candidates.push_back(pool[random.below(std::ssize(pool))]);
  }
  std::vector<std::vector<float>> classes(contests.size());
  for (const Link& link : links) {
    const size_t number = contest_of[link.relation];
    Contest& contest = contests[number];
    contest.sources.push_back(link.source);
    contest.relations.push_back(link.relation);
    if (!contest.has_all_candidates) contest.targets.push_back(link.target);
    const int64_t place =
        contest.has_all_candidates
            ? std::ranges::lower_bound(contest.candidates, link.target) - contest.candidates.begin()
            : 0;
    classes[number].push_back(static_cast<float>(place));
  }
  for (size_t i = 0; i < contests.size(); ++i)
    contests[i].classes = Tensor(model_.backend(), std::ssize(classes[i]), 1, classes[i]);
  std::erase_if(contests, [](const Contest& contest) { return contest.sources.empty(); });
  return contests;
}

void LinkBatches::load_graph(int64_t step, const std::vector<std::vector<int32_t>*>& nodes) {
  Backend& backend = model_.backend();
  std::vector<int64_t> wanted;
  if (sampler_) {
    std::vector<int32_t> places(graph_.data().num_nodes(), -1);
    for (std::vector<int32_t>* list : nodes) {
      for (int32_t& node : *list) {
        if (places[node] < 0) places[node] = static_cast<int32_t>(wanted.size()), wanted.push_back(node);
        node = places[node];
      }
    }
    sampled_ = sampler_->batch(backend, step, wanted);
    return;
  }
  wanted.resize(graph_.data().num_nodes());
  std::iota(wanted.begin(), wanted.end(), 0);
  if (!all_inputs_) all_inputs_ = graph_.inputs().nodes().gather(wanted).on(backend);
  GraphBatch batch = graph_.neighborhoods().part_for(wanted, {}).on(backend);
  batch.nodes = *all_inputs_;
  batch.complete.emplace(backend, graph_.data().node_offsets);
  whole_ = std::move(batch);
}

void LinkBatches::load(int64_t step, Shard share) {
  whole_.reset();
  sampled_.reset();
  // A loop for each array, so that its cache misses overlap.
  const std::span<const int64_t> numbers = members(step);
  std::vector<Link> all(numbers.size());
  std::vector<std::span<const int64_t>> edges(numbers.size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = links_[numbers[i]];
  for (size_t i = 0; i < all.size(); ++i)
    edges[i] = {edges_.data() + edge_offsets_[numbers[i]], edges_.data() + edge_offsets_[numbers[i] + 1]};
  std::vector<int64_t> hidden;
  for (const std::span<const int64_t> of_link : edges)
    hidden.insert(hidden.end(), of_link.begin(), of_link.end());
  const std::span<const Link> own = share.of(std::span<const Link>(all));
  if (own.empty()) return;
  graph_.neighborhoods().hide(hidden);
  if (sampler_) sampler_->hide(hidden);
  const Random random(options_.seed, Stream::kNegatives, step);
  loss_scale_ = 1.F / static_cast<float>(all.size());
  own_share_ = static_cast<float>(own.size()) * loss_scale_;
  std::vector<Link> links(own.begin(), own.end());

  if (options_.candidates > 0) {
    if (!graph_.links().is_bipartite()) {
      for (const Link& link : own) links.push_back(link.reversed(graph_.num_relations()));
      loss_scale_ /= 2;
    }
    contests_ = contests_for(links, random);
    std::vector<std::vector<int32_t>*> nodes;
    for (Contest& contest : contests_)
      nodes.insert(nodes.end(), {&contest.sources, &contest.targets, &contest.candidates});
    return load_graph(step, nodes);
  }
  const std::vector<Link> negatives = draw_negatives(graph_, all, graph_.known(), {}, random);
  std::ranges::copy(share.of(std::span(negatives)), std::back_inserter(links));
  std::vector<float> truths(own.size(), 1);
  truths.resize(links.size(), 0);
  truths_ = Tensor(model_.backend(), std::ssize(truths), 1, truths);
  LinkGraph::Pairs pairs = graph_.pairs(links, model_.network().link_decoder().reads_common_neighbors());
  load_graph(step, {&pairs.src, &pairs.dst, &pairs.common});
  int64_t rows = graph_.data().num_nodes();
  if (sampled_)
    rows =
        sampled_->parts.empty() ? std::ssize(sampled_->nodes) : sampled_->parts.back().graph.num_receivers();
  pairs_ = pairs.on(model_.backend(), rows);
}

Tensor LinkBatches::contest_loss(const Tensor& rows, const Contest& contest) const {
  const Tensor queries =
      model_.network().link_decoder().queries(pick_rows(rows, contest.sources), contest.relations);
  Tensor logits = linear(queries, pick_rows(rows, contest.candidates));
  if (!contest.has_all_candidates) {
    const Tensor products = multiply(queries, pick_rows(rows, contest.targets));
    logits = join_columns({linear(products, Tensor::filled(rows.backend(), 1, rows.cols(), 1)), logits});
  }
  return napgnn::loss(Loss::kCrossEntropy, logits, contest.classes, loss_scale_);
}

Tensor LinkBatches::loss(int64_t step) const {
  Pass pass = {DropoutSource(static_cast<float>(options_.dropout), options_.seed, step)};
  pass.input_dropout = static_cast<float>(options_.input_dropout);
  const Network& network = model_.network();
  const Tensor rows = whole_     ? network.forward(*whole_, pass)
                      : sampled_ ? sampled_->outputs(network, pass)
                                 : Tensor();
  if (!rows) return {};
  Tensor total;
  if (pairs_) {
    const LinkDecoder& decoder = network.link_decoder();
    total = napgnn::loss(Loss::kBinaryCrossEntropy, decoder(rows, decoder.as_neighbors(rows), *pairs_),
                         truths_, loss_scale_);
  }
  for (const Contest& contest : contests_) {
    const Tensor part = contest_loss(rows, contest);
    total = total ? add(total, part) : part;
  }
  if (pass.penalty) pass.penalty = scaled(pass.penalty, own_share_);
  return pass.with_penalty(total);
}

}  // namespace napgnn
