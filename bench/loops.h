// The loops that a careful programmer would write by hand for each benchmark, in plain doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "hullspeed/bars.h"
#include "hullspeed/strategy.h"

namespace hullspeed::loops {

using Series = std::vector<double>;

/// Added up over all combinations, to check that both sides of a race did the same work.
struct Totals {
  double pnl_pct = 0;
  double trades = 0;
  double others = 0;  ///< return_pct + max_drawdown_pct + sharpe, where they are computed.
};

inline Series wma(std::span<const double> x, std::size_t n) {
  Series out(x.size(), NAN), weights(n);
  for (std::size_t i = 0; i < n; ++i) weights[i] = 2.0 * (i + 1.0) / (n * (n + 1.0));
  for (std::size_t t = n - 1; t < x.size(); ++t) {
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) sum += weights[i] * x[t + 1 - n + i];
    out[t] = sum;
  }
  return out;
}

/// Each length that the first two parameters name, once.
inline std::map<double, Series> averages(std::span<const double> x, const Combinations& grid) {
  std::map<double, Series> all;
  for (std::size_t i = 0; i < grid.count; ++i) {
    for (const double length : grid[i].first(2)) {
      if (all.contains(length)) continue;
      Series& out = all[length] = Series(x.size(), NAN);
      const auto n = static_cast<std::size_t>(length);
      double sum = 0;
      for (std::size_t t = 0; t < x.size(); ++t) {
        sum += x[t] - (t >= n ? x[t - n] : 0);
        if (t + 1 >= n) out[t] = sum / length;
      }
    }
  }
  return all;
}

/// Long while a > b, and short otherwise.
inline void reverse_on_crosses(std::span<const double> close, const Series& a, const Series& b,
                               Totals& totals) {
  std::size_t t = 0;
  while (std::isnan(a[t] + b[t])) ++t;
  bool is_long = a[t] > b[t];
  double entry = close[t], pnl = 0, trades = 0;
  for (; t < close.size(); ++t) {
    if ((a[t] > b[t]) == is_long) continue;
    pnl += (is_long ? 100 : -100) * (close[t] / entry - 1) - 0.09;
    trades += 1;
    entry = close[t];
    is_long = !is_long;
  }
  totals.pnl_pct += pnl;
  totals.trades += trades;
}

/// Rung M2 of the ladder: direct window sums.
inline Totals hull_cross(const Bars& bars, const Combinations& grid) {
  const auto close = bars.values("close");
  const auto whole = [](double x) { return static_cast<std::size_t>(std::nearbyint(x)); };
  Totals totals;
  for (const double n : grid.values) {
    Series full = wma(close, whole(n)), sixth = wma(close, whole(n / 6));
    const Series half = wma(close, whole(n / 2)), quarter = wma(close, whole(n / 4));
    for (std::size_t t = 0; t < close.size(); ++t) {
      full[t] = 2 * half[t] - full[t];
      sixth[t] = 3 * sixth[t] - quarter[t] - half[t];
    }
    reverse_on_crosses(close, wma(sixth, whole(n / 2)), wma(full, whole(std::sqrt(n))), totals);
  }
  return totals;
}

inline Totals sma_wide(const Bars& bars, const Combinations& grid) {
  const auto close = bars.values("close");
  const auto sma = averages(close, grid);
  Totals totals;
  for (std::size_t i = 0; i < grid.count; ++i)
    reverse_on_crosses(close, sma.at(grid[i][0]), sma.at(grid[i][1]), totals);
  return totals;
}

/// With return, drawdown and Sharpe, on minute bars that start at midnight.
inline Totals sma_wide_metrics(const Bars& bars, const Combinations& grid) {
  const auto close = bars.values("close");
  const auto sma = averages(close, grid);
  Totals totals;
  for (std::size_t i = 0; i < grid.count; ++i) {
    const Series &fast = sma.at(grid[i][0]), &slow = sma.at(grid[i][1]);
    const auto first = static_cast<std::size_t>(grid[i][1]) - 1;
    bool is_long = fast[first] > slow[first];
    double cash = 1, entry = close[first], units = (is_long ? 1 : -1) / entry, equity = 1;
    double peak = 1, trough = 1, yesterday = 1, sum = 0, squares = 0, days = 0;
    for (std::size_t t = first; t < close.size(); ++days) {
      for (const std::size_t midnight = std::min(close.size(), (t / 1440 + 1) * 1440); t < midnight; ++t) {
        if ((fast[t] > slow[t]) != is_long) {
          const double net = (is_long ? 1 : -1) * (close[t] / entry - 1) - 0.0009;
          totals.pnl_pct += 100 * net;
          totals.trades += 1;
          cash += cash * net;
          entry = close[t];
          is_long = !is_long;
          units = (is_long ? cash : -cash) / entry;
        }
        equity = cash + units * (close[t] - entry);
        peak = std::max(peak, equity);
        if (equity < trough * peak) trough = equity / peak;
      }
      const double change = equity / yesterday - 1;
      sum += change;
      squares += change * change;
      yesterday = equity;
    }
    const double sharpe =
        sum / days / std::sqrt((squares - sum * sum / days) / (days - 1)) * std::sqrt(365.25);
    totals.others += 100 * (equity - 1) + 100 * (1 - trough) + sharpe;
  }
  return totals;
}

/// 1 on a cross above, -1 on a cross below.
inline std::vector<signed char> crosses(const Series& a, const Series& b) {
  std::vector<signed char> out(a.size());
  for (std::size_t t = 1; t < a.size(); ++t) {
    out[t] = (a[t] > b[t] && a[t - 1] < b[t - 1]) - (a[t] < b[t] && a[t - 1] > b[t - 1]);
  }
  return out;
}

inline Totals stops_grid(const Bars& bars, const Combinations& grid) {
  const auto open = bars.values("open"), high = bars.values("high"), low = bars.values("low");
  const auto sma = averages(bars.values("close"), grid);
  std::map<std::pair<double, double>, std::vector<signed char>> signals;
  Totals totals;
  for (std::size_t i = 0; i < grid.count; ++i) {
    auto& signal = signals[{grid[i][0], grid[i][1]}];
    if (signal.empty()) signal = crosses(sma.at(grid[i][0]), sma.at(grid[i][1]));
    const double stop = grid[i][2], target = grid[i][3];
    double side = 0, entry = 0, floor = 0, ceiling = INFINITY, pnl = 0, trades = 0;
    const auto leave = [&](double price) {
      pnl += side * (price / entry - 1) - 0.001 * (1 + price / entry);
      trades += 1;
      side = floor = 0;
      ceiling = INFINITY;
    };
    for (std::size_t t = 1; t < bars.count; ++t) {
      if (signal[t - 1] != 0) {
        if (side != 0) leave(open[t]);
        side = signal[t - 1];
        entry = open[t];
        floor = entry * (1 - (side > 0 ? stop : target));
        ceiling = entry * (1 + (side > 0 ? target : stop));
      }
      if (low[t] > floor && high[t] < ceiling) continue;
      const bool gapped = open[t] <= floor || open[t] >= ceiling;
      leave(gapped ? open[t] : (side > 0 ? low[t] <= floor : high[t] < ceiling) ? floor : ceiling);
    }
    totals.pnl_pct += 100 * pnl;
    totals.trades += trades;
  }
  return totals;
}

}  // namespace hullspeed::loops
