// The engine takes the bars a tile at a time, so that series which combinations share stay in cache.
//
// A tile is cut into as many stripes as a vector has lanes. A striped array holds bar r of every stripe in
// row r, and a few rows before row 0 for the look-back. With 4 lanes and stripes of 512 bars:
//
//   row -1:  -1  511  1023  1535
//   row  0:   0  512  1024  1536
//   row  1:   1  513  1025  1537
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "engine/cpu/shortcuts.h"
#include "engine/cpu/simd/kernels.h"
#include "hullspeed/engine.h"

namespace hullspeed::cpu {

inline constexpr std::size_t cache_line = 64;

/// A bar's number, or its distance from the start of a tile.
using Bar = std::ptrdiff_t;

/// The shape of all the tiles of a run, and where the present one lies.
struct Tile {
  Kernels kernels;
  std::size_t stripe = 0;  ///< Rows, a multiple of 64.
  std::size_t bars = 0;    ///< Every step computes this many. The last tile repeats the last bar to fill up.
  std::size_t words = 0;
  std::size_t history = 0;  ///< Room before an array in bar order.
  std::size_t pad = 0;      ///< Room before a striped array, in rows.

  Bar start = 0;
  Bar count = 0;               ///< How many of its bars are real.
  bool has_gaps = false;       ///< Some leaf measured so far is undefined somewhere in it.
  const Word* ones = nullptr;  ///< A set bit for each bar.
  Monitor* monitor = nullptr;
  ShortcutCounts* shortcuts = nullptr;

  bool meets(Range range) const {
    return static_cast<Bar>(range.begin) < start + count && start < static_cast<Bar>(range.end);
  }
  bool ends(Range range) const { return static_cast<Bar>(range.end) <= start + count; }

  std::uint32_t finder_serials = 0;  ///< Each ExitFinder takes the next one in each tile.
  std::uint64_t compared_bars = 0;
  std::uint64_t doubtful_bars = 0;
};

/// The part of a range that lies in a tile, counted from the tile's start.
struct RangeInTile {
  /// `delay` is the number of bars from a signal to its fill.
  RangeInTile(const Tile& tile, Range range, Bar delay = 0)
      : begin(std::max<Bar>(0, static_cast<Bar>(range.begin) - tile.start)),
        end(std::min<Bar>(tile.count, static_cast<Bar>(range.end) - tile.start)),
        signals_end(std::min<Bar>(tile.count, static_cast<Bar>(range.end) - tile.start - delay)) {}

  Bar begin, end;
  Bar signals_end;  ///< A signal from here on has no bar in the range to fill on.
};

/// Memory that is valid from the first step that uses it to the last, within one tile.
struct Buffer {
  enum Kind : std::uint8_t {
    exact,
    striped,
    quantized,
    bits,
    orders,
    changes,
    exits,
    extremes,
    trade_rows,
    kinds
  };

  explicit Buffer(Kind of_kind) : kind(of_kind) {}
  template <class T>
  T* as() const {
    return static_cast<T*>(memory);
  }

  void* memory = nullptr;
  std::int32_t last_step = -1;
  Kind kind;
};

/// Arrays of Words that share a buffer. Each has one spare word before it.
inline Word* plane(const Buffer& buffer, const Tile& tile, std::size_t index) {
  return buffer.as<Word>() + index * (tile.words + 8) + 8;
}

/// Sizes that the buffers of events/ have to agree on.
inline constexpr std::size_t bit_planes = 3, order_planes = 12, exit_bytes = 48, extreme_levels = 9;
/// The doubles in a level of Extremes, with room for a trade that opens after the last close.
inline std::size_t extremes_stride(const Tile& tile) { return 2 * tile.bars + max_lanes; }

}  // namespace hullspeed::cpu
