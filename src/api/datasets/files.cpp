#include "napgnn/files.hpp"

#include "api/datasets/in_memory.hpp"
#include "core/names.hpp"
#include "core/notes.hpp"
#include "datasets/graph/columns.hpp"
#include "datasets/graph/label_rule.hpp"
#include "datasets/load/data_plan.hpp"
#include "datasets/load/load.hpp"

namespace napgnn {

Dataset read_dataset(const std::string& name, const Options& options, const Notify& notify) {
  Options rest = checked_options(data_options(), options);
  return load_and_plan(name, take_data_options(rest), DataUse::kRead, or_silence(notify));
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
