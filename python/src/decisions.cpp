// Binds choosing, the test for overfitting, search, walk-forward, several symbols and the reports.
#include "run.h"
#include "table/whole_file.h"

namespace hullspeed::python {

namespace {

using Tried = std::optional<Array<double, 2>>;

std::optional<Combinations> combinations_if(const Tried& tried) {
  return tried ? std::optional(combinations_of(*tried)) : std::nullopt;
}

nb::object permutations_record(const std::optional<Permutations>& found) {
  if (!found) return nb::none();
  Dict record;
  record["metric"] = to_str(name_of(found->metric));
  record["score"] = found->score;
  record["scores"] = to_numpy(found->scores);
  record["as_good"] = found->as_good;
  record["p_value"] = found->p_value;
  return record;
}

/// Passes the conclusion on, or throws Error if nothing was chosen.
Conclusion with_choice(Conclusion conclusion) {
  if (!conclusion.choice) throw Error(conclusion.explanation);
  return conclusion;
}

Conclusion conclusion_from(const Strategy& strategy, const Bars& bars, Run& run, const Dict& columns,
                           const Tried& tried, const ChoiceRule& rule, const DecisionOptions& decision) {
  const ResultTable rows = rows_of(strategy, columns);
  const auto options = run.options<StudyOptions>();
  std::optional<Combinations> combinations = combinations_if(tried);
  return run(
      [&] { return conclude(strategy, bars, rows, rule, options, decision, std::move(combinations)); });
}

/// The parameters of the chosen row, and the notes on it.
std::pair<std::vector<double>, nb::list> choose_row(const Strategy& strategy, const Bars& bars,
                                                    const Dict& columns, const ChoiceRule& rule) {
  const Conclusion conclusion = with_choice(conclude(strategy, bars, rows_of(strategy, columns), rule));
  return {conclusion.choice->combination, texts_of(conclusion.notes)};
}

Dict overfit_record(const Strategy& strategy, const Bars& bars, Run& run, const Dict& columns,
                    const Tried& tried, const ChoiceRule& rule, std::uint64_t seed,
                    std::size_t permutations) {
  const Conclusion conclusion =
      with_choice(conclusion_from(strategy, bars, run, columns, tried, rule,
                                  {.overfit = true, .seed = seed, .permutations = permutations}));
  const Overfitting& found = *conclusion.overfitting;
  Dict record;
  record["verdict"] = to_str(to_text(*conclusion.verdict));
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
  record["p_value"] = found.p_value;
  record["hold_p_value"] = found.hold_p_value;
  record["drift_share"] = found.drift_share;
  record["sharpe_interval"] = std::pair(found.sharpe_interval.low, found.sharpe_interval.high);
  record["drawdown_interval_pct"] =
      std::pair(found.drawdown_interval_pct.low, found.drawdown_interval_pct.high);
  record["break_even_cost_pct"] = found.break_even_cost_pct;
  record["permutations"] = permutations_record(found.permutations);
  return record;
}

Dict search_record(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics,
                   const ChoiceRule& rule, const std::string& method, std::uint64_t budget,
                   std::uint64_t seed) {
  auto options = run.options<SearchOptions>(metrics);
  options.rule = rule;
  options.method = search_method_named(method);
  options.budget = budget;
  options.seed = seed;
  auto found = run([&] { return run_search(strategy, bars, options); });
  SearchResult& result = found.result;
  Dict record;
  add_result_notes(record, found.notes);
  record["columns"] = to_columns(std::move(result.rows));
  record["tried"] = to_numpy(std::move(result.tried.values), {result.tried.count, result.tried.width});
  record["engine"] = result.engine;
  record["seconds"] = result.seconds;
  return record;
}

/// What the report of a walk-forward study is made from.
struct WalkForwardData {
  WalkForward result;
  Survey survey;
  std::vector<Note> notes;
};

Dict walkforward_record(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics,
                        const ChoiceRule& rule, const std::string& train, const std::string& test,
                        bool anchored, std::optional<double> min_score, std::size_t permutations,
                        std::uint64_t seed) {
  auto options = run.options<WalkForwardOptions>(metrics);
  options.rule = rule;
  options.train = train;
  options.test = test;
  options.anchored = anchored;
  options.min_score = min_score;
  options.permutations = permutations;
  options.seed = seed;
  Survey survey(strategy, rule);
  const RowSink to_survey = [&](const ResultTable& rows) { survey.add(rows); };
  auto found = run([&] { return run_walkforward(strategy, bars, options, std::nullopt, to_survey); });
  WalkForward& result = found.result;
  Dict record = record_of(result.stitched);
  record["folds"] = to_columns(result.rows);
  record["verdict"] = to_str(to_text(result.verdict));
  record["notes"] = texts_of(found.notes);
  record["choice"] = result.latest.choice ? nb::cast(result.latest.choice->combination) : nb::none();
  record["explanation"] = to_str(result.latest_explanation);
  record["permutations"] = permutations_record(result.permutations);
  record["walk"] = WalkForwardData{std::move(result), std::move(survey), std::move(found.notes)};
  return record;
}

/// `load` gives the bars of the symbol with that number.
Dict each_record(const Strategy& strategy, const std::vector<std::string>& names, const nb::callable& load,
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
    symbols.push_back({name, [&load, &name, number = symbols.size()] {
                         const nb::gil_scoped_acquire gil;
                         auto bars = nb::cast<Bars>(load(number));
                         bars.symbol = name;
                         return bars;
                       }});
  }
  auto found = run([&] { return run_sweep_each(strategy, symbols, options); });
  EachResult& result = found.result;
  Dict record;
  record["notes"] = texts_of(found.notes);
  record["rows"] = to_columns(std::move(result.rows));
  record["ranking"] = to_columns(std::move(result.ranking));
  record["choice"] = result.choice ? nb::cast(result.choice->combination) : nb::none();
  return record;
}

/// A report that is yet to be made.
struct ReportFile {
  std::optional<std::filesystem::path> file;
  std::string data;
  std::string command;

