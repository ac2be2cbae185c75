// The vector twin of reference/account.h, at a cost for each trade and each day rather than each bar.
// Nothing here may use MulAdd, or Min and Max where a NaN would matter.

namespace money {

constexpr hn::CappedTag<double, accounts_at_once> da;
using A = hn::Vec<decltype(da)>;
constexpr std::size_t width = hn::MaxLanes(da);

/// The accounts that share a vector. Narrow vectors take several turns.
struct Group {
  std::size_t first;

  HWY_INLINE A operator()(const PerAccount<double>& numbers) const { return hn::LoadU(da, &numbers[first]); }
  HWY_INLINE A operator()(const PerAccount<std::int32_t>& bars) const {
    return hn::PromoteTo(da, hn::LoadU(hn::Rebind<std::int32_t, decltype(da)>(), &bars[first]));
  }
  HWY_INLINE void store(A x, PerAccount<double>& numbers) const { hn::StoreU(x, da, &numbers[first]); }
};

using Which = hn::Mask<decltype(da)>;
HWY_INLINE A plus_where(Which which, A sum, A x) { return hn::Add(sum, hn::IfThenElseZero(which, x)); }
HWY_INLINE A lowered(Which which, A least, A x) {
  return hn::IfThenElse(hn::And(which, hn::Lt(x, least)), x, least);
}
HWY_INLINE A raised(Which which, A most, A x) {
  return hn::IfThenElse(hn::And(which, hn::Gt(x, most)), x, most);
}

HWY_INLINE void book_returns(Group of, const Page& page, std::span<TradeRow> rows, Accounts& accounts) {
  const A one = hn::Set(da, 1), tolerance = hn::Set(da, tie_tolerance);
  const A fee = of(accounts.fee), commission = of(accounts.commission), slippage = of(accounts.slippage);
  A total = of(accounts.net), wins = of(accounts.wins), gains = of(accounts.gains);
  A losses = of(accounts.losses), unbooked = of(page.closed);
  for (TradeRow& row : rows) {
    const Which closed = hn::Ge(unbooked, one);
    unbooked = hn::Sub(unbooked, one);
    const A side = of(row.side), slip = hn::Mul(side, slippage);
    const A entry = hn::Mul(of(row.entry_price), hn::Add(one, slip));
    const A exit = hn::Mul(of(row.exit_price), hn::Sub(one, slip));
    const A ratio = hn::Div(exit, entry), turnover = hn::Add(one, ratio);
    const A net = hn::Sub(hn::Mul(side, hn::Sub(ratio, one)), hn::Add(fee, hn::Mul(commission, turnover)));
    const Which decided = hn::AndNot(hn::Le(hn::Abs(net), hn::Mul(tolerance, turnover)), closed);
    const Which won = hn::And(decided, hn::Gt(net, hn::Zero(da)));
    total = plus_where(closed, total, net);
    wins = plus_where(won, wins, one);
    gains = plus_where(won, gains, net);
    losses = plus_where(hn::AndNot(won, decided), losses, hn::Abs(net));
    of.store(entry, row.entry_price);
    of.store(exit, row.exit_price);
    of.store(net, row.net);
  }
  of.store(total, accounts.net);
  of.store(wins, accounts.wins);
  of.store(gains, accounts.gains);
  of.store(losses, accounts.losses);
}

/// Values one trade at each of its closes. Equity at or below `floor` is ruin.
HWY_NOINLINE void mark_each(const Page& page, const TradeRow& row, std::size_t lane, double floor,
                            Accounts& accounts) {
  for (std::int32_t bar = row.begin[lane]; bar < row.end[lane]; ++bar) {
    const double equity = row.base[lane] + row.units[lane] * (page.close[bar] - row.entry_price[lane]);
    if (equity <= floor) {
      accounts.cash[lane] = accounts.trough[lane] = 0;
      accounts.ruined_at[lane] = std::min<double>(accounts.ruined_at[lane], bar);
      return;
    }
    accounts.peak[lane] = std::max(accounts.peak[lane], equity);
    accounts.trough[lane] = std::min(accounts.trough[lane], equity / accounts.peak[lane]);
  }
}

// Within a trade, equity rises or falls with the close, rounding included. So the extreme closes give its
// extremes, and the bars need reading only if it is ruined, or sets a new peak that it may then fall far
// from.
HWY_INLINE void book_equity(Group of, const Page& page, std::span<TradeRow> rows, Accounts& accounts) {
  const A zero = hn::Zero(da), one = hn::Set(da, 1), tolerance = hn::Set(da, tie_tolerance);
  const A commission = of(accounts.commission), listed = of(page.listed), closed = of(page.closed);
  const bool charges = !hn::AllTrue(da, hn::Eq(commission, zero));
  A cash = of(accounts.cash), peak = of(accounts.peak), trough = of(accounts.trough);
  A held_closes = of(accounts.held_closes), marked = hn::Set(da, page.begin), index = zero;
  const auto mark_flat_until = [&](Which which, A bar) HWY_ATTR {
    const Which flat = hn::And(which, hn::Gt(bar, marked));
    if (hn::AllFalse(da, flat)) return;
    peak = raised(flat, peak, cash);
    trough = lowered(flat, trough, hn::Div(cash, peak));
  };
  for (TradeRow& row : rows) {
    const Which is_listed = hn::Lt(index, listed), is_closed = hn::Lt(index, closed);
    index = hn::Add(index, one);
    const A begin = of(row.begin), end = of(row.end);
    mark_flat_until(is_listed, begin);
    marked = hn::IfThenElse(is_listed, end, marked);
    held_closes = plus_where(is_listed, held_closes, hn::Sub(end, begin));

    A stake = hn::Mul(cash, of(row.size));
    if (charges) stake = hn::Div(stake, hn::Add(one, commission));
    const A floor = hn::Mul(tolerance, hn::Add(cash, stake)), entry = of(row.entry_price);
    const A base = hn::Sub(cash, hn::Mul(stake, commission));
    const A units = hn::Div(hn::Mul(of(row.side), stake), entry);
    of.store(base, row.base);
    of.store(units, row.units);
    const A at_low = hn::Add(base, hn::Mul(units, hn::Sub(of(row.low), entry)));
    const A at_high = hn::Add(base, hn::Mul(units, hn::Sub(of(row.high), entry)));

    const Which held = hn::And(is_listed, hn::Gt(end, begin));
    const A best = hn::Max(at_low, at_high), top = hn::Max(best, peak);
    const A fall = hn::Div(hn::Min(at_low, at_high), top);
    const Which no_ruin = hn::Or(hn::Eq(cash, zero), hn::And(hn::Gt(at_low, floor), hn::Gt(at_high, floor)));
    const Which clear = hn::And(no_ruin, hn::Or(hn::Le(best, peak), hn::Ge(fall, trough)));
    const Which settled = hn::And(held, clear), unsettled = hn::AndNot(clear, held);
    peak = raised(settled, peak, best);
    trough = lowered(settled, trough, fall);
    if (HWY_UNLIKELY(!hn::AllFalse(da, unsettled))) {
      PerAccount<double> floors, to_read;
      of.store(floor, floors);
      of.store(hn::IfThenElseZero(unsettled, one), to_read);
      of.store(cash, accounts.cash);
      of.store(peak, accounts.peak);
      of.store(trough, accounts.trough);
      for (std::size_t lane = of.first; lane < of.first + width; ++lane) {
        if (to_read[lane] != 0) mark_each(page, row, lane, floors[lane], accounts);
      }
      cash = of(accounts.cash);
      peak = of(accounts.peak);
      trough = of(accounts.trough);
      stake = hn::IfThenZeroElse(hn::Eq(cash, zero), stake);
    }
    const A left = hn::Add(cash, hn::Mul(stake, of(row.net)));
    cash = hn::IfThenElse(is_closed, hn::IfThenZeroElse(hn::Le(left, floor), left), cash);
    of.store(cash, row.cash_after);
  }
  mark_flat_until(hn::FirstN(da, width), hn::Set(da, page.end));
  of.store(cash, accounts.cash);
  of.store(peak, accounts.peak);
  of.store(trough, accounts.trough);
  of.store(held_closes, accounts.held_closes);
}

}  // namespace money

