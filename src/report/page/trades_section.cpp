#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "data/bars/portfolio.h"
#include "report/candles.h"
#include "report/downsample.h"
#include "report/page/sections.h"
#include "report/trade_groups.h"
#include "table/column_of.h"

namespace hullspeed::report {
namespace {

constexpr std::size_t most_listed_trades = 10'000, most_listed_open = 1000;
/// Over all the columns of the candles. More would make the page slow to open.
constexpr std::size_t most_candle_cells = 2'000'000;

/// The open trades as rows with the fields of `closed`. They end on the last bar, and what they lack is
/// undefined.
ResultTable open_as_trades(const Backtest& run, const ResultTable& closed) {
  ResultTable open = run.open_trades.head(most_listed_open);
  if (const std::optional<Trade>& trade = run.open_trade) {
    open.add_texts("side", {trade->side > 0 ? "long" : "short"});
    open.add_wholes("entry_bar", {static_cast<double>(trade->entry_bar)});
    open.add_numbers("entry_price", {trade->entry_price});
    open.add_numbers("pnl_pct", {trade->pnl_pct});
  }
  const std::size_t count = open.rows();
  open.add_wholes("exit_bar", std::vector(count, static_cast<double>(run.range.end - 1)));
  open.add_texts("reason", std::vector<std::string>(count, "still open"));
  ResultTable rows;
  for (const Field& field : closed.fields) {
    const Field* own = open.find(field.name);
    rows.fields.push_back(
        own ? *own : Field{field.name, field.kind, std::vector(field.numeric() ? count : 0, not_a_number)});
  }
  return rows;
}

/// If the account lost everything, the trades that were entered by then. Later ones had no money behind them.
std::optional<ResultTable> trades_until_ruin(const Backtest& run) {
  const std::span<const double> equity = run.equity["equity"], entries = run.trades["entry_bar"];
  const auto ruin = std::ranges::find(equity, 0);
  if (ruin == equity.end()) return std::nullopt;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    if (entries[row] <= run.equity["bar"][ruin - equity.begin()]) rows.push_back(row);
  }
  return run.trades.select(rows);
}

/// The different texts, and each row's place among them.
PageJson packed_texts(const std::vector<std::string>& texts) {
  std::map<std::string_view, std::size_t> places;
  PageJson different = PageJson::array();
  const std::vector<double> cells = column_of(texts, [&](const std::string& text) {
    const auto [entry, is_new] = places.try_emplace(text, places.size());
    if (is_new) different.push_back(cut_short(text));
    return entry->second;
  });
  return {{"texts", different}, {"places", packed_wholes(cells)}};
}

/// For each trade, its place in Bars::symbols(); or 0.
std::vector<double> symbol_numbers(const ResultTable& trades, const Bars& bars) {
  if (!bars.portfolio) return std::vector<double>(trades.rows());
  return column_of(trades.find("symbol")->texts, [&](const std::string& name) {
    return std::ranges::lower_bound(bars.symbols(), name, {}, &Bars::symbol) - bars.symbols().begin();
  });
}

/// The rows that a reader is likeliest to click come first: the best, the worst and the latest, in turn.
std::vector<std::size_t> by_interest(const ResultTable& trades) {
  std::vector<std::size_t> rows(trades.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::size_t> best_rank(rows.size(), rows.size());
  for (const auto& [field, sign] :
       {std::pair("pnl", 1), {"pnl", -1}, {"pnl_pct", 1}, {"pnl_pct", -1}, {"entry_bar", 1}}) {
    const std::span<const double> cells = trades[field];
    std::ranges::stable_sort(rows, [&, by = sign](std::size_t a, std::size_t b) {
      return ranks_ahead(Metric::net_profit, by * cells[a], by * cells[b]);
    });
    for (std::size_t rank = 0; rank < rows.size(); ++rank)
      best_rank[rows[rank]] = std::min(best_rank[rows[rank]], rank);
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return best_rank[row]; });
  return rows;
}

PageJson packed_candles(const PriceChart& chart, const MergedCandles& made) {
  PageJson json{
      {"firsts", made.firsts}, {"time", packed_times(chart.bars, made.bar)}, {"lines", PageJson::array()}};
  for (const auto& [name, column] : MergedCandles::named_columns)
    json[name] = std::string_view(name).ends_with("bar") ? packed_wholes(made.*column) : packed(made.*column);
  for (std::size_t i = 0; i < chart.lines.size(); ++i) {
    json["lines"].push_back({{"name", cut_short(chart.lines[i].name)},
                             {"panel", chart.lines[i].panel},
                             {"values", packed(made.lines[i])}});
  }
  return json;
}

}  // namespace

