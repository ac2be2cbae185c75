#include "engine/cpu/trading/orders.h"

namespace hullspeed::cpu {

void Orders::declare_inputs(Program& program) const {
  for (const SideRules& side : rules_) {
    program.use(side.enter.array);
    program.use(side.exit.array);
  }
  for (const Condition& permit : permits_) program.use(permit.array);
}

namespace {

/// A rule that is left out is never true.
Truths truths_of(const Condition& rule, const Tile& tile) {
  return rule ? rule.in(tile) : Truths{tile.ones, tile.ones, ~Word{0}};
}

}  // namespace

void Orders::compute(const Tile& tile) const {
  const std::size_t words = tile.words;
  for (std::size_t side = 0; side < 2; ++side) {
    const Truths enter = truths_of(rules_[side].enter, tile), exit = truths_of(rules_[side].exit, tile);
    Word* __restrict wants_in = enters(tile, side), * __restrict wants_out = releases(tile, side);
    for (std::size_t i = 0; i < words; ++i) {
      wants_out[i] = exit.yes(i);
      wants_in[i] = enter.yes(i) & ~wants_out[i];
    }
  }
  Word* __restrict longs = enters(tile, 0), * __restrict shorts = enters(tile, 1);
  Word* __restrict leave_long = leaves(tile, 0), * __restrict leave_short = leaves(tile, 1);
  const Word long_yields = holds(0) ? ~Word{0} : 0, short_yields = holds(1) ? ~Word{0} : 0;
  for (std::size_t i = 0; i < words; ++i) {
    const Word both = longs[i] & shorts[i];
    longs[i] &= ~both;
    shorts[i] &= ~both;
    leave_long[i] = both & long_yields;
    leave_short[i] = both & short_yields;
  }
  for (const Condition& permit : permits_) {
    const Truths permitted = permit.in(tile);
    for (std::size_t i = 0; i < words; ++i) {
      longs[i] &= permitted.yes(i);
      shorts[i] &= permitted.yes(i);
    }
  }
  const Word *long_out = releases(tile, 0), *short_out = releases(tile, 1);
  for (std::size_t i = 0; i < words; ++i) {
    leave_long[i] |= long_out[i] | shorts[i];
    leave_short[i] |= short_out[i] | longs[i];
  }
}

bool Orders::is_memoryless() const {
  return std::ranges::all_of(rules_, [](const SideRules& side) {
    return !side.enter || (side.holds && side.enter.array->complete);
  });
}

void Orders::compute_entries(const Tile& tile) const {
  const Truths up = truths_of(rules_[0].enter, tile), down = truths_of(rules_[1].enter, tile);
  tile.kernels.exclude(up.answers, up.flip, down.answers, down.flip, tile.words, enters(tile, 0),
                       enters(tile, 1));
}

void Positions::compute(const Tile& tile) {
  const bool memoryless = orders.is_memoryless();
  memoryless ? orders.compute_entries(tile) : orders.compute(tile);
  const std::size_t words = tile.words;
  for (std::size_t side = 0; side < 2; ++side) {
    const Word* enters = orders.enters(tile, side);
    Word* held = held_[side] = memoryless ? orders.enters(tile, side) : orders.leaves(tile, side);
    Latch latch = latches_[side];
    held[-1] = latch.on << 63;
    for (std::size_t i = 0; i < words && !memoryless; ++i) held[i] = latch.next(enters[i], held[i]);
    latches_[side].on = held[words - 1] >> 63;
  }
  const Changes found = tile.kernels.changes(held_[0], held_[1], words, count_, as<std::uint32_t>());
  count_ = found.count;
  only_reverses_ = found.always_either;
}

}  // namespace hullspeed::cpu
