// DataFrames and Parquet files, which arrive as Arrow C streams.

#include <nanobind/stl/set.h>

#include "api/datasets/in_memory.hpp"
#include "binding.hpp"

namespace napgnn::python {
namespace {

ArrowTable read_stream(const nb::capsule& capsule, const std::string& place) {
  void* const stream = capsule.data("arrow_array_stream");
  return without_gil([&] { return table_of_stream(stream, place); });
}

/// Its functions take the place, for their messages.
nb::module_ parquet_module() { return nb::module_::import_("napgnn._parquet"); }

/// The commands catch only C++ exceptions.
template <class Call>
nb::object as_library_error(const Call& call) {
  try {
    return call();
  } catch (const nb::python_error& error) {
    throw Error(nb::str(error.value()).c_str());
  }
}

TextFile decode_parquet(std::string_view bytes, const std::string& place) {
  const nb::gil_scoped_acquire held;
  const nb::object stream = as_library_error(
      [&] { return parquet_module().attr("decode")(nb::bytes(bytes.data(), bytes.size()), place); });
  return read_stream(nb::cast<nb::capsule>(stream), place).file;
}

std::string encode_parquet(std::string_view csv, const std::set<std::string>& text_columns,
                           const std::string& place) {
  const nb::gil_scoped_acquire held;
  const auto bytes = nb::cast<nb::bytes>(as_library_error([&] {
    return parquet_module().attr("encode")(nb::bytes(csv.data(), csv.size()), text_columns, place);
  }));
  return {bytes.c_str(), bytes.size()};
}

}  // namespace

void bind_tables(nb::module_& module) {
  using namespace nb::literals;
  set_parquet_codec({decode_parquet, encode_parquet});
  const nb::class_<ArrowTable> frame(module, "Frame");
  module.def("read_stream", read_stream);
  module.def(
      "read_frames",
      [](const ArrowTable& edges, const ArrowTable* nodes, const Options& options, const Notify& notify) {
        FrameData read = without_gil([&] { return read_frames(edges, nodes, options, notify); });
        nb::dict fields = fields_of(std::move(read.data));
        fields["text_ids"] = read.text_ids;
        return fields;
      },
      "edges"_a, "nodes"_a.none(), "options"_a, "notify"_a);
}

}  // namespace napgnn::python
