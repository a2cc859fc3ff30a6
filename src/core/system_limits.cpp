#include "core/system_limits.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/text.hpp"

namespace napgnn {
namespace {

/// Infinite where the file has no such word, or "max" or -1 for it.
double limit_in(const std::filesystem::path& file, int place = 0) {
  std::ifstream words(file);
  std::string word;
  for (int i = 0; i <= place && words >> word; ++i) {
    if (const double value = parse_number(word).value_or(0); i == place && value > 0) return value;
  }
  return HUGE_VAL;
}

/// Of a list such as 0-3,8.
double cpus_listed(const std::filesystem::path& file) {
  std::string list;
  std::ifstream(file) >> list;
  double count = 0;
  for (const std::string& range : split_at(list, ',')) {
    const std::vector<std::string> ends = split_at(range, '-');
    if (!ends.empty())
      count += parse_number(ends.back()).value_or(0) - parse_number(ends.front()).value_or(0) + 1;
  }
  return count > 0 ? count : HUGE_VAL;
}

/// With the names of both versions of control groups.
void apply_group(const std::filesystem::path& group, SystemLimits& limits) {
  const auto share = [](double quota, double period) {
    return std::isinf(period) ? HUGE_VAL : std::ceil(quota / period);
  };
  limits.memory_bytes = std::min(
      {limits.memory_bytes, limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes")});
  limits.cpus =
      std::min({limits.cpus, share(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1)),
                share(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us")),
                cpus_listed(group / "cpuset.cpus.effective"), cpus_listed(group / "cpuset.effective_cpus")});
}

}  // namespace

SystemLimits read_system_limits(const std::filesystem::path& root) {
  SystemLimits limits = {HUGE_VAL, HUGE_VAL};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // "ID:CONTROLLERS:PATH"
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == line.npos) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / line.substr(first + 1, second - first - 1);
    apply_group(group, limits);  // Inside a container, this is its own.
    for (const std::filesystem::path& step : std::filesystem::path(line.substr(second + 1)).relative_path())
      apply_group(group /= step, limits);
  }
  return limits;
}

int usable_cpus(int process) {
  static const double limit = read_system_limits().cpus;
  cpu_set_t allowed;
  const int64_t count = sched_getaffinity(process, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::max(1.0, std::min(static_cast<double>(count), limit)));
}

}  // namespace napgnn
