#include "datasets/load/published.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"

namespace napgnn {
namespace {

PublishedSet planetoid(const std::string& name, int64_t nodes, const std::string& credit,
                       const std::vector<std::string>& checksums = std::vector<std::string>(8)) {
  PublishedSet set{name,  "https://github.com/kimiyoung/planetoid/raw/master/data",  {}, 1,
                   nodes, credit + "; split by Yang, Cohen and Salakhutdinov (2016)"};
  for (const char* part : {"x", "y", "tx", "ty", "allx", "ally", "graph", "test.index"})
    set.files.push_back({"ind." + name + "." + part, checksums[set.files.size()]});
  return set;
}

PublishedSet tu(const std::string& name, int64_t graphs, int64_t nodes, const std::string& credit) {
  return {lower_case(name),
          "https://www.chrsmrrs.com/graphkerneldatasets",
          {{name + ".zip"}},
          graphs,
          nodes,
          credit + "; TUDataset, Morris et al. (2020)"};
}

PublishedSet heterophilous(const std::string& name, int64_t nodes, const std::string& checksum = "") {
  std::string file = name + ".npz";
  std::replace(file.begin(), file.end(), '-', '_');
  return {
      name,  "https://github.com/yandex-research/heterophilous-graphs/raw/main/data", {{file, checksum}}, 1,
      nodes, "Platonov, Kuznedelev, Diskin, Babenko and Prokhorenkova (2023)"};
}

PublishedSet molecules(const std::string& name, const std::string& file, int64_t graphs, int64_t nodes = 0) {
  return {"ogbg-mol" + name,
          "https://snap.stanford.edu/ogb/data/graphproppred/csv_mol_download",
          {{file + ".zip"}},
          graphs,
          nodes,
          "MoleculeNet, Wu et al. (2018); Open Graph Benchmark, Hu et al. (2020)"};
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

const std::vector<PublishedSet>& published_sets() {
  static const std::vector<PublishedSet> sets = {
      planetoid("cora", 2708, "McCallum, Nigam, Rennie and Seymore (2000)",
                {
                    "23cfa55d91c6f624233f5eb7b6e3f141f1bd2b2ae39608a63cf5d084bb27baab",
                    "94465c14eb53e04ca262198dcbb2521ee8af60fb3f3d546cd6ca24a511b0e7d1",
                    "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a",
                    "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad",
                    "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543",
                    "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71",
                    "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d",
                    "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875",
                }),
      planetoid("citeseer", 3327, "Giles, Bollacker and Lawrence (1998)"),
      planetoid("pubmed", 19717, "Namata, London, Getoor and Huang (2012)"),
      heterophilous("roman-empire", 22662),
      heterophilous("amazon-ratings", 24492),
      heterophilous("minesweeper", 10000, "e664c8dacf1e8ac466c2c09ed4b237bd2c5541f47a6eae9c6092cb87f16412b3"),
      heterophilous("tolokers", 11758, "dacf3ac94cec53d03cd2adb5255c08b33dee1656c33ca8164a464bd9450a1667"),
      heterophilous("questions", 48921),
      {"ppi",
       "https://snap.stanford.edu/graphsage",
       {{"ppi.zip"}},
       24,
       56944,
       "Zitnik and Leskovec (2017); Hamilton, Ying and Leskovec (2017)"},
      tu("MUTAG", 188, 3371, "Debnath et al. (1991)"),
      tu("PROTEINS", 1113, 43471, "Borgwardt et al. (2005)"),
      tu("ENZYMES", 600, 0, "Borgwardt et al. (2005)"),
      tu("DD", 1178, 0, "Dobson and Doig (2003)"),
      tu("NCI1", 4110, 122747, "Wale, Watson and Karypis (2008)"),
      tu("NCI109", 4127, 0, "Wale, Watson and Karypis (2008)"),
      tu("PTC_MR", 344, 0, "Helma et al. (2001)"),
      tu("Cuneiform", 267, 5680, "Kriege et al. (2018)"),
      tu("IMDB-BINARY", 1000, 19773, "Yanardag and Vishwanathan (2015)"),
      tu("IMDB-MULTI", 1500, 0, "Yanardag and Vishwanathan (2015)"),
      tu("REDDIT-BINARY", 2000, 0, "Yanardag and Vishwanathan (2015)"),
      tu("COLLAB", 5000, 0, "Yanardag and Vishwanathan (2015)"),
      molecules("hiv", "hiv", 41127),
      molecules("pcba", "pcba", 437929),
      molecules("bace", "bace", 1513, 51577),
      molecules("bbbp", "bbbp", 2039),
      molecules("clintox", "clintox", 1477),
      molecules("muv", "muv", 93087),
      molecules("sider", "sider", 1427),
      molecules("tox21", "tox21", 7831),
      molecules("toxcast", "toxcast", 8576),
      molecules("esol", "esol", 1128, 14991),
      molecules("freesolv", "freesolv", 642),
      molecules("lipo", "lipophilicity", 4200)};
  return sets;
}

const PublishedSet* find_published(const std::string& name) {
  const auto plain = [](const std::string& text) {
    std::string word = lower_case(text);
    std::replace(word.begin(), word.end(), '_', '-');
    return word;
  };
  for (const PublishedSet& set : published_sets()) {
    if (plain(set.name) == plain(name)) return &set;
  }
  return nullptr;
}

std::filesystem::path cache_folder(const PublishedSet& set) {
  std::filesystem::path root = environment("NAPGNN_CACHE");
  if (root.empty() && !environment("XDG_CACHE_HOME").empty())
    root = environment("XDG_CACHE_HOME") + "/napgnn";
  if (root.empty() && !environment("HOME").empty()) root = environment("HOME") + "/.cache/napgnn";
  if (root.empty()) fail(set.name, "there is no home folder to keep it in; set NAPGNN_CACHE");
  return root / set.name;
}

std::filesystem::path cached_path(const PublishedSet& set) {
  return set.files.size() == 1 ? cache_folder(set) / set.files[0].name : cache_folder(set);
}

}  // namespace napgnn
