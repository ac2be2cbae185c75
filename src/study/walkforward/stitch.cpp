#include "study/walkforward/stitch.h"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/cpu/whole_series.h"
#include "engine/reference/account.h"
#include "engine/workers.h"

namespace hullspeed::study {
namespace {

/// How many earlier bars the plan's series read, unless one of them remembers all or is resampled.
std::optional<std::size_t> look_back(const plan::Plan& plan) {
  std::vector<std::size_t> reach;
  std::size_t longest = 0;
  for (const plan::Node& node : plan.nodes) {
    const bool looks_back = node.op == plan::Op::lag || plan::is_window(node.op);
    const bool is_source = node.op == plan::Op::constant || node.op == plan::Op::input;
    if (!looks_back && !is_source && !plan::is_bar_by_bar(node.op)) return std::nullopt;
    std::size_t bars = 0;
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand != plan::no_node) bars = std::max(bars, reach[operand]);
    }
    longest = std::max(longest, reach.emplace_back(bars + (looks_back ? node.n : 0)));
  }
  return longest;
}

Bars slice_of(Bars bars, Range range) {
  bars.count = range.end - range.begin;
  if (!bars.times.empty()) bars.times = bars.times.subspan(range.begin, bars.count);
  for (Column& column : bars.columns) {
    if (!column.values.empty()) column.values = column.values.subspan(range.begin, bars.count);
  }
  return bars;
}

/// Folds that make the same choice and so share its series, and the bars that those depend on.
struct SharedRun {
  Range bars;
  std::vector<std::size_t> folds;
};

/// Each choice gets only the bars that can change its trades.
std::vector<SharedRun> share_runs(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds) {
  const plan::Planner planner(strategy, bars);
  std::vector<SharedRun> runs;
  std::map<std::vector<double>, std::size_t> latest_run;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    const auto& [train, test, choice] = folds[i];
    if (!choice) continue;
    Combinations chosen;
    chosen.push_back(choice->combination);
    const plan::Plan plan = planner.plan(chosen, 0, 1);
    const Range needed{test.begin - std::min(test.begin, look_back(plan).value_or(test.begin)),
                       plan.frames.size() > 1 ? bars.count : test.end};
    const auto [latest, is_new] = latest_run.try_emplace(choice->combination);
    if (is_new || runs[latest->second].bars.end < needed.begin) {
      latest->second = runs.size();
      runs.push_back({needed});
    }
    runs[latest->second].bars.end = needed.end;
    runs[latest->second].folds.push_back(i);
  }
  return runs;
}

/// The reference sums every window directly, which for long ones takes longer than all the training.
void supply_series(reference::Evaluator& evaluator, const plan::Plan& plan, Monitor* monitor) {
  const plan::Setup& setup = plan.setups.front();
  const plan::Rules &up = setup.long_side, &down = setup.short_side;
  std::vector ids{up.hold,   up.enter,        up.exit,           down.hold,           down.enter,
                  down.exit, setup.stop_loss, setup.take_profit, setup.trailing_stop, setup.size};
  std::erase(ids, plan::no_node);
  auto series = cpu::whole_series(plan, ids, monitor);
  for (std::size_t i = 0; i < ids.size(); ++i) evaluator.adopt(ids[i], std::move(series[i]));
}

void count_from(std::size_t first_bar, Trade& trade) {
  trade.entry_bar += first_bar;
  trade.exit_bar += first_bar;
}

