// Which columns of a table are the ends of its edges, and which table of a folder holds them.

#include "core/atomic_file.hpp"
#include "core/random.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/io/gzip.hpp"
#include "datasets/load/load.hpp"
#include "outcomes.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace napgnn::test {
namespace {

/// Accounts, and payments whose columns are a serial number, two accounts, an amount, a date and a word.
struct Payments {
  Payments(const std::string& header, const std::string& id_prefix, int64_t nodes, int64_t edges) {
    Random random(nodes + edges);
    for (int64_t node = 0; node < nodes; ++node)
      accounts += concat(18 + random.below(60), ",", id_prefix, node, ",", random.uniform(), "\n");
    payments = header + "\n";
    for (int64_t e = 0; e < edges; ++e) {
      ends.push_back(concat(id_prefix, random.below(nodes)));
      ends.push_back(concat(id_prefix, random.below(nodes)));
      payments += concat(90'000 + e, ",", ends[2 * e], ",", ends[2 * e + 1], ",", random.below(500),
                         ".25,2025-01-1", e % 10, ",", e % 3 == 0 ? "wire" : "card", "\n");
    }
  }

  std::string accounts = "age,account,balance\n", payments;
  std::vector<std::string> ends;
};

/// Loads the file `name` of a folder of `files`, or the folder.
Dataset load_tables(const Files& files, const std::string& name = "", ReadOptions options = {}) {
  const TempFolder folder;
  for (const auto& [file, text] : files) write_file(folder / file, text);
  if (!options.node_table.empty()) options.node_table = folder / options.node_table;
  return load_dataset(folder / name, {}, options);
}

std::string chosen_ends(const std::string& table, const ReadOptions& options = {}) {
  return load_tables({{"a.csv", table}}, "a.csv", options).settings.at("endpoints");
}

std::vector<std::string> ids_of_ends(const Dataset& data) {
  std::vector<std::string> ids;
  for (int64_t e = 0; e < data.num_edges(); ++e)
    ids.insert(ids.end(), {id_at(data.node_ids, data.src[e]), id_at(data.node_ids, data.dst[e])});
  return ids;
}

}  // namespace

TEST_CASE("the ends are the two columns that name known nodes") {
  const std::string names = GENERATE("from_account,to_account", "who,whom", "отправитель,получатель");
  const std::string prefix = GENERATE("", "a");
  const int64_t nodes = GENERATE(12, 300, 3000);
  const int64_t edges = nodes * GENERATE(1, 6) / 2;
  CAPTURE(names, prefix, nodes, edges);
  const Payments bank("ref," + names + ",paid,when,channel", prefix, nodes, edges);
  // The files' names say nothing, or mislead.
  for (const Dataset& data :
       {load_tables({{"a.csv.gz", gzip(bank.payments)}, {"b.csv.gz", gzip(bank.accounts)}}),
        load_tables({{"paid.csv", bank.payments}, {"linked_accounts.csv", bank.accounts}}),
        load_tables({{"a.csv", bank.payments}, {"b.csv", bank.accounts}}, "a.csv",
                    {.node_table = "b.csv"})}) {
    CHECK(data.settings.at("endpoints") == names);
    CHECK(data.settings.at("id_column") == "account");
    CHECK(data.num_nodes() == nodes);
    CHECK((ids_of_ends(data) == bank.ends));
  }
}

TEST_CASE("names put the sender first") {
  for (const auto& [receiver, sender] : Files{{"to_account", "from_account"},
                                              {"DstIp", "SrcIp"},
                                              {"receiver id", "sender id"},
                                              {"nameDest", "nameOrig"},
                                              {"payee", "payer"}}) {
    const std::string names = concat(receiver, ",", sender);
    const std::string expected = concat(sender, ",", receiver);
    const Payments bank("ref," + names + ",paid,when,channel", "", 100, 400);
    CHECK(load_tables({{"a.csv", bank.payments}, {"b.csv", bank.accounts}}).settings.at("endpoints") ==
          expected);
    CHECK(chosen_ends(bank.payments) == expected);
    CHECK(chosen_ends(names + "\nx,y\n") == expected);
  }
}

TEST_CASE("with no node table, the ends are those that names or shared values point to") {
  CHECK(chosen_ends("ref,who,whom,kind\n1,a,b,x\n2,b,c,y\n") == "who,whom");
  CHECK(chosen_ends("user,item,rating,timestamp\n1,1,5,900\n2,1,4,901\n") == "user,item");
  CHECK(chosen_ends("stop1,stop2,line\n1,2,1\n2,3,2\n") == "stop1,stop2");
  CHECK(chosen_ends("id,parent,weight\n2,1,7\n3,1,8\n") == "id,parent");
  CHECK(chosen_ends("id,p,q\n1,1,2\n2,2,3\n") == "p,q");
  CHECK(chosen_ends("p,q,from,to\n1,2,2020-01-01,2020-02-01\n2,3,2020-02-01,2020-03-01\n") == "p,q");
  CHECK(chosen_ends("Payment,Parties,Parties\nref,from_no,to_no\n1,a,b\n") == "from_no,to_no");
  CHECK(chosen_ends("1,2,3\n2,3,1\n") == "column_1,column_2");
}

