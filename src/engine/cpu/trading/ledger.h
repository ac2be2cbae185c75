// Every sum of a Tally, for four combinations at once. A trade costs three divisions and a long chain of
// operations, which vectors share out, so the trade loops only write their trades down.
#pragma once

#include "engine/cpu/trading/journal.h"
#include "trading/tally.h"

namespace hullspeed::cpu {

/// Keeps the accounts of one range. In each tile that meets it, take() each lane's journal, then book().
class Ledger {
 public:
  Ledger(Books& books, Range range);

  /// `trades` may be null.
  void open(std::size_t lane, const plan::Setup& setup, std::vector<Trade>* trades);

  Journal journal(const Tile& tile, std::size_t lane) const { return {tile, *books_, lane, holdings_[lane]}; }
  void take(const Tile& tile, std::size_t lane, const Journal& journal) {
    if (journal.side() != 0) journal.write_until(end_in(tile));
    holdings_[lane] = journal.holding();
    closed_[lane] = static_cast<double>(journal.closed());
  }
  void book(const Tile& tile);

  /// Once the range has ended.
  Tally tally(std::size_t lane) const;

 private:
  Bar end_in(const Tile& tile) const {
    return std::min(tile.count, static_cast<Bar>(range_.end) - tile.start);
  }
  void finish_trades(const Page& page, std::size_t lane) const;
  void value_days(const Tile& tile, const Page& page, const PerAccount<double>& opening_cash);

  Accounts accounts_;
  PerAccount<Holding> holdings_;
  PerAccount<double> closed_{};  // In this tile.
  PerAccount<double> trades_{};
  PerAccount<double> last_equity_{};
  Books* books_;
  Range range_;
  std::span<const std::int32_t> day_ends_;  // Those to come, before the range's last bar.
};

}  // namespace hullspeed::cpu
