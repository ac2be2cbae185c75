// Lends pyarrow, by way of hullspeed/_arrow.py, to the C++ readers and writers.
#include <memory>

#include "bindings.h"
#include "hullspeed/error.h"

namespace hullspeed::python {

namespace {

/// Runs `call` on the module hullspeed._arrow, and reports pyarrow's complaints as an Error about the file.
template <typename Call>
auto with_pyarrow(const std::string& failure, Call call) {
  const nb::gil_scoped_acquire gil;
  const nb::module_ arrow = nb::module_::import_("hullspeed._arrow");
  try {
    return call(arrow);
  } catch (const nb::python_error& error) {
    if (!error.matches(arrow.attr("FAULTS"))) throw;
    throw Error(failure + ": " + nb::str(error.value()).c_str());
  }
}

class ArrowWriter : public TableWriter {
 public:
  ArrowWriter(const std::filesystem::path& file, const std::string& format)
      : failure_("Cannot write the " + format + " file") {
    with_pyarrow(failure_, [&](nb::handle arrow) { writer_ = arrow.attr("Writer")(file, format); });
  }
  ArrowWriter(const ArrowWriter&) = delete;
  ArrowWriter& operator=(const ArrowWriter&) = delete;
  ~ArrowWriter() override {
    const nb::gil_scoped_acquire gil;
    writer_.reset();
  }

  void append(const ResultTable& rows) override {
    with_pyarrow(failure_, [&](nb::handle) { writer_.attr("append")(to_columns(rows)); });
  }
  void finish() override {
    with_pyarrow(failure_, [&](nb::handle) { writer_.attr("finish")(); });
  }

 private:
  std::string failure_;
  nb::object writer_;
};

}  // namespace

ArrowFormats arrow_formats() {
  return {.open = [](const std::filesystem::path& file,
                     const std::string& format) { return std::make_unique<ArrowWriter>(file, format); },
          .read =
              [](const std::filesystem::path& file, const std::string&) {
                return with_pyarrow("Cannot read " + file.string(), [&](nb::handle arrow) {
                  return from_columns(nb::cast<Dict>(arrow.attr("read_results")(file)));
                });
              }};
}

Table read_arrow_prices(const std::string& path) {
  return with_pyarrow("Cannot read " + path, [&](nb::handle arrow) {
    return nb::cast<Table>(arrow.attr("read_prices")(std::filesystem::path(path)));
  });
}

}  // namespace hullspeed::python