  /// Gives the page. The file, if any, is opened first, so that a bad path fails at once.
  template <typename Render>
  nb::str write(Render render) const {
    std::optional<table::WholeFile> output;
    if (file) output.emplace(*file);
    const std::string page = render(ReportRequest{data, command});
    if (output) {
      output->write(page);
      output->commit();
    }
    return to_str(page);
  }
};

nb::str write_sweep_report(const ReportFile& file, const Strategy& strategy, const Bars& bars, Run& run,
                           const Names& metrics, const Dict& columns, const Tried& tried,
                           const ChoiceRule& rule, std::uint64_t seed, std::size_t permutations,
                           const std::vector<std::string>& notes) {
  return file.write([&](ReportRequest request) {
    request.metrics = metrics ? metrics_named(*metrics) : default_metrics();
    for (const std::string& text : notes) request.notes.push_back({.text = text});
    const DecisionOptions decision{.seed = seed, .report = std::move(request), .permutations = permutations};
    return conclusion_from(strategy, bars, run, columns, tried, rule, decision).report;
  });
}

/// `swept` is what was tried and the least number of trades, if the combination is a row of a Result.
nb::str write_backtest_report(const ReportFile& file, const Strategy& strategy, const Bars& bars, Run& run,
                              const Names& metrics, const std::vector<double>& combination,
                              const std::optional<std::pair<Tried, std::uint64_t>>& swept) {
  auto options = run.options<BacktestOptions>(metrics);
  options.keep_series = false;
  return file.write([&](ReportRequest request) {
    if (swept) request.swept = {strategy, combinations_if(swept->first), swept->second};
    return run([&] { return run_backtest(strategy, bars, combination, options, request).report; });
  });
}

nb::str write_walkforward_report(const ReportFile& file, const Strategy& strategy, const Bars& bars, Run& run,
                                 const Names& metrics, const WalkForwardData& walk) {
  auto options = run.options<ReportOptions>(metrics);
  return file.write([&](const ReportRequest& request) {
    options.data = request.data;
    options.command = request.command;
    options.notes = walk.notes;
    return run([&] { return walkforward_report(strategy, bars, walk.result, walk.survey, options); });
  });
}

}  // namespace

void bind_decisions(nb::module_& module) {
  nb::class_<ChoiceRule>(module, "ChoiceRule")
      .def(nb::new_([](const std::string& metric, std::uint64_t min_trades, const std::string& pick) {
        return ChoiceRule{metric_named(metric), min_trades, pick_named(pick)};
      }));
  const nb::class_<WalkForwardData> opaque(module, "WalkForwardData");
  nb::class_<ReportFile>(module, "ReportFile")
      .def(nb::init<std::optional<std::filesystem::path>, std::string, std::string>(), "file"_a.none(),
           "data"_a, "command"_a)
      .def("write_sweep", write_sweep_report)
      .def("write_backtest", write_backtest_report)
      .def("write_walkforward", write_walkforward_report);
  module.def("choose", choose_row);
  module.def("overfit", overfit_record);
  module.def("search", search_record);
  module.def("walkforward", walkforward_record);
  module.def("sweep_each", each_record);
}

}  // namespace hullspeed::python
