#include "engine/cpu/events/rule_orders.h"

namespace hullspeed::cpu {

void RuleOrders::declare_inputs(StepList& steps) const {
  for (const SideRules& side : rules_) {
    steps.use(side.enter.array);
    steps.use(side.exit.array);
  }
  for (const Condition& permit : permits_) steps.use(permit.array);
}

namespace {

/// A rule that is left out is never true.
Truths truths_of(const Condition& rule, const Tile& tile) {
  return rule ? rule.in(tile) : Truths{tile.ones, tile.ones, ~Word{0}};
}

}  // namespace

// One table maps bars to slots and the other slots to bars. An entry counts only if both agree, so neither
// needs clearing between tiles.
std::uint32_t RuleOrders::slot_of(const Tile& tile, Bar bar) const {
  auto* slots = reinterpret_cast<std::uint32_t*>(plane(*this, tile, order_planes) - 8);
  std::uint32_t* bars = slots + tile.bars;
  if (slots[bar] == 0 || slots[bar] > slots_ || bars[slots[bar]] != bar) {
    slots[bar] = ++slots_;
    bars[slots_] = bar;
  }
  return slots[bar];
}

void RuleOrders::compute(const Tile& tile) {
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

void RuleOrders::index(const Tile& tile) {
  entering_ = {
      plane(*this, tile, 6), tile.words, tile.count,
      [longs = enters(tile, 0), shorts = enters(tile, 1)](std::size_t i) { return longs[i] | shorts[i]; }};
  for (std::size_t side = 0; side < 2; ++side) {
    if (!trades(side)) continue;
    leaving_[side] = {plane(*this, tile, 8 + 2 * side), tile.words, tile.count,
                      [words = leaves(tile, side)](std::size_t i) { return words[i]; }};
  }
}

bool RuleOrders::always_permits(const Tile& tile) const {
  return std::ranges::all_of(permits_, [&](const Condition& permit) {
    const Truths truths = permit.in(tile);
    Word all = ~Word{0};
    for (std::size_t i = 0; i < tile.words; ++i) all &= truths.yes(i);
    return ~all == 0;
  });
}

bool RuleOrders::is_memoryless() const {
  return std::ranges::all_of(rules_, [](const SideRules& side) {
    return !side.enter || (side.holds && side.enter.array->complete);
  });
}

bool RuleOrders::only_enters() const {
  return std::ranges::all_of(
      rules_, [](const SideRules& side) { return side.enter && side.enter.array->complete && !side.exit; });
}

void RuleOrders::compute_entries(const Tile& tile) const {
  const Truths up = truths_of(rules_[0].enter, tile), down = truths_of(rules_[1].enter, tile);
  tile.kernels.exclude(up.answers, up.flip, down.answers, down.flip, tile.words, enters(tile, 0),
                       enters(tile, 1));
}

void Positions::compute(const Tile& tile) {
  const bool in_market = was_held_[0] || was_held_[1];
  const bool permits = orders.always_permits(tile);
  const Condition* rule = orders.mirrored_rule();
  mirrors_ = permits && rule != nullptr;
  if (mirrors_ && in_market) {
    tile.shortcuts->add(Shortcut::mirrored_rule);
    always_in_market(tile, rule->array->answers(tile, rule->plane), rule->negated);
  } else if (permits && in_market && orders.only_enters()) {
    tile.shortcuts->add(Shortcut::entries_only);
    reverse_on_entries(tile);
  } else {
    combine_orders(tile, permits && orders.is_memoryless());
  }
  const Changes found = tile.kernels.changes(held_[0], held_[1], tile.words, count_, as<std::uint32_t>());
  count_ = found.count;
  only_reverses_ = found.always_either;
}

/// One side is held on the bars in `held`, and the other on all the rest.
void Positions::always_in_market(const Tile& tile, Word* held, bool is_short) {
  held_ = {held, nullptr};
  flipped_ = is_short;
  held[-1] = was_held_[is_short] << 63;
  was_held_[is_short] = held[tile.words - 1] >> 63;
  was_held_[!is_short] = 1 - was_held_[is_short];
}

void Positions::reverse_on_entries(const Tile& tile) {
  orders.compute_entries(tile);
  Word* longs = orders.leaves(tile, 0);
  tile.kernels.latch(orders.enters(tile, 0), orders.enters(tile, 1), was_held_[0], tile.words, longs);
  always_in_market(tile, longs, false);
}

void Positions::combine_orders(const Tile& tile, bool memoryless) {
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
