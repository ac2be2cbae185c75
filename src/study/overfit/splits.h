// The probability of backtest overfitting, by the symmetric cross-validation of Bailey, Borwein, Lopez de
// Prado and Zhu: choose on every possible half of the blocks, and see where the choice ranks on the other
// half.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace hullspeed::study {

inline constexpr std::size_t block_count = 16;

/// Sums over the daily returns of one block, and over their squares.
struct BlockSums {
  double sum = 0;
  double squares = 0;
};
using Blocks = std::array<BlockSums, block_count>;

struct SplitShares {
  std::size_t splits = 0;
  double below_median = 0;  ///< The probability of backtest overfitting.
  double losing = 0;  ///< The share of splits whose choice has a negative mean return on the other half.
};

/// Ranks by Sharpe ratio, which is taken as 0 for a half spent flat. Needs two combinations or more.
SplitShares cross_validate(std::span<const Blocks> combinations);

}  // namespace hullspeed::study
