#include "tasks/graph/seen_rows.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "core/names.hpp"
#include "tasks/graph/row_keys.hpp"

namespace napgnn {
namespace {

// A row is stored as letters of 6 bits each.
constexpr int kKeyLetters = 8, kLabelLetters = 2;
constexpr int kRowLetters = 2 * kKeyLetters + kLabelLetters + 1;
constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr int kFarthestRounds = 3;

uint64_t cut_to(uint64_t key, int letters) { return key & ((uint64_t{1} << 6 * letters) - 1); }

void put_letters(uint64_t key, int letters, std::string& text) {
  for (int i = 0; i < letters; ++i) text += kLetters[key >> 6 * i & 63];
}

uint64_t take_letters(std::string_view& text, int letters) {
  uint64_t key = 0;
  for (int i = 0; i < letters; ++i) key |= (kLetters.find(text[i]) & 63) << 6 * i;
  text.remove_prefix(letters);
  return key;
}

/// The share of the keys that occur more than once.
double repeated_share(const std::vector<uint64_t>& keys) {
  std::unordered_map<uint64_t, int64_t> counts;
  for (const uint64_t key : keys) ++counts[key];
  const auto repeated =
      std::count_if(keys.begin(), keys.end(), [&](uint64_t key) { return counts[key] > 1; });
  return static_cast<double>(repeated) / static_cast<double>(std::max<size_t>(1, keys.size()));
}

/// Whether the two of each pair are equal far more often than by chance.
bool agree_beyond_chance(const std::vector<std::pair<uint64_t, uint64_t>>& pairs) {
  std::unordered_map<uint64_t, std::pair<double, double>> shares;
  const double each = 1 / static_cast<double>(pairs.size());
  double equal = 0;
  for (const auto& [first, second] : pairs) {
    shares[first].first += each;
    shares[second].second += each;
    equal += first == second ? each : 0;
  }
  double chance = 0;
  for (const auto& [key, share] : shares) chance += share.first * share.second;
  return equal - chance > 0.7 * (1 - chance) + 1e-9;
}

void lower_part(std::optional<Part>& part, uint64_t other) {
  part = std::min(part.value_or(kTest), static_cast<Part>(other));
}

}  // namespace

SeenRows SeenRows::of_model(const TensorFile& file) {
  SeenRows seen;
  seen.incomplete = !file.metadata.contains(kSeenRowsKey);
  if (seen.incomplete) return seen;
  try {
    const Json json = Json::parse(file.text(kSeenRowsKey));
    seen.incomplete = json.at("incomplete");
    for (const Json& entry : json.at("runs")) {
      Run run = {entry.at("of_graphs") ? Level::kGraph : Level::kNode, entry.at("named"), entry.at("columns"),
                 std::min(entry.at("rounds").get<int>(), kFarthestRounds), entry.at("any_spelling")};
      if (entry.contains("level")) {
        run.level = entry.at("level") == level_name(Level::kPair) ? Level::kPair : Level::kEdge;
        run.directed = entry.at("directed");
      }
      for (std::string_view text = entry.at("rows").get_ref<const std::string&>();
           text.size() >= kRowLetters;) {
        run.rows.push_back({take_letters(text, kKeyLetters), take_letters(text, kKeyLetters),
                            take_letters(text, kLabelLetters),
                            std::min<uint64_t>(take_letters(text, 1), kTest)});
      }
      seen.runs_.push_back(std::move(run));
    }
  } catch (const Json::exception& error) {
    fail(file.path, "its list of training rows is damaged: ", error.what());
  }
  if (file.metadata.contains("state") && !seen.runs_.empty()) seen.runs_.pop_back();
  return seen;
}

std::string SeenRows::text() const {
  Json runs = Json::array();
  for (const Run& run : runs_) {
    std::string rows;
    for (const Row& row : run.rows) {
      put_letters(row.id, kKeyLetters, rows);
      put_letters(row.content, kKeyLetters, rows);
      put_letters(row.label, kLabelLetters, rows);
      put_letters(row.part, 1, rows);
    }
    runs.push_back({{"of_graphs", run.level == Level::kGraph},
                    {"named", run.named},
                    {"columns", run.columns},
                    {"rounds", run.rounds},
                    {"any_spelling", run.any_spelling},
                    {"rows", std::move(rows)}});
    if (target_of(run.level).has_two_ends())
      runs.back().update({{"level", level_name(run.level)}, {"directed", run.directed}});
  }
  return Json{{"incomplete", incomplete}, {"runs", std::move(runs)}}.dump(-1, ' ', false,
                                                                          Json::error_handler_t::replace);
}

void SeenRows::add_edges(const Dataset& data, const Encoding& encoding, const RowParts& parts) {
  Run run = {.level = encoding.level,
             .columns = encoding.level == Level::kPair ? std::vector{encoding.edge_type}
                                                       : names_of(encoding.edge_inputs),
             .directed = encoding.edges.flow != Flow::kUndirected};
  const std::vector<uint64_t> keys = edge_keys(data, run.columns, run.directed);
  for (size_t row = 0; row < parts.size(); ++row) {
    if (const std::optional<Part> part = parts[row])
      run.rows.push_back({cut_to(keys[row], kKeyLetters), 0, 0, static_cast<uint64_t>(*part)});
  }
  runs_.push_back(std::move(run));
}

void SeenRows::match_edges(const Run& run, const Dataset& data, RowParts& parts) {
  std::unordered_map<uint64_t, uint64_t> part_of;
  for (const Row& row : run.rows) part_of.emplace(row.id, row.part);
  const std::vector<uint64_t> keys = edge_keys(data, run.columns, run.directed);
  for (size_t row = 0; row < keys.size(); ++row) {
    if (const auto found = part_of.find(cut_to(keys[row], kKeyLetters)); found != part_of.end())
      lower_part(parts[row], found->second);
  }
}

void SeenRows::add_run(const Dataset& data, const Encoding& encoding, const RowParts& parts) {
  if (target_of(encoding.level).has_two_ends()) return add_edges(data, encoding, parts);
  constexpr double kFewRepeats = 0.01;
  Run run = {encoding.level, has_names(data, encoding.level), names_of(encoding.node_inputs)};
  std::vector<uint64_t> contents = content_keys(data, run.level, run.columns, 0);
  if (run.level == Level::kGraph || repeated_share(contents) > kFewRepeats)
    contents = content_keys(data, run.level, run.columns, run.rounds = kFarthestRounds);
  std::vector<uint64_t> ids = id_keys(data, run.level, true);
  run.any_spelling = repeated_share(ids) == 0;
  if (!run.any_spelling) ids = id_keys(data, run.level, false);
  const std::vector<uint64_t> labels = value_keys(*require_label(data).column);
  for (size_t row = 0; row < parts.size(); ++row) {
    if (const std::optional<Part> part = parts[row]) {
      run.rows.push_back({cut_to(ids[row], kKeyLetters), cut_to(contents[row], kKeyLetters),
                          cut_to(labels[row], kLabelLetters), static_cast<uint64_t>(*part)});
    }
  }
  runs_.push_back(std::move(run));
}

void SeenRows::match_run(const Run& run, const Dataset& data, const Column* label, RowParts& parts) {
  const std::vector<uint64_t> ids = id_keys(data, run.level, run.any_spelling);
  std::unordered_map<uint64_t, const Row*> by_id;
  for (const Row& row : run.rows) by_id[row.id] = &row;
  std::vector<std::pair<size_t, const Row*>> same_id;
  for (size_t row = 0; row < ids.size(); ++row) {
    if (const auto found = by_id.find(cut_to(ids[row], kKeyLetters)); found != by_id.end())
      same_id.emplace_back(row, found->second);
  }
  const auto take_by_id = [&] {
    for (const auto& [row, old] : same_id) lower_part(parts[row], old->part);
  };
  if (run.named && has_names(data, run.level) && !same_id.empty()) return take_by_id();

  std::vector<uint64_t> contents = content_keys(data, run.level, run.columns, run.rounds);
  for (uint64_t& key : contents) key = cut_to(key, kKeyLetters);
  const std::vector<uint64_t> labels = label == nullptr ? std::vector<uint64_t>() : value_keys(*label);
  std::vector<std::pair<uint64_t, uint64_t>> label_pairs;
  std::vector<std::pair<uint64_t, uint64_t>> content_pairs;
  for (const auto& [row, old] : same_id) {
    if (!labels.empty()) label_pairs.emplace_back(old->label, cut_to(labels[row], kLabelLetters));
    if (!contents.empty()) content_pairs.emplace_back(old->content, contents[row]);
  }
  const bool same_labels = agree_beyond_chance(label_pairs);
  if (same_labels || agree_beyond_chance(content_pairs)) take_by_id();
  const bool unchanged = std::all_of(content_pairs.begin(), content_pairs.end(),
                                     [](const auto& pair) { return pair.first == pair.second; });
  if (unchanged && !content_pairs.empty() && (same_labels || labels.empty())) return take_by_id();

  // Rows that training could not tell apart show how often a new row would match by chance.
  struct Twins {
    int64_t unmatched = 0;
    std::optional<Part> part;
  };
  std::unordered_map<uint64_t, Twins> by_content;
  std::vector<uint64_t> old_contents;
  for (const Row& row : run.rows) {
    Twins& twins = by_content[old_contents.emplace_back(row.content)];
    ++twins.unmatched;
    lower_part(twins.part, row.part);
  }
  double matches = 0;
  double paired = 0;
  for (const uint64_t key : contents) {
    const auto found = by_content.find(key);
    if (found == by_content.end()) continue;
    ++matches;
    paired += found->second.unmatched-- > 0 ? 1 : 0;
  }
  const bool by_chance =
      matches <= (2 * repeated_share(old_contents) + 0.002) * static_cast<double>(contents.size());
  if (by_chance && paired < 0.95 * static_cast<double>(run.rows.size())) return;
  for (size_t row = 0; row < contents.size(); ++row) {
    if (const auto found = by_content.find(contents[row]); found != by_content.end())
      lower_part(parts[row], found->second.part.value_or(kTest));
  }
}

RowParts SeenRows::parts_in(const Dataset& data, Level level, const Column* label) const {
  RowParts parts(target_of(level).rows(data));
  for (const Run& run : runs_) {
    if (run.level != level) continue;
    target_of(level).has_two_ends() ? match_edges(run, data, parts) : match_run(run, data, label, parts);
  }
  return parts;
}

}  // namespace napgnn