TradesSection::TradesSection(const Backtest& run, const Bars& bars) : run_(run), bars_(bars) {
  ResultTable closed = run.trades.select(largest_of(run.trades["pnl_pct"], most_listed_trades));
  std::erase_if(closed.fields, [](const Field& field) { return field.kind == Field::Kind::time; });
  listed_ = open_as_trades(run, closed);
  listed_.append(closed);
}

PageJson TradesSection::trades() const {
  PageJson json{{"count", run_.trades.rows()},
                {"open", listed_.rows() - std::min(run_.trades.rows(), most_listed_trades)},
                {"chart", packed_wholes(symbol_numbers(listed_, bars_))}};
  for (const Field& field : listed_.fields) {
    json["listed"][field.name] = !field.numeric()                   ? packed_texts(field.texts)
                                 : field.kind == Field::Kind::whole ? packed_wholes(field.numbers)
                                                                    : packed(field.numbers);
  }
  for (const std::string end : {"entry", "exit"})
    json["listed"][end + "_time"] = packed_times(bars_, listed_[end + "_bar"]);
  const std::optional<ResultTable> until_ruin = trades_until_ruin(run_);
  json["ruined"] = until_ruin.has_value();
  const auto add_groups = [&](const char* name, Grouping grouping) {
    json["by"][name] = page_columns(trades_by(grouping, until_ruin ? *until_ruin : run_.trades, bars_));
  };
  add_groups("side", Grouping::side);
  add_groups("reason", Grouping::reason);
  if (bars_.times.empty()) return json;
  add_groups("weekday", Grouping::weekday);
  add_groups("hour", Grouping::hour);
  return json;
}

PageJson TradesSection::candles(const PriceChart& chart, std::size_t room) const {
  const std::vector<double> symbols = symbol_numbers(listed_, bars_);
  const std::span<const double> entries = listed_["entry_bar"], exits = listed_["exit_bar"];
  std::vector<SymbolSpan> trades, shown;
  std::set<std::size_t> traded;
  for (const std::size_t row : by_interest(listed_)) {
    trades.push_back({static_cast<std::size_t>(symbols[row]),
                      {static_cast<std::size_t>(entries[row]), static_cast<std::size_t>(exits[row]) + 1}});
    traded.insert(trades.back().symbol);
  }
  if (traded.empty()) traded.insert(data::longest_symbol(bars_, chart.range));
  shown.reserve(traded.size());
  for (const std::size_t symbol : traded) shown.push_back({symbol, chart.range});

  constexpr std::size_t other_columns = MergedCandles::named_columns.size() + 1, least_candles = 100;
  for (std::size_t most = most_candle_cells / (other_columns + chart.lines.size());;) {
    const MergedCandles made = merge_candles(chart, shown, trades, most);
    PageJson json = packed_candles(chart, made);
    json["charts"] = traded;
    const std::size_t bytes = page_json_text(json).size();
    if (bytes <= room || most <= least_candles) return json;
    most = std::min(most, made.bar.size()) * room / bytes * 9 / 10;
  }
}

}  // namespace hullspeed::report
