// The least that a trade loop can keep: the sum and the count of returns, as the reference adds them up.
#pragma once

#include "engine/cpu/program.h"
#include "engine/tally.h"

namespace hullspeed::cpu {

class Tab {
 public:
  explicit Tab(const plan::Setup& setup)
      : fee_(setup.fee),
        commission_(setup.commission),
        slippage_(setup.slippage),
        fee_only_(commission_ == 0 && slippage_ == 0) {}

  double side() const { return side_; }

  void enter(Bar, double side, double price, double) {
    side_ = side;
    entry_price_ = fee_only_ ? price : price * (1 + side * slippage_);
  }

  void exit(Bar, double price, Reason, bool ambiguous) {
    if (!fee_only_) price *= 1 - side_ * slippage_;
    const double ratio = price / entry_price_;
    net_ += side_ * (ratio - 1) - (fee_only_ ? fee_ : fee_ + commission_ * (1 + ratio));
    ++trades_;
    ambiguous_ += ambiguous;
    side_ = 0;
  }

  Tally tally() const {
    return {
        .net = net_, .trades = static_cast<double>(trades_), .ambiguous = static_cast<double>(ambiguous_)};
  }

 private:
  double fee_, commission_, slippage_;
  bool fee_only_;  // Spares operations that would change nothing.
  double side_ = 0;
  double entry_price_ = 0;
  double net_ = 0;
  std::int32_t trades_ = 0;
  std::int32_t ambiguous_ = 0;
};

}  // namespace hullspeed::cpu
