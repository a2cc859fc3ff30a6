// A typed graph: a folder of tables, with a schema.json that says what each holds. docs/types.md describes
// it.

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/names.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/table_files.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/types.hpp"

namespace napgnn::formats::schema {
namespace {

using Json = nlohmann::json;  // It sorts the keys, so their order changes no result.

constexpr int64_t kVersion = 1;

/// At the top, or else in a folder of a collection, which is then refused.
std::string find_schema(const Input& input) {
  const std::vector<std::string> top =
      input.chosen().empty() ? input.top_names() : std::vector{input.chosen()};
  for (const std::string& name : top.empty() ? input.names() : top) {
    if (lower_case(std::filesystem::path(name).filename().native()) == "schema.json") return name;
  }
  return "";
}

/// The rows of one table among all nodes, or all edges.
struct Block {
  std::string name;
  std::vector<Column> columns;
  int64_t listed = 0;  ///< The rows that the columns have.
  int64_t size = 0;
  std::string file;
  std::vector<std::string> end_columns;  ///< Of a relation.
};

/// A table may hold several relations, or nodes and a relation. As an input, a column of ends would give away
/// the held-out links.
void leave_out_ends(const Block& relation, std::vector<Block>& blocks) {
  for (Block& block : blocks) {
    if (block.file != relation.file) continue;
    for (const std::string& name : relation.end_columns) {
      Column* const column = find_column(block.columns, name);
      if (column == nullptr) continue;
      column->role = Role::kAttribute;
      column->role_is_guess = false;
      column->remark = concat("an end of the relation '", relation.name, "'");
    }
  }
}

/// Each table's columns over all rows, under TYPE.COLUMN, after a column of the types.
std::vector<Column> joined_columns(std::vector<Block> blocks, const char* type_name) {
  Column types = Column::of_codes(type_name, Role::kType, names_of(blocks), {});
  for (int32_t type = 0; type < std::ssize(blocks); ++type)
    types.codes.resize(types.codes.size() + blocks[type].size, type);
  std::vector<Column> columns = {types};
  int64_t first = 0;
  for (Block& block : blocks) {
    std::vector<int64_t> rows(types.codes.size(), kNewRow);
    std::iota(rows.begin() + first, rows.begin() + first + block.listed, 0);
    for (Column& column : block.columns) {
      select_rows(column, rows, NAN);
      column.name = concat(block.name, ".", column.name);
      columns.push_back(std::move(column));
    }
    first += block.size;
  }
  return columns;
}

class Reader {
 public:
  Reader(const Input& input, const ReadOptions& options, const Notify& notify)
      : input_(input),
        options_(options),
        notify_(notify),
        name_(find_schema(input)),
        place_(input.place(name_)) {
    options_.from_schema = true;
    options_.node_table.clear();
    options_.header = options.header.value_or(true);
  }

  Dataset read() && {
    const Json schema = parse();
    check_keys(schema, "it", {"nodes", "edges"}, {"directed", "version"});
    const Json version = schema.value("version", Json(kVersion));
    check_format_version(place_, "the schema", version.is_number_integer() ? version.get<int64_t>() : 0,
                         kVersion);
    if (!schema.value("directed", Json(true)).is_boolean()) fail(place_, "'directed' must be true or false");
    for (const auto& [name, entry] : members(schema, "nodes")) read_nodes(name, entry);
    for (const auto& [name, entry] : members(schema, "edges")) read_edges(name, entry);
    for (const Block& relation : edges_) {
      leave_out_ends(relation, nodes_);
      leave_out_ends(relation, edges_);
    }

    Dataset data = {.directed = schema.value("directed", true)};
    std::vector<int32_t> firsts;
    for (size_t type = 0; type < types_.size(); ++type) {
      firsts.push_back(static_cast<int32_t>(data.node_ids.size()));
      nodes_[type].size = std::ssize(types_[type].ids);
      for (const std::string& id : types_[type].ids) data.node_ids.push_back(typed_id(nodes_[type].name, id));
    }
    for (const auto& [source, target] : ends_) {
      data.src.push_back(firsts[source.first] + source.second);
      data.dst.push_back(firsts[target.first] + target.second);
    }
    data.node_offsets.push_back(std::ssize(data.node_ids));
    data.edge_offsets.push_back(data.num_edges());
    data.node_columns = joined_columns(std::move(nodes_), kNodeTypeName);
    data.edge_columns = joined_columns(std::move(edges_), kRelationName);
    return data;
  }

