#pragma once

#include <string>

namespace napgnn {

/// The bytes that this process may use: the least of the machine's memory, the limits of its control groups,
/// its own, and NAPGNN_MEMORY.
double system_memory();

/// The system hands out more memory than it has and kills the process later, so a hopeless size is caught
/// here: "out of memory: WHAT about 40 GB, and there is 16 GB; ADVICE".
void check_memory(const std::string& what, double bytes, const std::string& advice);

/// Asks for huge pages for memory that is not yet touched. Faulting in small ones can take longer than
/// filling them.
void prefer_huge_pages(void* data, size_t bytes);

/// reserve(), on huge pages.
template <class Container>
void reserve_large(Container& items, size_t count) {
  items.reserve(count);
  prefer_huge_pages(items.data(), items.capacity() * sizeof(*items.data()));
}

/// "1.5 GB"
std::string bytes_text(double bytes);

}  // namespace napgnn
