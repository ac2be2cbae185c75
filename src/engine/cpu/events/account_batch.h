// Every sum of a Tally, for eight combinations at once. A trade costs three divisions and a long chain of
// operations, which vectors share out, so the trade loops only write their trades down.
#pragma once

#include "engine/cpu/events/trade_recorder.h"
#include "trading/tally.h"

namespace hullspeed::cpu {

/// Keeps the accounts of one range. In each tile that meets it, take() each lane's recorder, then book().
class AccountBatch {
 public:
  AccountBatch(AccountScratch& scratch, Range range);

  /// Either list may be null.
  void open(std::size_t lane, const plan::Setup& setup, std::vector<Trade>* trades,
            std::vector<double>* daily_equity);

  TradeRecorder recorder(const Tile& tile, std::size_t lane) const {
    return {tile, *scratch_, lane, positions_[lane]};
  }
  void take(const Tile& tile, std::size_t lane, const TradeRecorder& recorder);
  void book(const Tile& tile);

  /// Once the range has ended.
  Tally tally(std::size_t lane) const;

 private:
  void finish_trades(const TileTrades& trades, std::size_t lane) const;
  void sum_money(const TileTrades& trades, std::size_t lane);
  void value_days(const Tile& tile, const TileTrades& trades, const PerAccount<double>& opening_cash);

  Accounts accounts_;
  PerAccount<OpenPosition> positions_;
  PerAccount<double> closed_{};  // In this tile.
  PerAccount<double> trades_{};
  PerAccount<double> last_equity_{};
  PerAccount<double> starting_cash_{};
  PerAccount<decltype(Tally::money_sums)> money_sums_{};
  PerAccount<std::vector<double>*> daily_equity_{};
  AccountScratch* scratch_;
  Range range_;
  std::span<const std::int32_t> day_ends_;  // Those to come, before the range's last bar.
};

}  // namespace hullspeed::cpu
