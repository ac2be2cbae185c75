// The least that a trade loop can keep: the sum and the count of returns, as the reference adds them up.
#pragma once

#include "engine/cpu/trading/exits.h"
#include "trading/tally.h"

namespace hullspeed::cpu {

class Tab {
 public:
  explicit Tab(const plan::Setup& setup)
      : fee_(setup.fee), commission_(setup.commission), slippage_(setup.slippage) {}

  double side() const { return side_; }

  void enter(Bar, double side, double price, double) {
    side_ = side;
    entry_price_ = price;
  }

  void exit(Bar bar, double price) {
    // Most strategies have no slippage, and are spared operations that would change nothing.
    const double ratio =
        slippage_ == 0 ? price / entry_price_ : ratio_of(entry_price_, price, side_, slippage_);
    exit(bar, Exit{.ratio = ratio}, Reason::signal, false);
  }

  void exit(Bar, const Exit& exit, Reason, bool ambiguous) {
    net_ += side_ * (exit.ratio - 1) - (fee_ + commission_ * (1 + exit.ratio));
    ++trades_;
    ambiguous_ += ambiguous;
    side_ = 0;
  }

  /// A quicker way through a run of reversals, where a fee is the only cost. Returns how many of them it
  /// made.
  std::ptrdiff_t reverse_in_pairs(std::span<const std::uint32_t> bars, const double* fills) {
    if (commission_ != 0 || slippage_ != 0) return 0;
    const std::size_t count = bars.size() / 2 * 2;
    for (std::size_t i = 0; i < count; i += 2) {
      const double first = fills[bars[i]], second = fills[bars[i + 1]];
      net_ += side_ * (first / entry_price_ - 1) - fee_;
      net_ += side_ * (1 - second / first) - fee_;
      entry_price_ = second;
    }
    trades_ += static_cast<std::int32_t>(count);
    return static_cast<std::ptrdiff_t>(count);
  }

  Tally tally() const {
    return {
        .net = net_, .trades = static_cast<double>(trades_), .ambiguous = static_cast<double>(ambiguous_)};
  }

 private:
  double fee_, commission_, slippage_;
  double side_ = 0;
  double entry_price_ = 0;
  double net_ = 0;
  std::int32_t trades_ = 0;
  std::int32_t ambiguous_ = 0;
};

}  // namespace hullspeed::cpu
