#include "tasks/links/split.hpp"

#include <unordered_map>

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/graph/edge_transforms.hpp"
#include "datasets/graph/types.hpp"
#include "datasets/transforms/sorting.hpp"
#include "datasets/transforms/split_columns.hpp"
#include "datasets/transforms/times.hpp"
#include "tasks/graph/snapshots.hpp"

namespace napgnn {
namespace {

/// Every relation that has an edge, with the types of its ends where all its edges agree on them.
std::vector<LinkEncoding::Relation> all_relations(const Dataset& data) {
  const Column* const relations = find_types(data.edge_columns);
  const Column* const types = find_types(data.node_columns);
  std::map<int32_t, LinkEncoding::Relation> found;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const int32_t code = relations == nullptr ? 0 : relations->codes[e];
    if (code == kMissingCode) continue;
    const std::string& source = type_at(types, data.src[e]);
    const std::string& target = type_at(types, data.dst[e]);
    if (!found.contains(code)) found[code] = {type_at(relations, e), source, target};
    LinkEncoding::Relation& relation = found[code];
    if (relation.source != source) relation.source.clear();
    if (relation.target != target) relation.target.clear();
  }
  std::vector<LinkEncoding::Relation> all;
  all.reserve(found.size());
  for (const auto& entry : found) all.push_back(entry.second);
  return all;
}

/// For two relations, first and second, the edges of the first whose reverse the second has.
std::map<std::pair<std::string, std::string>, double> count_reverses(const Dataset& data,
                                                                     const Column& relations) {
  std::unordered_multimap<uint64_t, int32_t> by_ends;
  const auto key = [](uint64_t from, uint64_t to) { return from << 32 | to; };
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const auto [first, end] = by_ends.equal_range(key(data.src[e], data.dst[e]));
    if (relations.codes[e] != kMissingCode &&
        std::none_of(first, end, [&](const auto& one) { return one.second == relations.codes[e]; }))
      by_ends.emplace(key(data.src[e], data.dst[e]), relations.codes[e]);
  }
  std::map<std::pair<std::string, std::string>, double> counts;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    const auto [first, end] = by_ends.equal_range(key(data.dst[e], data.src[e]));
    for (auto other = first; other != end; ++other)
      ++counts[{type_at(&relations, e), relations.categories[other->second]}];
  }
  return counts;
}

/// Such a relation would carry the held-out links as messages.
void find_mirrors(const Dataset& data, LinkEncoding& links) {
  constexpr double kLeastShare = 0.9;
  const Column* const relations = find_types(data.edge_columns);
  // A benchmark of triples is scored with its inverse relations, which its own split divides.
  const bool is_benchmark = find_types(data.node_columns) == nullptr && has_own_split(data, Level::kPair) &&
                            !data.settings.contains("relation");
  if (relations == nullptr || relations->categories.size() < 2 || is_benchmark) return;
  std::map<std::string, double> sizes;
  for (int64_t e = 0; e < data.num_edges(); ++e) ++sizes[type_at(relations, e)];
  auto counts = count_reverses(data, *relations);
  std::vector<std::string> names = names_of(links.relations);
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return !name.starts_with("rev_"); });
  for (const std::string& name : names) {
    if (std::ranges::count(links.mirrors, name) > 0) continue;
    for (const std::string& other : relations->categories) {
      const bool mirrors = other == "rev_" + name || (counts[{name, other}] >= kLeastShare * sizes[name] &&
                                                      counts[{other, name}] >= kLeastShare * sizes[other]);
      if (other != name && mirrors) links.mirrors.push_back(other);
    }
  }
  std::erase_if(links.relations,
                [&](const auto& one) { return std::ranges::count(links.mirrors, one.name) > 0; });
}

/// The ends of an edge, whatever its direction, and its relation.
using PairKey = std::tuple<int32_t, int32_t, int32_t>;

PairKey pair_key(const Dataset& data, const std::vector<int32_t>& relations, int64_t e) {
  return {relations[e], std::min(data.src[e], data.dst[e]), std::max(data.src[e], data.dst[e])};
}

/// A link and its reverse go together.
RowParts random_parts(const Dataset& data, const std::vector<int32_t>& relations,
                      const std::vector<int64_t>& rows, uint64_t seed) {
  std::vector<PairKey> pairs;
  pairs.reserve(rows.size());
  for (const int64_t e : rows) pairs.push_back(pair_key(data, relations, e));
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  if (pairs.size() < 3)
    fail(data.source, "it has ", counted(std::ssize(pairs), "link"), ", too few to divide into three parts");
  std::vector<Part> dealt(std::max<size_t>(1, pairs.size() / 10), kTest);
  dealt.resize(dealt.size() + std::max<size_t>(1, pairs.size() / 20), kVal);
  dealt.resize(pairs.size(), kTrain);
  Random(seed, Stream::kSplit).shuffle(dealt);
  RowParts parts(data.num_edges());
  for (const int64_t e : rows)
    parts[e] = dealt[std::ranges::lower_bound(pairs, pair_key(data, relations, e)) - pairs.begin()];
  return parts;
}

