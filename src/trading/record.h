#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "trading/tally.h"

namespace hullspeed {

/// A trade with the figures that only trade lists show.
struct DetailedTrade : Trade {
  double units = not_a_number;
  double pnl = not_a_number;  ///< In money, after all costs.
  double mae_pct =
      not_a_number;  ///< The furthest that the price went against it, from its entry. Never negative.
  double mfe_pct = not_a_number;  ///< The same in its favour.
  double entry_id = 0;            ///< See Lot::entry_id.
};

/// How many entries and additions had a leverage to keep to, and how many of them it cut by over a tenth.
struct EntryCounts {
  double sized = 0, cut = 0;
};

/// How long one statement's order waited at a level, and whether the price ever came there.
struct WaitingOrder {
  std::size_t bars = 0;
  bool was_reached = false;
};

/// The nearest prices at which some of a position would leave during a bar. NaN for none.
struct ExitLevels {
  double stop = not_a_number, target = not_a_number;

  /// Takes in an exit from a position on `side`, which is due once the price moves in `direction` to `level`.
  void add(int side, int direction, double level) {
    double& nearest = direction == side ? target : stop;
    nearest = direction > 0 ? std::fmin(nearest, level) : std::fmax(nearest, level);
  }
};

/// What one combination did over one range.
struct Record {
  /// How the range would end if what is held left at the last close, and paid the costs of leaving.
  struct ClosedOut {
    std::vector<DetailedTrade> trades;
    Tally tally;  ///< Only its sums over trades differ.
    double equity;
  };

  Tally tally;
  std::vector<DetailedTrade> trades;
  std::vector<double> equity;     ///< At each close, from a start of 1.
  std::vector<double> positions;  ///< Of a portfolio: how many symbols are held at each close.
  /// Each of plan::Plan::named, on each bar. NaN is undefined. A portfolio has all the bars of each symbol in
  /// turn.
  std::vector<std::vector<double>> series;
  std::vector<ExitLevels> levels;  ///< On the same bars.
  /// Each whole open position from its first fill, at its mean price. It is valued at the last close, before
  /// the costs of leaving.
  std::vector<DetailedTrade> open_trades;
  std::optional<ClosedOut> closed_out;  ///< There is one whenever there is an open trade.
  EntryCounts entry_counts;
  /// For each order statement, if trades are kept. Of an exit, only the limit counts.
  std::vector<WaitingOrder> waiting_orders;
};

}  // namespace hullspeed