 private:
  struct NodeType {
    std::vector<std::string> ids;
    std::unordered_map<std::string, int32_t> places;

    int32_t place_of(const std::string& id) {
      const auto [entry, is_new] = places.emplace(id, static_cast<int32_t>(ids.size()));
      if (is_new) ids.push_back(id);
      return entry->second;
    }
  };
  using Node = std::pair<int32_t, int32_t>;  ///< A type, and a place within it.

  Json parse() const {
    try {
      return Json::parse(input_.text(name_).text(), nullptr, true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      fail(place_, message.substr(message.find(']') + 2));  // After the library's own error number.
    }
  }

  void check_keys(const Json& object, const std::string& what, std::vector<std::string> keys,
                  const std::vector<std::string>& optional) const {
    if (!object.is_object()) fail(place_, what, " must be an object, in braces");
    const size_t required = keys.size();
    keys.insert(keys.end(), optional.begin(), optional.end());
    for (const auto& entry : object.items()) {
      if (std::ranges::count(keys, entry.key()) == 0)
        fail(place_, what, " has the unknown key '", entry.key(), "'; the keys are ", join(keys));
    }
    for (size_t i = 0; i < required; ++i) {
      if (!object.contains(keys[i])) fail(place_, what, " lacks the key '", keys[i], "'");
    }
  }

  const Json::object_t& members(const Json& schema, const char* key) const {
    const Json& object = schema.at(key);
    if (!object.is_object() || object.empty() || object.contains(""))
      fail(place_, "'", key, "' must be an object with a named entry for each type");
    return object.get_ref<const Json::object_t&>();
  }

  std::string text(const Json& value, const std::string& what) const {
    if (!value.is_string() || value.get_ref<const std::string&>().empty())
      fail(place_, what, " must be a name, in quotes");
    return value;
  }

  std::string find_file(const Json& entry, const std::string& what) const {
    std::string file = text(entry.at("file"), "the file of " + what);
    if (ends_with_any_case(file, ".gz")) file.resize(file.size() - 3);
    const std::optional<std::string> found =
        input_.find((std::filesystem::path(name_).parent_path() / file).lexically_normal());
    if (!found) fail(place_, what, " names the file '", file, "', which is not beside it");
    return *found;
  }

  /// Those for one table, whose columns a model knows as TYPE.COLUMN.
  ReadOptions options_for(const char* unit, const std::string& type) const {
    ReadOptions options = options_;
    const std::string prefix = text_column_key(unit, type + ".");
    for (const std::string& key : options_.text_columns) {
      if (key.starts_with(prefix))
        options.text_columns.insert(text_column_key(unit, key.substr(prefix.size())));
    }
    return options;
  }

  void read_nodes(const std::string& name, const Json& entry) {
    const std::string what = concat("the node type '", name, "'");
    check_keys(
        entry, what, entry.contains("id") ? std::vector<std::string>{"file"} : std::vector<std::string>(),
        entry.contains("id") ? std::vector<std::string>{"id"} : std::vector<std::string>{"file", "id"});
    Block& block = nodes_.emplace_back(Block{name});
    NodeType& type = types_.emplace_back();
    if (!entry.contains("file")) return;
    block.file = find_file(entry, what);
    ReadOptions options = options_for("node", name);
    options.id_column = entry.contains("id") ? text(entry.at("id"), "the id of " + what) : "id";
    Dataset table = {.node_offsets = {0, 0}, .edge_offsets = {0, 0}};
    block.columns = join_node_table(table, open_table(input_, block.file), options, notify_);
    guess_roles(block.columns, false, input_.place(block.file), notify_);
    block.listed = table.num_nodes();
    for (int64_t node = 0; node < table.num_nodes(); ++node) type.place_of(id_at(table.node_ids, node));
  }

  void read_edges(const std::string& name, const Json& entry) {
    const std::string what = concat("the relation '", name, "'");
    check_keys(entry, what, {"file", "source", "target"}, {});
    ReadOptions options = options_for("edge", name);
    options.endpoints.clear();
    std::vector<int32_t> types;
    for (const char* end : {"source", "target"}) {
      const Json& pair = entry.at(end);
      if (!pair.is_array() || pair.size() != 2)
        fail(place_, "the ", end, " of ", what,
             " must be a node type and a column, as in [\"user\", \"userId\"]");
      const std::string type = text(pair[0], concat("the type of the ", end, " of ", what));
      const auto known = std::ranges::find(nodes_, type, &Block::name);
      if (known == nodes_.end())
        fail(place_, what, " names the node type '", type, "'; the types are ", join(names_of(nodes_)));
      types.push_back(static_cast<int32_t>(known - nodes_.begin()));
      options.endpoints.push_back(text(pair[1], concat("the column of the ", end, " of ", what)));
    }
    if (options.endpoints[0] == options.endpoints[1]) fail(place_, what, " has one column for both its ends");
    const std::string file = find_file(entry, what);
    Dataset table = read_edge_table(open_table(input_, file), true, options, notify_);
    // The other columns of a table of nodes are about the nodes.
    if (std::ranges::count(nodes_, file, &Block::file) > 0) table.edge_columns.clear();
    guess_roles(table.edge_columns, false, input_.place(file), notify_);
    std::vector<std::string> strangers;
    int64_t rows_with_strangers = 0;
    for (int64_t e = 0; e < table.num_edges(); ++e) {
      bool is_strange = false;
      const auto node_of = [&](int32_t type, int32_t node) {
        const size_t before = types_[type].ids.size();
        const int32_t place = types_[type].place_of(id_at(table.node_ids, node));
        if (nodes_[type].file.empty() || place < nodes_[type].listed) return Node(type, place);
        is_strange = true;
        if (types_[type].ids.size() > before)
          strangers.push_back(concat(nodes_[type].name, " ", excerpt(types_[type].ids[place])));
        return Node(type, place);
      };
      ends_.push_back({node_of(types[0], table.src[e]), node_of(types[1], table.dst[e])});
      rows_with_strangers += is_strange ? 1 : 0;
    }
    if (rows_with_strangers > 0) {
      const std::string examples = strangers.empty() ? "" : ": " + short_list(strangers);
      if (rows_with_strangers == table.num_edges())
        fail(input_.place(file),
             "every row names a node that its type's table lacks, so schema.json may name a wrong column",
             examples);
      notify_(concat(input_.place(file), ": ", counted(rows_with_strangers, "row"),
                     " with a node that its type's table lacks; such nodes are added with missing values",
                     examples));
    }
    edges_.push_back(
        {name, std::move(table.edge_columns), table.num_edges(), table.num_edges(), file, options.endpoints});
  }

  const Input& input_;
  ReadOptions options_;
  const Notify& notify_;
  std::string name_, place_;
  std::vector<Block> nodes_, edges_;
  std::vector<NodeType> types_;
  std::vector<std::array<Node, 2>> ends_;
};

}  // namespace

Format format() {
  const auto recognises = [](const Input& input) {
    const std::string name = find_schema(input);
    if (name.empty()) return false;
    // Other programs keep files of that name beside their tables.
    const std::string start = lower_case(input.start(name));
    return start.find("$schema") == start.npos &&
           (start.find("node") != start.npos || start.find("edge") != start.npos);
  };
  const auto read = [](const Input& input, const ReadOptions& options, const Notify& notify) {
    const std::filesystem::path name = find_schema(input);
    if (name.empty()) fail(input.path().string(), "it holds no schema.json");
    if (input.chosen().empty() && input.top_names().empty())
      fail(input.path().string(), "it holds several data sets; name one, such as ",
           name.parent_path().string());
    return Reader(input, options, notify).read();
  };
  return {"schema", recognises, read, {}};
}

}  // namespace napgnn::formats::schema