TEST_CASE("ends that are in doubt are refused, with the flag that settles them") {
  const auto advice = Mentions("give --endpoints FROM,TO");
  CHECK_THROWS_WITH(chosen_ends("day,p,q\n1,2,3\n2,3,1\n3,1,2\n"), advice && Mentions("day, p, q"));
  CHECK_THROWS_WITH(chosen_ends("from_bank,from_no,to_bank,to_no\nx,1,y,2\ny,2,x,1\n"), advice);
  CHECK_THROWS_WITH(chosen_ends("a,b,start,end\nx,y,10,20\ny,z,30,40\n"), advice);
  std::string one_end = "ref,from_no,to_no,amount\n";
  for (int row = 0; row < 30; ++row) one_end += concat(900 + row, ",,a", row % 7, ",5\n");
  CHECK_THROWS_WITH(chosen_ends(one_end), advice);
  const Files three = {{"edges.csv", "clerk,boss,witness\nann,bob,cy\nbob,cy,ann\ncy,ann,bob\n"},
                       {"nodes.csv", "name,age\nann,1\nbob,2\ncy,3\n"}};
  CHECK_THROWS_WITH(load_tables(three), advice && Mentions("clerk, boss, witness"));
  CHECK(ids_of_ends(load_tables(three, "", {.endpoints = {"witness", "clerk"}}))[0] == "cy");
}

TEST_CASE("a node table outweighs names, unless it lists one side of the edges only") {
  const std::string nodes = "code,age\na,1\nb,2\nc,3\n";
  const auto ends = [&nodes](const std::string& edges) {
    return load_tables({{"edges.csv", edges}, {"nodes.csv", nodes}}).settings.at("endpoints");
  };
  CHECK(ends("sender,receiver,sender_code,receiver_code\nAnn,Bob,a,b\nBob,Cy,b,c\n") ==
        "sender_code,receiver_code");
  CHECK(ends("source,target,witness\na,x,b\nb,y,c\n") == "source,target");
  CHECK(ends("7,a,b\n8,b,c\n") == "column_2,column_3");
}

TEST_CASE("a run of plan 1 keeps the first two columns") {
  const Files files = {{"edges.csv", "txn_id,from_account,to_account\n9000,a,b\n9001,b,c\n"},
                       {"nodes.csv", "account_id,x\na,1\nb,2\nc,3\n"}};
  const Dataset old = load_tables(files, "", {.plan_version = 1});
  CHECK(ids_of_ends(old) == std::vector<std::string>{"9000", "a", "9001", "b"});
  CHECK(old.settings.empty());
  CHECK(ids_of_ends(load_tables(files)) == std::vector<std::string>{"a", "b", "b", "c"});
}

TEST_CASE("a model's own columns are used where a file has them") {
  const ReadOptions trained = {.usual_endpoints = {"q", "p"}, .usual_id_column = "code"};
  const Dataset same = load_tables(
      {{"edges.csv", "day,p,q\n1,2,3\n2,3,1\n"}, {"nodes.csv", "id,code\n1,3\n2,1\n3,2\n"}}, "", trained);
  CHECK(same.settings == Files{{"endpoints", "q,p"}, {"id_column", "code"}});
  CHECK(same.node_ids == std::vector<std::string>{"3", "1", "2"});
  const Dataset other =
      load_tables({{"edges.csv", "src,dst\n1,2\n"}, {"nodes.csv", "id,k\n1,3\n2,1\n"}}, "", trained);
  CHECK(other.settings == Files{{"endpoints", "src,dst"}, {"id_column", "id"}});
}

TEST_CASE("each node knows its line of the node table") {
  const Dataset data =
      load_tables({{"edges.csv", "from,to\na,b\nb,z\n"},
                   {"nodes.csv", "Staff\r\nid,note\r\nb,\"two\r\nlines\"\r\n\r\na,x\r\nc,y"}});
  CHECK(data.node_table.ends_with("nodes.csv"));
  CHECK(data.node_ids == std::vector<std::string>{"b", "a", "c", "z"});
  CHECK(data.node_lines == std::vector<int64_t>{3, 6, 7, 0});
}

TEST_CASE("the sample bank's tables are read with no flag", "[shared]") {
  for (const char* name : {"pitfalls/endpoints", "pitfalls/bank/jan", "pitfalls/bank/feb"}) {
    const Dataset data = load_dataset(shared_path(name), {});
    CHECK(data.settings == Files{{"endpoints", "from_account,to_account"}, {"id_column", "account_id"}});
    CHECK(std::count(data.node_lines.begin(), data.node_lines.end(), 0) == 0);
  }
}

}  // namespace napgnn::test