void book(const Page& page, Accounts& accounts) {
  const std::span rows(page.rows, static_cast<std::size_t>(std::ranges::max(page.listed)));
  accounts.ruined_at.fill(infinity);
  for (std::size_t first = 0; first < accounts_at_once; first += money::width) {
    money::book_returns({first}, page, rows, accounts);
    money::book_equity({first}, page, rows, accounts);
  }
}

void end_days(std::span<const PerAccount<double>> equities, Accounts& accounts) {
  using namespace money;
  const A one = hn::Set(da, 1), tolerance = hn::Set(da, tie_tolerance);
  for (Group of{0}; of.first < accounts_at_once; of.first += width) {
    A yesterday = of(accounts.yesterday), downside = of(accounts.downside), sums[4];
    for (std::size_t i = 0; i < 4; ++i) sums[i] = of(accounts.daily[i]);
    for (const PerAccount<double>& equity : equities) {
      const A today = of(equity);
      const Which tied =
          hn::Le(hn::Abs(hn::Sub(today, yesterday)), hn::Mul(tolerance, hn::Add(today, yesterday)));
      const A change = hn::IfThenZeroElse(tied, hn::Sub(hn::Div(today, yesterday), one));
      const A square = hn::Mul(change, change);
      sums[0] = hn::Add(sums[0], change);
      sums[1] = hn::Add(sums[1], square);
      sums[2] = hn::Add(sums[2], hn::Mul(square, change));
      sums[3] = hn::Add(sums[3], hn::Mul(square, square));
      downside = plus_where(hn::Lt(change, hn::Zero(da)), downside, square);
      yesterday = today;
    }
    of.store(yesterday, accounts.yesterday);
    of.store(downside, accounts.downside);
    for (std::size_t i = 0; i < 4; ++i) of.store(sums[i], accounts.daily[i]);
  }
}
