// The extension hullspeed._core. It only converts: the package's Python files give it its public face.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <string>
#include <vector>

#include "hullspeed/data.h"
#include "hullspeed/metrics.h"
#include "hullspeed/output.h"
#include "hullspeed/strategy.h"

namespace hullspeed::python {

namespace nb = nanobind;
using namespace nb::literals;

template <typename T, int Dimensions = 1>
using Array = nb::ndarray<nb::numpy, const T, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;
using Dict = nb::typed<nb::dict, nb::str, nb::any>;

/// A numpy array that takes over the vector's memory.
template <typename T>
nb::any to_numpy(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::borrow<nb::any>(nb::ndarray<nb::numpy, T>(kept->data(), shape, owner).cast());
}
/// The same in one dimension.
template <typename T>
nb::any to_numpy(std::vector<T> values) {
  const std::size_t count = values.size();
  return to_numpy(std::move(values), {count});
}

/// Text may quote a user's file, so bytes that are not UTF-8 are replaced rather than refused.
nb::str to_str(std::string_view text);
nb::list to_list(const std::vector<std::string>& texts);

/// Python holds a table as a dict of numpy arrays: float64, int64, datetime64[ns] or objects.
Dict to_columns(ResultTable table);
ResultTable from_columns(const Dict& columns);
/// The same for rows of a sweep, with each label as its parameter's number.
ResultTable rows_of(Strategy strategy, const Dict& columns);
nb::object column_of(Field field);

std::vector<Metric> metrics_named(const std::vector<std::string>& names);
std::vector<std::string> names_of(std::span<const Metric> metrics);

/// Parquet and Feather through pyarrow. These may be called on any thread, with or without the GIL.
ArrowFormats arrow_formats();
Table read_arrow_prices(const std::string& path);

void bind_tables(nb::module_& module);
void bind_bars(nb::module_& module);
void bind_strategy(nb::module_& module);
void bind_studies(nb::module_& module);
void bind_decisions(nb::module_& module);
void bind_charts(nb::module_& module);
void bind_batches(nb::module_& module);

}  // namespace hullspeed::python
