// Defines the module, its exception and the entry point of the command line.
#include "bindings.h"
#include "cli/cli.h"
#include "cli/listings.h"
#include "hullspeed/error.h"

namespace hullspeed::python {

nb::str to_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (!decoded) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::list to_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return list;
}

namespace {

void bind_error(nb::module_& module) {
  PyObject* type = PyErr_NewExceptionWithDoc("hullspeed._core.Error",
                                             "Bad input or usage. The message says what to do about it.",
                                             PyExc_ValueError, nullptr);
  module.attr("Error") = nb::steal(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetObject(static_cast<PyObject*>(python_type), to_str(error.what()).ptr());
        }
      },
      type);
}

Dict list_devices() { return to_columns(cli::devices_table(gpu::find_devices())); }

/// The arguments come as paths, which carry any bytes that the shell gave.
int run_command(const std::vector<std::filesystem::path>& arguments) {
  cli::Hooks hooks{.arrow = arrow_formats()};
  hooks.reading.read_table = read_arrow_prices;
  const nb::gil_scoped_release release;
  return cli::run({arguments.begin(), arguments.end()}, hooks);
}

}  // namespace
}  // namespace hullspeed::python

NB_MODULE(_core, module) {
  using namespace hullspeed::python;
  nb::set_leak_warnings(false);  // Notebooks and worker pools hold objects past the interpreter's end.
  module.attr("version") = HULLSPEED_VERSION;
  bind_error(module);
  bind_tables(module);
  bind_bars(module);
  bind_strategy(module);
  bind_studies(module);
  bind_decisions(module);
  bind_charts(module);
  bind_batches(module);
  module.def("devices", list_devices);
  module.def("run_command", run_command, "arguments"_a);
}
