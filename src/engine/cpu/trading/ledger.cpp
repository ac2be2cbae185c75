#include "engine/cpu/trading/ledger.h"

namespace hullspeed::cpu {
namespace {

/// One account's equity at closes of a booked page, which are asked for in order.
class Valuer {
 public:
  Valuer(const Page& page, std::size_t lane, double opening_cash, double ruined_at)
      : next_(page.rows),
        end_(page.rows + static_cast<std::ptrdiff_t>(page.listed[lane])),
        close_(page.close),
        lane_(lane),
        cash_(opening_cash),
        ruined_at_(ruined_at) {}

  double at(Bar bar) {
    for (; next_ != end_ && next_->end[lane_] <= bar; ++next_) cash_ = next_->cash_after[lane_];
    if (next_ == end_ || bar < next_->begin[lane_]) return cash_;
    if (static_cast<double>(bar) >= ruined_at_) return 0;
    return next_->base[lane_] + next_->units[lane_] * (close_[bar] - next_->entry_price[lane_]);
  }

 private:
  const TradeRow *next_, *end_;
  const double* close_;
  std::size_t lane_;
  double cash_;
  double ruined_at_;
};

}  // namespace

Ledger::Ledger(Books& books, Range range)
    : books_(&books),
      range_(range),
      day_ends_(std::ranges::lower_bound(books.day_ends, static_cast<std::int32_t>(range.begin)),
                std::ranges::lower_bound(books.day_ends, static_cast<std::int32_t>(range.end - 1))) {}

void Ledger::open(std::size_t lane, const plan::Setup& setup, std::vector<Trade>* trades) {
  accounts_.fee[lane] = setup.fee;
  accounts_.commission[lane] = setup.commission;
  accounts_.slippage[lane] = setup.slippage;
  holdings_[lane].trades = trades;
}

void Ledger::book(const Tile& tile) {
  Page page{.rows = books_->rows.data(),
            .closed = closed_,
            .close = books_->close + tile.start,
            .begin = static_cast<std::int32_t>(std::max<Bar>(0, static_cast<Bar>(range_.begin) - tile.start)),
            .end = static_cast<std::int32_t>(end_in(tile))};
  for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
    page.listed[lane] = closed_[lane] + std::abs(holdings_[lane].side);
    trades_[lane] += closed_[lane];
    holdings_[lane].entry_bar -= tile.count;
    page.rows->begin[lane] =
        std::max(page.rows->begin[lane], 0);  // It may be carried in from an earlier tile.
    books_->extremes.look_up(tile, {page.rows, static_cast<std::size_t>(page.listed[lane])}, lane);
  }
  const PerAccount<double> opening_cash = accounts_.cash;
  tile.kernels.book(page, accounts_);
  value_days(tile, page, opening_cash);
  for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
    if (holdings_[lane].trades) finish_trades(page, lane);
  }
}

void Ledger::finish_trades(const Page& page, std::size_t lane) const {
  const TradeRow* row = page.rows;
  for (Trade& trade : std::span(*holdings_[lane].trades).last(static_cast<std::size_t>(page.closed[lane]))) {
    trade.entry_price = row->entry_price[lane];
    trade.exit_price = row->exit_price[lane];
    trade.pnl_pct = 100 * row++->net[lane];
  }
}

/// The range's last bar ends a day too, and gives the final equity.
void Ledger::value_days(const Tile& tile, const Page& page, const PerAccount<double>& opening_cash) {
  std::size_t days = 0;
  while (days < day_ends_.size() && day_ends_[days] < tile.start + tile.count) ++days;
  const bool last = tile.ends(range_);
  if (days == 0 && !last) return;
  std::vector<PerAccount<double>>& equities = books_->equities;
  equities.resize(std::max(equities.size(), days + 1));
  for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
    Valuer valuer(page, lane, opening_cash[lane], accounts_.ruined_at[lane]);
    for (std::size_t day = 0; day < days; ++day) equities[day][lane] = valuer.at(day_ends_[day] - tile.start);
    if (last) last_equity_[lane] = equities[days][lane] = valuer.at(page.end - 1);
  }
  day_ends_ = day_ends_.subspan(days);
  tile.kernels.end_days(std::span(equities).first(days + last), accounts_);
}

Tally Ledger::tally(std::size_t lane) const {
  const Accounts& all = accounts_;
  return {.net = all.net[lane],
          .trades = trades_[lane],
          .wins = all.wins[lane],
          .gains = all.gains[lane],
          .losses = all.losses[lane],
          .ambiguous = static_cast<double>(holdings_[lane].ambiguous),
          .held_closes = all.held_closes[lane],
          .equity = last_equity_[lane],
          .trough = all.trough[lane],
          .daily = {all.daily[0][lane], all.daily[1][lane], all.daily[2][lane], all.daily[3][lane]},
          .downside = all.downside[lane]};
}

}  // namespace hullspeed::cpu
