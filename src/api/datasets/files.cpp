#include "napgnn/files.hpp"

#include "api/datasets/in_memory.hpp"
#include "core/names.hpp"
#include "core/notes.hpp"
#include "datasets/formats/table/table_files.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/label_rule.hpp"
#include "datasets/graph/validate.hpp"
#include "datasets/load/data_plan.hpp"
#include "datasets/load/load.hpp"

namespace napgnn {

Dataset read_dataset(const std::string& name, const Options& options, const Notify& notify) {
  Options rest = checked_options(data_options(), options);
  return load_and_plan(name, take_data_options(rest), DataUse::kRead, or_silence(notify));
}

FrameData read_frames(const ArrowTable& edges, const ArrowTable* nodes, const Options& options,
                      const Notify& notify) {
  Options rest = checked_options(data_options(), options);
  const Options chosen = take_data_options(rest);
  for (const Option& option : having(data_options(), Option::kOfFile)) {
    if (option.has(Option::kOfReader) && chosen.contains(option.name))
      fail_usage(flag_of(option.name), " applies only to reading a file");
  }
  TableSet tables = {
      .place = "edges",
      .names = {"edges"},
      .open = [&](const std::string& name) { return name == "edges" ? edges.file : nodes->file; },
      .edges = "edges"};
  if (nodes != nullptr) tables.names.emplace_back("nodes");
  Dataset data = read_tables(tables, read_options(chosen), notify);
  data.source = "tables";
  validate(data);
  const std::string ends = value_of(data.settings, "endpoints");
  const bool text_ids = edges.text_columns.contains(ends.substr(0, ends.find(',')));
  apply_plan(data, chosen, DataUse::kRead, notify);
  return {std::move(data), text_ids};
}

void write_dataset(const Dataset& data, const std::filesystem::path& path, const std::string& format,
                   const Notify& notify) {
  save_dataset(data, path, notify, format);
}

void write_new_dataset(const Dataset& data, const std::filesystem::path& path, const std::string& format,
                       const Notify& notify) {
  save_dataset(data, {path, false}, notify, format);
}

const std::string& role_name(Role role) { return role_names()[static_cast<size_t>(role)]; }

Role role_named(const std::string& name) { return enum_named<Role>(role_names(), name); }

std::vector<Column>& columns_of(Dataset& data, const std::string& unit) {
  return data.*find_named(kUnits, "owner", unit).columns;
}

Column label_of_numbers(std::vector<double> values, int64_t width, bool integers) {
  return label_of_array(std::move(values), width, integers);
}

}  // namespace napgnn
