#include "datasets/load/load.hpp"

#include <algorithm>

#include "core/borrowed_numbers.hpp"
#include "core/names.hpp"
#include "core/notes.hpp"
#include "datasets/formats/foreign.hpp"
#include "datasets/formats/format.hpp"
#include "datasets/formats/table/table_files.hpp"
#include "datasets/formats/table/tables.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/files/file.hpp"
#include "datasets/generators/toy.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/io/temporary_copy.hpp"
#include "datasets/load/published.hpp"

namespace napgnn {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestArchive = 3;

const Format* format_by_extension(std::string_view name) {
  if (ends_with_any_case(name, ".gz")) name.remove_suffix(3);
  for (const Format& format : all_formats()) {
    for (const std::string& extension : format.extensions) {
      if (ends_with_any_case(name, extension)) return &format;
    }
  }
  return nullptr;
}

const Format* format_by_content(const Input& input) {
  for (const Format& format : all_formats()) {
    if (format.recognises != nullptr && format.recognises(input)) return &format;
  }
  return nullptr;
}

/// In a folder or an archive, chooses the one file that could be a data set.
void choose_file(Input& input, const Notify& notify) {
  std::vector<std::string> names = input.names();
  const bool lone = names.size() == 1 && !fs::is_directory(input.path());
  std::erase_if(names, [lone](const std::string& name) {
    const bool archive = ends_with_any_case(name, ".zip") || ends_with_any_case(name, ".tar") ||
                         ends_with_any_case(name, ".tgz");
    return !lone && (is_notice(name) || (!archive && format_by_extension(name) == nullptr));
  });
  const auto is_plain_text = [](const std::string& name) { return ends_with_any_case(name, ".txt"); };
  if (!std::all_of(names.begin(), names.end(), is_plain_text)) std::erase_if(names, is_plain_text);
  if (names.empty())
    fail(input.path().string(), "found no data set in a known format (", join(format_names(false)), ")");
  if (names.size() > 1)
    fail(input.path().string(), "it holds ", names.size(), " data sets (", short_list(names), "); name one");
  input.choose(names[0]);
  if (input.names().size() > 1)
    notify(concat("reading ", input.place(names[0]), ", and none of the files beside it"));
}

Dataset read_any(Input& input, const ReadOptions& options, const Notify& notify, int depth);

Dataset read_packed(const Input& outer, const ReadOptions& options, const Notify& notify, int depth) {
  const std::string place = outer.place(outer.chosen());
  if (depth == kDeepestArchive)
    fail(place, "archives nest more than ", kDeepestArchive, " deep, which is the limit");
  return TemporaryCopy(outer.read(outer.chosen()), place)
      .read(notify, [&](const std::string& path, const Notify& tell) {
        Input inner(path);
        return read_any(inner, options, tell, depth + 1);
      });
}

Dataset read_any(Input& input, const ReadOptions& options, const Notify& notify, int depth) {
  const Format* const wanted =
      options.format.empty() ? nullptr : &find_named(all_formats(), "format", options.format);
  const Format* format = input.is_packed_container() ? nullptr : format_by_content(input);
  const bool of_several_files = wanted != nullptr && (wanted->extensions.empty() || wanted == format);
  // A run's own files, and those inside another program's, would pass for tables.
  const bool looks_closely = wanted == nullptr && options.plan_version >= 2;
  if (looks_closely && input.chosen().empty() && (format == nullptr || format->name == "csv"))
    refuse_foreign(input);
  if (input.chosen().empty() && format == nullptr && !of_several_files) {
    choose_file(input, notify);
    format = format_by_content(input);
  }
  if (input.is_packed_container()) return read_packed(input, options, notify, depth);
  if (wanted != nullptr) {
    if (input.chosen().empty() && input.names().size() == 1 && !of_several_files)
      input.choose(input.names()[0]);
    format = wanted;
  }
  if (format == nullptr) {
    if (looks_closely) refuse_foreign(input);
    format = format_by_extension(input.chosen());
    if (format != nullptr && format->shares_extensions) format = nullptr;
  }
  return (format == nullptr ? find_named(all_formats(), "format", "edgelist") : *format)
      .read(input, options, notify);
}

void add_node_table(Dataset& data, const ReadOptions& options, const Notify& notify) {
  std::vector<Column> columns = join_node_table(data, open_node_table(options), options, notify);
  guess_roles(columns, false, options.node_table, notify);
  for (Column& column : columns) {
    if (take_column(data.node_columns, column.name))
      notify(concat(options.node_table, ": its column '", column.name, "' replaces that of ", data.source));
    data.node_columns.push_back(std::move(column));
  }
}

Dataset read_named(const std::string& name, const ReadOptions& options, const Notify& notify) {
  if (name.starts_with(kToyPrefix)) return toy_dataset(name.substr(kToyPrefix.size()));
  if (parse_generator_name(name) || is_generated_file(name)) {
    fail(name,
         "this is reasoning or sequence data, and a graph data set is needed here; `napgnn info` describes "
         "it, and `napgnn generate` writes it");
  }
  std::error_code unknown;
  const PublishedSet* const set = fs::exists(name, unknown) ? nullptr : find_published(name);
  if (set != nullptr && !fs::exists(cached_path(*set), unknown))
    throw MissingFileError(concat(
        name, ": there is no such file, and it has not been fetched; run `napgnn fetch ", set->name, "`"));
  Input input(set == nullptr ? fs::path(name) : cached_path(*set), options.files_read, options.encoding);
  return read_input(input, options, notify);
}

bool is_stream(const std::string& name) {
  std::error_code unknown;
  return name == kStandardStream || fs::is_fifo(name, unknown) || fs::is_socket(name, unknown);
}

/// A stream can be read only once, and has no name that shows its format.
TemporaryCopy copy_of_stream(const std::string& name) {
  const std::string bytes = name == kStandardStream ? read_all(stdin, "standard input") : read_file(name);
  const std::string_view opening = std::string_view(bytes).substr(0, bytes.find('\n'));
  const bool is_csv =
      opening.find_first_of(",;") != opening.npos && opening.find_first_of("#%{") == opening.npos;
  return {bytes, name == kStandardStream ? "standard input" : name, is_csv ? "piped.csv" : "piped"};
}

const Format& output_format(const fs::path& path, const std::string& name) {
  const Format* const format = name.empty()
                                   ? format_by_extension(path == kStandardStream ? ".csv" : path.native())
                                   : &find_named(all_formats(), "format", name);
  if (format == nullptr) {
    fail_usage(
        path.string(),
        ": its name shows no format; end it in .h5, .graphml, .csv or the like, or give --to with one of ",
        join(format_names(true)));
  }
  if (format->write == nullptr)
    fail_usage("the format ", format->name, " is only read; --to takes ", join(format_names(true)));
  const bool packs_itself =
      format->name == "hdf5" || format->name == "npz" || format->name == "tu" || format->name == "parquet";
  if (packs_itself && ends_with_any_case(path.native(), ".gz"))
    fail_usage(path.string(), ": only a text file is written with gzip");
  if (ends_with_any_case(path.native(), ".zip") || ends_with_any_case(path.native(), ".tar"))
    fail_usage(path.string(), ": archives are read, but not written");
  return *format;
}

}  // namespace

