#pragma once

#include <chrono>
#include <string>

namespace napgnn::cli {

/// Progress on standard error: a bar with an ETA on a terminal, and a plain line now and then elsewhere.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { erase(); }

  /// Erases the bar, so that what follows starts on a clean line.
  void erase() const;

  /// Whether enough time has passed for another show(). The first call starts the clock of the ETA.
  bool due(int64_t done, int64_t total);

  void show(int64_t done, int64_t total, const std::string& status);

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool shown_ = false;
  int64_t done_at_start_ = -1;
  Clock::time_point start_, last_shown_;
};

}  // namespace napgnn::cli
