#include "engine/reference/summed_windows.h"

#include "base/window.h"

namespace hullspeed::reference {
namespace {

using window::joined_spread, window::joined_weighted_sum, window::Spread, window::window_block;

// What each kind of window keeps of a run of bars. `join` also takes the numbers of bars in the two.

struct SumPart {
  static SumPart of(Value x) { return {x.value, x.size}; }
  static SumPart join(SumPart older, SumPart newer, double, double) {
    return {older.value + newer.value, older.size + newer.size};
  }
  double value, size;
};

struct WeightedPart {
  static WeightedPart of(Value x) { return {SumPart::of(x), SumPart::of(x)}; }
  static WeightedPart join(WeightedPart older, WeightedPart newer, double older_bars, double newer_bars) {
    return {SumPart::join(older.plain, newer.plain, older_bars, newer_bars),
            {joined_weighted_sum(older.weighted.value, newer.weighted.value, newer.plain.value, older_bars),
             joined_weighted_sum(older.weighted.size, newer.weighted.size, newer.plain.size, older_bars)}};
  }
  SumPart plain, weighted;
};

struct SpreadPart {
  static SpreadPart of(Value x) { return {{x.value, 0, 0}, x.size}; }
  static SpreadPart join(SpreadPart older, SpreadPart newer, double older_bars, double newer_bars) {
    return {joined_spread(older.spread, newer.spread, older_bars / (older_bars + newer_bars), newer_bars),
            older.size + newer.size};
  }
  Spread spread;
  double size;
};

/// The same as part_of(), written out for a short power of two.
template <class Part, std::size_t count>
[[gnu::always_inline]] inline Part short_part(const Value* bars) {
  if constexpr (count == 1) {
    return Part::of(*bars);
  } else {
    constexpr std::size_t half = count / 2;
    return Part::join(short_part<Part, half>(bars), short_part<Part, half>(bars + half), half, half);
  }
}

template <class Part>
Part part_of(std::span<const Value> bars) {
  switch (bars.size()) {
    case 1: return short_part<Part, 1>(bars.data());
    case 2: return short_part<Part, 2>(bars.data());
    case 4: return short_part<Part, 4>(bars.data());
    case 8: return short_part<Part, 8>(bars.data());
    case 16: return short_part<Part, 16>(bars.data());
    default: break;
  }
  const std::size_t rest = bars.size() % window_block;
  const std::size_t older =
      bars.size() > window_block && rest > 0 ? bars.size() - rest : std::bit_floor(bars.size() - 1);
  return Part::join(part_of<Part>(bars.first(older)), part_of<Part>(bars.subspan(older)),
                    static_cast<double>(older), static_cast<double>(bars.size() - older));
}

}  // namespace

Value window_sum(std::span<const Value> bars) {
  const auto whole = part_of<SumPart>(bars);
  return checked(whole.value, whole.size);
}

Value weighted_average(std::span<const Value> bars) {
  const auto n = static_cast<double>(bars.size());
  const double weights = n * (n + 1) / 2;
  const SumPart whole = part_of<WeightedPart>(bars).weighted;
  return checked(whole.value / weights, whole.size / weights);
}

Value deviation(std::span<const Value> bars) {
  const auto n = static_cast<double>(bars.size());
  const auto whole = part_of<SpreadPart>(bars);
  return checked(std::sqrt(whole.spread.squares / n), whole.size / n);
}

}  // namespace hullspeed::reference
