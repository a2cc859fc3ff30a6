#include "datasets/graph/categories.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/text.hpp"

namespace napgnn {
namespace {

/// `name` with each run of digits led by its length, so that plain comparison puts the runs in order.
std::string natural_key(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  std::string key;
  while (!name.empty()) {
    std::string_view run = name.substr(0, name.find_first_not_of(kDigits));
    if (run.empty()) {
      key += name.front();
      name.remove_prefix(1);
      continue;
    }
    name.remove_prefix(run.size());
    run.remove_prefix(std::min(run.find_first_not_of('0'), run.size()));
    key.append("0").append(1, static_cast<char>(std::min<size_t>(run.size(), 255))).append(run);
  }
  return key;
}

}  // namespace

void CategoryBuilder::add(std::string_view name) {
  if (name.empty()) {
    codes_.push_back(kMissingCode);
    return;
  }
  auto found = known_.find(name);
  if (found == known_.end()) found = known_.emplace(name, static_cast<int32_t>(known_.size())).first;
  codes_.push_back(found->second);
}

Column CategoryBuilder::finish(std::string name, Role role) && {
  const bool numeric = std::all_of(known_.begin(), known_.end(), [](const auto& entry) {
    return !std::isnan(parse_number(entry.first).value_or(NAN));
  });
  std::vector<std::tuple<double, std::string, std::string, int32_t>> order;
  order.reserve(known_.size());
  for (const auto& [text, code] : known_) {
    order.emplace_back(numeric ? parse_number(text).value_or(0) : 0, natural_key(text), text, code);
  }
  std::sort(order.begin(), order.end());
  std::vector<std::string> categories;
  std::vector<int32_t> sorted_code(order.size());
  for (auto& [value, key, text, code] : order) {
    sorted_code[code] = static_cast<int32_t>(categories.size());
    categories.push_back(std::move(text));
  }
  for (int32_t& code : codes_) code = code == kMissingCode ? code : sorted_code[code];
  return Column::of_codes(std::move(name), role, std::move(categories), std::move(codes_));
}

}  // namespace napgnn
