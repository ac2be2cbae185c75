#include "engine/cpu/bounded/reference_fallback.h"

#include "engine/reference/primitives.h"

namespace hullspeed::cpu {

const Footprint& ReferenceFallback::add(plan::NodeId id, Footprint footprint, const Leaf* leaf) {
  known_[id] = &entries_.emplace_back(Entry{std::move(footprint), leaf});
  return known_[id]->footprint;
}

Value ReferenceFallback::value(const Tile& tile, plan::NodeId id, Bar bar) {
  const plan::Node& node = plan_.nodes[id];
  const Entry& entry = *known_[id];
  if (node.op == plan::Op::constant) return node.constant;
  if (entry.leaf) return entry.leaf->at(bar);
  // One bar stands for a whole flat stretch, so a window of windows there costs their sum, not their product.
  if (plan::is_window(node.op)) bar = entry.footprint.repeats_around(bar).first;

  // Consecutive bars of a node take consecutive places, so that a window's values do not evict each other.
  if (memos_.empty()) memos_.resize(std::bit_ceil(4 * tile.bars));
  const auto number = static_cast<std::int32_t>(tile.start + bar);
  Memo& memo = memos_[((std::uint32_t(id) * 0x9E3779B1U >> 8) + std::uint32_t(number)) & (memos_.size() - 1)];
  if (memo.id != id || memo.bar != number) memo = {number, id, compute(tile, node, bar)};
  return memo.value;
}

Value ReferenceFallback::compute(const Tile& tile, const plan::Node& node, Bar bar) {
  if (node.op == plan::Op::lag) return value(tile, node.a, bar - node.n);
  if (!plan::is_window(node.op)) {
    const Value a = value(tile, node.a, bar);
    return plan::apply(node.op, a, node.b == plan::no_node ? Value{} : value(tile, node.b, bar));
  }
  if (tile.monitor) tile.monitor->check();
  const std::size_t base = stack_.size();
  const Bar oldest = bar + 1 - node.n;
  stack_.resize(base + node.n);
  if (const Leaf* leaf = known_[node.a]->leaf) {
    for (Bar i = 0; i < node.n; ++i) stack_[base + i] = leaf->at(oldest + i);
  } else {
    for (Bar i = 0; i < node.n;) {
      const Value x = value(tile, node.a, oldest + i);
      const Bar last = std::min(bar, known_[node.a]->footprint.repeats_around(oldest + i).last);
      for (; oldest + i <= last; ++i) stack_[base + i] = x;
    }
  }
  Value result;
  reference::NodeCalculator(node).run(node.look_back(), &stack_.back(), nullptr, nullptr, {&result, 1});
  stack_.resize(base);
  return result;
}

}  // namespace hullspeed::cpu
