#include "tasks/links/ranking.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace napgnn {
namespace {

void refuse_unless(bool finite) {
  if (!finite) throw Diverged("the score of a pair is not finite");
}

template <class Items, class Term>
double mean_of(const Items& items, const Term& term) {
  double sum = 0;
  for (const auto& item : items) sum += term(item);
  return sum / static_cast<double>(items.size());
}

}  // namespace

const std::vector<std::string>& link_metric_names() {
  static const std::vector<std::string> names = {"mrr",       "hits_1",    "hits_3",   "hits_10",
                                                 "hits_20",   "hits_50",   "hits_100", "auc",
                                                 "recall_10", "recall_20", "ndcg_10",  "ndcg_20"};
  return names;
}

void Ranking::add_shared(std::span<const float> positives, std::vector<float> negatives) {
  const auto is_finite = [](float score) { return std::isfinite(score); };
  refuse_unless(std::ranges::all_of(positives, is_finite) && std::ranges::all_of(negatives, is_finite));
  shared_ = true;
  std::ranges::sort(negatives);
  for (const float positive : positives) {
    const auto [first, end] = std::equal_range(negatives.begin(), negatives.end(), positive);
    standings_.push_back({static_cast<double>(negatives.end() - end), static_cast<double>(end - first),
                          static_cast<double>(negatives.size())});
  }
}

void Ranking::add(float positive, std::span<const float> negatives) {
  int32_t above = 0;
  int32_t below = 0;
  int32_t tied = 0;
  int32_t absent = 0;
  for (const float negative : negatives) {
    above += negative > positive ? 1 : 0;
    below += negative < positive ? 1 : 0;
    tied += negative == positive ? 1 : 0;
    absent += negative == -INFINITY ? 1 : 0;
  }
  refuse_unless(std::isfinite(positive) && above + below + tied == std::ssize(negatives));
  standings_.push_back({static_cast<double>(above), static_cast<double>(tied),
                        static_cast<double>(std::ssize(negatives) - absent)});
}

void Ranking::add_list(const std::vector<bool>& hits, int64_t wanted) { lists_.push_back({hits, wanted}); }

double Ranking::metric(const std::string& name) const {
  if (name == "mrr")
    return mean_of(standings_, [](const Standing& one) { return 1 / (1 + one.above + one.tied / 2); });
  if (name == "auc") {
    return mean_of(standings_, [](const Standing& one) {
      return 1 - (one.above + one.tied / 2) / std::max(1., one.negatives);
    });
  }
  const int k = std::stoi(name.substr(name.find('_') + 1));
  if (name.starts_with("hits_")) {
    return mean_of(standings_, [&](const Standing& one) {
      return 1 + one.above + one.tied * (shared_ ? 1 : 0.5) <= k ? 1 : 0;
    });
  }
  const bool discounts = name.starts_with("ndcg_");
  return mean_of(lists_, [&](const List& list) {
    double found = 0;
    double best = 0;
    for (int place = 0; place < k; ++place) {
      const double gain = discounts ? 1 / std::log2(place + 2) : 1;
      found += place < std::ssize(list.hits) && list.hits[place] ? gain : 0;
      best += place < list.wanted ? gain : 0;
    }
    return found / (discounts ? best : static_cast<double>(list.wanted));
  });
}

Json Ranking::metrics() const {
  Json all = Json::object();
  for (const std::string& name : link_metric_names()) {
    if (!lists_.empty() || !needs_all_candidates(name)) all[name] = metric(name);
  }
  return all;
}

}  // namespace napgnn
