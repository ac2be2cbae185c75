// The lowest and highest close of any run of bars in the tile.
#pragma once

#include "engine/cpu/tile.h"

namespace hullspeed::cpu {

/// Level k holds, for the 2^k closes from each bar on, their lowest and their highest negated. So one minimum
/// of two pairs joins two runs.
class Extremes : public Buffer {
 public:
  explicit Extremes(const double* close) : Buffer(extremes), close_(close) {}

  void build(const Tile& tile) const {
    double* level = as<double>();
    for (Bar bar = 0; bar < tile.count; ++bar) {
      level[2 * bar] = close_[tile.start + bar];
      level[2 * bar + 1] = -close_[tile.start + bar];
    }
    const std::size_t stride = extremes_stride(tile);
    for (Bar half = 1; half < 1 << (extreme_levels - 1) && 2 * half <= tile.count; half *= 2, level += stride)
      tile.kernels.widen_extremes(level, 2 * half, 2 * (tile.count + 1 - 2 * half), level + stride);
  }

  void look_up(const Tile& tile, std::span<TileTrade> trades) const {
    tile.kernels.look_up_extremes(as<double>(), extremes_stride(tile), trades);
  }

 private:
  const double* close_;
};

}  // namespace hullspeed::cpu
