#include "core/system_memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <memory>

#include "core/fail.hpp"
#include "core/system_limits.hpp"

namespace napgnn {

double system_memory() {
  static const double least = [] {
    double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    bytes = std::min(bytes, read_system_limits().memory_bytes);
    const char* const asked = std::getenv("NAPGNN_MEMORY");
    if (const double limit = asked == nullptr ? 0 : std::strtod(asked, nullptr); limit > 0)
      bytes = std::min(bytes, limit);
    rlimit own = {};
    if (getrlimit(RLIMIT_AS, &own) == 0) bytes = std::min(bytes, static_cast<double>(own.rlim_cur));
    return bytes;
  }();
  return least;
}

void check_memory(const std::string& what, double bytes, const std::string& advice) {
  if (bytes > system_memory())
    fail("out of memory", what, " about ", bytes_text(bytes), ", and there is ", bytes_text(system_memory()),
         "; ", advice);
}

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, data, bytes) != nullptr)
    madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

std::string bytes_text(double bytes) {
  const char* unit = "bytes";
  for (const char* larger : {"kB", "MB", "GB", "TB", "PB", "EB"}) {
    if (bytes < 999.5) break;
    bytes /= 1000;
    unit = larger;
  }
  return concat(std::setprecision(3), bytes, " ", unit);
}

}  // namespace napgnn
