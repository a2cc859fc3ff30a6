#pragma once

#include <map>
#include <string>

#include "datasets/load/data_plan.hpp"

namespace napgnn::test {

using Files = std::map<std::string, std::string>;

/// The dump of a data set followed by its notes, or the error.
std::string outcome(const std::string& name, const Options& settings = {});

/// The same for a folder of these files, whose own path is left out of the messages.
std::string folder_outcome(const Files& files, const Options& settings = {});

/// And for one file.
std::string file_outcome(const std::string& name, const std::string& text, const Options& settings = {});

struct Case {
  std::string name, text, expected;
  Options settings{};
};

/// Checks that the outcome of each file holds what is expected.
void check_cases(const std::vector<Case>& cases);

void write_zip(const std::string& path, const Files& files);

}  // namespace napgnn::test
