#include "models/links/links.hpp"

#include <bit>
#include <numeric>

#include "core/names.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "datasets/graph/edge_order.hpp"
#include "datasets/graph/edge_transforms.hpp"
#include "datasets/graph/target.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn {

std::vector<int32_t> link_relations(const Dataset& data, const LinkEncoding& links) {
  const Column* const types = find_types(data.edge_columns);
  std::vector<int32_t> relations(data.num_edges());
  if (types == nullptr && links.relations[0].name.empty()) return relations;
  if (types == nullptr) fail(data.source, "the model predicts relations, and these edges have none");
  std::unordered_map<std::string, int32_t> places;
  for (int32_t place = 0; place < std::ssize(links.relations); ++place) {
    places.emplace(folded(links.relations[place].name), place);
    places[links.relations[place].name] = place;
  }
  std::vector<int32_t> of_code;
  for (const std::string& name : types->categories) {
    const auto found = places.find(places.contains(name) ? name : folded(name));
    of_code.push_back(found == places.end() ? kNoRelation : found->second);
  }
  for (size_t e = 0; e < relations.size(); ++e)
    relations[e] = types->codes[e] == kMissingCode ? kNoRelation : of_code[types->codes[e]];
  return relations;
}

int32_t relation_named(const LinkEncoding& links, const std::string& name) {
  if (name.empty() && links.relations.size() > 1)
    fail_usage("the model predicts several relations (", short_list(names_of(links.relations)),
               "); name one");
  return name.empty()
             ? 0
             : static_cast<int32_t>(&find_named(links.relations, "relation", name) - links.relations.data());
}

MergedLinks merge_links(Dataset& data, const LinkEncoding& links,
                        std::span<const std::pair<int, double>> priorities) {
  if (data.num_graphs() != 1)
    fail(data.source, "links are predicted in one graph, and it has ", data.num_graphs());
  const std::vector<int32_t> relations = link_relations(data, links);
  std::vector<bool> mirrored(data.num_edges());
  if (!links.mirrors.empty())
    mirrored = owned_rows(links.mirrors, find_types(data.edge_columns), data.num_edges());
  data.directed = links.directed;
  for (int64_t e = 0; !links.directed && e < data.num_edges(); ++e) {
    if (data.src[e] > data.dst[e]) std::swap(data.src[e], data.dst[e]);
  }
  const auto key = [&](int64_t e) { return std::tuple(relations[e], data.src[e], data.dst[e]); };
  const EdgeOrder order(data);
  std::vector<int64_t> rows(data.num_edges());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](int64_t a, int64_t b) {
    if (key(a) != key(b)) return key(a) < key(b);
    return priorities.empty() || priorities[a] == priorities[b] ? order(a, b) : priorities[a] < priorities[b];
  });
  MergedLinks merged;
  for (const int64_t e : rows) {
    const bool is_link = relations[e] != kNoRelation;
    if (is_link && data.src[e] == data.dst[e]) {
      ++merged.loops;
    } else if (is_link && !merged.kept.empty() && key(merged.kept.back()) == key(e)) {
      ++merged.repeats;
    } else if (!mirrored[e]) {
      merged.kept.push_back(e);
    }
  }
  select_edges(data, merged.kept);
  return merged;
}

std::vector<Link> links_in(const Dataset& data, const LinkEncoding& links) {
  const Dataset& edges = file_edges(data);
  const std::vector<int32_t> relations = link_relations(edges, links);
  std::vector<Link> found;
  for (int64_t e = 0; e < edges.num_edges(); ++e) {
    if (relations[e] != kNoRelation) found.push_back({edges.src[e], edges.dst[e], relations[e]});
  }
  return found;
}

KnownLinks::KnownLinks(std::span<const Link> links, const LinkEncoding& encoding)
    : relations_(static_cast<int32_t>(encoding.relations.size()) * (encoding.directed ? 2 : 1)),
      links_(links.begin(), links.end()) {
  for (const Link& link : links)
    links_.push_back(link.reversed(static_cast<int32_t>(encoding.relations.size())));
  for (Link& link : links_) link.relation %= relations_;
  std::ranges::sort(links_, {},
                    [](const Link& link) { return std::tuple(link.relation, link.source, link.target); });
  constexpr size_t kMarksALink = 16;
  marks_.resize(std::bit_ceil(kMarksALink * links_.size()));
  for (const Link& link : links_) marks_[mark_of(link)] = true;
}

size_t KnownLinks::mark_of(const Link& link) const {
  const uint64_t ends = static_cast<uint64_t>(link.source) << 32 | static_cast<uint32_t>(link.target);
  return random_word(ends, link.relation % relations_) & (marks_.size() - 1);
}

std::span<const Link> KnownLinks::from(int32_t source, int32_t relation) const {
  const auto [first, end] = std::equal_range(
      links_.begin(), links_.end(), Link{source, 0, relation % relations_}, [](const Link& a, const Link& b) {
        return std::pair(a.relation, a.source) < std::pair(b.relation, b.source);
      });
  return {first, end};
}

bool KnownLinks::contains(const Link& link) const {
  return marks_[mark_of(link)] &&
         std::ranges::binary_search(from(link.source, link.relation), link.target, {}, &Link::target);
}

}  // namespace napgnn