/// Drops the held-out links whose reverse an earlier part has, and returns their number.
int64_t drop_given_away(LinkSplit& split) {
  const std::vector<int32_t> relations = link_relations(split.data, split.links);
  std::map<PairKey, Part> first;
  for (int64_t e = 0; e < split.data.num_edges(); ++e) {
    Part& part = first.emplace(pair_key(split.data, relations, e), kTest).first->second;
    part = std::min(part, split.parts[e].value_or(kTrain));
  }
  std::vector<bool> dropped(split.parts.size());
  RowParts kept;
  for (int64_t e = 0; e < split.data.num_edges(); ++e) {
    dropped[e] = relations[e] != kNoRelation &&
                 split.parts[e].value_or(kTrain) > first.at(pair_key(split.data, relations, e));
    if (!dropped[e]) kept.push_back(split.parts[e]);
  }
  split.parts = std::move(kept);
  return drop_edges(split.data, dropped);
}

MergedLinks merge_by_part(Dataset& data, const LinkEncoding& links) {
  const RowParts own = row_parts(edge_split(data).value_or(Split()), data.num_edges());
  const std::vector<double> times = edge_times(data);
  std::vector<std::pair<int, double>> priorities;
  for (size_t e = 0; e < own.size(); ++e)
    priorities.emplace_back(own[e].value_or(kTrain), std::isnan(times[e]) ? HUGE_VAL : times[e]);
  return merge_links(data, links, priorities);
}

/// Where most links are the model's own, the others are new ones to test it on.
void follow_seen_links(LinkSplit& split, const SeenRows& seen, const std::vector<int64_t>& rows,
                       bool is_made) {
  const RowParts before = seen.parts_in(split.data, Level::kPair, nullptr);
  const int64_t known = std::ranges::count_if(rows, [&](int64_t e) { return before[e].has_value(); });
  split.all_seen = known == std::ssize(rows);
  const bool follows = is_made && 2 * known >= std::ssize(rows);
  int64_t moved = 0;
  for (const int64_t e : rows) {
    const bool is_used = before[e].value_or(kTest) != kTest;
    if (!follows && is_used && split.parts[e] && split.parts[e] > before[e])
      ++moved, split.parts[e] = before[e];
    if (follows && (split.parts[e] || !is_timed(split.data))) split.parts[e] = before[e].value_or(kTest);
  }
  if (moved > 0) {
    split.table.push_back({"seen links",
                           concat("the model was trained or validated on ", counted(moved, "link"),
                                  " that would be held out here, so they keep those parts; if these are "
                                  "other nodes, give --unseen"),
                           true});
  }
}

}  // namespace

LinkEncoding choose_links(const Dataset& data, const GraphOptions& options) {
  LinkEncoding links = {all_relations(data)};
  if (links.relations.empty()) fail(data.source, "it has no edges to learn links from");
  if (data.settings.contains("relation")) {
    if (links.relations[0].name.empty())
      fail_usage("--relation needs edges with types; --edge-type names their column");
    std::vector<std::string> wanted = split_at(data.settings.at("relation"), ',');
    for (std::string& name : wanted) name = find_named(links.relations, "relation", trimmed(name)).name;
    std::erase_if(links.relations,
                  [&](const auto& one) { return std::ranges::count(wanted, one.name) == 0; });
  }
  find_mirrors(data, links);
  // A list of edges seldom says whether it means a direction, and many list each pair with its smaller id
  // first.
  links.directed = std::ranges::any_of(links.relations, &LinkEncoding::Relation::is_bipartite) ||
                   (data.directed && (options.directed || !links.relations[0].name.empty()));
  return links;
}

std::vector<Link> LinkSplit::links_of(Part part) const {
  const std::vector<int32_t> relations = link_relations(data, links);
  std::vector<Link> found;
  for (int64_t e = 0; e < data.num_edges(); ++e) {
    if (parts[e] == part && relations[e] != kNoRelation)
      found.push_back({data.src[e], data.dst[e], relations[e]});
  }
  return found;
}

LinkSplit split_links(Dataset data, const LinkEncoding& links, const GraphOptions& options,
                      const SeenRows* seen) {
  if (options.folds > 0 || options.split > 0)
    fail_usage("--folds and --split do not apply to links; --seed changes a split that is made");
  sort_by_id(data);
  const MergedLinks merged = merge_by_part(data, links);
  LinkSplit split = {std::move(data), links};
  const std::vector<int32_t> relations = link_relations(split.data, links);
  std::vector<int64_t> rows;
  for (int64_t e = 0; e < split.data.num_edges(); ++e) {
    if (relations[e] != kNoRelation) rows.push_back(e);
  }
  const std::optional<Split> own = edge_split(split.data);
  const bool timed = is_timed(split.data);
  split.parts = own     ? row_parts(*own, split.data.num_edges())
                : timed ? row_parts(split_in_time(split.data, Level::kPair, rows), split.data.num_edges())
                        : random_parts(split.data, relations, rows, options.seed);
  if (seen != nullptr) follow_seen_links(split, *seen, rows, !own);
  // In time a link may well follow its reverse, and among triples it is another fact.
  split.holds_out_reverses = !timed && (!own || links.relations.size() == 1);
  const int64_t given_away = split.holds_out_reverses && links.directed ? drop_given_away(split) : 0;

  const auto count = [&](int64_t number, const char* noun, const char* what) {
    if (number > 0) split.table.push_back({"left out", counted(number, noun) + what, true});
  };
  count(merged.loops, "edge", " from a node to itself");
  count(merged.repeats, "edge", " that repeat a link, which belongs to its first part");
  count(given_away, "held-out link", " whose reverse is in an earlier part");
  if (!links.mirrors.empty())
    split.table.push_back({"left out", short_list(links.mirrors) + ": the same links backwards", true});
  std::ranges::copy(describe_times(split.data, Level::kPair, split.parts), std::back_inserter(split.table));
  return split;
}

}  // namespace napgnn
