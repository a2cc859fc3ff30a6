#include "sweep/tuning.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "train/run_folder.hpp"

namespace napgnn {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kRungs = 3;
constexpr int kGrowth = 3;  // Of the length, from a rung to the next.

struct Trial {
  int64_t candidate = 0;  ///< 0 is the defaults.
  double merit = 0, seconds = 0;
  RunRecord record;
};

class Stopped {};

class Search {
 public:
  Search(const Kind& kind, const MakeTask& make_task, Backend& backend, const TuningRequest& request)
      : kind_(kind),
        make_task_(make_task),
        request_(request),
        folder_(open_sweep_folder(request.folder,
                                  Grid(overlay({{"aggregator", "nap"}, {"seeds", "1"}}, request.given)),
                                  make_task, backend)) {}

  Tuned finish() {
    // It comes first and is never cut short, so that there is a model, and one that is no worse than with no
    // search.
    const Trial first = trial(0, kRungs - 1, HUGE_VAL).value();
    defaults_ = first.record.options;
    const double share = (request_.seconds - spent_) / kRungs;
    std::vector<Trial> rung = first_rung(spent_ + share, first.seconds / kGrowth / kGrowth);
    for (int number = 1; number < kRungs; ++number)
      rung = next_rung(std::move(rung), number, request_.seconds - share * (kRungs - 1 - number));
    rung.insert(rung.begin(), first);
    const Trial& best = *std::ranges::max_element(rung, {}, &Trial::merit);
    if (best.record.diverged()) throw Diverged(best.record.divergence);
    Options changed = best.record.options;
    std::erase_if(changed,
                  [&](const auto& entry) { return value_of(defaults_, entry.first) == entry.second; });
    return {folder_.checkpoint_path(number_of(best.candidate, kRungs - 1)) / kCheckpointName, changed,
            trials_, best.record.scores[kVal], first.record.scores[kVal]};
  }

 private:
  static int64_t number_of(int64_t candidate, int rung) { return candidate * kRungs + kRungs - 1 - rung; }

  Options options_of(int64_t candidate, int rung) const {
    if (candidate == 0) return request_.given;
    Random random(std::stoull(defaults_.at("seed")), Stream::kData, candidate);
    Options options = overlay(overlay(length_of(defaults_), kind_.vary(defaults_, random)), request_.given);
    for (const auto& [name, length] : length_of(options))
      options[name] = std::to_string(
          std::max<int64_t>(1, std::llround(std::stod(length) / std::pow(kGrowth, kRungs - 1 - rung))));
    return options;
  }

  static Options length_of(const Options& options) {
    const char* const name = options.contains("steps") ? "steps" : "epochs";
    return {{name, options.at(name)}};
  }

  /// Nothing if the time ran out first.
  std::optional<Trial> trial(int64_t candidate, int rung, double deadline) {
    const int64_t number = number_of(candidate, rung);
    if (!folder_.has(number)) {
      const Clock::time_point start = Clock::now();
      const auto now = [&] { return spent_ + std::chrono::duration<double>(Clock::now() - start).count(); };
      SweepControl control = request_.control;
      control.tests = false;
      control.stop_requested = [&] { return request_.control.stop_requested() || now() > deadline; };
      std::optional<RunRecord> record;
      try {
        record = carry_out(
            make_task_, options_of(candidate, rung), folder_.checkpoint_path(number), control,
            [&](double) { request_.control.on_progress(now(), std::llround(std::ceil(request_.seconds))); });
      } catch (const Error& error) {
        // A drawn setting may not go with a given one, or not fit in memory.
        if (candidate == 0) throw;
        record = {.divergence = error.what()};
      }
      if (request_.control.stop_requested()) throw Stopped();
      if (!record) record = {.divergence = kOutOfTime};
      record->seconds = now() - spent_;
      folder_.write(number, *record);
      std::error_code ignored;
      if (rung + 1 < kRungs) std::filesystem::remove_all(folder_.checkpoint_path(number), ignored);
    }
    const RunRecord record = folder_.read(number);
    spent_ += record.seconds;
    if (record.divergence == kOutOfTime) return std::nullopt;
    ++trials_;
    const double val = record.scores[kVal];
    return Trial{candidate,
                 std::isnan(val)           ? -HUGE_VAL
                 : record.higher_is_better ? val
                                           : -val,
                 record.seconds, record};
  }

  std::vector<Trial> first_rung(double deadline, double usual_seconds) {
    constexpr int64_t kMostCandidates = 2000;
    std::vector<Trial> done;
    std::set<Options> tried;
    for (int64_t candidate = 1; candidate <= kMostCandidates && spent_ + usual_seconds < deadline;
         ++candidate) {
      if (!tried.insert(options_of(candidate, 0)).second) continue;
      // A longer one could not afford its last rung.
      const double longest = request_.seconds / kRungs / kGrowth / kGrowth;
      if (const std::optional<Trial> one = trial(candidate, 0, std::min(deadline, spent_ + longest)))
        done.push_back(*one);
    }
    return done;
  }

  std::vector<Trial> next_rung(std::vector<Trial> before, int rung, double deadline) {
    std::ranges::stable_sort(before, std::greater(), &Trial::merit);
    std::vector<Trial> done;
    for (const Trial& earlier : before) {
      if (earlier.record.diverged() || spent_ + kGrowth * earlier.seconds > deadline) continue;
      if (const std::optional<Trial> one = trial(earlier.candidate, rung, request_.seconds))
        done.push_back(*one);
    }
    return done;
  }

  static constexpr const char* kOutOfTime = "out of time";

  const Kind& kind_;
  const MakeTask& make_task_;
  const TuningRequest& request_;
  SweepFolder folder_;
  Options defaults_;
  double spent_ = 0;
  int64_t trials_ = 0;
};

}  // namespace

std::optional<Tuned> tune(const Kind& kind, const MakeTask& make_task, Backend& backend,
                          const TuningRequest& request) {
  if (!make_task(backend, request.given)->has_validation())
    fail_usage("--tune needs a validation part to choose settings on; give --folds, or a split that has one");
  try {
    return Search(kind, make_task, backend, request).finish();
  } catch (const Stopped&) {
    return std::nullopt;
  }
}

}  // namespace napgnn
