#pragma once

#include "plan/plan.h"
#include "trading/equity_tally.h"

namespace hullspeed::trading {

/// The money of one combination over one range: what its trades earn, and what its equity is at each close.
/// Prices are those of the fills, slippage included.
class Account {
 public:
  Account(const plan::Setup& setup, const data::Days& days, Range range)
      : fee_(setup.fee), commission_(setup.commission), closes_(days, range) {}

  const Tally& tally() const { return tally_; }
  /// The equity before the open trade, or the whole of it while flat.
  double cash() const { return cash_; }

  void enter(int side, double price, double size) {
    side_ = side;
    entry_price_ = price;
    stake_ = stake_of(cash_, size, commission_);
  }

  /// Returns the trade's net return.
  double exit(double price, bool ambiguous) {
    const double ratio = price / entry_price_;
    const double net = net_return(side_, ratio, fee_, commission_);
    double terms[trade_sum_count];
    trade_terms(net, ratio, terms);
    for (int i = 0; i < trade_sum_count; ++i) tally_.trade_sums[i] += terms[i];
    tally_.trades += 1;
    tally_.ambiguous += ambiguous;
    cash_ = cash_after_trade(cash_, stake_, net);
    side_ = 0;
    return net;
  }

  /// Values the account at the close of each bar in turn, and returns the equity.
  double value_at_close(std::size_t bar, double close) {
    double equity = cash_;
    if (side_ != 0) {
      equity = equity_at(close, equity_at_entry(cash_, stake_, commission_),
                         units_of(side_, stake_, entry_price_), entry_price_);
      equity = unless_ruined(equity, ruin_level(cash_, stake_));
      if (equity == 0) cash_ = stake_ = 0;
      tally_.held_closes += 1;
    }
    closes_.add(bar, equity, tally_);
    return equity;
  }

 private:
  double fee_;
  double commission_;
  EquityTally closes_;
  Tally tally_;
  double cash_ = 1;
  int side_ = 0;
  double entry_price_ = 0;
  double stake_ = 0;
};

}  // namespace hullspeed::trading