/// The next span starts flat, so a position that is open at the last close leaves there and pays for it.
void close_out(reference::Record& record, const plan::Setup& setup, reference::Evaluator& evaluator) {
  if (!record.open_trade) return;
  Trade& last = *record.open_trade;
  last.exit_price *= 1 - last.side * setup.slippage;

  // Its stake depends on every trade before it, so all are booked again.
  reference::Account account(setup);
  const auto book = [&](const Trade& trade) {
    const std::size_t signal_bar = trade.entry_bar - (setup.fill == plan::Fill::next_open ? 1 : 0);
    const double size = setup.size == plan::no_node ? 1 : evaluator.series(setup.size)[signal_bar].value;
    account.enter(trade.side, trade.entry_price, size);
    return account.exit(trade.exit_price, trade.ambiguous);
  };
  for (const Trade& trade : record.trades) book(trade);
  last.pnl_pct = 100 * book(last);
  record.trades.push_back(last);
  // An account that was ruined at some close stays so, whatever its trades came to.
  if (record.equity.back() > 0) record.equity.back() = account.mark(last.exit_price, true);
  for (const auto sum : {&Tally::net, &Tally::trades, &Tally::wins, &Tally::gains, &Tally::losses}) {
    record.tally.*sum = account.tally().*sum;
  }
}

/// A day that two spans share is one day, so the tallies' daily sums cannot simply be added.
void tally_equity(std::span<const double> equity, const data::Days& days, Range range, Tally& tally) {
  auto day_end = std::ranges::lower_bound(days.last_bar, static_cast<std::int32_t>(range.begin));
  double peak = 1;
  double yesterday = 1;
  for (std::size_t bar = range.begin; bar < range.end; ++bar) {
    const double now = tally.equity = equity[bar - range.begin];
    peak = std::max(peak, now);
    tally.trough = std::min(tally.trough, now / peak);
    if (bar != static_cast<std::size_t>(*day_end) && bar + 1 < range.end) continue;
    ++day_end;
    if (!ties(datum(now), datum(yesterday))) {
      const double change = now / yesterday - 1;
      double power = 1;
      for (double& sum : tally.daily) sum += power *= change;
      if (change < 0) tally.downside += change * change;
    }
    yesterday = now;
  }
}

}  // namespace

std::vector<TestSpan> trade_test_spans(const Strategy& strategy, const Bars& bars,
                                       std::span<const Fold> folds, const StudyOptions& options) {
  std::vector<TestSpan> spans(folds.size());
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (!folds[i].choice) spans[i].record.equity.assign(folds[i].test.end - folds[i].test.begin, 1);
  }
  const std::vector<SharedRun> runs = share_runs(strategy, bars, folds);
  Workers(options.engine.threads).run(runs.size(), [&](std::size_t index) {
    const SharedRun& run = runs[index];
    const std::size_t first = run.bars.begin;
    const Bars slice = slice_of(bars, run.bars);
    Combinations chosen;
    chosen.push_back(folds[run.folds.front()].choice->combination);
    const plan::Planner planner(strategy, slice);
    const plan::Plan plan = planner.plan(chosen, 0, 1);
    const Market market(slice);
    reference::Evaluator evaluator(plan, options.monitor);
    if (options.engine.engine != "reference") supply_series(evaluator, plan, options.monitor);
    for (const std::size_t i : run.folds) {
      const Range test{folds[i].test.begin - first, folds[i].test.end - first};
      reference::Record& record = spans[i].record;
      record = reference::trade(plan.setups.front(), evaluator, market, test);
      spans[i].swept = record.tally;
      close_out(record, plan.setups.front(), evaluator);
      for (Trade& trade : record.trades) count_from(first, trade);
      if (record.open_trade) count_from(first, *record.open_trade);
    }
  });
  return spans;
}

reference::Record stitch(std::span<const TestSpan> spans, const data::Days& days, Range range) {
  reference::Record whole;
  for (const TestSpan& span : spans) {
    const reference::Record& record = span.record;
    const double start = whole.equity.empty() ? 1 : whole.equity.back();
    for (const double equity : record.equity) whole.equity.push_back(start * equity);
    whole.trades.insert(whole.trades.end(), record.trades.begin(), record.trades.end());
    for (const auto sum : {&Tally::net, &Tally::trades, &Tally::wins, &Tally::gains, &Tally::losses,
                           &Tally::ambiguous, &Tally::held_closes}) {
      whole.tally.*sum += record.tally.*sum;
    }
  }
  tally_equity(whole.equity, days, range, whole.tally);
  return whole;
}

}  // namespace hullspeed::study
