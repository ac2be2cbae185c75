// A program written against release 0.1.0. It must go on compiling unchanged, and giving the same results.
// Aggregates are initialised by position, so that a member which is moved or inserted shows.
#include <hullspeed/backtest.h>
#include <hullspeed/bars.h>
#include <hullspeed/choice.h>
#include <hullspeed/data.h>
#include <hullspeed/each.h>
#include <hullspeed/engine.h>
#include <hullspeed/error.h>
#include <hullspeed/hullspeed.h>
#include <hullspeed/metrics.h>
#include <hullspeed/output.h>
#include <hullspeed/overfit.h>
#include <hullspeed/report.h>
#include <hullspeed/search.h>
#include <hullspeed/strategy.h>
#include <hullspeed/study.h>
#include <hullspeed/sweep.h>
#include <hullspeed/table.h>
#include <hullspeed/verify.h>
#include <hullspeed/walkforward.h>

#include <algorithm>
#include <iostream>
#include <type_traits>

using namespace hullspeed;

namespace {

constexpr Time hour = 3'600'000'000'000;

template <class T>
void put(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    put(static_cast<int>(value));
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    std::string text(value);
    std::ranges::replace(text, '\n', ' ');
    std::cout << '\t' << text;
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::cout << '\t' << value;
  } else {
    for (const auto& item : value) put(item);
  }
}

/// Prints one line of the record. If its name ends in `...`, a later release may add values.
template <class... Values>
void show(std::string_view name, const Values&... values) {
  std::cout << name;
  (put(values), ...);
  std::cout << '\n';
}

void save(const std::string& name, const ResultTable& table) {
  write_table(table, "tables/" + name + ".csv");
}

template <class Call>
void show_error(std::string_view name, Call call) {
  try {
    call();
    show(name, "no error");
  } catch (const Error& error) {
    show(name, "Error", static_cast<const std::runtime_error&>(error).what());
  } catch (const Cancelled& error) {
    show(name, "Cancelled", error.what());
  }
}

/// An engine of the user's own, which overrides only what 0.1.0 asks for. It adds `bias` to every score.
class BiasedEngine : public Engine {
 public:
  explicit BiasedEngine(double bias) : bias_(bias) {}
  std::string describe() const override { return "biased"; }
  Outcome run(const Job& job) override {
    const Outcome right = make_engine({"reference"})->run(job);
    Outcome outcome(job);
    outcome.trades = right.trades;
    for (std::size_t i = 0; i < job.combinations.count; ++i) {
      for (std::size_t range = 0; range < job.ranges.size(); ++range) {
        std::ranges::transform(right.scores(i, range), outcome.scores(i, range).begin(),
                               [&](double score) { return score + bias_; });
      }
    }
    return outcome;
  }

 private:
  double bias_;
};

class CountingWriter : public TableWriter {
 public:
  explicit CountingWriter(std::size_t& rows) : rows_(rows) {}
  void append(const ResultTable& rows) override { rows_ += rows.rows(); }
  void finish() override { rows_ += 1000; }

 private:
  std::size_t& rows_;
};

void use_data(const Bars& bars) {
  show("synth", bars.count, bars.timezone, format_time(bars.times.back()), bars.values("close").back(),
       bars.find("open")->name, bars.find("none") == nullptr, synth().count);
  show("times", format_time(parse_time("2024-07-01 09:30", "America/New_York")), format_span(36 * hour));
  const Range range = bar_range(bars, "2024-01-02", "2024-01-05");
  show("bar_range", range.begin, range.end, sharpe_basis(bars, Range{24, 96}, 252));

  const Bars read =
      read_bars({"ambiguous.csv"}, {"dmy", ",", "close=Bid", "Asia/Tokyo", "last", 1000, nullptr});
  show("read_bars", read.values("close"), format_time(read.times[1]), read.reading);
  show("read_bars notes...", read.notes);
  show("parse_bars", parse_bars("close\n1.5\n2.5\n", {}, "text").values("close"));

  const std::vector<double> closes{3, 1, 2};
  const std::vector<Time> times{3 * hour, hour, 2 * hour};
  const Table table{{Column{"Close", closes, ""}}, times, true, {}, nullptr};
  ReadOptions options{.timezone = "+01:00"};
  show("make_bars", make_bars(table, options).values("close"),
       format_time(make_bars(table, options).times[0]));
  options.read_table = [&](const std::string&) {
    return Table{table.columns, {}, false, {"2024-01-03", "2024-01-02", "2024-01-01"}};
  };
  show("read_table", read_bars({"any.parquet"}, options).values("close"));
  const Bars own{3, {}, {{"close", closes}}, "UTC", {"a note"}, nullptr, {"a reading"}};
  show("own bars", inspect(own).last_close, inspect(own).notes, inspect(own).reading);

  const Inspection seen = inspect(read_bars({"headerless.csv"}));
  const Finding& gaps = seen.gaps;
  show("inspect", seen.bars, format_time(*seen.first_time), format_time(*seen.last_time), seen.first_close,
       seen.last_close, seen.bar_length, seen.timezone, seen.columns, seen.problems, gaps.count,
       gaps.examples, seen.jumps.examples, seen.contradictions.examples);
  show_error("missing column", [&] { bars.values("clsoe"); });
}

