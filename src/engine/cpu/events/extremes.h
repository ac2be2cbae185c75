// The lowest and highest close of any run of bars in the tile.
#pragma once

#include <bit>
#include <cstring>

#include "engine/cpu/tile.h"
#include "engine/lanes/instruction.h"

namespace hullspeed::cpu {

/// Level k holds, for the 2^k closes from each bar on, their lowest and their highest negated. So one minimum
/// of two pairs joins two runs.
class Extremes : public Buffer {
 public:
  explicit Extremes(const double* close) : Buffer(extremes), close_(close) {}

  void build(const Tile& tile) {
    double* level = as<double>();
    for (Bar bar = 0; bar < tile.count; ++bar) {
      level[2 * bar] = close_[tile.start + bar];
      level[2 * bar + 1] = -close_[tile.start + bar];
    }
    const std::size_t stride = extremes_stride(tile);
    for (Bar half = 1; half < longest_run && 2 * half <= tile.count; half *= 2, level += stride)
      tile.kernels.widen_extremes(level, 2 * half, 2 * (tile.count + 1 - 2 * half), level + stride);
    for (std::size_t bars = 1; tile.start == 0 && bars < covers_.size(); ++bars) {
      const std::size_t run = std::bit_floor(bars), first = std::countr_zero(run) * stride;
      covers_[bars] = {static_cast<std::uint32_t>(first),
                       static_cast<std::uint32_t>(first + 2 * (bars - run))};
    }
  }

  /// Of the closes from `begin` up to `end`. It means nothing if there are none.
  [[gnu::always_inline]] void look_up(Bar begin, Bar end, TileTrade& trade) const {
    const Pair found = end - begin < std::ssize(covers_) ? of_short_run(begin, end) : of_long_run(begin, end);
    trade.low = found[0];
    trade.negated_high = found[1];
  }

 private:
  using Pair = lanes::Pair;
  /// Where the two runs that cover some closes are, from the first close's place in level 0.
  struct Cover {
    std::uint32_t first, last;
  };
  static constexpr Bar longest_run = 1 << (extreme_levels - 1);

  static Pair least(Pair a, Pair b) { return a < b ? a : b; }
  [[gnu::always_inline]] Pair of_short_run(Bar begin, Bar end) const {
    const Cover cover = covers_[end - begin];
    const double* place = as<double>() + 2 * begin;
    Pair first, last;
    std::memcpy(&first, place + cover.first, sizeof first);
    std::memcpy(&last, place + cover.last, sizeof last);
    return least(first, last);
  }
  [[gnu::noinline]] Pair of_long_run(Bar begin, Bar end) const {
    constexpr Bar most = 2 * longest_run - 1;
    Pair found = of_short_run(end - most, end);
    for (; begin + most < end; begin += most) found = least(found, of_short_run(begin, begin + most));
    return found;
  }

  const double* close_;
  std::array<Cover, 2 * longest_run> covers_{};  // By the number of closes.
};

}  // namespace hullspeed::cpu