Dataset read_input(Input& input, const ReadOptions& options, const Notify& notify) {
  return read_any(input, options, notify, 0);
}

Dataset load_dataset(const std::string& name, const Notify& notify, const ReadOptions& options) {
  if (name.empty()) fail_usage("the data set's name is empty");
  const Notify tell = or_silence(notify);
  if (is_stream(options.node_table)) {
    if (options.node_table == name) fail_usage("the edges and the node table cannot come from one stream");
    const TemporaryCopy copy = copy_of_stream(options.node_table);
    return copy.read(tell, [&](const std::string& path, const Notify& renaming) {
      ReadOptions from_copy = options;
      from_copy.node_table = path;
      Dataset data = load_dataset(name, renaming, from_copy);
      data.node_table = copy.renamed(data.node_table);
      return data;
    });
  }
  const auto read = [&](const std::string& path, const Notify& renaming) {
    return read_named(path, options, renaming);
  };
  Dataset data = is_stream(name) ? copy_of_stream(name).read(tell, read) : read(name, tell);
  data.source = name;
  if (!options.node_table.empty()) {
    if (data.num_nodes() > 0) validate(data);
    own_numbers(data);
    add_node_table(data, options, tell);
  }
  validate(data);
  if (data.num_edges() == 0) tell(name + ": it has no edges");
  return data;
}

std::vector<std::string> format_names(bool writable) {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) {
    if (!writable || format.write != nullptr) names.push_back(format.name);
  }
  return names;
}

void check_output_format(const fs::path& path, const std::string& format) { output_format(path, format); }

void save_dataset(const Dataset& data, const Destination& destination, const Notify& notify,
                  const std::string& format) {
  const Format& chosen = output_format(destination.path, format);
  validate(data);
  if (!borrows_numbers(data)) return chosen.write(data, destination, or_silence(notify));
  Dataset whole = data;
  own_numbers(whole);
  chosen.write(whole, destination, or_silence(notify));
}

}  // namespace napgnn