void use_strategy() {
  Strategy strategy =
      Strategy::parse("param a = 1\nparam b = 2\nrequire a < b\nlong = close > a * b", "mine");
  strategy.set("a", "1..3");
  strategy.set("b", std::vector<double>{2, 4});
  const Parameter& first = strategy.parameters()[0];
  const Combinations allowed = strategy.combinations(1, 6);
  show("strategy", strategy.text(), strategy.origin(), first.name, first.values, strategy.grid_size(),
       strategy.combination_at(3), strategy.allows(strategy.combination_at(2)), allowed.count, allowed.width,
       allowed.values, strategy.describe(allowed[1]), &strategy.program() == &Strategy(strategy).program());
  show_error("bad strategy", [] { Strategy::parse("long = close >"); });

  std::vector<std::string> signatures;
  for (const Indicator& indicator : indicators()) {
    if (!indicator.summary.empty()) signatures.push_back(indicator.signature);
  }
  std::ranges::sort(signatures);
  show("indicators...", signatures);
}

void use_names() {
  using enum Metric;
  for (const Metric metric : {pnl_pct, trades, return_pct, max_drawdown_pct, sharpe, win_rate_pct,
                              profit_factor, exposure_pct, avg_trade_pct, cagr_pct, calmar, sortino,
                              ambiguous_trades, days, daily_sum, daily_sum2, daily_sum3, daily_sum4}) {
    show(name_of(metric), metric, metric_named(name_of(metric)), ranks_ahead(metric, 1, 2));
  }
  show("default_metrics...", default_metrics());
  show("all_metrics...", all_metrics());
  show("default_ranking", default_ranking(default_metrics()), default_ranking(std::vector{calmar, trades}));
  for (const Reason reason :
       {Reason::signal, Reason::stop_loss, Reason::take_profit, Reason::trailing_stop, Reason::max_bars}) {
    show(name_of(reason), reason);
  }
  show("enums", Pick::best, Pick::plateau, pick_named("plateau"), SearchMethod::sobol, SearchMethod::random,
       SearchMethod::descent, search_method_named("descent"), Standard::gate, Standard::parity,
       Field::Kind::number, Field::Kind::whole, Field::Kind::time, Field::Kind::text, Verdict::Tone::good,
       Verdict::Tone::unsure, Verdict::Tone::bad);
}

void use_tables() {
  ResultTable table{{Field{"x", Field::Kind::number, {1.5, -2}, {}, {}}}};
  table.add_numbers("y", {0.1, 1e20});
  table.add_wholes("n", {1, 2});
  table.add_times("time", {0, hour});
  table.add_texts("text", {"a,b", "=c"});
  table.append(table.head(1));
  show("table", table.rows(), table["x"], table.find("n")->numeric(), table.find("text")->size(),
       to_text(table));
  const auto writer = open_table("tables/parts.csv", "csv");
  writer->append(table);
  writer->append(table.select(std::vector<std::size_t>{1, 0}));
  writer->finish();
  show("read back", read_table("tables/parts.csv")["y"]);

  std::size_t written = 0;
  const ArrowFormats arrow{[&](const std::filesystem::path&, const std::string&) {
                             return std::make_unique<CountingWriter>(written);
                           },
                           [&](const std::filesystem::path&, const std::string&) { return table; }};
  write_table(table, "rows.parquet", arrow);
  show("arrow", written, read_table("rows.parquet", arrow).rows());
}

