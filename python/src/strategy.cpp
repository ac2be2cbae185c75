// Binds Strategy and the list of indicators.
#include "hullspeed/strategy.h"
#include "hullspeed/check.h"

#include "bindings.h"
#include "cli/listings.h"

namespace hullspeed::python {

namespace {

/// Each takes Bars and a list of numbers, and gives an array of float64.
using Callables = std::map<std::string, nb::callable>;

/// The engines call these, and may drop them, on threads that do not hold the GIL.
SuppliedFunctions supplied_from(const Callables& callables) {
  SuppliedFunctions functions;
  for (const auto& [name, callable] : callables) {
    const std::shared_ptr<nb::callable> shared(new nb::callable(callable), [](const nb::callable* last) {
      const nb::gil_scoped_acquire gil;
      delete last;
    });
    functions[name] = [shared](const Bars& bars, std::span<const double> arguments) {
      const nb::gil_scoped_acquire gil;
      const auto values =
          nb::cast<Array<double>>((*shared)(Bars(bars), std::vector(arguments.begin(), arguments.end())));
      return std::vector(values.data(), values.data() + values.size());
    };
  }
  return functions;
}

}  // namespace

void bind_strategy(nb::module_& module) {
  nb::class_<Strategy>(module, "Strategy", nb::dynamic_attr())
      .def_static("parse",
                  [](const std::string& text, const std::string& origin, const Callables& functions) {
                    return Strategy::parse_with(supplied_from(functions), text, origin);
                  })
      .def_static("load",
                  [](const std::filesystem::path& file, const Callables& functions) {
                    return Strategy::load_with(supplied_from(functions), file);
                  })
      .def_prop_ro("text", [](const Strategy& strategy) { return to_str(strategy.text()); })
      .def_prop_ro("origin", [](const Strategy& strategy) { return to_str(strategy.origin()); })
      .def_prop_ro("parameters",
                   [](const Strategy& strategy) {
                     Dict parameters;
                     for (const Parameter& one : strategy.parameters())
                       parameters[to_str(one.name)] =
                           column_of({.numbers = one.values, .labels = one.labels});
                     return parameters;
                   })
      .def_prop_ro("overrides", &Strategy::overrides)
      .def("has_labels",
           [](const Strategy& strategy, const std::string& name) {
             return strategy.is_pine() && !strategy.parameter(name).labels.empty();
           })
      .def("values_of_labels",
           [](Strategy& strategy, const std::string& name, const std::vector<std::string>& labels) {
             return strategy.values_of_labels(name, labels);
           })
      .def("label_of", [](const Strategy& strategy, const std::string& name,
                          double value) { return to_str(strategy.parameter(name).spelling_of(value)); })
      .def("describe",
           [](const Strategy& strategy, const std::vector<double>& combination) {
             return to_str(strategy.describe(combination));
           })
      .def("spread_around",
           [](Strategy& strategy, double share, const std::vector<std::string>& except) {
             strategy.spread_around(share, except);
           })
      .def("override_settings", &Strategy::override_settings)
      .def("set_text", [](Strategy& strategy, const std::string& name,
                          const std::string& values) { strategy.set(name, values); })
      .def("set_values", [](Strategy& strategy, const std::string& name, const Array<double>& values) {
        strategy.set(name, std::vector(values.data(), values.data() + values.size()));
      });

  module.def(
      "check",
      [](const Strategy& strategy, const Bars* bars) {
        const StrategyCheck found = check(strategy, bars);
        Dict record;
        record["language"] = found.language;
        record["parameters"] = to_columns(found.parameters);
        record["refusal"] = found.refusal.empty() ? nb::none() : nb::object(to_str(found.refusal));
        record["columns"] = to_list(found.columns);
        record["needs_times"] = found.needs_times;
        record["needs_portfolio"] = found.needs_portfolio;
        record["timeframes"] = to_list(found.timeframes);
        record["symbols"] = to_list(found.symbols);
        record["notes"] = to_list(found.notes);
        record["_text"] = to_str(found.text());
        return record;
      },
      "strategy"_a, "bars"_a.none());
  module.def("indicators", [] { return to_columns(cli::indicators_table()); });
}

}  // namespace hullspeed::python
