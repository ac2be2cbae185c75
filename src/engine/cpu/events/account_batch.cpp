#include "engine/cpu/events/account_batch.h"

namespace hullspeed::cpu {
namespace {

/// One account's equity at closes of a booked tile, which are asked for in order.
class EquityReader {
 public:
  EquityReader(const TileTrades& trades, std::size_t lane, double opening_cash, double ruined_at)
      : rows_(trades.of(lane)),
        close_(trades.close),
        lane_(lane),
        opening_cash_(opening_cash),
        ruined_at_(ruined_at) {}

  double at(Bar bar) {
    for (const std::size_t step : {16, 1}) {
      while (next_ + step <= rows_.size() && rows_[next_ + step - 1].trades[lane_].end <= bar) next_ += step;
    }
    if (next_ == rows_.size() || bar < rows_[next_].trades[lane_].begin)
      return next_ == 0 ? opening_cash_ : rows_[next_ - 1].cash_after[lane_];
    if (static_cast<double>(bar) >= ruined_at_) return 0;
    return rows_[next_].equity_at(close_[bar], lane_);
  }

 private:
  std::span<const TradeRow> rows_;
  const double* close_;
  std::size_t lane_;
  double opening_cash_;
  double ruined_at_;
  std::size_t next_ = 0;  // The first trade that has not ended.
};

}  // namespace

AccountBatch::AccountBatch(AccountScratch& scratch, Range range)
    : scratch_(&scratch),
      range_(range),
      day_ends_(std::ranges::lower_bound(scratch.day_ends, static_cast<std::int32_t>(range.begin)),
                std::ranges::lower_bound(scratch.day_ends, static_cast<std::int32_t>(range.end - 1))) {}

void AccountBatch::open(std::size_t lane, const plan::Setup& setup, std::vector<Trade>* trades,
                        std::vector<double>* daily_equity) {
  accounts_.fee[lane] = setup.fee;
  accounts_.commission[lane] = setup.commission;
  accounts_.slippage[lane] = setup.slippage;
  starting_cash_[lane] = setup.cash;
  positions_[lane].trades = trades;
  daily_equity_[lane] = daily_equity;
}

void AccountBatch::take(const Tile& tile, std::size_t lane, const TradeRecorder& recorder) {
  const bool is_open = recorder.side() != 0;
  if (is_open) recorder.write_until(RangeInTile(tile, range_).end);
  const std::span rows(scratch_->rows.as<TradeRow>(),
                       recorder.row() - scratch_->rows.as<TradeRow>() + is_open);
  if (scratch_->staking >= Staking::money_at_signal) {
    const OpenPosition& carried = positions_[lane];
    for (TradeRow& row : rows) {
      TileTrade& trade = row.trades[lane];
      const Bar entry_bar = &row == rows.data() && carried.side != 0 ? carried.entry_bar : trade.begin;
      trade.signal_close = scratch_->close[tile.start + entry_bar - scratch_->delay];
    }
  }
  positions_[lane] = recorder.position();
  closed_[lane] = static_cast<double>(rows.size() - is_open);
}

void AccountBatch::book(const Tile& tile) {
  const RangeInTile part(tile, range_);
  TileTrades trades{.rows = scratch_->rows.as<TradeRow>(),
                    .closed = closed_,
                    .close = scratch_->close + tile.start,
                    .begin = static_cast<std::int32_t>(part.begin),
                    .end = static_cast<std::int32_t>(part.end),
                    .staking = scratch_->staking};
  for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
    trades.listed[lane] = closed_[lane] + std::abs(positions_[lane].side);
    trades_[lane] += closed_[lane];
    positions_[lane].entry_bar -= tile.count;
  }
  const PerAccount<double> opening_cash = accounts_.cash;
  tile.kernels.book(trades, accounts_);
  value_days(tile, trades, opening_cash);
  for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
    if (positions_[lane].trades) finish_trades(trades, lane);
    if (scratch_->sums_money) sum_money(trades, lane);
  }
}

void AccountBatch::finish_trades(const TileTrades& trades, std::size_t lane) const {
  const TradeRow* row = trades.rows;
  for (Trade& trade :
       std::span(*positions_[lane].trades).last(static_cast<std::size_t>(trades.closed[lane]))) {
    trade.entry_price = row->entry_price[lane];
    trade.exit_price = row->trades[lane].exit_fill(accounts_.slippage[lane]);
    trade.pnl_pct = 100 * row++->net[lane];
  }
}

void AccountBatch::sum_money(const TileTrades& trades, std::size_t lane) {
  for (const TradeRow& row : std::span(trades.rows, static_cast<std::size_t>(trades.closed[lane]))) {
    const double stake = row.cash_after[lane] == 0 ? 0 : std::abs(row.units[lane]) * row.entry_price[lane];
    const double ratio = row.trades[lane].exit_fill(accounts_.slippage[lane]) / row.entry_price[lane];
    double of_trade[trading::trade_sum_count], terms[trading::money_sum_count];
    trading::trade_terms(row.net[lane], ratio, of_trade);
    trading::money_terms(stake, of_trade, terms);
    for (int i = 0; i < trading::money_sum_count; ++i) money_sums_[lane][i] += terms[i];
  }
}

/// The range's last bar ends a day too, and gives the final equity.
void AccountBatch::value_days(const Tile& tile, const TileTrades& trades,
                              const PerAccount<double>& opening_cash) {
  std::size_t days = 0;
  while (days < day_ends_.size() && day_ends_[days] < tile.start + tile.count) ++days;
  const bool last = tile.ends(range_);
  if (days == 0 && !last) return;
  std::vector<PerAccount<double>>& equities = scratch_->equities;
  equities.resize(std::max(equities.size(), days + 1));
  for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
    EquityReader reader(trades, lane, opening_cash[lane], accounts_.ruined_at[lane]);
    for (std::size_t day = 0; day < days; ++day) equities[day][lane] = reader.at(day_ends_[day] - tile.start);
    if (last) last_equity_[lane] = equities[days][lane] = reader.at(trades.end - 1);
    if (std::vector<double>* kept = daily_equity_[lane]) {
      if (kept->empty()) kept->reserve(day_ends_.size() + 1);
      for (std::size_t day = 0; day < days + last; ++day) kept->push_back(equities[day][lane]);
    }
  }
  day_ends_ = day_ends_.subspan(days);
  tile.kernels.end_days(std::span(equities).first(days + last), accounts_);
}

Tally AccountBatch::tally(std::size_t lane) const {
  Tally result{.money_sums = money_sums_[lane],
               .trades = trades_[lane],
               .ambiguous = static_cast<double>(positions_[lane].ambiguous),
               .held_closes = accounts_.held_closes[lane],
               .equity = last_equity_[lane],
               .trough = accounts_.trough[lane],
               .cash = accounts_.cash[lane],
               .starting_cash = starting_cash_[lane]};
  const auto own = [lane](const PerAccount<double>& sum) { return sum[lane]; };
  std::ranges::transform(accounts_.trade_sums, result.trade_sums.begin(), own);
  std::ranges::transform(accounts_.day_sums, result.day_sums.begin(), own);
  return result;
}

}  // namespace hullspeed::cpu
