#include "core/atomic_file.hpp"
#include "core/system_limits.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

SystemLimits limits_with(const std::vector<std::pair<std::string, std::string>>& files) {
  const TempFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    write_file(root / name, text);
  }
  return read_system_limits(root.path());
}

}  // namespace

TEST_CASE("the least limit of a control group and those above it applies") {
  const SystemLimits job = limits_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0\n"},
                                        {"sys/fs/cgroup/slurm/memory.max", "9000\n"},
                                        {"sys/fs/cgroup/slurm/job_7/memory.max", "4000\n"},
                                        {"sys/fs/cgroup/slurm/job_7/cpuset.cpus.effective", "0-2,8\n"},
                                        {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n"},
                                        {"sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000\n"}});
  CHECK(job.memory_bytes == 4000);
  CHECK(job.cpus == 4);
  CHECK(limits_with({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "150000 100000\n"}}).cpus ==
        2);

  const SystemLimits older = limits_with({{"proc/self/cgroup", "5:memory:/a\n3:cpu,cpuacct:/docker/x\n"},
                                          {"sys/fs/cgroup/memory/a/memory.limit_in_bytes", "7000\n"},
                                          {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n"},
                                          {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  CHECK(older.memory_bytes == 7000);
  CHECK(older.cpus == 3);
  CHECK(std::isinf(limits_with({}).cpus));
}

}  // namespace napgnn::test
