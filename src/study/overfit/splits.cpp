#include "study/overfit/splits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace hullspeed::study {
namespace {

constexpr unsigned side_blocks = block_count / 2;
constexpr unsigned side_subsets = 1U << side_blocks;

/// Every combination's sums over every subset of eight blocks. Any half is then one subset of the early
/// blocks plus one of the late: a single addition in place of seven.
class SubsetSums {
 public:
  SubsetSums(std::span<const Blocks> combinations, std::size_t first_block)
      : count_(combinations.size()), sums_(side_subsets * count_) {
    for (unsigned subset = 1; subset < side_subsets; ++subset) {
      const BlockSums* others = (*this)[subset & (subset - 1)];
      for (std::size_t i = 0; i < count_; ++i) {
        const BlockSums& block = combinations[i][first_block + std::countr_zero(subset)];
        sums_[subset * count_ + i] = {others[i].sum + block.sum, others[i].squares + block.squares};
      }
    }
  }
  const BlockSums* operator[](unsigned subset) const { return &sums_[subset * count_]; }

 private:
  std::size_t count_;
  std::vector<BlockSums> sums_;
};

/// Over the same n days, the Sharpe ratio is a rising function of sum / sqrt(squares), and so of its signed
/// square, which needs no root.
void order_by_sharpe(const BlockSums* early, const BlockSums* late, std::span<double> keys) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const double sum = early[i].sum + late[i].sum;
    const double squares = early[i].squares + late[i].squares;
    keys[i] = squares > 0 ? sum * std::abs(sum) / squares : 0;
  }
}

void count_split(std::span<const double> training, std::span<const double> test, SplitShares& counts) {
  const double chosen = test[std::ranges::max_element(training) - training.begin()];
  std::ptrdiff_t lead = 0;
  for (const double other : test) lead += (chosen > other) - (chosen < other);
  // A choice exactly at the median counts half, so that noise gives one half for any number of combinations.
  counts.below_median += lead < 0 ? 1 : lead == 0 ? 0.5 : 0;
  counts.losing += chosen < 0;
  ++counts.splits;
}

}  // namespace

SplitShares cross_validate(std::span<const Blocks> combinations) {
  const SubsetSums early(combinations, 0);
  const SubsetSums late(combinations, side_blocks);
  std::vector<double> half(combinations.size());
  std::vector<double> rest(combinations.size());
  SplitShares shares;
  // The halves that lack the last block. Each serves once for training and once for testing.
  for (unsigned blocks = 0; blocks < 1U << (block_count - 1); ++blocks) {
    if (std::popcount(blocks) != side_blocks) continue;
    const unsigned others = ~blocks % (1U << block_count);
    order_by_sharpe(early[blocks % side_subsets], late[blocks / side_subsets], half);
    order_by_sharpe(early[others % side_subsets], late[others / side_subsets], rest);
    count_split(half, rest, shares);
    count_split(rest, half, shares);
  }
  shares.below_median /= static_cast<double>(shares.splits);
  shares.losing /= static_cast<double>(shares.splits);
  return shares;
}

}  // namespace hullspeed::study
