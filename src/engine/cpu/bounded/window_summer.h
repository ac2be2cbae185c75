#pragma once

#include <vector>

#include "engine/cpu/tile.h"

namespace hullspeed::cpu {

inline std::size_t in_whole_words(std::size_t bars) { return (bars + 63) / 64 * 64; }

inline void copy_bars(Operand source, std::size_t bars, Output out) {
  std::copy_n(source.value, bars, out.value);
  std::copy_n(source.size, bars, out.size);
}

/// Values and sizes of some consecutive bars, with room for a kernel to run past the last.
class Numbers {
 public:
  /// Makes room for this many, which it leaves as they were.
  Output resized(std::size_t bars) {
    const std::size_t length = bars + 64;
    if (memory_.size() < 2 * length) memory_.resize(2 * length);
    return {memory_.data(), memory_.data() + memory_.size() / 2};
  }

 private:
  std::vector<double> memory_;
};

/// Computes a `sum` or `wma` as ExactCompiler would, but without keeping anything from earlier tiles.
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
