#pragma once

#include "engine/cpu/events/exits.h"
#include "trading/tally.h"

namespace hullspeed::cpu {

/// Takes the fills of a trade loop, and keeps only the sum and the count of their returns. It serves where no
/// metric needs more than Needs::net.
class ReturnSum {
 public:
  explicit ReturnSum(const plan::Setup& setup)
      : fee_(setup.fee), commission_(setup.commission), slippage_(setup.slippage) {}

  double side() const { return side_; }

  void enter(Bar, double side, double price, double) {
    side_ = side;
    entry_price_ = price;
  }

  void exit(Bar, double price) {
    // Most strategies have no slippage, and are spared operations that would change nothing.
    add(slippage_ == 0 ? price / entry_price_ : ratio_of(entry_price_, price, side_, slippage_));
  }

  void exit(Bar, const Exit& exit, Reason, bool ambiguous) {
    add(exit.ratio);
    ambiguous_ += ambiguous;
  }

  /// A quicker way through a run of reversals, where a fee is the only cost. Returns how many of them it
  /// made.
  std::ptrdiff_t reverse_in_bulk(std::span<const std::uint32_t> bars, const double* fills, Bar,
                                 const Operand&) {
    if (commission_ != 0 || slippage_ != 0) return 0;
    const std::size_t count = bars.size() / 2 * 2;
    for (std::size_t i = 0; i < count; i += 2) {
      const double first = fills[bars[i]], second = fills[bars[i + 1]];
      net_ += trading::gross_return(side_, first / entry_price_) - fee_;
      net_ += trading::gross_return(-side_, second / first) - fee_;
      entry_price_ = second;
    }
    trades_ += static_cast<std::int32_t>(count);
    return static_cast<std::ptrdiff_t>(count);
  }

  Tally tally() const {
    Tally result{.trades = static_cast<double>(trades_), .ambiguous = static_cast<double>(ambiguous_)};
    result.trade_sums[trading::sum_of_net] = net_;
    return result;
  }

 private:
  void add(double ratio) {
    net_ += trading::net_return(side_, ratio, fee_, commission_);
    ++trades_;
    side_ = 0;
  }

  double fee_, commission_, slippage_;
  double side_ = 0;
  double entry_price_ = 0;
  double net_ = 0;
  std::int32_t trades_ = 0;
  std::int32_t ambiguous_ = 0;
};

}  // namespace hullspeed::cpu
