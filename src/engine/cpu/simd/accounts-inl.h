// The vector twin of trading/account.h for positions of one lot, at a cost for each trade and each day rather
// than each bar. Nothing here may use MulAdd, or Min and Max where a NaN would matter.

void widen_extremes(const double* in, std::size_t shift, std::size_t count, double* out) {
  for (std::size_t i = 0; i < count; i += lanes)
    hn::Store(hn::Min(hn::Load(d, in + i), hn::LoadU(d, in + i + shift)), d, out + i);
}

namespace money {

using Which = hn::Mask<D>;
using Number = V;
HWY_INLINE V number(double x) { return hn::Set(d, x); }
HWY_INLINE V magnitude(V x) { return hn::Abs(x); }
HWY_INLINE V where(Which which, V a, V b) { return hn::IfThenElse(which, a, b); }

#define FORMULA HWY_INLINE
#include "trading/money_formulas.h"
#undef FORMULA

/// The accounts that share a vector. Narrow vectors take several turns.
struct Group {
  std::size_t first;

  HWY_INLINE V operator()(const PerAccount<double>& numbers) const { return hn::LoadU(d, &numbers[first]); }
  HWY_INLINE void store(V x, PerAccount<double>& numbers) const { hn::StoreU(x, d, &numbers[first]); }
};

HWY_INLINE V plus_where(Which which, V sum, V x) {
  // Only AVX-512 masks an operation for nothing.
  return lanes == 8 ? hn::IfThenElse(which, hn::Add(sum, x), sum)
                    : hn::Add(sum, hn::IfThenElseZero(which, x));
}
HWY_INLINE V lowered(Which which, V least, V x) {
  return hn::IfThenElse(hn::And(which, hn::Lt(x, least)), x, least);
}
HWY_INLINE V raised(Which which, V most, V x) {
  return hn::IfThenElse(hn::And(which, hn::Gt(x, most)), x, most);
}

/// A TileTrade in each lane.
struct Trades {
  HWY_INLINE Trades(const TileTrade* first, V slippage) {
    const auto read_pair = [&](std::size_t offset, V& one, V& other) HWY_ATTR {
      const auto address = [&](std::size_t lane) {
        return reinterpret_cast<const double*>(reinterpret_cast<const std::byte*>(first + lane) + offset);
      };
      read_two(address, one, other);
    };
    V bars, exit;
    read_pair(offsetof(TileTrade, entry_price), entry, exit);
    read_pair(offsetof(TileTrade, side), side, size);
    read_pair(offsetof(TileTrade, low), low, high);
    read_pair(offsetof(TileTrade, begin), bars, signal_close);
    entry = entry_fill(entry, side, slippage);
    ratio = hn::Div(exit_fill(exit, side, slippage), entry);
    high = hn::Neg(high);
    // A whole number in the low bits of 2^52 adds itself to it.
    static_assert(std::endian::native == std::endian::little);
    const auto as_number = [](Words whole) HWY_ATTR {
      return hn::Sub(hn::Or(hn::BitCast(d, whole), number(0x1p52)), number(0x1p52));
    };
    begin = as_number(hn::And(hn::BitCast(dw, bars), hn::Set(dw, 0xFFFF'FFFF)));
    end = as_number(hn::ShiftRight<32>(hn::BitCast(dw, bars)));
  }

  V entry, ratio, side, size, low, high, begin, end, signal_close;
};

/// Values one trade at each of its closes. Equity at or below `floor` is ruin.
HWY_NOINLINE void value_each_close(const TileTrades& trades, const TradeRow& row, std::size_t lane,
                                   double floor, Accounts& accounts) {
  const TileTrade& trade = row.trades[lane];
  double peak = accounts.peak[lane], trough = accounts.trough[lane];
  for (std::int32_t bar = trade.begin; bar < trade.end; ++bar) {
    const double equity = row.equity_at(trades.close[bar], lane);
    if (equity <= floor) {
      accounts.cash[lane] = trough = 0;
      accounts.ruined_at[lane] = std::min<double>(accounts.ruined_at[lane], bar);
      break;
    }
    peak = std::max(peak, equity);
    trough = std::min(trough, equity / peak);
  }
  accounts.peak[lane] = peak;
  accounts.trough[lane] = trough;
}

/// The stakes of a tile's trades in turn, for the kinds of Staking that scripts have.
struct ScriptStakes {
  Group of;
  const TileTrades& tile;
  V carried_in;  ///< See Accounts::sizing_equity.
  V of_open_trade = number(not_a_number);
  V last_end = number(0);

  /// The trades before must have been booked.
  HWY_INLINE V next(const Trades& trades, std::size_t index, V cash, V commission, Which stays_open) {
    const V value = hn::Mul(trades.size, trades.entry);
    if (tile.staking == Staking::units) return value;
    const V money = hn::Div(value, trades.signal_close);
    if (tile.staking == Staking::money_at_signal) return money;
    V equity = where(hn::IsNaN(carried_in), cash, carried_in);
    if (index > 0) {
      const TradeRow& last = tile.rows[index - 1];
      const V if_reversed =
          equity_at(trades.signal_close, of(last.entry_equity), of(last.units), of(last.entry_price));
      equity = where(hn::Eq(last_end, trades.begin), if_reversed, cash);
    }
    last_end = trades.end;
    of_open_trade = where(stays_open, equity, of_open_trade);
    return stake_of(equity, money, commission);
  }
};

// Within a trade, equity rises or falls with the close, rounding included. So the extreme closes give its
// extremes, and the bars need reading only if it is ruined, or sets a new peak that it may then fall far
// from.
template <bool is_of_script>
void book_group(Group of, const TileTrades& tile, Accounts& accounts) {
  const V zero = hn::Zero(d), one = hn::Set(d, 1);
  const V fee = of(accounts.fee), commission = of(accounts.commission), slippage = of(accounts.slippage);
  const V listed = of(tile.listed), closed = of(tile.closed);
  const bool charges = !hn::AllTrue(d, hn::Eq(commission, zero));
  V cash = of(accounts.cash), peak = of(accounts.peak), trough = of(accounts.trough);
  V held_closes = of(accounts.held_closes), marked = hn::Set(d, tile.begin), booked = zero;
  V sums[trade_sum_count];
  for (int i = 0; i < trade_sum_count; ++i) sums[i] = of(accounts.trade_sums[i]);
  const auto mark_flat_until = [&](Which which, V bar) HWY_ATTR {
    const Which flat = hn::And(which, hn::Gt(bar, marked));
    if (hn::AllFalse(d, flat)) return;
    peak = raised(flat, peak, cash);
    trough = lowered(flat, trough, hn::Div(cash, peak));
  };
  ScriptStakes script_stakes{of, tile, of(accounts.sizing_equity)};
  const auto count = static_cast<std::size_t>(hn::GetLane(hn::MaxOfLanes(d, listed)));
  TradeRow* rows = tile.rows;
  // A trade is read one turn ahead. Otherwise the wait for its ratio holds back all that follows.
  Trades next(&rows->trades[of.first], slippage);
  for (std::size_t index = 0; index < count; ++index) {
    const Trades trades = next;
    next = Trades(&rows[index + 1].trades[of.first], slippage);
    TradeRow& row = rows[index];
    const Which is_listed = hn::Lt(booked, listed), is_closed = hn::Lt(booked, closed);
    booked = hn::Add(booked, one);
    const V net = net_return(trades.side, trades.ratio, fee, commission);
    V terms[trade_sum_count];
    trade_terms(net, trades.ratio, terms);
    HWY_UNROLL(16)
    for (int i = 0; i < trade_sum_count; ++i) sums[i] = plus_where(is_closed, sums[i], terms[i]);
    of.store(net, row.net);
    of.store(trades.entry, row.entry_price);

    mark_flat_until(is_listed, trades.begin);
    marked = hn::IfThenElse(is_listed, trades.end, marked);
    held_closes = plus_where(is_listed, held_closes, hn::Sub(trades.end, trades.begin));
    // Without a commission, the division by 1 is compiled away.
    V stake = charges ? stake_of(cash, trades.size, commission) : stake_of(cash, trades.size, number(0));
    if constexpr (is_of_script)
      stake = script_stakes.next(trades, index, cash, commission, hn::AndNot(is_closed, is_listed));
    const V floor = ruin_level(cash, stake, one), entry_equity = equity_at_entry(cash, stake, commission);
    const V units = units_of(trades.side, stake, trades.entry);
    of.store(entry_equity, row.entry_equity);
    of.store(units, row.units);
    const V at_low = equity_at(trades.low, entry_equity, units, trades.entry);
    const V at_high = equity_at(trades.high, entry_equity, units, trades.entry);

    const Which held = hn::And(is_listed, hn::Gt(trades.end, trades.begin));
    const V best = hn::Max(at_low, at_high), top = hn::Max(best, peak);
    const V fall = hn::Div(hn::Min(at_low, at_high), top);
    const Which no_ruin = hn::Or(hn::Eq(cash, zero), hn::And(hn::Gt(at_low, floor), hn::Gt(at_high, floor)));
    const Which clear = hn::And(no_ruin, hn::Or(hn::Le(best, peak), hn::Ge(fall, trough)));
    const Which unsettled = hn::AndNot(clear, held);
    // The next trade must not wait for the division, so only a branch depends on whether this one is clear.
    if (HWY_LIKELY(hn::AllFalse(d, unsettled))) {
      peak = hn::IfThenElse(held, top, peak);
      trough = hn::IfThenElse(held, hn::Min(fall, trough), trough);
    } else {
      PerAccount<double> floors;
      of.store(floor, floors);
      of.store(cash, accounts.cash);
      of.store(raised(hn::And(held, clear), peak, best), accounts.peak);
      of.store(lowered(hn::And(held, clear), trough, fall), accounts.trough);
      for (Word rest = bits_of(unsettled) << of.first; rest != 0; rest &= rest - 1)
        value_each_close(tile, row, std::countr_zero(rest), floors[std::countr_zero(rest)], accounts);
      cash = of(accounts.cash);
      peak = of(accounts.peak);
      trough = of(accounts.trough);
      stake = hn::IfThenZeroElse(hn::Eq(cash, zero), stake);
    }
    cash = hn::IfThenElse(is_closed, cash_after_trade(cash, stake, net), cash);
    of.store(cash, row.cash_after);
  }
  mark_flat_until(hn::FirstN(d, lanes), hn::Set(d, tile.end));
  for (int i = 0; i < trade_sum_count; ++i) of.store(sums[i], accounts.trade_sums[i]);
  of.store(cash, accounts.cash);
  of.store(peak, accounts.peak);
  of.store(trough, accounts.trough);
  of.store(held_closes, accounts.held_closes);
  if constexpr (is_of_script) of.store(script_stakes.of_open_trade, accounts.sizing_equity);
}

}  // namespace money

void book(const TileTrades& trades, Accounts& accounts) {
  accounts.ruined_at.fill(infinity);
  const auto book_group =
      trades.staking == Staking::share_at_fill ? money::book_group<false> : money::book_group<true>;
  for (std::size_t first = 0; first < accounts_at_once; first += lanes) book_group({first}, trades, accounts);
}

void end_days(std::span<const PerAccount<double>> equities, Accounts& accounts) {
  using namespace money;
  for (Group of{0}; of.first < accounts_at_once; of.first += lanes) {
    V yesterday = of(accounts.yesterday), sums[day_sum_count];
    for (int i = 0; i < day_sum_count; ++i) sums[i] = of(accounts.day_sums[i]);
    for (const PerAccount<double>& equity : equities) {
      V terms[day_sum_count];
      day_terms(of(equity), yesterday, terms);
      HWY_UNROLL(16)
      for (int i = 0; i < day_sum_count; ++i) sums[i] = hn::Add(sums[i], terms[i]);
      yesterday = of(equity);
    }
    of.store(yesterday, accounts.yesterday);
    for (int i = 0; i < day_sum_count; ++i) of.store(sums[i], accounts.day_sums[i]);
  }
}
