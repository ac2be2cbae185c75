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
  /// Reason::signal stands for the rules and max_bars together, and has no distance.
  ExitFinder(const ExitContext& context, Reason cause, Exact distance)
      : Buffer(exits), context_(context), cause_(cause), distance_(distance) {}

  const Exact& distance() const { return distance_; }

  void begin_tile(Tile& tile) { serial_ = std::uint64_t{++tile.finder_serials} << 32; }

  /// The exits found in this tile. A local copy stays in registers.
  struct Found {
    const Exit* exits;
    std::uint64_t serial;

    /// Holds the trade's exit only if has() says so.
    const Exit& of(const EntrySignal& trade) const { return exits[trade.slot]; }
    bool has(const EntrySignal& trade) const { return of(trade).tag == tag_of(serial, trade); }
  };
  Found found() const { return {as<Exit>(), serial_}; }

  /// Looks no further than bar `last`, which must be the same whenever it is asked about this trade.
  const Exit& find(const Tile& tile, const EntrySignal& trade, const CarriedLevel& carried, Bar last) const;

  Value distance_of(const Tile& tile, const EntrySignal& trade, const CarriedLevel& carried) const {
    return trade.signal_bar() < 0 ? carried.distance : distance_.in(tile)[trade.signal_bar()];
  }
  /// 1 if the level lies above its anchor, -1 if below.
  double direction(std::size_t side) const {
    return cause_ == Reason::take_profit ? sign_of(side) : -sign_of(side);
  }

 private:
  static std::uint64_t tag_of(std::uint64_t serial, const EntrySignal& trade) {
    return serial | static_cast<std::uint32_t>(trade.code);
  }

  Exit by_rules(const Tile& tile, const EntrySignal& trade) const;
  Exit by_level(const Tile& tile, const EntrySignal& trade, const CarriedLevel& carried, Bar last) const;

  std::uint64_t serial_ = 0;
  ExitContext context_;
  Reason cause_;
  Exact distance_;
};

}  // namespace hullspeed::cpu
