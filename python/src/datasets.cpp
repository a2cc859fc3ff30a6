#include "api/datasets/in_memory.hpp"
#include "binding.hpp"
#include "core/fail.hpp"

namespace napgnn::python {
namespace {

using Names = std::vector<std::string>;

void add_floats(Dataset& data, const std::string& unit, const std::string& name, const std::string& role,
                const Values<float>& values) {
  const auto width = static_cast<int64_t>(values.shape(1));
  const bool borrows = unit == "node" && role_named(role) == Role::kFeature;
  columns_of(data, unit)
      .push_back(borrows ? Column::of_view(name, width, span_of(values))
                         : Column::of_numbers(name, role_named(role), width, vector_of(values)));
}

nb::tuple column_to_python(Column column) {
  const std::vector<int64_t> shape = {column.rows(), column.width};
  const nb::object values = column.categorical       ? to_numpy(std::move(column.codes))
                            : column.doubles.empty() ? to_numpy(std::move(column.numbers), shape)
                                                     : to_numpy(std::move(column.doubles), shape);
  return nb::make_tuple(column.name, values, role_name(column.role),
                        column.categorical ? nb::cast(column.categories) : nb::none(), column.role_is_guess);
}

}  // namespace

nb::dict fields_of(Dataset data) {
  nb::dict fields;
  fields["source"] = data.source;
  fields["directed"] = data.directed;
  fields["node_offsets"] = to_numpy(std::move(data.node_offsets));
  fields["edge_offsets"] = to_numpy(std::move(data.edge_offsets));
  fields["src"] = to_numpy(std::move(data.src));
  fields["dst"] = to_numpy(std::move(data.dst));
  fields["node_ids"] = data.node_ids;
  fields["graph_ids"] = data.graph_ids;
  fields["settings"] = data.settings;
  for (const char* unit : {"node", "edge", "graph"}) {
    nb::list columns;
    for (Column& column : columns_of(data, unit)) columns.append(column_to_python(std::move(column)));
    fields[concat(unit, "_columns").c_str()] = columns;
  }
  nb::list splits;
  for (Split& split : data.splits) {
    splits.append(nb::make_tuple(to_numpy(std::move(split.train)), to_numpy(std::move(split.val)),
                                 to_numpy(std::move(split.test)),
                                 split.level == Level::kNode ? "node" : "graph"));
  }
  fields["splits"] = splits;
  return fields;
}

void bind_datasets(nb::module_& module) {
  using namespace nb::literals;
  using Indices = const Values<int64_t>&;
  nb::class_<Dataset>(module, "Dataset")
      .def("__init__",
           [](Dataset* self, std::string source, Indices node_offsets, Indices edge_offsets,
              const Values<int32_t>& src, const Values<int32_t>& dst, bool directed, Names node_ids,
              Names graph_ids, Options settings) {
             new (self) Dataset{std::move(source),   vector_of(node_offsets), vector_of(edge_offsets),
                                vector_of(src),      vector_of(dst),          directed,
                                std::move(node_ids), std::move(graph_ids)};
             self->settings = std::move(settings);
           })
      // A converted array would be gone when the call returns.
      .def("add_floats", add_floats, "unit"_a, "name"_a, "role"_a, "values"_a.noconvert(),
           nb::keep_alive<1, 5>())
      .def("add_doubles",
           [](Dataset& data, const std::string& unit, const std::string& name, const std::string& role,
              const Values<double>& values) {
             columns_of(data, unit)
                 .push_back(Column::of_doubles(name, role_named(role), values.shape(1), vector_of(values)));
           })
      .def(
          "add_codes",
          [](Dataset& data, const std::string& unit, const std::string& name, const std::string& role,
             const Values<int32_t>& codes, Names categories) {
            columns_of(data, unit)
                .push_back(Column::of_codes(name, role_named(role), std::move(categories), vector_of(codes)));
          })
      .def("mark_last",
           [](Dataset& data, const std::string& unit, bool role_is_guess) {
             columns_of(data, unit).back().role_is_guess = role_is_guess;
           })
      .def("add_split", [](Dataset& data, Indices train, Indices val, Indices test, bool of_graphs) {
        data.splits.push_back(
            {of_graphs ? Level::kGraph : Level::kNode, vector_of(train), vector_of(val), vector_of(test)});
      });
  module.def("read", [](const std::string& name, const Options& options, const Notify& notify) {
    return fields_of(without_gil([&] { return read_dataset(name, options, notify); }));
  });
  module.def(
      "write",
      [](const Dataset& data, const std::string& path, const std::string& format, bool replace,
         const Notify& notify) { (replace ? write_dataset : write_new_dataset)(data, path, format, notify); },
      WithoutGil());
  module.def("label_of", [](const Values<double>& values, bool integers) {
    return column_to_python(
        label_of_numbers(vector_of(values), static_cast<int64_t>(values.shape(1)), integers));
  });
}

}  // namespace napgnn::python
