#pragma once

// The target napgnn::datasets: data sets in files.

#include <filesystem>
#include <functional>

#include "napgnn/dataset.hpp"
#include "napgnn/samples.hpp"

namespace napgnn {

/// Flags of the command line, without their dashes: {{"label", "club"}, {"node_table", "people.csv"}}. A
/// switch is "true" or "false".
using Options = std::map<std::string, std::string>;

/// Hears of whatever was guessed or left out, a line at a time. It may be empty.
using Notify = std::function<void(const std::string&)>;

/// `name` is a file, a folder, an archive, or a fetched or built-in set. The options are those of `convert`.
Dataset read_dataset(const std::string& name, const Options& options = {}, const Notify& notify = {});

/// Replaces `path`, whole or not at all. The format is that of its extension, unless `format` names one.
void write_dataset(const Dataset& data, const std::filesystem::path& path, const std::string& format = "",
                   const Notify& notify = {});

/// The .h5 or .npz files of `napgnn generate`. One holds dense samples of a single size, or sparse ones.
Samples read_samples(const std::filesystem::path& path);
void write_samples(const Samples& samples, const std::filesystem::path& path);

}  // namespace napgnn
