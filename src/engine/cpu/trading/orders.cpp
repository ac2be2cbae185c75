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

// The two tables confirm each other, so neither needs clearing between tiles.
std::uint32_t Orders::slot_of(const Tile& tile, Bar bar) const {
  auto* slots = reinterpret_cast<std::uint32_t*>(plane(*this, tile, order_planes) - 8);
  std::uint32_t* bars = slots + tile.bars;
  if (slots[bar] == 0 || slots[bar] > slots_ || bars[slots[bar]] != bar) {
    slots[bar] = ++slots_;
    bars[slots_] = bar;
  }
  return slots[bar];
}

void Orders::compute(const Tile& tile) {
  slots_ = 0;
  const Word* permitted = tile.ones;
  for (const Condition& permit : permits_) {
    Word* both = releases(tile, 0);  // Free until the kernel, which reads each word before it writes it.
    const Truths truths = permit.in(tile);
    for (std::size_t i = 0; i < tile.words; ++i) both[i] = permitted[i] & truths.yes(i);
    permitted = both;
  }
  const auto side = [&](std::size_t i) {
    return SideOrders{truths_of(rules_[i].enter, tile),
                      truths_of(rules_[i].exit, tile),
                      holds(i) ? ~Word{0} : 0,
                      enters(tile, i),
                      leaves(tile, i),
                      releases(tile, i)};
  };
  tile.kernels.orders({side(0), side(1)}, permitted, tile.words);
}

bool Orders::is_memoryless() const {
  return std::ranges::all_of(rules_, [](const SideRules& side) {
    return !side.enter || (side.holds && side.enter.array->complete);
  });
}

bool Orders::only_enters() const {
  return std::ranges::all_of(
      rules_, [](const SideRules& side) { return side.enter && side.enter.array->complete && !side.exit; });
}

void Orders::compute_entries(const Tile& tile) const {
  const Truths up = truths_of(rules_[0].enter, tile), down = truths_of(rules_[1].enter, tile);
  tile.kernels.exclude(up.answers, up.flip, down.answers, down.flip, tile.words, enters(tile, 0),
                       enters(tile, 1));
}

void Positions::compute(const Tile& tile) {
  const bool in_market = was_held_[0] || was_held_[1];
  if (const Condition* rule = orders.mirrored_rule(); rule && in_market) {
    follow(tile, rule->array->answers(tile, rule->plane), rule->negated);
  } else if (in_market && orders.only_enters()) {
    reverse_on_entries(tile);
  } else {
    combine_orders(tile);
  }
  const Changes found = tile.kernels.changes(held_[0], held_[1], tile.words, count_, as<std::uint32_t>());
  count_ = found.count;
  only_reverses_ = found.always_either;
}

void Positions::follow(const Tile& tile, Word* longs, bool flipped) {
  held_ = {longs, nullptr};
  flipped_ = flipped;
  longs[-1] = was_held_[flipped] << 63;
  was_held_[flipped] = longs[tile.words - 1] >> 63;
  was_held_[!flipped] = 1 - was_held_[flipped];
}

void Positions::reverse_on_entries(const Tile& tile) {
  orders.compute_entries(tile);
  Word* longs = orders.leaves(tile, 0);
  tile.kernels.latch(orders.enters(tile, 0), orders.enters(tile, 1), was_held_[0], tile.words, longs);
  follow(tile, longs, false);
}

void Positions::combine_orders(const Tile& tile) {
  const bool memoryless = orders.is_memoryless();
  memoryless ? orders.compute_entries(tile) : orders.compute(tile);
  const std::size_t words = tile.words;
  for (std::size_t side = 0; side < 2; ++side) {
    const bool latched = !memoryless && orders.trades(side);
    Word* held = held_[side] = latched ? orders.leaves(tile, side) : orders.enters(tile, side);
    held[-1] = was_held_[side] << 63;
    if (latched) tile.kernels.latch(orders.enters(tile, side), held, was_held_[side], words, held);
    was_held_[side] = held[words - 1] >> 63;
  }
}

}  // namespace hullspeed::cpu
