// What a set of rules asks for on each bar, whatever the position. Combinations that differ only in stops,
// costs or size share this.
#pragma once

#include <array>
#include <vector>

#include "engine/cpu/arrays.h"
#include "engine/cpu/step_list.h"

namespace hullspeed::cpu {

/// Sides are indexed 0 for long and 1 for short.
inline double sign_of(std::size_t side) {
  static constexpr std::array<double, 2> signs{1, -1};
  return signs[side];
}

/// The rules of one side, in either form. One that is left out is false.
struct SideRules {
  Condition enter;     ///< `long` or `enter_long`.
  Condition exit;      ///< `not long` or `exit_long`.
  bool holds = false;  ///< Whether it has the `long` form.
};

/// The bars of a tile on which the rules ask to enter and to leave, as six planes of bits. The next six
/// planes are room for three NextSets.
class RuleOrders : public Buffer {
 public:
  /// An entry needs every one of `permits` to be true.
  RuleOrders(const std::array<SideRules, 2>& rules, std::vector<Condition> permits)
      : Buffer(orders),
        rules_(rules),
        permits_(std::move(permits)),
        mirrored_(holds(0) && holds(1) && rules[0].enter.opposite() == rules[1].enter) {}

  void declare_inputs(StepList& steps) const;
  void compute(const Tile& tile);
  /// Whether in this tile an entry is permitted on every bar. The four functions below take that for granted.
  bool always_permits(const Tile& tile) const;
  /// Whether in this tile each side is held exactly on the bars where it asks to enter.
  bool is_memoryless() const;
  /// The `long` rule, if `short` is its opposite and it is defined all through this tile. Otherwise null.
  const Condition* mirrored_rule() const {
    return mirrored_ && rules_[0].enter.array->complete ? &rules_[0].enter : nullptr;
  }
  /// Whether in this tile a position can end only by an entry on the other side.
  bool only_enters() const;
  /// Fills only the `enters` planes, when is_memoryless() or only_enters().
  void compute_entries(const Tile& tile) const;

  bool trades(std::size_t side) const { return static_cast<bool>(rules_[side].enter); }
  bool holds(std::size_t side) const { return rules_[side].holds; }
  /// Where the side is entered, unless it is held or waiting.
  Word* enters(const Tile& tile, std::size_t side) const { return plane(*this, tile, side); }
  /// Where a position on the side is closed or reversed.
  Word* leaves(const Tile& tile, std::size_t side) const { return plane(*this, tile, 2 + side); }
  /// Where the side's own rule says to be out.
  Word* releases(const Tile& tile, std::size_t side) const { return plane(*this, tile, 4 + side); }

  /// The first bar from `begin` on which either side enters, or `end`.
  Bar first_entry(const Tile& tile, Bar begin, Bar end) const {
    return first_set(begin, end, [longs = enters(tile, 0), shorts = enters(tile, 1)](Bar word) {
      return longs[word] | shorts[word];
    });
  }
  /// Makes the two functions below ready, after compute().
  void index(const Tile& tile);
  /// The first bar from `begin` on which either side enters, or the tile's count.
  Bar next_entering(Bar begin) const { return entering_.from(begin); }
  Bar next_leaving(std::size_t side, Bar begin) const { return leaving_[side].from(begin); }
  /// Numbers the bars of this tile from 1, in the order that they are asked about.
  std::uint32_t slot_of(const Tile& tile, Bar bar) const;

 private:
  NextSet entering_;
  std::array<NextSet, 2> leaving_;
  mutable std::uint32_t slots_ = 0;
  std::array<SideRules, 2> rules_;
  std::vector<Condition> permits_;
  bool mirrored_;
};

/// Without stops, the position is a function of the orders alone. This lists where it changes.
class Positions : public Buffer {
 public:
  Positions(const std::array<SideRules, 2>& rules, std::vector<Condition> permits)
      : Buffer(changes), orders(rules, std::move(permits)) {}

  void compute(const Tile& tile);

  std::span<const std::uint32_t> changed() const { return {as<std::uint32_t>(), count_}; }
  /// 1, -1 or 0, after the orders of a bar.
  int side_at(Bar bar) const {
    if (!held_[1]) return test(held_[0], bar) != flipped_ ? 1 : -1;
    return test(held_[0], bar) - test(held_[1], bar);
  }
  /// The first bar from `begin` on which a side asks to enter, or `end`.
  Bar first_entry(const Tile& tile, Bar begin, Bar end) const {
    return mirrors_ ? std::min(begin, end) : orders.first_entry(tile, begin, end);
  }
  /// 1 or -1 if the rules trade just that side, so that its entries and exits alternate. Otherwise 0.
  int only_side() const { return orders.trades(0) - orders.trades(1); }
  /// Whether every change in this tile is a reversal.
  bool only_reverses() const { return only_reverses_; }

  RuleOrders orders;

 private:
  void always_in_market(const Tile& tile, Word* held, bool is_short);
  void reverse_on_entries(const Tile& tile);
  void combine_orders(const Tile& tile, bool memoryless);

  std::array<Word, 2> was_held_{};  // At the end of the last tile.
  std::array<Word*, 2> held_{};     // Always in the market: one side's bars, and null.
  bool flipped_ = false;            // Whether that one side is the short one.
  std::size_t count_ = 0;
  bool only_reverses_ = false;
  bool mirrors_ = false;  // Whether every bar of this tile asks to enter, on one side or the other.
};

}  // namespace hullspeed::cpu
