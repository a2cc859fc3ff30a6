#include "datasets/load/data_options.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/text.hpp"
#include "datasets/formats/common/attributes.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/load/load.hpp"

namespace napgnn {
namespace {

/// The entry of `meanings` at the place of the option's value in `words`; 0 if it is not given.
char choice(const Options& options, const char* name, const std::vector<std::string>& words,
            std::string_view meanings) {
  const std::string word = lower_case(value_of(options, name));
  if (word.size() == 1 && meanings.find(word[0]) != meanings.npos) return word[0];
  const auto found = std::find(words.begin(), words.end(), word == "\\t" ? "tab" : word);
  if (!word.empty() && found == words.end())
    fail_usage("--", name, " is '", word, "'; expected ", join(words));
  return word.empty() ? '\0' : meanings[found - words.begin()];
}

OptionTable make_data_options() {
  using enum Option::Trait;
  constexpr unsigned kFile = kOfFile | kOfReader;
  OptionTable table = joined(
      {grouped(
           "Columns",
           {{.name = "task",
             .help = "link predicts which edges exist; the others say where --label is",
             .choices = one_of({"node", "edge", "graph", "link"})},
            text_option("label", "COLUMNS", "What to predict; several columns make several tasks"),
            text_option("features", "COLUMNS",
                        "The node and edge columns that are inputs, or none; word* matches many",
                        kInEncoding),
            text_option("exclude", "COLUMNS", "Columns to leave out of the inputs", kInEncoding),
            text_option("categorical", "COLUMNS", "Columns that name categories, exactly as they are spelled",
                        kInEncoding),
            switch_option("regression", "The label is a number, even if it looks like classes", kInEncoding),
            text_option("unlabelled", "VALUE", "The label of rows that have none, such as -1"),
            text_option("positive", "CLASS",
                        "Of two classes, the one to find (default: yes, true or 1, or else the rarer)",
                        kInEncoding),
            switch_option("standardise", "Give every numeric feature mean 0 and deviation 1, sparse ones too",
                          kInEncoding)}),
       grouped("Types",
               {text_option("node_type", "COLUMN",
                            "The column of each node's type, or none (default: node_type)"),
                text_option("edge_type", "COLUMN",
                            "The column of each edge's relation, or none (default: relation)"),
                text_option("relation", "NAMES", "The relations whose links to predict (default: all)"),
                text_option("end_types", "FROM,TO",
                            "Names for the types of sources and of targets, such as user,film")}),
       grouped("Split",
               {text_option("split_column", "COLUMNS",
                            "A column of train, val and test, or none; several make several splits"),
                text_option("time", "COLUMN",
                            "Split by this date, and hide later nodes and edges from each part"),
                switch_option("time_by_source", "With --time, hold out each source's own last edges"),
                integer_option("make_splits", "Replace the splits by N random ones, 60/20/20", {1, 1000}),
                integer_option("split_seed", "The seed of the first of those (default: 0)", {0, 1e19})}),
       grouped("Edges",
               {text_option("weight", "COLUMN", "The edge column that multiplies messages, or none"),
                switch_option("undirected",
                              "The edges have no direction; a row and its equal reverse are one edge"),
                switch_option("drop_duplicates", "Keep the first of repeated edges"),
                switch_option("drop_loops", "Drop edges from a node to itself"),
                switch_option("largest_component", "Keep each graph's largest component")}),
       grouped(
           "Reading files",
           {text_option("from", "FORMAT", "The format, if it is not detected: " + join(format_names(false)),
                        kFile),
            text_option("node_table", "FILE", "A table with a row for each node, joined by id", kFile),
            text_option("sheets", "EDGES[,NODES]", "The sheets of a workbook, if they are not detected",
                        kFile),
            text_option("encoding", "NAME", "Of text that is not UTF-8, such as windows-1251", kFile),
            text_option("delimiter", "NAME", "Of a table: comma, semicolon, tab, bar or space", kFile),
            text_option("decimal", "NAME", "A table's decimal mark: point or comma", kFile),
            {.name = "dates",
             .help = "Whether 01/02/2024 starts with the day or the month",
             .traits = kOfFile,
             .choices = one_of({"dmy", "mdy"})},
            text_option("header", "yes|no", "Whether an edge table starts with the names of its columns",
                        kFile),
            text_option("endpoints", "FROM,TO", "The columns of an edge table that hold the ends", kOfReader),
            text_option("id_column", "COLUMN", "The column of a node table that holds the ids", kOfReader),
            integer_option("plan_version",
                           "The rules that plan the data (default: the newest, or a stored run's)",
                           {1, kPlanVersion}, kInEncoding)})});
  for (Option& option : table) option.traits |= kOfData;
  return table;
}

}  // namespace

const OptionTable& data_options() {
  static const OptionTable table = make_data_options();
  return table;
}

Options take_data_options(Options& options) {
  Options taken = take_options(options, data_options());
  std::erase_if(taken, [](const auto& entry) {
    return entry.second == "false" && find_option(data_options(), entry.first)->type == Option::Type::kSwitch;
  });
  read_options(taken);
  return taken;
}

int plan_version_of(const Options& options) {
  return std::stoi(value_of(options, "plan_version", std::to_string(kPlanVersion)));
}

ReadOptions read_options(const Options& options) {
  ReadOptions reading{
      .format = lower_case(value_of(options, "from")),
      .node_table = value_of(options, "node_table"),
      .encoding = value_of(options, "encoding"),
      .plan_version = plan_version_of(options),
      .sheets = split_at(value_of(options, "sheets"), ','),
      .delimiter = choice(options, "delimiter", {"comma", "semicolon", "tab", "bar", "space"}, ",;\t| "),
      .decimal = choice(options, "decimal", {"point", "comma"}, ".,"),
      .endpoints = split_at(value_of(options, "endpoints"), ','),
      .id_column = value_of(options, "id_column"),
      .node_type = value_of(options, "node_type")};
  if (const char header = choice(options, "header", {"yes", "no"}, "yn")) reading.header = header == 'y';
  const std::vector<std::string> formats = format_names(false);
  if (options.contains("from") && std::count(formats.begin(), formats.end(), reading.format) == 0)
    fail_unknown("format", reading.format, formats);
  if (options.contains("endpoints") &&
      (reading.endpoints.size() != 2 || reading.endpoints[0] == reading.endpoints[1]))
    fail_usage("--endpoints takes two columns, with a comma between them");
  if (reading.sheets.size() > 2)
    fail_usage("--sheets takes the sheet of the edges, and perhaps that of the nodes");
  if (options.contains("make_splits") && value_of(options, "split_column", "none") != "none")
    fail_usage("give --make-splits or --split-column, not both");
  if (value_of(options, "split_seed", "0") != "0" && !options.contains("make_splits"))
    fail_usage("--split-seed needs --make-splits");
  if (options.contains("end_types") && split_at(options.at("end_types"), ',').size() != 2)
    fail_usage("--end-types takes two names, with a comma between them");
  if (options.contains("time") && options.contains("make_splits"))
    fail_usage("give --time or --make-splits, not both");
  if (value_of(options, "task") == "link" && options.contains("label"))
    fail_usage("--task link predicts the edges themselves, so it takes no --label");
  // As a weight, its gaps would become 1.
  if (const std::string label = value_of(options, "label");
      lower_case(label) == kWeightName || lower_case(label) == "value")
    reading.text_columns.insert(text_column_key("edge", label));
  // Of these, only a weight would be refused as text before the option could apply.
  for (const std::string& name : split_at(value_of(options, "categorical"), ',')) {
    if (lower_case(name) == kWeightName) reading.text_columns.insert(text_column_key("edge", name));
  }
  return reading;
}

}  // namespace napgnn
