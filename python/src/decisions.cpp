// From a sweep to a decision: choosing, overfitting, search, walk-forward, several symbols and reports.
#include "hullspeed/each.h"
#include "hullspeed/report.h"
#include "hullspeed/search.h"
#include "run.h"
#include "table/whole_file.h"

namespace hullspeed::python {

namespace {

using Tried = std::optional<Array<double, 2>>;

/// The parameters of the chosen row, and a warning or an empty text.
std::pair<std::vector<double>, std::string> choose_row(const Strategy& strategy, const Dict& rows,
                                                       const ChoiceRule& rule) {
  const std::optional<Choice> choice = choose(strategy, from_columns(rows), rule);
  if (!choice) throw Error(explain(strategy, rule, choice));
  return {choice->combination, edge_warning(*choice)};
}

OverfitOptions overfit_options(Run& run, const Tried& tried, const ChoiceRule& rule) {
  auto options = run.options<OverfitOptions>();
  if (tried) options.tried = combinations_of(*tried);
  options.min_trades = rule.min_trades;
  return options;
}

Dict run_overfit(const Strategy& strategy, const Bars& bars, Run& run, const std::vector<double>& winner,
                 const Tried& tried, const ChoiceRule& rule, std::uint64_t seed) {
  OverfitOptions options = overfit_options(run, tried, rule);
  options.seed = seed;
  const Overfitting found = run([&] { return assess_overfitting(strategy, bars, winner, options); });
  Dict record;
  record["verdict"] = to_str(to_text(verdict_on(found)));
  record["trials"] = found.trials;
  record["sampled"] = found.sampled;
  record["sharpe"] = found.sharpe;
  record["probabilistic_sharpe"] = found.probabilistic_sharpe;
  record["lucky_sharpe"] = found.lucky_sharpe;
  record["deflated_sharpe"] = found.deflated_sharpe;
  record["overfitting_probability"] = found.overfitting_probability;
  record["loss_probability"] = found.loss_probability;
  record["return_pct"] = found.return_pct;
  record["delayed_sharpe"] = found.delayed_sharpe;
  record["delayed_return_pct"] = found.delayed_return_pct;
  return record;
}

Dict run_search(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics,
                const ChoiceRule& rule, const std::string& method, std::uint64_t budget, std::uint64_t seed) {
  auto options = run.options<SearchOptions>(metrics);
  options.rule = rule;
  options.method = search_method_named(method);
  options.budget = budget;
  options.seed = seed;
  SearchResult result = run([&] { return search(strategy, bars, options); });
  Dict record;
  record["columns"] = to_columns(std::move(result.rows));
  record["tried"] = to_numpy(std::move(result.tried.values), {result.tried.count, result.tried.width});
  record["engine"] = result.engine;
  record["seconds"] = result.seconds;
  return record;
}

/// What the report of a walk-forward study is made from.
struct Walk {
  WalkForward result;
  Survey survey;
};

Dict run_walkforward(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics,
                     const ChoiceRule& rule, const std::string& train, const std::string& test,
                     bool anchored) {
  auto options = run.options<WalkForwardOptions>(metrics);
  options.rule = rule;
  options.train = train;
  options.test = test;
  options.anchored = anchored;
  Survey survey(strategy, rule);
  WalkForward result = run([&] {
    return walkforward(strategy, bars, options, [&](const ResultTable& rows) { survey.add(rows); });
  });
  Dict record = record_of(result.stitched);
  record["folds"] = to_columns(result.rows);
  record["verdict"] = to_str(to_text(result.verdict));
  record["notes"] = to_list(result.notes);
  record["walk"] = Walk{std::move(result), std::move(survey)};
  return record;
}

/// `load` gives the bars of the symbol with that number.
Dict run_each(const Strategy& strategy, const std::vector<std::string>& names, const nb::callable& load,
              Run& run, const Names& metrics, const std::optional<std::string>& sort, std::size_t top,
              std::uint64_t min_trades, const std::string& pick) {
  auto options = run.options<EachOptions>(metrics);
  if (sort) options.sort = metric_named(*sort);
  options.top = top;
  options.min_trades = min_trades;
  options.pick = pick_named(pick);
  std::vector<Symbol> symbols;
  symbols.reserve(names.size());
  for (const std::string& name : names) {
    symbols.push_back({name, [&load, number = symbols.size()] {
                         const nb::gil_scoped_acquire gil;
                         return nb::cast<Bars>(load(number));
                       }});
  }
  EachResult result = run([&] { return sweep_each(strategy, symbols, options); });
  Dict record;
  record["rows"] = to_columns(std::move(result.rows));
  record["ranking"] = to_columns(std::move(result.ranking));
  record["choice"] = result.choice ? nb::cast(result.choice->combination) : nb::none();
  return record;
}

/// A report that is yet to be written.
struct Page {
  std::filesystem::path file;
  std::string data;
  std::string command;

  template <typename Render>
  void write(Run& run, const Names& metrics, Render render) const {
    auto options = run.options<ReportOptions>(metrics);
    options.data = data;
    options.command = command;
    table::WholeFile output(file);
    output.write(run([&] { return render(options); }));
    output.commit();
  }
};

void write_sweep_report(const Page& page, const Strategy& strategy, const Bars& bars, Run& run,
                        const Names& metrics, const Dict& columns, const Tried& tried,
                        const ChoiceRule& rule) {
  const ResultTable rows = from_columns(columns);
  const OverfitOptions assessing = overfit_options(run, tried, rule);
  page.write(run, metrics, [&](const ReportOptions& options) {
    Survey survey(strategy, rule);
    survey.add(rows);
    const std::optional<Choice> choice = choose(strategy, rows, rule);
    std::optional<Overfitting> overfitting;
    if (choice) overfitting = assess_overfitting(strategy, bars, choice->combination, assessing);
    return sweep_report(strategy, bars, survey, choice, overfitting, options);
  });
}

void write_backtest_report(const Page& page, const Strategy& strategy, const Bars& bars, Run& run,
                           const Names& metrics, const std::vector<double>& combination) {
  page.write(run, metrics, [&](const ReportOptions& options) {
    const Backtest result = backtest(strategy, bars, combination, run.options<BacktestOptions>(metrics));
    return backtest_report(strategy, bars, result, options);
  });
}

void write_walkforward_report(const Page& page, const Strategy& strategy, const Bars& bars, Run& run,
                              const Names& metrics, const Walk& walk) {
  page.write(run, metrics, [&](const ReportOptions& options) {
    return walkforward_report(strategy, bars, walk.result, walk.survey, options);
  });
}

}  // namespace

void bind_decisions(nb::module_& module) {
  nb::class_<ChoiceRule>(module, "ChoiceRule")
      .def(nb::new_([](const std::string& metric, std::uint64_t min_trades, const std::string& pick) {
        return ChoiceRule{metric_named(metric), min_trades, pick_named(pick)};
      }));
  const nb::class_<Walk> opaque(module, "Walk");
  nb::class_<Page>(module, "Page")
      .def(nb::init<std::filesystem::path, std::string, std::string>())
      .def("write_sweep", write_sweep_report)
      .def("write_backtest", write_backtest_report)
      .def("write_walkforward", write_walkforward_report);
  module.def("choose", choose_row);
  module.def("overfit", run_overfit);
  module.def("search", run_search);
  module.def("walkforward", run_walkforward);
  module.def("symbol_names", symbol_names);
  module.def("sweep_each", run_each);
}

}  // namespace hullspeed::python
