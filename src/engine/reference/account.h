// The money: what trades earn, and what the equity is at each close.
#pragma once

#include <algorithm>

#include "base/value.h"
#include "plan/plan.h"
#include "trading/tally.h"

namespace hullspeed::reference {

class Account {
 public:
  explicit Account(const plan::Setup& setup) : fee_(setup.fee), commission_(setup.commission) {}

  const Tally& tally() const { return tally_; }

  void enter(int side, double price, double size) {
    side_ = side;
    entry_price_ = price;
    stake_ = cash_ * size / (1 + commission_);
  }

  /// Returns the trade's net return.
  double exit(double price, bool ambiguous) {
    const double ratio = price / entry_price_;
    const double net = side_ * (ratio - 1) - (fee_ + commission_ * (1 + ratio));
    tally_.net += net;
    tally_.trades += 1;
    tally_.ambiguous += ambiguous;
    if (!ties_zero({net, 1 + ratio})) {
      tally_.wins += net > 0;
      (net > 0 ? tally_.gains : tally_.losses) += std::abs(net);
    }
    cash_ = solvent(cash_ + stake_ * net);
    side_ = 0;
    return net;
  }

  /// Values the account at a close, and returns the equity.
  double mark(double close, bool ends_day) {
    double equity = cash_;
    if (side_ != 0) {
      const double units = side_ * stake_ / entry_price_;
      equity = solvent((cash_ - stake_ * commission_) + units * (close - entry_price_));
      if (equity == 0) cash_ = stake_ = 0;
      tally_.held_closes += 1;
    }
    peak_ = std::max(peak_, equity);
    tally_.trough = std::min(tally_.trough, equity / peak_);
    if (ends_day) end_day(equity);
    return tally_.equity = equity;
  }

 private:
  /// Equity that is negative, or ties zero, is zero.
  double solvent(double equity) const { return equity <= tie_tolerance * (cash_ + stake_) ? 0 : equity; }

  void end_day(double equity) {
    if (!ties({equity, equity}, {yesterday_, yesterday_})) {
      const double change = equity / yesterday_ - 1;
      const double square = change * change;
      tally_.daily[0] += change;
      tally_.daily[1] += square;
      tally_.daily[2] += square * change;
      tally_.daily[3] += square * square;
      if (change < 0) tally_.downside += square;
    }
    yesterday_ = equity;
  }

  double fee_;
  double commission_;
  Tally tally_;
  double cash_ = 1;  // The equity before the open trade.
  double peak_ = 1;
  double yesterday_ = 1;
  int side_ = 0;
  double entry_price_ = 0;
  double stake_ = 0;  // The open trade's value at entry.
};

}  // namespace hullspeed::reference
