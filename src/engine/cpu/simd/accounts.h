// The money of eight combinations, one to a vector lane. Its sums are the reference's, in the same order, so
// they depend neither on where tiles end nor on what the other lanes hold.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "trading/formulas.h"

namespace hullspeed::cpu {

inline constexpr std::size_t accounts_at_once = 8;
template <class T>
using PerAccount = std::array<T, accounts_at_once>;

/// How TileTrade::size gives a trade's stake. The last two are for scripts.
enum class Staking : std::uint8_t {
  share_at_fill,    ///< It is a share of the equity.
  units,            ///< It is a number of units, for an account that starts at 1.
  money_at_signal,  ///< It is money, which buys units at the close that ordered them.
  share_at_signal,  ///< It is a share of the equity at that close, which buys units there.
};

/// One trade, as far as it lies in a tile. Kernels::book reads its numbers in pairs.
struct alignas(64) TileTrade {
  double entry_price, exit_price;  ///< Before slippage.
  double side, size;
  double low, negated_high;  ///< Of the closes at which it is held.
  std::int32_t begin, end;   ///< Those closes, counted from the start of the tile.
  double signal_close;       ///< For the last two kinds of Staking, the close that ordered it.

  double exit_fill(double slippage) const { return trading::exit_fill(exit_price, side, slippage); }
};

/// One trade of each account. It is an odd number of cache lines, so that an account's spread over the
/// cache's sets.
struct alignas(64) TradeRow {
  PerAccount<TileTrade> trades;

  // Written by Kernels::book.
  PerAccount<double> net;
  PerAccount<double> entry_price;  ///< After slippage.
  PerAccount<double> entry_equity, units;
  PerAccount<double> cash_after;

  /// While the trade is held.
  double equity_at(double close, std::size_t lane) const {
    return trading::equity_at(close, entry_equity[lane], units[lane], entry_price[lane]);
  }
};
static_assert(sizeof(TradeRow) % 128 == 64);

/// The trades of one tile and range. A trade that is still open comes last, and first in the next tile.
struct TileTrades {
  TradeRow* rows;                     ///< One more than are listed may be read.
  PerAccount<double> listed, closed;  ///< Counts of rows.
  const double* close;                ///< From the start of the tile.
  std::int32_t begin, end;            ///< The part of the range that lies in the tile.
  Staking staking = Staking::share_at_fill;

  std::span<TradeRow> of(std::size_t lane) const { return {rows, static_cast<std::size_t>(listed[lane])}; }
};

constexpr PerAccount<double> for_each_account(double x) {
  PerAccount<double> all{};
  all.fill(x);
  return all;
}

/// The running state of the accounts, from one tile to the next.
struct Accounts {
  static constexpr PerAccount<double> ones = for_each_account(1);

  PerAccount<double> fee{}, commission{}, slippage{};
  std::array<PerAccount<double>, trading::trade_sum_count> trade_sums{};
  PerAccount<double> held_closes{};
  PerAccount<double> cash = ones;  ///< The equity before the open trade.
  PerAccount<double> peak = ones, trough = ones;
  /// The bar of this tile at whose close a trade lost everything, or infinity.
  PerAccount<double> ruined_at{};
  /// For Staking::share_at_signal: the equity that sized a trade that is still open, and otherwise NaN.
  PerAccount<double> sizing_equity = for_each_account(not_a_number);

  PerAccount<double> yesterday = ones;
  std::array<PerAccount<double>, trading::day_sum_count> day_sums{};
};

}  // namespace hullspeed::cpu
