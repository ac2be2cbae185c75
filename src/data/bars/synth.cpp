// Makes a seeded random walk of bars. It uses only integer arithmetic and the four correctly rounded
// operations, because the standard distributions, exp and log differ between libraries.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "data/bars/portfolio.h"
#include "data/bars/storage.h"
#include "data/time/zone.h"
#include "hullspeed/error.h"
#include "hullspeed/portfolio.h"

namespace hullspeed {
namespace {

constexpr std::size_t most_synth_bars = 200'000'000;
constexpr std::uint64_t mean_trend_bars = 100;

/// Close to a standard normal: the sum of twelve uniform numbers, less their mean.
double nearly_normal(std::mt19937_64& random) {
  std::uint64_t sum = 0;
  for (int draw = 0; draw < 4; ++draw) {
    const std::uint64_t bits = random();
    sum += (bits & 0x1fffff) + (bits >> 21 & 0x1fffff) + (bits >> 42 & 0x1fffff);
  }
  return (static_cast<double>(sum) + 6) / 0x200000 - 6;
}

/// Close to exp(x), and a fall undoes an equal rise, so that long walks do not drift to zero.
double growth(double x) { return (2 + x) / (2 - x); }

/// The double that the decimal price would be read as: 4252 / 1000, which 4252 * 0.001 is not.
double on_tick(double price, double tick) {
  if (tick == 0) return price;
  double scale = 1;
  while (scale < 1e18 && std::round(tick * scale) / scale != tick) scale *= 10;
  const double ticks = std::max(1.0, std::round(price / tick));
  return scale < 1e18 ? ticks * std::round(tick * scale) / scale : ticks * tick;
}

void check_synth(const SynthOptions& options) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw Error(message);
  };
  require(options.count >= 1 && options.count <= most_synth_bars,
          "the count of bars must be from 1 to 200000000");
  require(options.start_price > 0 && std::isfinite(options.start_price), "the start price must be positive");
  require(options.volatility >= 0 && options.volatility <= 0.25, "the volatility must be from 0 to 0.25");
  require(options.edge >= 0 && options.edge <= 1, "the edge must be from 0 to 1, or 100%");
  require(options.tick >= 0 && options.tick <= options.start_price,
          "the tick must be from 0 to the start price");
  require(options.bar_length > 0, "the bar length must be positive");
  const double end = static_cast<double>(options.start_time) +
                     static_cast<double>(options.count) * static_cast<double>(options.bar_length);
  require(options.start_time >= data::earliest_time && end < static_cast<double>(data::latest_time),
          "the bars must lie in the years 1750 to 2199: ask for fewer or shorter ones");
}

/// `market` has a standard normal number for each bar, which then drives a quarter of its variance, or is
/// empty.
Bars random_walk(const SynthOptions& options, std::span<const double> market) {
  const std::size_t count = options.count;
  std::vector<double> open(count), high(count), low(count), close(count), volume(count);
  std::vector<Time> times(count);
  std::mt19937_64 random(options.seed);
  std::mt19937_64 turns(~options.seed);  // Apart, so that an edge is added to the very same noise.
  double price = options.start_price, drift = turns() % 2 == 0 ? options.edge : -options.edge;
  for (std::size_t bar = 0; bar < count; ++bar) {
    // A small part of each move falls between the bars, so that opens differ from closes and can jump a stop.
    const double gap = bar == 0 ? 0 : 0.14 * nearly_normal(random);
    const double own = nearly_normal(random);
    const double move = 0.99 * (market.empty() ? own : 0.866 * own + 0.5 * market[bar]);
    if (turns() % mean_trend_bars == 0) drift = -drift;
    const double first = price * growth(gap * options.volatility);
    price = first * growth(move * options.volatility) * growth(drift * options.volatility);
    const double top =
        std::max(first, price) * growth(0.4 * std::abs(nearly_normal(random)) * options.volatility);
    const double bottom =
        std::min(first, price) / growth(0.4 * std::abs(nearly_normal(random)) * options.volatility);
    if (!(top < 1e280 && bottom > 1e-280)) {
      throw Error(fmt::format("the price leaves the range of numbers at bar {}: lower the volatility", bar));
    }
    times[bar] = bar == 0 ? options.start_time : times[bar - 1] + options.bar_length;
    open[bar] = on_tick(first, options.tick);
    high[bar] = on_tick(top, options.tick);
    low[bar] = on_tick(bottom, options.tick);
    close[bar] = on_tick(price, options.tick);
    volume[bar] = std::round(500 * (1 + std::abs(move)) * growth(0.25 * nearly_normal(random)));
  }
  Bars bars;
  bars.count = count;
  bars.times = data::keep(bars.storage, std::move(times));
  const auto add = [&](const char* name, std::vector<double>& values) {
    bars.columns.push_back({name, data::keep(bars.storage, std::move(values))});
  };
  add("open", open);
  add("high", high);
  add("low", low);
  add("close", close);
  add("volume", volume);
  return bars;
}

}  // namespace

Bars synth(const SynthOptions& options) {
  check_synth(options);
  return random_walk(options, {});
}

SynthOptions stock_like_options() {
  return {.count = 3650,
          .start_price = 100,
          .volatility = 0.015,
          .bar_length = data::one_day,
          .start_time = parse_time("2015-01-01")};
}

std::vector<Bars> synth_symbols(std::size_t count, const SynthOptions& options) {
  check_synth(options);
  if (count < 1 || count > data::most_symbols || count * options.count > most_synth_bars) {
    throw Error(fmt::format("there may be from 1 to {} symbols, with {} bars in all", data::most_symbols,
                            most_synth_bars));
  }
  std::mt19937_64 random(options.seed);
  std::vector<double> market(options.count);
  for (double& move : market) move = nearly_normal(random);
  std::vector<Bars> symbols;
  for (SynthOptions own = options; symbols.size() < count;) {
    own.seed = random();
    symbols.push_back(random_walk(own, market));
    symbols.back().symbol = fmt::format("S{:0{}}", symbols.size(), count < 1000 ? 3 : 5);
  }
  return symbols;
}

}  // namespace hullspeed
