// Bars: from files, from numpy arrays and made up.
#include <memory>

#include "bindings.h"
#include "data/read/names.h"
#include "data/read/symbols.h"
#include "data/time/span.h"
#include "hullspeed/each.h"
#include "hullspeed/portfolio.h"

namespace hullspeed::python {

namespace {

/// The table points into the arrays and keeps them alive. A text in place of an array says why that column
/// cannot be used.
Table table_of_arrays(const std::vector<std::pair<std::string, nb::object>>& columns,
                      const std::optional<Array<Time>>& times, bool local_times,
                      std::vector<std::string> time_text, std::string zone, decltype(Table::texts) texts) {
  auto arrays = std::make_shared<std::vector<nb::ndarray<nb::ro>>>();
  Table table{.local_times = local_times,
              .time_text = std::move(time_text),
              .storage = arrays,
              .zone = std::move(zone),
              .texts = std::move(texts)};
  for (const auto& [name, cells] : columns) {
    if (nb::isinstance<nb::str>(cells)) {
      table.columns.push_back({.name = name, .problem = nb::cast<std::string>(cells)});
    } else {
      const auto numbers = nb::cast<Array<double>>(cells);
      table.columns.push_back({.name = name, .values = {numbers.data(), numbers.size()}});
      arrays->emplace_back(numbers);
    }
  }
  if (times) {
    table.times = {times->data(), times->size()};
    arrays->emplace_back(*times);
  }
  return table;
}

/// A read-only numpy view of what `owner` keeps alive.
template <typename T>
nb::any view_of(std::span<const T> values, nb::handle owner) {
  return nb::borrow<nb::any>(Array<T>(values.data(), {values.size()}, owner).cast());
}

/// Each column is a view of its numbers, or the reason that it cannot be used.
Dict columns_of(nb::pointer_and_handle<Bars> bars) {
  Dict columns;
  for (const Column& column : bars.p->columns)
    columns[to_str(column.name)] =
        column.problem.empty() ? nb::object(view_of(column.values, bars.h)) : to_str(column.problem);
  return columns;
}

Dict finding_of(const Finding& finding) {
  Dict record;
  record["count"] = finding.count;
  record["examples"] = to_list(finding.examples);
  return record;
}

Dict inspection_of(const Bars& bars) {
  const Inspection found = inspect(bars);
  Dict record;
  record["bars"] = found.bars;
  record["first_time"] = found.first_time;
  record["last_time"] = found.last_time;
  record["first_close"] = found.first_close;
  record["last_close"] = found.last_close;
  record["bar_length"] = found.bar_length;
  record["timezone"] = found.timezone;
  record["columns"] = to_list(found.columns);
  record["problems"] = to_list(found.problems);
  record["reading"] = to_list(found.reading);
  record["notes"] = to_list(found.notes);
  record["gaps"] = finding_of(found.gaps);
  record["jumps"] = finding_of(found.jumps);
  record["contradictions"] = finding_of(found.contradictions);
  Dict options;
  for (const auto& [name, value] : found.options) options[to_str(name)] = to_str(value);
  record["options"] = options;
  record["hours"] = found.hours;
  record["fitting_session"] = found.fitting_session;
  return record;
}

}  // namespace

void bind_bars(nb::module_& module) {
  const auto without_gil = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<Table>(module, "Prices")
      .def(nb::new_(&table_of_arrays), "columns"_a, "times"_a.none(), "local_times"_a, "time_text"_a,
           "zone"_a = "", "texts"_a = decltype(Table::texts)());

  nb::class_<ReadOptions>(module, "ReadOptions")
      .def(nb::init<>())
      .def_rw("date_format", &ReadOptions::date_format)
      .def_rw("decimal", &ReadOptions::decimal)
      .def_rw("columns", &ReadOptions::columns)
      .def_rw("timezone", &ReadOptions::timezone)
      .def_rw("duplicates", &ReadOptions::duplicates)
      .def_rw("session", &ReadOptions::session)
      .def_rw("calendar", &ReadOptions::calendar)
      .def_rw("stamps", &ReadOptions::stamps)
      .def_rw("file_timezone", &ReadOptions::file_timezone)
      .def_rw("adjust", &ReadOptions::adjust)
      .def_rw("bad_rows", &ReadOptions::bad_rows)
      .def_rw("resample", &ReadOptions::resample)
      .def_rw("symbol", &ReadOptions::symbol)
      .def_rw("join", &ReadOptions::join)
      .def_rw("encoding", &ReadOptions::encoding)
      .def_rw("timezone_chosen", &ReadOptions::timezone_chosen);

  nb::class_<Bars>(module, "Bars")
      .def_prop_ro("columns", columns_of)
      .def_prop_ro("times", [](nb::pointer_and_handle<Bars> bars) { return view_of(bars.p->times, bars.h); })
      .def_prop_ro("notes", [](const Bars& bars) { return to_list(bars.notes); })
      .def_ro("timezone", &Bars::timezone)
      .def_ro("session", &Bars::session)
      .def_ro("calendar", &Bars::calendar)
      .def_ro("stamped_zone", &Bars::stamped_zone)
      .def_ro("options", &Bars::options)
      .def("with_other",
           [](Bars bars, const std::string& name, const Bars& other) {
             add_other_symbol(bars, name, other);
             return bars;
           })
      .def_ro("symbol", &Bars::symbol)
      .def_prop_ro("symbols",
                   [](const Bars& bars) { return std::vector(bars.symbols().begin(), bars.symbols().end()); })
      .def("with_benchmark",
           [](Bars bars, const std::string& name) {
             set_benchmark(bars, name);
             return bars;
           })
      .def("inspect", inspection_of);

  module.def("names_time", [](const std::string& heading) { return data::names_time(heading); });
  module.def("may_name_symbols", [](const std::string& heading) { return data::may_name_symbols(heading); });
  module.def("is_known_heading", [](const std::string& heading) { return data::is_known_heading(heading); });
  // Pickled bars were checked when first read, and every column must come back under the same name.
  module.def("restore_bars", [](const Table& table, std::string timezone, std::string session,
                                std::string calendar, decltype(Bars::options) options) {
    Bars bars{.times = table.times,
              .columns = table.columns,
              .timezone = std::move(timezone),
              .storage = table.storage,
              .session = std::move(session),
              .calendar = std::move(calendar),
              .stamped_zone = table.zone,
              .options = std::move(options)};
    bars.count = bars.values("close").size();
    return bars;
  });
  module.def(
      "make_bars",
      [](Table table, ReadOptions options) {
        options.read_table = read_arrow_prices;
        return make_bars(std::move(table), options);
      },
      "prices"_a, "options"_a, without_gil);
  module.def(
      "read_bars",
      [](const std::vector<std::filesystem::path>& files, ReadOptions options) {
        options.read_table = read_arrow_prices;
        return read_bars({files.begin(), files.end()}, options);
      },
      "files"_a, "options"_a, without_gil);
  module.def(
      "make_symbols",
      [](Table table, ReadOptions options) {
        options.read_table = read_arrow_prices;
        return make_symbols(std::move(table), options);
      },
      "prices"_a, "options"_a, without_gil);
  module.def(
      "read_symbols",
      [](const std::vector<std::filesystem::path>& paths, ReadOptions options) {
        options.read_table = read_arrow_prices;
        return read_symbols({paths.begin(), paths.end()}, options);
      },
      "paths"_a, "options"_a, without_gil);
  module.def("price_files_in", [](const std::vector<std::filesystem::path>& paths) {
    const std::vector<std::string> files = price_files_in({paths.begin(), paths.end()});
    return std::vector<std::filesystem::path>(files.begin(), files.end());
  });
  module.def(
      "make_portfolio",
      [](const std::vector<std::pair<std::string, Bars>>& named) {
        std::vector<Bars> symbols;
        for (const auto& [name, bars] : named) symbols.emplace_back(bars).symbol = name;
        return make_portfolio(std::move(symbols));
      },
      "symbols"_a);

  nb::class_<Symbol>(module, "Symbol")
      .def_prop_ro("name", [](const Symbol& symbol) { return to_str(symbol.name); })
      .def("load", [](const Symbol& symbol) { return symbol.load(); }, without_gil);
  module.def(
      "symbols_in",
      [](const std::vector<std::filesystem::path>& paths, ReadOptions options) {
        options.read_table = read_arrow_prices;
        return symbols_in({paths.begin(), paths.end()}, options);
      },
      "paths"_a, "options"_a, without_gil);

  nb::class_<SynthOptions>(module, "SynthOptions")
      .def(nb::new_([](std::size_t count, std::uint64_t seed, double start_price, double volatility,
                       double tick, const std::string& interval, const std::string& start_time, double edge) {
        return SynthOptions{count,
                            seed,
                            start_price,
                            volatility,
                            tick,
                            data::parse_fixed_span(interval),
                            parse_time(start_time),
                            edge};
      }));
  module.def("synth", synth, without_gil);
  module.def(
      "synth_portfolio",
      [](std::size_t count, const SynthOptions& options) {
        return make_portfolio(synth_symbols(count, options));
      },
      without_gil);
}

}  // namespace hullspeed::python
