#include "study/walkforward/stitch.h"

#include <algorithm>

#include "engine/select/records.h"
#include "study/walkforward/test_jobs.h"
#include "trading/equity_tally.h"

namespace hullspeed::study {
namespace {

/// Renumbers the bars of a record that was made on a slice.
void count_from(std::size_t first_bar, Record& record) {
  const auto move = [&](Trade& trade) {
    trade.entry_bar += first_bar;
    trade.exit_bar += first_bar;
  };
  std::ranges::for_each(record.trades, move);
  std::ranges::for_each(record.open_trades, move);
  if (record.closed_out) std::ranges::for_each(record.closed_out->trades, move);
}

}  // namespace

std::vector<Record> trade_test_spans(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds,
                                     const StudyOptions& options) {
  std::vector<Record> spans(folds.size());
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (folds[i].choice) continue;
    spans[i].equity.assign(folds[i].test.end - folds[i].test.begin, 1);
    spans[i].tally.of_portfolio = bars.portfolio != nullptr;
    if (bars.portfolio) spans[i].positions.resize(spans[i].equity.size());
  }
  for_each_test_job(strategy, bars, folds, options, [&](const TestJob& test) {
    std::vector<Record> records = records_of(test.job, options.engine);
    for (std::size_t i = 0; i < records.size(); ++i)
      count_from(test.first_bar, spans[test.folds[i]] = std::move(records[i]));
  });
  return spans;
}

Record stitch(std::span<const Record> spans, const data::Days& days, Range range) {
  Record whole;
  whole.equity.reserve(range.end - range.begin);
  for (const Record& span : spans) {
    const double start = whole.equity.empty() ? 1 : whole.equity.back();
    for (const double equity : span.equity) whole.equity.push_back(start * equity);
    whole.positions.insert(whole.positions.end(), span.positions.begin(), span.positions.end());
    whole.trades.insert(whole.trades.end(), span.trades.begin(), span.trades.end());
    const Tally& traded = span.closed_out ? span.closed_out->tally : span.tally;
    if (whole.tally.trades == 0 && traded.starting_cash > 0) whole.tally.starting_cash = traded.starting_cash;
    whole.tally.add_trades_of(traded, start);
    if (span.closed_out) {
      whole.equity.back() = start * span.closed_out->equity;
      whole.trades.insert(whole.trades.end(), span.closed_out->trades.begin(), span.closed_out->trades.end());
    }
  }
  // A day that two spans share is one day, so their sums over days cannot simply be added.
  trading::EquityTally closes(days, range);
  for (std::size_t bar = range.begin; bar < range.end; ++bar) {
    closes.add(bar, whole.equity[bar - range.begin], whole.tally);
  }
  return whole;
}

}  // namespace hullspeed::study
