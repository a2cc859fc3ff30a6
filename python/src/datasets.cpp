#include "binding.hpp"
#include "core/names.hpp"
#include "datasets/generators/catalogue.hpp"
#include "datasets/generators/clrs/generator.hpp"
#include "datasets/generators/files/description.hpp"
#include "datasets/graph/columns.hpp"
#include "napgnn/files.hpp"

namespace napgnn::python {
namespace {

using Names = std::vector<std::string>;

Role role_named(const std::string& name) { return enum_named<Role>(role_names(), name); }

std::vector<Column>& columns_of(Dataset& data, const std::string& unit) {
  return data.*find_named(kUnits, "owner", unit).columns;
}

void add_floats(Dataset& data, const std::string& unit, const std::string& name, const std::string& role,
                const Values<float>& values) {
  const auto width = static_cast<int64_t>(values.shape(1));
  const bool borrows = unit == "node" && role_named(role) == Role::kFeature;
  columns_of(data, unit)
      .push_back(borrows ? Column::of_view(name, width, span_of(values))
                         : Column::of_numbers(name, role_named(role), width, vector_of(values)));
}

nb::list columns_to_python(std::vector<Column>& columns) {
  nb::list all;
  for (Column& column : columns) {
    const std::vector<int64_t> shape = {column.rows(), column.width};
    const nb::object values = column.categorical       ? to_numpy(std::move(column.codes))
                              : column.doubles.empty() ? to_numpy(std::move(column.numbers), shape)
                                                       : to_numpy(std::move(column.doubles), shape);
    all.append(nb::make_tuple(column.name, values, role_names()[static_cast<size_t>(column.role)],
                              column.categorical ? nb::cast(column.categories) : nb::none()));
  }
  return all;
}

nb::dict read_file_set(const std::string& name, const Options& options, const Notify& notify) {
  Dataset data = without_gil([&] { return read_dataset(name, options, notify); });
  nb::dict fields;
  fields["source"] = data.source;
  fields["directed"] = data.directed;
  fields["node_offsets"] = to_numpy(std::move(data.node_offsets));
  fields["edge_offsets"] = to_numpy(std::move(data.edge_offsets));
  fields["src"] = to_numpy(std::move(data.src));
  fields["dst"] = to_numpy(std::move(data.dst));
  fields["node_ids"] = data.node_ids;
  fields["graph_ids"] = data.graph_ids;
  for (const Unit& unit : kUnits)
    fields[concat(unit.name, "_columns").c_str()] = columns_to_python(data.*unit.columns);
  nb::list splits;
  for (Split& split : data.splits) {
    splits.append(nb::make_tuple(to_numpy(std::move(split.train)), to_numpy(std::move(split.val)),
                                 to_numpy(std::move(split.test)),
                                 split.level == Level::kNode ? "node" : "graph"));
  }
  fields["splits"] = splits;
  return fields;
}

SampleSet draw_samples(const std::string& dataset, const std::string& part, std::optional<int> nodes,
                       std::optional<int64_t> samples, std::optional<uint32_t> seed, bool hints) {
  const std::optional<GeneratorName> name = parse_generator_name(dataset);
  if (!name || name->member.empty() || name->suite == Suite::kTask)
    fail_usage("'", dataset, "' is not a generator such as clrs:bfs or salsa:bfs");
  if (samples.value_or(1) < 1) fail_usage("samples is ", *samples, "; expected at least 1");
  constexpr std::string_view kPartNames[] = {"train", "val", "test"};
  clrs::StoredSplit split =
      clrs::canonical_split(recipe_named(*name), enum_named<clrs::Part>(kPartNames, part));
  if (nodes) split.options.sizes = {*nodes};
  split.options.rewrites.drop_hints |= !hints;
  return clrs::Generator(recipe_named(*name), split.options)
      .first(seed.value_or(split.seed), samples.value_or(split.samples));
}

/// The arrays of `napgnn generate`, under their names there.
nb::dict generate_arrays(const std::string& dataset, const std::string& part, std::optional<int> nodes,
                         std::optional<int64_t> samples, std::optional<uint32_t> seed, bool hints) {
  const SampleSet set = without_gil([&] { return draw_samples(dataset, part, nodes, samples, seed, hints); });
  SampleSizes layout = {.sparse = set.samples.front().sparse()};
  std::vector<int32_t> src;
  std::vector<int32_t> dst;
  for (const Sample& sample : set.samples) {
    layout.add(sample.num_nodes, sample.num_edges(), sample.length);
    for (int32_t node = 0; layout.sparse && node < sample.num_nodes; ++node)
      src.resize(dst.size() + sample.offsets[node + 1], node);
    dst.insert(dst.end(), sample.neighbors.begin(), sample.neighbors.end());
  }
  nb::dict arrays;
  for (size_t p = 0; p < set.probes.size(); ++p) {
    const Probe& probe = set.probes[p];
    const Shape shape = layout.shape(probe);
    std::vector<float> values = without_gil([&] {
      require_memory(dataset, count_values(dataset, shape) * static_cast<int64_t>(sizeof(float)));
      std::vector<float> all(count_values(dataset, shape));
      float* next = all.data();
      for (int64_t i = 0; i < std::ssize(set.samples); next += layout.floats(probe, i++))
        expand(probe, set.samples[i].num_nodes, set.samples[i].values[p], next);
      return all;
    });
    arrays[array_name(probe).c_str()] = to_numpy(std::move(values), shape);
  }
  arrays["lengths"] = to_numpy(layout.lengths);
  if (!layout.sparse) return arrays;
  arrays["node_offsets"] = to_numpy(layout.node_offsets);
  arrays["edge_offsets"] = to_numpy(layout.edge_offsets);
  arrays["src"] = to_numpy(std::move(src));
  arrays["dst"] = to_numpy(std::move(dst));
  return arrays;
}

}  // namespace

void bind_datasets(nb::module_& module) {
  using namespace nb::literals;
  using Indices = const Values<int64_t>&;
  nb::class_<Dataset>(module, "Dataset")
      .def("__init__",
           [](Dataset* self, std::string source, Indices node_offsets, Indices edge_offsets,
              const Values<int32_t>& src, const Values<int32_t>& dst, bool directed, Names node_ids,
              Names graph_ids) {
             new (self) Dataset{std::move(source),   vector_of(node_offsets), vector_of(edge_offsets),
                                vector_of(src),      vector_of(dst),          directed,
                                std::move(node_ids), std::move(graph_ids)};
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
      .def("add_split", [](Dataset& data, Indices train, Indices val, Indices test, bool of_graphs) {
        data.splits.push_back(
            {of_graphs ? Level::kGraph : Level::kNode, vector_of(train), vector_of(val), vector_of(test)});
      });
  module.def("read", read_file_set);
  module.def(
      "write",
      [](const Dataset& data, const std::string& path, const std::string& format, const Notify& notify) {
        write_dataset(data, path, format, notify);
      },
      WithoutGil());
  module.def("generate", generate_arrays, "dataset"_a, "part"_a, "nodes"_a.none(), "samples"_a.none(),
             "seed"_a.none(), "hints"_a);
}

}  // namespace napgnn::python
