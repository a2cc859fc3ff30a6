#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "datasets/formats/common/read_options.hpp"
#include "napgnn/dataset.hpp"

namespace napgnn {

class Input;

/// Reads a file, a folder or an archive, whose format is detected, or a fetched set by its name. Generated
/// data is refused. The result has passed validate(), and its edges are as the file gives them. `notify`,
/// which may be empty, hears of whatever was left out or guessed.
Dataset load_dataset(const std::string& name, const Notify& notify, const ReadOptions& options = {});

/// The same for files that are already open, such as those in memory. It does not validate.
Dataset read_input(Input& input, const ReadOptions& options, const Notify& notify);

/// As --from takes them, or with `writable` as --to does.
std::vector<std::string> format_names(bool writable);

/// Throws a UsageError unless `format`, or if that is empty the extension of `path`, names one that is
/// written.
void check_output_format(const std::filesystem::path& path, const std::string& format = "");

/// Validates `data` and writes it, whole or not at all. `notify` hears of whatever the format cannot hold.
void save_dataset(const Dataset& data, const Destination& destination, const Notify& notify,
                  const std::string& format = "");

}  // namespace napgnn