void use_engines(const Strategy& strategy, const Bars& bars) {
  Combinations combinations{1, 2, {3, 20}};
  combinations.push_back(std::vector<double>{4, 11});
  Monitor monitor;
  const Job job{bars, strategy, combinations, {{0, 700}, {700, 1500}}, {Metric::pnl_pct, Metric::sharpe}, 252,
                1,    true,     &monitor};
  const Outcome outcome = make_engine({"cpu", 1, "", "auto", simd_targets().back(), nullptr})->run(job);
  const Trade trade = outcome.trades[3][0];
  show("outcome", outcome.ranges, outcome.metrics, outcome.values, outcome.scores(1, 1), monitor.done.load(),
       outcome.doubtful_bars <= outcome.compared_bars, make_engine()->describe().empty());
  show("trade", trade.entry_bar, trade.exit_bar, trade.side, trade.entry_price, trade.exit_price,
       trade.pnl_pct, trade.reason, trade.ambiguous,
       trade == Trade{trade.entry_bar, trade.exit_bar, trade.side, trade.entry_price, trade.exit_price,
                      trade.pnl_pct, Reason::signal, false});
  save("table_of", table_of(job, outcome, 1));
  save("evaluate", evaluate(strategy, bars, combinations));

  SweepOptions options;
  options.engine.factory = [] { return std::make_unique<BiasedEngine>(1); };
  const SweepResult biased = sweep(strategy, bars, options);
  show("own engine", biased.engine, biased.rows["trades"]);

  BiasedEngine right(0), wrong(1);
  const Verification good = verify(right, strategy, bars, {{}, {Metric::sharpe}, false, 4, 2});
  const Verification bad = verify(wrong, strategy, bars);
  const Difference& difference = bad.difference.value();
  show("verify", good.passed(), good.combinations, good.trades, good.sampled, good.engine, good.compared_bars,
       good.doubtful_bars, bad.passed(), difference.combination, difference.bar.has_value(),
       difference.message.empty(), verify(strategy, bars).passed());
  const Comparison found = compare(sweep(strategy, bars).rows, biased.rows, Standard::parity);
  show("compare", found.passed(), found.combinations, found.differing, found.failing,
       found.max_pnl_difference, found.max_trade_difference, found.total_trade_difference, found.total_trades,
       found.first_failure);

  monitor.cancelled = true;
  show_error("advance", [&] { monitor.advance(1); });
  show_error("cancelled", [&] { sweep(strategy, bars, {{"", "", 0, {}, &monitor}}); });
}

void use_sweeps(const Strategy& strategy, const Bars& bars) {
  Monitor monitor;
  const StudyOptions study{"2024-01-05", "2024-03", 252, {"cpu", 2}, &monitor};
  const std::vector metrics{Metric::pnl_pct, Metric::trades};
  const GridSpan shard = shard_of(strategy, 1, 2);
  const SweepOptions options{study, metrics, Metric::calmar, 3, 50, GridSpan{1, 8}, "sweep.db", 2};
  ResultTable shown;
  const RowSink sink = [&](const ResultTable& rows) { shown.append(rows); };
  const SweepResult result = sweep(strategy, bars, options, sink);
  save("sweep", result.rows);
  save("sink", shown);
  show("sweep", result.metrics, result.ranked_by, result.combinations, result.resumed, result.range.begin,
       result.range.end, result.seconds >= 0, monitor.total.load(), shard.begin, shard.end,
       sweep(strategy, bars, options).resumed);
  save("buy_and_hold", buy_and_hold(bars, default_metrics(), study));
  Ranking ranking(Metric::pnl_pct, 2);
  ranking.add(with_enough_trades(shown, 60));
  save("ranking", ranking.best());

  const SearchResult found =
      search(strategy, bars, {study, SearchMethod::random, 4, 9, {Metric::pnl_pct}, metrics});
  save("search", found.rows);
  show("search", found.metrics, found.tried.values, found.choice->combination, found.seconds >= 0,
       found.engine.empty());

  const std::vector<Symbol> symbols{{"a", [&] { return bars; }}, {"b", [] { return synth({3000, 2}); }}};
  const EachResult each = sweep_each(strategy, symbols, {{{}, metrics, Metric::pnl_pct, 2}, Pick::plateau});
  save("each rows", each.rows);
  save("each ranking", each.ranking);
  show("each", each.rule.metric, each.rule.pick, each.choice->combination, each.seconds >= 0,
       each.engine.empty(), symbol_names({"data/BRK.B.csv.gz", "a/x.csv", "b/x.csv"}));
}

