#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "cli/console.h"
#include "cli/decision.h"
#include "cli/inputs.h"
#include "hullspeed/backtest.h"

namespace hullspeed::cli {
namespace {

void show_trades(const Backtest& result) {
  const std::size_t count = result.trades.rows();
  if (count > 0) {
    std::map<std::string, std::uint64_t> by_reason;
    for (const std::string& reason : result.trades.find("reason")->texts) ++by_reason[reason];
    std::vector<std::string> parts;
    parts.reserve(by_reason.size());
    for (const auto& [reason, exits] : by_reason)
      parts.push_back(fmt::format("{} by {}", grouped(exits), reason));
    std::vector<std::size_t> last(std::min<std::size_t>(count, 5));
    std::iota(last.begin(), last.end(), count - last.size());
    print(fmt::format("{} closed: {}. The last:\n\n{}\n", counted(count, "trade"), fmt::join(parts, ", "),
                      to_text(result.trades.select(last))));
  }
  if (const auto& open = result.open_trade) {
    print(fmt::format("Still open: {} since bar {} at {:.8g}, {:+.2f}% at the last close.\n",
                      open->side > 0 ? "long" : "short", open->entry_bar, open->entry_price, open->pnl_pct));
  }
}

}  // namespace

int backtest_command(Call& call) {
  BacktestOptions options;
  StudyInput input;
  Output output;
  DecisionInput asked;
  std::string trades_file;
  std::string equity_file;
  std::string series_file;
  input.declare(call, options);
  declare_metrics(call, options.metrics);
  output.declare(call);
  call.option("--trades", "FILE", trades_file, "Write the closed trades there");
  call.option("--equity", "FILE", equity_file, "Write the equity and drawdown at each close there");
  call.option("--series", "FILE", series_file, "Write every named series and rule there");
  asked.declare_report(call);
  declare_engine(call, options.engine);
  call.parse();

  input.protect_from({output.file, trades_file, equity_file, series_file, asked.report});
  const Strategy strategy = input.load_strategy();
  const Bars bars = input.data.load();
  const auto open = [&](const std::string& file) {
    return file.empty() ? nullptr : open_table(file, file == "-" ? output.format : "", call.hooks().arrow);
  };
  const auto trades = open(trades_file);
  const auto equity = open(equity_file);
  const auto series = open(series_file);
  // Standard output holds one table, so the summary gives way to another that is sent there.
  const bool output_taken = trades_file == "-" || equity_file == "-" || series_file == "-";
  const auto summary = output_taken && output.file.empty() ? nullptr : output.open(call);
  ReportFile report(call, asked.report, input.data, options);

  const Backtest result = backtest(strategy, bars, options);
  if (trades) write_rows(call, *trades, result.trades);
  if (equity) write_rows(call, *equity, result.equity);
  if (series) write_rows(call, *series, result.series);
  if (summary) write_rows(call, *summary, result.summary);
  if (output.shown() && !output_taken) {
    print(beside_buy_and_hold(result.summary, {"strategy"}, buy_and_hold(bars, options.metrics, options)) +
          '\n');
    show_trades(result);
  }
  if (result.trades.rows() == 0 && !result.open_trade) {
    note("note: the strategy made no trade. --series shows its rules bar by bar.");
  }
  note_basis(bars, result.range, options.metrics, options.periods_per_year);
  if (report) report.write(backtest_report(strategy, bars, result, report.options));
  return 0;
}

}  // namespace hullspeed::cli
