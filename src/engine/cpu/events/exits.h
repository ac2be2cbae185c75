// Where a trade would end by one cause alone. A trade ends by the earliest of its causes, so a grid of 50
// stops and 50 targets searches the bars 100 times for each entry, not 2,500.
#pragma once

#include <cstdint>

#include "engine/cpu/events/rule_orders.h"
#include "trading/formulas.h"
#include "trading/market.h"

namespace hullspeed::cpu {

inline constexpr std::uint32_t no_side = 2;

/// The signal that opens a trade: its bar and its side, packed into one number. If the rest of a tile has no
/// entry, the bar is the tile's count, and the side is the one that must wait for its rule to be false, if
/// any.
struct EntrySignal {
  EntrySignal() = default;
  EntrySignal(Bar signal_bar, std::size_t side, std::uint32_t in_slot)
      : code(static_cast<std::int32_t>(4 * signal_bar + side)), slot(in_slot) {}

  /// Counted from the start of the tile, so negative for a trade carried into it.
  Bar signal_bar() const { return code >> 2; }
  std::size_t side() const { return code & 3; }

  std::int32_t code = no_side;
  std::uint32_t slot = 0;  ///< Where its exits are kept. Trades carried into the tile share slot 0.
};

/// The first entry from `bar` on, where the side `waiting` must first be released.
EntrySignal next_entry(const Tile& tile, const RuleOrders& orders, Bar bar, std::size_t waiting);

/// Where and how one cause would end one trade.
struct Exit {
  /// The order of events within a bar.
  enum Phase : std::uint8_t { at_open, within, by_signal, by_time };

  Bar bar() const { return when / 4; }
  Phase phase() const { return static_cast<Phase>(when % 4); }

  std::uint64_t tag;   ///< Which finder, tile and trade this is for.
  std::uint32_t when;  ///< 4 * bar + phase. The bar is the tile's count if the trade outlasts it.
  EntrySignal next;    ///< The entry that follows.
  double price;        ///< Of the fill, before slippage.
  double ratio;        ///< Of the exit price to the entry price, after slippage.
  double anchor;       ///< The price that the level is measured from, as it stands on that bar.
};
static_assert(sizeof(Exit) == exit_bytes);

/// The exit's fill over the entry's, from the prices before slippage.
inline double ratio_of(double entry_price, double exit_price, double side, double slippage) {
  return trading::exit_fill(exit_price, side, slippage) / trading::entry_fill(entry_price, side, slippage);
}

/// All that an exit depends on, apart from its own distance. Combinations with equal contexts share exits.
struct ExitContext {
  RuleOrders* orders;
  std::span<const double> fills;
  const Candles* candles;  ///< Null without stops.
  Bar delay;               ///< From a signal to its fill.
  Bar max_bars;
  double slippage;
};

/// What a stop remembers of a trade from one tile to the next.
struct CarriedLevel {
  Value distance;
  double anchor = 0;
};

/// Finds the exits by one cause, and keeps those of the present tile.
class ExitFinder : public Buffer {
 public:
  /// Reason::signal stands for the rules and max_bars together. It has no distance, and is the `rules` of the
  /// other causes of its context.
  ExitFinder(const ExitContext& context, Reason cause, Exact distance, ExitFinder* rules)
      : Buffer(exits), context_(context), cause_(cause), distance_(distance), rules_(rules) {
    for (std::size_t side = 0; side < 2 && rules; ++side) {
      directions_[side] = cause == Reason::take_profit ? sign_of(side) : -sign_of(side);
      near_[side] = (directions_[side] > 0 ? context.candles->high : context.candles->low).data();
    }
  }

  void declare_inputs(StepList& steps) const {
    steps.use(context_.orders);
    steps.use(distance_.array);
    steps.use(rules_);
  }
  /// Finds the exits of the trades that the rules would make without stops. Stops leave most of those in
  /// place.
  void begin_tile(Tile& tile);

  /// The exits found in this tile. A local copy stays in registers.
  struct Found {
    const Exit* exits;
    std::uint64_t serial;

    /// Holds the trade's exit only if has() says so.
    const Exit& of(EntrySignal trade) const { return exits[trade.slot]; }
    bool has(EntrySignal trade) const { return of(trade).tag == tag_of(serial, trade); }
  };
  Found found() const { return {as<Exit>(), serial_}; }

  /// A level is looked for up to the rules' exit, which must have been found.
  const Exit& find(const Tile& tile, EntrySignal trade, const CarriedLevel& carried) const;

  Value distance_of(EntrySignal trade, const CarriedLevel& carried) const {
    return trade.signal_bar() < 0 ? carried.distance : distances_[trade.signal_bar()];
  }

 private:
  static std::uint64_t tag_of(std::uint64_t serial, EntrySignal trade) {
    return serial | static_cast<std::uint32_t>(trade.code);
  }

  /// 1 if the level lies above its anchor, -1 if below.
  double direction(std::size_t side) const { return directions_[side]; }
  /// The highs or the lows: those that reach the side's level first.
  const double* near_prices(std::size_t side) const { return near_[side]; }
  /// Its fields are written where they stay, since copying an Exit that has just been written stalls.
  Exit& exit_of(EntrySignal trade) const { return as<Exit>()[trade.slot]; }
  double entry_price(const Tile& tile, EntrySignal trade) const {
    return context_.fills[tile.start + trade.signal_bar() + context_.delay];
  }

  void by_rules(const Tile& tile, EntrySignal trade) const;
  Bar search_end(const Tile& tile, EntrySignal trade) const;
  /// The first bar from `from` on that may reach the level. It moves a trailing stop's anchor on to that bar.
  Bar next_candidate(const Tile& tile, EntrySignal trade, Value distance, Bar from) const;
  /// Leaves the first candidate in the exit.
  void begin_search(const Tile& tile, EntrySignal trade, const CarriedLevel& carried) const;
  void end_search(const Tile& tile, EntrySignal trade, const CarriedLevel& carried) const;
  void finish(const Tile& tile, EntrySignal trade) const;

  std::uint64_t serial_ = 0;
  ExitContext context_;
  Reason cause_;
  Exact distance_;
  Operand distances_{};  // In this tile.
  ExitFinder* rules_;
  std::array<double, 2> directions_{};
  std::array<const double*, 2> near_{};
  std::vector<EntrySignal> unstopped_, with_candidates_;  // Only `rules` has these, for the other causes.
};

}  // namespace hullspeed::cpu
