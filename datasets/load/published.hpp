#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/fail.hpp"

namespace napgnn {

/// A public data set that can be fetched, and then named wherever a path is taken.
struct PublishedSet {
  struct File {
    std::string name;
    std::string sha256;  ///< Empty unless the publisher's exact file is known.
  };

  std::string name;
  std::string base;  ///< The address that each file's name is added to.
  std::vector<File> files;
  int64_t graphs = 0;
  int64_t nodes = 0;  ///< 0 if no exact count is published.
  std::string credit;
};

const std::vector<PublishedSet>& published_sets();

/// In any letter case, and with - for _. Null if there is none.
const PublishedSet* find_published(const std::string& name);

/// The set's folder under $NAPGNN_CACHE, $XDG_CACHE_HOME/napgnn or ~/.cache/napgnn. It exists only when
/// whole.
std::filesystem::path cache_folder(const PublishedSet& set);

/// What to read: the set's one file, or the folder of its several.
std::filesystem::path cached_path(const PublishedSet& set);

/// Hears of the bytes of a file so far, and of its size or 0. Returns false to stop.
using FetchProgress = std::function<bool(const std::string& file, int64_t done, int64_t total)>;

/// Downloads the set, from $NAPGNN_MIRROR if that is set, checks it, and only then puts it in the cache. This
/// is the only function of napgnn that uses the network.
void fetch(const PublishedSet& set, const FetchProgress& progress, const Notify& notify);

}  // namespace napgnn
