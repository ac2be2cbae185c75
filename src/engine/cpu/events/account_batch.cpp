#include "engine/cpu/events/account_batch.h"

namespace hullspeed::cpu {
namespace {

/// One account's equity at closes of a booked tile, which are asked for in order.
class EquityReader {
 public:
  EquityReader(const TileTrades& trades, const Accounts& accounts, std::size_t lane, double opening_cash)
      : trades_(trades),
        list_(trades.of(lane)),
        accounts_(accounts),
        lane_(lane),
        opening_cash_(opening_cash) {}

  double at(Bar bar) {
    for (const std::size_t step : {16, 1}) {
      while (next_ + step <= list_.size() && list_[next_ + step - 1].end <= bar) next_ += step;
    }
    if (next_ == list_.size() || bar < list_[next_].begin)
      return next_ == 0 ? opening_cash_ : trades_.rows[next_ - 1].cash_after[lane_];
    if (static_cast<double>(bar) >= accounts_.ruined_at[lane_]) return 0;
    return trades_.equity_at(trades_.close[bar], lane_, next_, accounts_.slippage[lane_]);
  }

 private:
  const TileTrades& trades_;
  std::span<const TileTrade> list_;
  const Accounts& accounts_;
  std::size_t lane_;
  double opening_cash_;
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

void AccountBatch::book(const Tile& tile) {
  const RangeInTile part(tile, range_);
  TileTrades trades{.lists = scratch_->list(tile, 0),
                    .stride = trades_stride(tile),
                    .rows = scratch_->rows(tile),
                    .closed = closed_,
                    .close = scratch_->close + tile.start,
                    .begin = static_cast<std::int32_t>(part.begin),
                    .end = static_cast<std::int32_t>(part.end),
                    .staking = scratch_->staking};
  for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
    trades.listed[lane] = closed_[lane] + std::abs(positions_[lane].side);
    trades_[lane] += closed_[lane];
    positions_[lane].entry_bar -= tile.count;
    const std::span<TileTrade> list = trades.of(lane);
    if (list.empty()) continue;
    if (trades.staking >= Staking::money_at_signal) {
      for (TileTrade& trade : list) trade.signal_close = trades.close[trade.begin - scratch_->delay];
    }
    list.front().begin = std::max(list.front().begin, 0);  // It may be carried in from an earlier tile.
    scratch_->extremes.look_up(tile, list);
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
  const std::span kept =
      std::span(*positions_[lane].trades).last(static_cast<std::size_t>(trades.closed[lane]));
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const TileTrade& trade = trades.of(lane)[i];
    kept[i].entry_price = trade.entry_fill(accounts_.slippage[lane]);
    kept[i].exit_price = trade.exit_fill(accounts_.slippage[lane]);
    kept[i].pnl_pct = 100 * trades.rows[i].net[lane];
  }
}

void AccountBatch::sum_money(const TileTrades& trades, std::size_t lane) {
  for (std::size_t index = 0; index < static_cast<std::size_t>(trades.closed[lane]); ++index) {
    const TileTrade& trade = trades.of(lane)[index];
    const BookedRow& row = trades.rows[index];
    const double entry = trade.entry_fill(accounts_.slippage[lane]);
    const double stake = row.cash_after[lane] == 0 ? 0 : std::abs(row.units[lane]) * entry;
    double of_trade[trading::trade_sum_count], terms[trading::money_sum_count];
    trading::trade_terms(row.net[lane], trade.exit_fill(accounts_.slippage[lane]) / entry, of_trade);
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
    EquityReader reader(trades, accounts_, lane, opening_cash[lane]);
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
