// train, eval and predict with reasoners, as a user calls them.

#include <sstream>

#include "cli/calls.hpp"

namespace napgnn::test {
namespace {

/// The words of `text`, and then `more`, which may hold spaces.
Words call(const std::string& text, const Words& more = {}) {
  Words words;
  std::istringstream stream(text + " --device cpu --threads 1 --json");
  for (std::string word; stream >> word;) words.push_back(word);
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words tiny(const std::string& text, const Words& more = {}) {
  return call("train " + text + " --dim 8 --batch-size 4 --val-samples 8", more);
}

}  // namespace

TEST_CASE("a reasoner learns, resumes to the same bits, and is scored at any size") {
  const TempFolder folder;
  const std::string run = "clrs:bfs --nodes 6 --lr 0.02 --val-every 10 --test-samples 0 --steps ";
  const auto untrained = json_of(tiny(run + "0", {"--out", folder / "parts"}));
  json_of(tiny(run + "20", {"--out", folder / "parts", "--resume"}));
  json_of(call("train clrs:bfs --steps 60 --resume", {"--out", folder / "parts"}));
  const auto trained = json_of(tiny(run + "60", {"--out", folder / "whole"}));
  CHECK(same_file(folder, "parts/checkpoint.safetensors", "whole/checkpoint.safetensors"));
  CHECK(trained["val"].get<double>() > untrained["val"].get<double>() + 0.15);
  CHECK(trained["mode"] == "dense");
  CHECK(!trained.contains("test"));

  const auto config = nlohmann::json::parse(read_file(folder / "whole/config.json"));
  CHECK(config["processor"] == "triplet_gmpnn");
  CHECK(!config.contains("layers"));
  CHECK(json_of(call("eval --test-samples 0", {folder / "whole", "clrs:bfs"}))["val"] == trained["val"]);
  const auto curve = json_of(call("eval --nodes 5,9 --test-samples 3", {folder / "whole", "clrs:bfs"}));
  REQUIRE(curve["tests"].size() == 2);
  CHECK(curve["tests"][0]["nodes"] == 5);
  CHECK(curve["tests"][1]["micro_f1"] == curve["test"]);
  check_error(run_napgnn(call("eval", {folder / "whole", "clrs:dfs"})), 1, "not trained on it, but on bfs");
  check_error(run_napgnn(call("eval", {folder / "whole", "salsa:bfs"})), 1, "trained in dense mode");
}

TEST_CASE("algorithms share a processor, under the benchmark protocol, and files hold their samples") {
  const TempFolder folder;
  const auto both =
      json_of(tiny("clrs:minimum,insertion_sort --protocol benchmark --nodes 4 --steps 4 --test-samples 0",
                   {"--out", folder / "both"}));
  const auto config = nlohmann::json::parse(read_file(folder / "both/config.json"));
  CHECK(config["processor"] == "mpnn");
  CHECK(config["teacher_forcing"] == 0.5);
  const auto apart = [&](const char* name) {
    return json_of(call("eval --test-samples 0", {folder / "both", name}))["val"].get<double>();
  };
  CHECK(both["val"] == (apart("clrs:minimum") + apart("clrs:insertion_sort")) / 2);

  REQUIRE(run_napgnn({"generate", "clrs:minimum", "--nodes", "5", "--samples", "20", "--seed", "3", "--out",
                      folder / "m.npz"})
              .status == 0);
  CHECK(json_of(tiny("--steps 2", {folder / "m.npz"}))["tests"][0]["samples"] == 2);
  // The file holds the test set's samples, before the rewrites that this model needs.
  json_of(tiny("clrs:minimum --nodes 4 --steps 2 --test-samples 0", {"--out", folder / "one"}));
  CHECK(json_of(call("eval", {folder / "one", folder / "m.npz"}))["tests"] ==
        json_of(call("eval --nodes 5 --test-samples 20", {folder / "one", "clrs:minimum"}))["tests"]);
}

TEST_CASE("the frozen reasoner still runs, on a user's graph too") {
  const TempFolder folder;
  const std::string model = fixture_path("runs/reasoner-v1.safetensors");
  const auto scored = json_of(call("eval --nodes 30 --family ws --test-samples 4", {model, "salsa:bfs"}));
  CHECK(scored["mode"] == "sparse");
  CHECK(scored["test"] > 0.8);

  write_file(folder / "g.content", "ann 1 x\nbob 1 x\n=cy 1 x\ndi 1 x\n");
  write_file(folder / "g.cites", "ann bob\nbob =cy\nbob di\n");
  const Words files = {model,         folder / "g.content", "--out",   folder / "out.csv",
                       "--hints-out", folder / "hints.csv", "--force", "--undirected"};
  const auto settled = json_of(call("predict --source di", files));
  CHECK(settled["stopped"] == "settled");
  CHECK(settled["exact_rows"] == 4);
  CHECK(read_file(folder / "out.csv") == "node,pi,true_pi\nann,bob,bob\nbob,di,di\n'=cy,bob,bob\ndi,di,di\n");
  CHECK_THAT(read_file(folder / "hints.csv"),
             Mentions("1,reach_h,ann,,0\n") && Mentions("2,reach_h,ann,,1\n"));
  const auto cut_short = json_of(call("predict --source di --max-steps 1", files));
  CHECK(cut_short["stopped"] == "max_steps");
  CHECK(cut_short["steps"] == 1);
  CHECK(settled["correct"] == true);
}

TEST_CASE("a witness model gives every type of output, and resumes to the same bits") {
  const TempFolder folder;
  const std::string run =
      "clrs:insertion_sort,lcs_length,matrix_chain_order,bridges,segments_intersect,binary_search "
      "--processor witness --nodes 5 --loops 2 --schedule constant --warmup 0 --average 0 --val-every 6 "
      "--test-samples 0 "
      "--dim 8 --batch-size 1 --val-samples 4 --steps ";
  json_of(call("train " + run + "6", {"--out", folder / "parts"}));
  json_of(call("train " + run + "12", {"--out", folder / "parts", "--resume"}));
  json_of(call("train " + run + "12", {"--out", folder / "whole"}));
  CHECK(same_file(folder, "parts/checkpoint.safetensors", "whole/checkpoint.safetensors"));
}

TEST_CASE("the frozen discrete model finds the routes, and draws its steps") {
  const TempFolder folder;
  write_file(folder / "g.csv", "source,target,weight\na,</script>,2\n</script>,c,0\na,c,7\nd,a,1\n");
  const auto results =
      json_of(call("predict --source a", {fixture_path("runs/discrete-v2.safetensors"), folder / "g.csv",
                                          "--out", folder / "out.csv", "--hints-out", folder / "hints.csv",
                                          "--page", folder / "page.html"}));
  CHECK(results["correct"] == true);
  CHECK(results["cost"] == 4);
  CHECK(results["stopped"] == "settled");
  CHECK(read_file(folder / "out.csv") ==
        "node,pi,true_pi\na,a,a\n</script>,a,a\nc,</script>,</script>\nd,d,d\n");
  CHECK_THAT(read_file(folder / "hints.csv"),
             Mentions("1,value,c,,7\n") && Mentions("2,value,c,,2\n") && !Mentions("2,value,d"));
  CHECK_THAT(read_file(folder / "page.html"), Mentions(R"(["a","\u003c/script>","c","d"])"));
}

TEST_CASE("what does not apply to a kind of task is refused") {
  const auto refused = [](const std::string& text, const std::string& message) {
    check_error(run_napgnn(call("train " + text)), 2, message);
  };
  refused("clrs:bfs --layers 2", "--layers does not apply to reasoners");
  refused("toy:vote --processor mpnn", "--processor does not apply to graph tasks");
  refused("clrs:bfs --processor gat --aggregator nap", "needs a message-passing processor");
  refused("clrs:minimum --mode sparse", "it has no input 'adj'");
  refused("clrs:topological_sort --mode sparse", "'topo_h' leaves the edges");
  refused("salsa:bfs --processor witness", "try --processor discrete");
  refused("clrs:bfs --processor witness --aggregator nap", "does not apply to --processor witness");
  refused("clrs:bridges --processor discrete", "has no states for bridges");
  refused("salsa:bfs --mode dense", "does not apply to sparse data");
}

}  // namespace napgnn::test