void use_decisions(const Strategy& strategy, const Bars& bars) {
  const ResultTable rows = sweep(strategy, bars).rows;
  const ChoiceRule rule{Metric::sharpe, 10, Pick::plateau};
  const Choice choice = choose(strategy, rows, rule).value();
  Chooser chooser(strategy, {});
  chooser.add(rows);
  chooser.add(std::vector<double>{6, 20}, 99, 5);
  show("choice", choice.combination, choice.score, choice.neighbourhood, choice.trades, choice.edges,
       explain(strategy, rule, choice), edge_warning(Choice{{3, 6}, 1, 2, 3, {"fast"}}),
       rule.needs({Metric::calmar}), chooser.choice()->combination);

  const Overfitting odds =
      assess_overfitting(strategy, bars, choice.combination, {{}, strategy.combinations(0, 9), 5, 6, 3});
  show("overfitting", odds.trials, odds.sampled, odds.days, odds.sharpe, odds.probabilistic_sharpe,
       odds.lucky_sharpe, odds.deflated_sharpe, odds.trials_survived, odds.splits,
       odds.overfitting_probability, odds.loss_probability, odds.return_pct, odds.delayed_sharpe,
       odds.delayed_return_pct);
  const Verdict verdict = verdict_on(odds);
  show("verdict", verdict.tone, verdict.headline,
       to_text(Verdict{Verdict::Tone::good, "Fine.", {"A finding."}}));
  show("findings...", verdict.findings);

  const Backtest one = backtest(strategy, bars, combination_of(strategy, rows, 1), {{}, {Metric::sortino}});
  save("summary", one.summary);
  save("trades", one.trades);
  save("equity", one.equity);
  save("series", one.series);
  show("backtest", one.open_trade->entry_bar, one.open_trade->pnl_pct, one.range.end,
       backtest(Strategy::parse("long = close > open"), bars, BacktestOptions{{}, {Metric::trades}})
           .series.rows());

  Survey survey(strategy, rule), trained(strategy, rule);
  survey.add(rows);
  const WalkForward walk = walkforward(strategy, bars, {{}, "20d", "300", true, rule, {Metric::return_pct}},
                                       [&](const ResultTable& means) { trained.add(means); });
  const Fold& fold = walk.folds.at(1);
  const StudyOptions narrow = narrowed_to(fold.test, bars, {});
  save("folds", walk.rows);
  save("stitched", walk.stitched.summary);
  show("walkforward", walk.folds.size(), fold.train.begin, fold.train.end, fold.choice->combination,
       narrow.from, narrow.to, walk.verdict.headline, walk.combinations, walk.seconds >= 0,
       walk.engine.empty());
  show("walkforward notes...", walk.notes);

  const ReportOptions options{{}, default_metrics(), "my-bars", "my-command"};
  const auto is_page = [](const std::string& page) {
    return page.find("</html>") != page.npos && page.find("my-bars") != page.npos &&
           page.find("my-command") != page.npos;
  };
  show("reports", is_page(sweep_report(strategy, bars, survey, choice, odds, options)),
       is_page(backtest_report(strategy, bars, one, options)),
       is_page(walkforward_report(strategy, bars, walk, trained, options)),
       &survey.landscape() != &trained.landscape());
}

}  // namespace

int main() {
  std::cout.precision(17);
  const Bars bars = synth({1500, 3, 100, 0.01, 0.01, hour, parse_time("2024")});
  const Strategy strategy = Strategy::load("cross.strategy");
  use_data(bars);
  use_strategy();
  use_names();
  use_tables();
  use_engines(strategy, bars);
  use_sweeps(strategy, bars);
  use_decisions(strategy, bars);
}
