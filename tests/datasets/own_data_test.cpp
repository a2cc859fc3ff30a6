// From a user's two tables to predictions, and fetching from a server on loopback.

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "core/atomic_file.hpp"
#include "core/text.hpp"
#include "datasets/io/sha256.hpp"
#include "datasets/load/published.hpp"
#include "outcomes.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace napgnn::test {
namespace {

using Strings = std::vector<std::string>;

/// Gives its answers in turn, and the last one from then on. While it lives it is the mirror, with a new
/// cache.
class Server {
 public:
  explicit Server(Strings answers)
      : answers_(std::move(answers)), socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    REQUIRE((bind(socket_, generic, size) == 0 && listen(socket_, 4) == 0 &&
             getsockname(socket_, generic, &size) == 0));
    setenv("NAPGNN_MIRROR", concat("http://127.0.0.1:", ntohs(address.sin_port), "/sets/").c_str(), 1);
    setenv("NAPGNN_CACHE", cache.path().c_str(), 1);
    setenv("no_proxy", "*", 1);
    thread_ = std::thread([this] { serve(); });
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  Strings requests() {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

  const TempFolder cache;

 private:
  void serve() {
    for (int client = 0; (client = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0; close(client)) {
      std::string request;
      for (char letter = 0; !request.ends_with("\r\n\r\n") && read(client, &letter, 1) == 1;)
        request += letter;
      const std::lock_guard lock(mutex_);
      const std::string& answer = answers_[std::min(requests_.size(), answers_.size() - 1)];
      requests_.push_back(request.substr(0, request.find(" HTTP")));
      send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
    }
  }

  Strings answers_, requests_;
  int socket_;
  std::mutex mutex_;
  std::thread thread_;
};

std::string answer(const std::string& status, const std::string& body, size_t withheld = 0) {
  return concat("HTTP/1.1 ", status, "\r\nConnection: close\r\nContent-Length: ", body.size() + withheld,
                "\r\n\r\n", body);
}

/// A TU set with the number of graphs of PTC_MR, or another.
std::string tu_zip(int graphs) {
  std::string indicator;
  for (int graph = 1; graph <= graphs; ++graph) indicator += concat(graph, "\n");
  const TempFolder folder;
  write_zip(folder / "a.zip", {{"P/P_A.txt", "1, 1\n"}, {"P/P_graph_indicator.txt", indicator}});
  return read_file(folder / "a.zip");
}

std::string line_of(const std::string& path, const std::string& node) {
  for (const std::string& line : split_at(read_file(path), '\n')) {
    if (line.starts_with(node + ",")) return line;
  }
  return "no " + node + " in " + path;
}

}  // namespace

TEST_CASE("a model reads a new file as it read its own") {
  // Pairs of nodes that share a class, which only the room shows. The first pair's rooms look like numbers.
  std::string edges = "from,to,km\n";
  std::string nodes = "name,room,age,kind,part\n";
  const Strings rooms = {"1.50", "B", "1.5", "C"};
  for (int i = 0; i < 40; ++i) {
    if (i % 2 == 0) edges += concat("n", i, ",n", i + 1, ",", 1 + i % 3, "\n");
    nodes += concat("n", i, ",", rooms[i / 2 % 4], ",", 20 + i % 7, ",", i / 2 % 4 < 2 ? "1.0" : "2.0", ",",
                    i < 24   ? "train"
                    : i < 32 ? "val"
                             : "test",
                    "\n");
  }
  const TempFolder folder;
  write_file(folder / "e.csv", edges);
  write_file(folder / "n.csv", nodes);
  const auto run = [&folder](Strings arguments, const std::string& table) {
    arguments.insert(arguments.end(),
                     {"--node-table", folder / table, "--threads", "1", "--device", "cpu", "--json"});
    return run_napgnn(arguments);
  };
  CHECK_THAT(run({"train", folder / "e.csv"}, "n.csv").err,
             Mentions("give --label with one of its columns: room, age"));
  const Outcome trained = run({"train", folder / "e.csv", "--label", "kind", "--split-column", "part",
                               "--weight", "km", "--standardise", "--dim", "8", "--layers", "1", "--epochs",
                               "60", "--lr", "0.02", "--out", folder / "model"},
                              "n.csv");
  CHECK_THAT(trained.err, Mentions("24 train, 8 val and 8 test"));
  REQUIRE_THAT(trained.out, Mentions("\"test\":1"));
  const Outcome scored = run({"eval", folder / "model", folder / "e.csv"}, "n.csv");
  CHECK_THAT(scored.out, Mentions("\"train\":1") && Mentions("\"test\":1"));
  REQUIRE(run({"predict", folder / "model", folder / "e.csv", "--out", folder / "all.csv"}, "n.csv").status ==
          0);

  write_file(folder / "e2.csv", "From;To;km\nn0;n1;1\n");
  write_file(folder / "n2.csv", "AGE,name,room\n21,n1,1.50\n20,n0,1.50\n");
  const Outcome predicted =
      run({"predict", folder / "model", folder / "e2.csv", "--out", folder / "two.csv"}, "n2.csv");
  CAPTURE(predicted.err);
  const Strings alone = split_at(line_of(folder / "two.csv", "n0"), ',');
  const Strings among = split_at(line_of(folder / "all.csv", "n0"), ',');
  REQUIRE(alone.size() == 5);
  CHECK(alone[1] == "1");
  CHECK(std::abs(std::stod(alone[2]) - std::stod(among.at(2))) < 1e-5);
  write_file(folder / "n3.csv", "age,name,room\nold,n1,B\n20,n0,B\n");
  CHECK_THAT(run({"predict", folder / "model", folder / "e2.csv", "--out", folder / "no.csv"}, "n3.csv").err,
             Mentions("the column 'age' holds 'old'; expected numbers"));
}

TEST_CASE("SHA-256 gives the standard's examples") {
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

TEST_CASE("fetch tries again, and afterwards the name stands for the data") {
  Server server({answer("503 Busy", ""), answer("200 OK", "PK", 100), answer("200 OK", tu_zip(344))});
  CHECK_THAT(run_napgnn({"train", "PTC_MR"}).err, Mentions("run `napgnn fetch ptc_mr`"));
  CHECK_THAT(run_napgnn({"fetch", "--list"}).out,
             Mentions("https://www.chrsmrrs.com/graphkerneldatasets/PTC_MR.zip") && Mentions("Helma"));
  CHECK(run_napgnn({"fetch", "korra"}).status == 2);
  CHECK(server.requests().empty());
  const Outcome fetched = run_napgnn({"fetch", "ptc_mr"});
  CHECK(fetched.status == 0);
  CHECK_THAT(fetched.err, Mentions("the server answered 503; trying again"));
  CHECK_THAT(run_napgnn({"info", "PTC_MR", "--json"}).out, Mentions("\"graphs\":344,"));
  CHECK_THAT(run_napgnn({"fetch", "ptc_mr"}).err, Mentions("already fetched"));
  CHECK(server.requests() == Strings(3, "GET /sets/PTC_MR.zip"));
  CHECK(list_folder(server.cache.path()) == Strings{"ptc_mr"});
}

TEST_CASE("fetch keeps nothing that is wrong") {
  const std::vector<std::array<std::string, 3>> cases = {
      {"ptc_mr", answer("404 Not Found", ""), "PTC_MR.zip: the server answered 404; nothing was kept"},
      {"ptc_mr", answer("200 OK", "<html>Sign in</html>"), "what arrived cannot be read"},
      {"ptc_mr", answer("200 OK", tu_zip(3)), "what arrived has 3 graphs and 3 nodes, but ptc_mr has 344"},
      {"minesweeper", answer("200 OK", "other"),
       "does not have the publisher's SHA-256 checksum (4 attempts)"}};
  for (const auto& [name, reply, message] : cases) {
    Server server({reply});
    const Outcome result = run_napgnn({"fetch", name});
    CHECK(result.status == 1);
    CHECK_THAT(result.err, Mentions(message));
    CHECK(list_folder(server.cache.path()).empty());
  }
}

TEST_CASE("Cora is fetched with its checksums, and trains on its public split", "[shared]") {
  Strings answers;
  for (const PublishedSet::File& file : find_published("cora")->files)
    answers.push_back(answer("200 OK", read_file(shared_path("data/planetoid/cora/" + file.name))));
  const Server server(answers);
  REQUIRE(run_napgnn({"fetch", "cora"}).status == 0);
  CHECK_THAT(run_napgnn({"train", "cora", "--epochs", "1", "--dim", "8", "--threads", "1"}).err,
             Mentions("140 train, 500 val and 1000 test nodes"));
}

TEST_CASE("ogbg-molbace trains on its scaffold split with edge features", "[shared]") {
  const Outcome result = run_napgnn({"train", shared_path("data/ogb/ogbg-molbace"), "--steps", "2", "--dim",
                                     "8", "--layers", "1", "--threads", "1", "--json"});
  CHECK_THAT(result.err, Mentions("1210 train, 151 val and 152 test graphs") &&
                             Mentions("edge inputs  code_0 (4 categories), code_1"));
  CHECK_THAT(result.out, Mentions("\"metric\":\"roc_auc\""));
}

}  // namespace napgnn::test
