#include "binding.hpp"
#include "napgnn/error.hpp"
#include "tools/cli/run.hpp"

namespace napgnn::python {
namespace {

void set_error(const char* type, std::string_view message) {
  const auto text = nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
  PyErr_SetObject(nb::module_::import_("napgnn._errors").attr(type).ptr(), text.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    set_error("UsageError", error.what());
  } catch (const MissingFileError& error) {
    set_error("MissingFileError", error.what());
  } catch (const ExistingFileError& error) {
    set_error("ExistingFileError", error.what());
  } catch (const Error& error) {
    set_error("Error", error.what());
  }
}

int run_command(const std::vector<nb::bytes>& words) {
  std::vector<const char*> argv;
  argv.reserve(words.size());
  for (const nb::bytes& word : words) argv.push_back(word.c_str());
  return without_gil([&] { return cli::run_command(static_cast<int>(argv.size()), argv.data()); });
}

}  // namespace
}  // namespace napgnn::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace napgnn::python;
  nb::set_leak_warnings(
      false);  // A user's daemon thread may hold a model at exit, and the library never prints.
  nb::register_exception_translator(translate);
  module.attr("version") = NAPGNN_VERSION;
  module.def("run_command", run_command);
  bind_datasets(module);
  bind_tables(module);
  bind_models(module);
  bind_reasoners(module);
  bind_commands(module);
  bind_kernels(module);
}
