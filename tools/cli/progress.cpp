#include "progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

namespace napgnn::cli {
namespace {

constexpr std::chrono::milliseconds kBarInterval(100);
constexpr std::chrono::seconds kLineInterval(5);
constexpr int64_t kBarWidth = 20;
constexpr const char* kEraseLine = "\r\x1b[K";

bool is_capable_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string duration_text(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

ProgressDisplay::ProgressDisplay() : on_terminal_(is_capable_terminal()) {}

void ProgressDisplay::erase() const {
  if (on_terminal_ && shown_) std::fputs(kEraseLine, stderr);
}

bool ProgressDisplay::due(int64_t done, int64_t total) {
  if (done_at_start_ < 0) {
    done_at_start_ = done;
    start_ = Clock::now();
  }
  if (done == done_at_start_) return false;
  return !shown_ || done == total ||
         Clock::now() - last_shown_ >= (on_terminal_ ? kBarInterval : kLineInterval);
}

void ProgressDisplay::show(int64_t done, int64_t total, const std::string& status) {
  shown_ = true;
  last_shown_ = Clock::now();
  const double each = std::chrono::duration<double>(last_shown_ - start_).count() /
                      static_cast<double>(done - done_at_start_);
  const std::string eta = duration_text(each * static_cast<double>(total - done));
  if (!on_terminal_) {
    fmt::print(stderr, "{}  ETA {}\n", status, eta);
    return;
  }
  const std::string line =
      fmt::format("[{:.<{}}] {:3}%  ETA {}  {}", std::string(kBarWidth * done / total, '#'), kBarWidth,
                  100 * done / total, eta, status);
  // A line that wraps could not be erased.
  fmt::print(stderr, "{}{}", kEraseLine, line.substr(0, terminal_width() - 1));
}

}  // namespace napgnn::cli
