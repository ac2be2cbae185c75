#pragma once

#include <vector>

#include "engine/cpu/tile.h"

namespace hullspeed::cpu {

inline std::size_t in_whole_words(std::size_t bars) { return round_up(bars, 64); }

/// Values and sizes of some consecutive bars, with room for a kernel to run past the last.
class Numbers {
 public:
  /// Makes room for this many.
  Output resized(std::size_t bars) {
    // An odd number of lines keeps values and sizes out of each other's cache sets.
    const std::size_t lines = (in_whole_words(bars) + 64) / max_lanes + 1;
    if (memory_.size() < 2 * lines) memory_.resize(2 * lines);
    auto* values = reinterpret_cast<double*>(memory_.data());
    return {values, values + memory_.size() / 2 * max_lanes};
  }

 private:
  struct alignas(cache_line) Line {
    std::array<double, max_lanes> numbers;
  };
  std::vector<Line> memory_;
};

/// Computes one `sum`, `wma` or `stdev` in memory of its own, without keeping anything from earlier tiles.
class WindowSummer {
 public:
  /// `oldest` is the first of the n - 1 + bars values that it reads. It may write 63 bars past the last.
  void run(const Kernels& kernels, SummedWindow kind, Operand oldest, std::size_t n, Output out,
           std::size_t bars);

 private:
  struct Memory {
    Numbers sums, more;
  };
  Memory level_;
  std::array<Memory, 2> totals_;
};

}  // namespace hullspeed::cpu
