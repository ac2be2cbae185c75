#include "study/backtest/backtest_tables.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "data/bars/portfolio.h"
#include "table/column_of.h"

namespace hullspeed::study {
namespace {

template <typename Cell>
std::vector<Cell> cells_within(std::span<const Cell> cells, Range range) {
  const auto part = cells.subspan(range.begin, range.end - range.begin);
  return {part.begin(), part.end()};
}

ResultTable table_of_bars(const Bars& bars, const std::vector<std::size_t>& numbers) {
  ResultTable table;
  table.add_wholes("bar", column_of(numbers, std::identity()));
  if (!bars.times.empty())
    table.add_times("time", column_of<Time>(numbers, [&](std::size_t bar) { return bars.times[bar]; }));
  return table;
}

ResultTable table_of_bars(const Bars& bars, Range range) {
  std::vector<std::size_t> numbers(range.end - range.begin);
  std::iota(numbers.begin(), numbers.end(), range.begin);
  return table_of_bars(bars, numbers);
}

const char* side_of(const Trade& trade) { return trade.side > 0 ? "long" : "short"; }

template <typename Row>
std::vector<std::string> symbols_of(const std::vector<Row>& rows, const Bars& bars) {
  return column_of<std::string>(rows, [&](const Row& row) { return bars.symbols()[row.symbol].symbol; });
}

ResultTable table_of_trades(const std::vector<DetailedTrade>& trades, const Bars& bars) {
  const auto numbers = [&](auto cell_of) { return column_of(trades, cell_of); };
  const auto times = [&](std::size_t Trade::* bar) {
    return column_of<Time>(trades, [&](const Trade& trade) { return bars.times[trade.*bar]; });
  };
  ResultTable table;
  table.add_wholes("entry_bar", numbers(&Trade::entry_bar));
  table.add_wholes("exit_bar", numbers(&Trade::exit_bar));
  table.add_texts("side", column_of<std::string>(trades, side_of));
  table.add_numbers("entry_price", numbers(&Trade::entry_price));
  table.add_numbers("exit_price", numbers(&Trade::exit_price));
  table.add_numbers("pnl_pct", numbers(&Trade::pnl_pct));
  table.add_texts("reason", column_of<std::string>(trades, reason_shown));
  if (!bars.times.empty()) {
    table.add_times("entry_time", times(&Trade::entry_bar));
    table.add_times("exit_time", times(&Trade::exit_bar));
  }
  table.add_numbers("units", numbers(&DetailedTrade::units));
  table.add_numbers("pnl", numbers(&DetailedTrade::pnl));
  table.add_numbers("mae_pct", numbers(&DetailedTrade::mae_pct));
  table.add_numbers("mfe_pct", numbers(&DetailedTrade::mfe_pct));
  table.add_wholes("bars", numbers([](const Trade& trade) { return trade.exit_bar - trade.entry_bar; }));
  if (bars.portfolio) table.add_texts("symbol", symbols_of(trades, bars));
  return table;
}

ResultTable table_of_open_trades(const std::vector<DetailedTrade>& trades, const Bars& bars) {
  ResultTable table;
  table.add_texts("symbol", symbols_of(trades, bars));
  table.add_texts("side", column_of<std::string>(trades, side_of));
  table.add_wholes("entry_bar", column_of(trades, &Trade::entry_bar));
  table.add_numbers("entry_price", column_of(trades, &Trade::entry_price));
  table.add_numbers("units", column_of(trades, &DetailedTrade::units));
  table.add_numbers("pnl_pct", column_of(trades, &Trade::pnl_pct));
  table.add_numbers("pnl", column_of(trades, &DetailedTrade::pnl));
  return table;
}

ResultTable table_of_symbols(const Record& record, const Bars& bars) {
  struct Sums {
    std::size_t symbol = 0;
    double trades = 0, wins = 0, pnl = 0, open_pnl = 0;
  };
  std::vector<Sums> all;
  while (all.size() < bars.symbols().size()) all.push_back({all.size()});
  for (const DetailedTrade& trade : record.trades) {
    all[trade.symbol].trades += 1;
    all[trade.symbol].wins += is_win(trade.pnl_pct, trade.entry_price, trade.exit_price);
    all[trade.symbol].pnl += trade.pnl;
  }
  for (const DetailedTrade& trade : record.open_trades) all[trade.symbol].open_pnl = trade.pnl;
  std::ranges::stable_sort(all, [](const Sums& a, const Sums& b) {
    return ranks_ahead(Metric::net_profit, a.pnl + a.open_pnl, b.pnl + b.open_pnl);
  });
  ResultTable table;
  table.add_texts("symbol", symbols_of(all, bars));
  table.add_wholes("trades", column_of(all, &Sums::trades));
  table.add_numbers("win_rate_pct",
                    column_of(all, [](const Sums& one) { return 100 * one.wins / one.trades; }));
  table.add_numbers("pnl", column_of(all, &Sums::pnl));
  table.add_numbers("open_pnl", column_of(all, &Sums::open_pnl));
  return table;
}

ResultTable table_of_equity(std::vector<double> equity, const Bars& bars, Range range) {
  std::vector<double> drawdown_pct;
  drawdown_pct.reserve(equity.size());
  double peak = 1;
  for (const double value : equity) {
    peak = std::max(peak, value);
    drawdown_pct.push_back(100 * (1 - value / peak));
  }
  ResultTable table = table_of_bars(bars, range);
  table.add_numbers("close", cells_within(bars.values("close"), range));
  table.add_numbers("equity", std::move(equity));
  table.add_numbers("drawdown_pct", std::move(drawdown_pct));
  return table;
}

/// Keeps only the values of the bars that close within the range, and says whose those are.
ResultTable keep_bars_of_symbols(std::vector<std::vector<double>>& series, const Bars& bars, Range range) {
  const data::Portfolio& portfolio = *bars.portfolio;
  std::vector<std::size_t> steps;
  Field symbols{"symbol", Field::Kind::whole};
  for (std::size_t symbol = 0; symbol < portfolio.symbols.size(); ++symbol) {
    const data::Timeline& timeline = portfolio.timelines[symbol];
    const Range own = timeline.bars_closing_in(range);
    symbols.labels.push_back(portfolio.symbols[symbol].symbol);
    for (std::size_t bar = own.begin; bar < own.end; ++bar) {
      for (std::vector<double>& values : series)
        values[steps.size()] = values[portfolio.bars_before[symbol] + bar];
      steps.push_back(timeline.opening_step(bar));
      symbols.numbers.push_back(static_cast<double>(symbol));
    }
  }
  for (std::vector<double>& values : series) values.resize(steps.size());
  ResultTable table = table_of_bars(bars, steps);
  table.fields.push_back(std::move(symbols));
  return table;
}

}  // namespace

bool is_win(double pnl_pct, double entry_price, double exit_price) {
  double terms[trading::trade_sum_count];
  trading::trade_terms(pnl_pct / 100, exit_price / entry_price, terms);
  return terms[trading::sum_of_wins] > 0;
}

Backtest backtest_of(Record record, const Bars& bars, Range range) {
  Backtest result{.trades = table_of_trades(record.trades, bars),
                  .equity = table_of_equity(std::move(record.equity), bars, range),
                  .range = range,
                  .dropped_orders = static_cast<std::size_t>(record.tally.dropped_orders),
                  .starting_cash = record.tally.starting_cash};
  if (bars.portfolio) {
    result.equity.add_wholes("positions", std::move(record.positions));
    result.symbols = table_of_symbols(record, bars);
    result.open_trades = table_of_open_trades(record.open_trades, bars);
  } else if (!record.open_trades.empty()) {
    result.open_trade = static_cast<const Trade&>(record.open_trades.front());
  }
  return result;
}

ResultTable table_of_series(std::vector<std::vector<double>> series, const std::vector<std::string>& names,
                            const Bars& bars, Range range) {
  ResultTable table = bars.portfolio ? keep_bars_of_symbols(series, bars, range) : table_of_bars(bars, range);
  for (std::size_t i = 0; i < series.size(); ++i) {
    // The user's name wins. No series can be spelled with a dot.
    for (Field& field : table.fields) {
      if (field.name == names[i]) field.name = "data." + field.name;
    }
    table.add_numbers(names[i], std::move(series[i]));
  }
  return table;
}

}  // namespace hullspeed::study
