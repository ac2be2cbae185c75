// Sweeps, backtests and the two checks. Each gives a dict, from which Python makes its result.
#include "hullspeed/tradingview.h"
#include "run.h"

namespace hullspeed::python {

namespace {

void make_run(Run* run, std::string from, std::string to, double periods_per_year, std::string engine,
              int threads, std::string device, std::string precision, std::string simd, nb::object progress,
              nb::object dispatcher) {
  EngineOptions local{std::move(engine), threads, std::move(device), std::move(precision), std::move(simd)};
  new (run) Run{
      {std::move(from), std::move(to), periods_per_year, local}, std::move(progress), std::move(dispatcher)};
  if (!run->dispatcher.is_none())
    run->study.engine.factory = [run, local] { return make_dispatching_engine(run->dispatcher, local); };
}

Dict sweep_record(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics,
                  const std::optional<std::string>& sort, std::size_t top, std::uint64_t min_trades,
                  const std::optional<std::pair<std::uint64_t, std::uint64_t>>& shard,
                  const std::optional<std::filesystem::path>& checkpoint) {
  auto options = run.options<SweepOptions>(metrics);
  if (sort) options.sort = metric_named(*sort);
  options.top = top;
  options.min_trades = min_trades;
  if (shard) options.points = shard_of(strategy, shard->first, shard->second);
  if (checkpoint) options.checkpoint = *checkpoint;
  auto found = run([&] { return run_sweep(strategy, bars, options); });
  SweepResult& result = found.result;
  Dict record;
  add_result_notes(record, found.notes);
  record["columns"] = to_columns(std::move(result.rows));
  record["ranked_by"] = to_str(name_of(result.ranked_by));
  record["combinations"] = result.combinations;
  record["resumed"] = result.resumed;
  record["seconds"] = result.seconds;
  record["engine"] = result.engine;
  return record;
}

Dict evaluate_record(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics,
                     const Array<double, 2>& rows) {
  const auto options = run.options<SweepOptions>(metrics);
  const Combinations combinations = combinations_of(rows);
  auto found = run([&] { return run_evaluate(strategy, bars, combinations, options); });
  Dict record;
  record["columns"] = to_columns(std::move(found.result));
  add_result_notes(record, found.notes);
  return record;
}

Dict backtest_record(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics,
                     const std::optional<std::vector<double>>& combination) {
  const auto options = run.options<BacktestOptions>(metrics);
  auto found = run([&] { return run_backtest(strategy, bars, combination, options); });
  Dict record = record_of(std::move(found.result));
  record["notes"] = texts_of(found.notes);
  return record;
}

Dict match_record(const Strategy& strategy, const Bars& bars, Run& run,
                  const std::vector<double>& combination, const std::filesystem::path& file) {
  auto options = run.options<BacktestOptions>({});
  options.keep_series = false;
  const TradeListMatch match = run([&] {
    return match_trade_list(file, strategy, bars, backtest(strategy, bars, combination, options), options);
  });
  Dict record;
  record["agrees"] = match.agrees();
  record["listed"] = match.listed;
  record["matched"] = match.matched;
  record["extra"] = match.extra;
  record["timezone"] = match.timezone;
  record["_text"] = to_str(match.text());
  return record;
}

Dict verify_record(const Strategy& strategy, const Bars& bars, Run& run, const Names& metrics, bool all,
                   std::optional<std::uint64_t> sample, std::uint64_t seed) {
  auto options = run.options<VerifyOptions>(metrics);
  options.all = all;
  options.sample = sample.value_or(options.sample);
  options.seed = seed;
  const auto found = run([&] { return run_verify(strategy, bars, options); });
  const Verification& result = found.result;
  Dict record;
  record["notes"] = texts_of(found.notes);
  record["passed"] = result.passed();
  record["difference"] = result.difference ? nb::object(to_str(result.difference->message)) : nb::none();
  record["combinations"] = result.combinations;
  record["trades"] = result.trades;
  record["sampled"] = result.sampled;
  record["compared_bars"] = result.compared_bars;
  record["doubtful_bars"] = result.doubtful_bars;
  record["engine"] = result.engine;
  return record;
}

Dict compare_record(const Dict& expected, const Dict& actual, bool fp32) {
  const Comparison result =
      compare(from_columns(expected), from_columns(actual), fp32 ? Standard::parity : Standard::gate);
  Dict record;
  record["passed"] = result.passed();
  record["combinations"] = result.combinations;
  record["differing"] = result.differing;
  record["failing"] = result.failing;
  record["max_pnl_difference"] = result.max_pnl_difference;
  record["max_trade_difference"] = std::int64_t(result.max_trade_difference);
  record["total_trade_difference"] = std::int64_t(result.total_trade_difference);
  record["total_trades"] = std::int64_t(result.total_trades);
  record["first_failure"] = to_str(result.first_failure);
  return record;
}

}  // namespace

Dict record_of(Backtest backtest) {
  Dict record;
  record["summary"] = to_columns(std::move(backtest.summary));
  record["trades"] = to_columns(std::move(backtest.trades));
  record["equity"] = to_columns(std::move(backtest.equity));
  record["series"] = to_columns(std::move(backtest.series));
  record["symbols"] = to_columns(std::move(backtest.symbols));
  record["open_trades"] = to_columns(std::move(backtest.open_trades));
  record["open_trade"] = nb::none();
  if (const std::optional<Trade>& trade = backtest.open_trade) {
    Dict open;
    open["entry_bar"] = trade->entry_bar;
    open["side"] = trade->side;
    open["entry_price"] = trade->entry_price;
    open["pnl_pct"] = trade->pnl_pct;
    record["open_trade"] = open;
  }
  return record;
}

void bind_studies(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def("__init__", make_run, "start"_a, "end"_a, "periods_per_year"_a, "engine"_a, "threads"_a,
           "device"_a, "precision"_a, "simd"_a, "progress"_a.none(), "dispatcher"_a.none())
      .def_rw("on_interrupt", &Run::on_interrupt)
      // Loading warns of the prices, and choosing of the choice.
      .def("warnings", [](const Run& run) {
        nb::list texts = texts_of(run.notes, Note::Topic::strategy);
        texts.extend(texts_of(run.notes, Note::Topic::result));
        return texts;
      });
  module.def("sweep", sweep_record, "strategy"_a, "bars"_a, "run"_a, "metrics"_a.none(), "sort"_a.none(),
             "top"_a, "min_trades"_a, "shard"_a.none(), "checkpoint"_a.none());
  module.def("evaluate", evaluate_record, "strategy"_a, "bars"_a, "run"_a, "metrics"_a.none(),
             "combinations"_a);
  module.def("backtest", backtest_record, "strategy"_a, "bars"_a, "run"_a, "metrics"_a.none(),
             "combination"_a.none());
  module.def("match_trade_list", match_record);
  module.def("verify", verify_record, "strategy"_a, "bars"_a, "run"_a, "metrics"_a.none(), "all"_a,
             "sample"_a.none(), "seed"_a);
  module.def("buy_and_hold", [](const Bars& bars, Run& run, const std::vector<std::string>& metrics) {
    return to_columns(run([&] { return buy_and_hold(bars, metrics_named(metrics), run.study); }));
  });
  module.def("compare", compare_record, "expected"_a, "actual"_a, "fp32"_a);
}

}  // namespace hullspeed::python
