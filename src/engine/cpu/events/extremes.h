// The lowest and highest close of any run of bars in the tile.
#pragma once

#include <algorithm>
#include <bit>

#include "engine/cpu/tile.h"

namespace hullspeed::cpu {

/// Level k says where in each run of 2^k bars its extremes lie. Prices in place of these bytes would crowd
/// everything else out of the cache.
class Extremes : public Buffer {
 public:
  explicit Extremes(const double* close) : Buffer(extremes), close_(close) {}

  void build(const Tile& tile) const {
    const double* close = close_ + tile.start;
    Places* level = as<Places>();
    std::fill_n(level, tile.count, Places{});
    for (int half = 1; half < longest_run; half *= 2, level += tile.bars) {
      Places* above = level + tile.bars;
      for (Bar bar = 0, last = tile.count - Bar{2} * half; bar <= last; ++bar) {
        const int low = level[bar].low, later_low = half + level[bar + half].low;
        const int high = level[bar].high, later_high = half + level[bar + half].high;
        above[bar] = {pick(close[bar + later_low] < close[bar + low], later_low, low),
                      pick(close[bar + later_high] > close[bar + high], later_high, high)};
      }
    }
  }

  /// Fills in `low` and `high` for one account's trades.
  void look_up(const Tile& tile, std::span<TradeRow> rows, std::size_t lane) const {
    const double* close = close_ + tile.start;
    std::array<const Places*, extreme_levels> levels;
    for (std::size_t k = 0; k < extreme_levels; ++k) levels[k] = as<Places>() + k * tile.bars;
    for (TradeRow& row : rows) {
      Bar bar = row.begin[lane];
      const Bar end = row.end[lane];
      if (bar == end) continue;
      const int k = level_for[std::min<Bar>(end - bar, longest_run)];
      const Places* level = levels[k];
      const Bar run = Bar{1} << k, last = end - run;
      double low = close[last + level[last].low], high = close[last + level[last].high];
      do {
        low = std::min(low, close[bar + level[bar].low]);
        high = std::max(high, close[bar + level[bar].high]);
      } while ((bar += run) < last);
      row.low[lane] = low;
      row.high[lane] = high;
    }
  }

 private:
  struct Places {
    std::uint8_t low, high;
  };
  static_assert(sizeof(Places) == extreme_bytes);
  static constexpr int longest_run = 1 << (extreme_levels - 1);

  static constexpr auto level_for = [] {
    std::array<std::uint8_t, longest_run + 1> levels{};
    for (unsigned bars = 1; bars <= longest_run; ++bars) levels[bars] = std::bit_width(bars) - 1;
    return levels;
  }();

  /// Without a branch, since prices follow no pattern.
  static std::uint8_t pick(bool first, int a, int b) {
    return static_cast<std::uint8_t>(b ^ ((a ^ b) & -static_cast<int>(first)));
  }

  const double* close_;
};

}  // namespace hullspeed::cpu
