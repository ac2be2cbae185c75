#include "engine/cpu/bounded/reference_fallback.h"

#include "engine/cpu/exact/kernel_forms.h"
#include "engine/reference/primitives.h"

namespace hullspeed::cpu {
namespace {

/// A vector pass over four bars takes about as long as one read.
constexpr double reads_for_each_bar_of_a_pass = 0.25;
/// Settling a bar alone costs this many reads besides those of its series.
constexpr double reads_for_a_single_bar = 50;
constexpr std::size_t most_bars_kept = 1 << 20;

}  // namespace

const Footprint& ReferenceFallback::add(plan::NodeId id, Footprint footprint, const Leaf* leaf) {
  const plan::Node& node = plan_.nodes[id];
  Entry& entry = entries_.emplace_back(Entry{std::move(footprint), leaf, Broadcast(node.constant)});
  known_[id] = &entry;
  if (leaf || node.op == plan::Op::constant) return entry.footprint;
  const Entry &a = *known_[node.a], *b = node.b == plan::no_node ? nullptr : known_[node.b];
  const bool is_window = plan::is_window(node.op);
  entry.reads = is_window ? node.n * a.reads : a.reads + (b ? b->reads : 0);
  entry.passes = a.passes + (b ? b->passes : 0) + (is_window ? 2 * std::log2(2.0 * node.n) : 1);
  // A whole tile computes an operand once for each of its users, which a deep chain of reuses multiplies.
  if (entry.passes > 2000) entry.passes = infinity;
  return entry.footprint;
}

ReferenceFallback::Entry& ReferenceFallback::entry_in(const Tile& tile, plan::NodeId id) {
  Entry& entry = *known_[id];
  if (std::exchange(entry.tile_start, tile.start) != tile.start || (entry.kept && entry.kept->id != id)) {
    entry.reads_so_far = 0;
    entry.kept = nullptr;
  }
  return entry;
}

double ReferenceFallback::cost_of_whole_tile(const Tile& tile, plan::NodeId id) {
  const Entry& entry = entry_in(tile, id);
  if (entry.kept) return 0;
  Bar back = 0;
  for (const Reach& reach : entry.footprint.reaches()) back = std::max(back, reach.far - reach.near);
  return entry.passes * reads_for_each_bar_of_a_pass * static_cast<double>(tile.bars + back);
}

bool ReferenceFallback::pays_for_whole_tiles(const Tile& tile, plan::NodeId a, plan::NodeId b,
                                             std::size_t bars) {
  double each_bar = reads_for_a_single_bar;
  double whole = 2 * reads_for_each_bar_of_a_pass * static_cast<double>(tile.bars);
  for (const plan::NodeId id : {a, b}) {
    const double cost = cost_of_whole_tile(tile, id);
    whole += cost;
    each_bar += cost > 0 ? known_[id]->reads : 0;
  }
  return static_cast<double>(bars) * each_bar > whole;
}

// Making room for `b` may drop `a`, but making room for `a` again then leaves `b` alone.
std::pair<Operand, Operand> ReferenceFallback::whole_tiles(const Tile& tile, plan::NodeId a, plan::NodeId b) {
  whole_tile(tile, a);
  const Operand second = whole_tile(tile, b);
  return {whole_tile(tile, a), second};
}

Operand ReferenceFallback::whole_tile(const Tile& tile, plan::NodeId id) {
  Entry& entry = entry_in(tile, id);
  if (entry.leaf) return entry.leaf->numbers;
  if (!entry.kept) {
    if (std::exchange(kept_tile_start_, tile.start) != tile.start) tiles_kept_ = 0;
    const std::size_t place = tiles_kept_++ % std::max<std::size_t>(2, most_bars_kept / tile.bars);
    Kept& kept = place < kept_.size() ? kept_[place] : kept_.emplace_back();
    kept.id = id;
    kept.values = compute_bars(tile, id, 0, tile.bars, kept.memory);
    entry.kept = &kept;
    tile.shortcuts->add(Shortcut::whole_tile_in_doubt);
  }
  return entry.kept->values;
}

Operand ReferenceFallback::compute_bars(const Tile& tile, plan::NodeId id, Bar first, std::size_t bars,
                                        Numbers& memory) {
  const plan::Node& node = plan_.nodes[id];
  const Entry& entry = *known_[id];
  if (node.op == plan::Op::constant) return entry.constant.operand();
  if (!entry.leaf && node.op == plan::Op::lag)
    return compute_bars(tile, node.a, first - node.n, bars, memory);
  const Output out = memory.resized(bars);
  if (entry.leaf) {
    copy_bars({entry.leaf->numbers.value + first, entry.leaf->numbers.size + first}, bars, out);
    return {out.value, out.size};
  }
  if (tile.monitor) tile.monitor->check();
  const std::size_t outer = operands_used_, back = node.look_back();
  const auto operand = [&](plan::NodeId of) {
    if (operands_used_ == operands_.size()) operands_.emplace_back();
    return compute_bars(tile, of, first - static_cast<Bar>(back), bars + back, operands_[operands_used_++]);
  };
  const Operand a = operand(node.a), b = node.b == plan::no_node ? a : operand(node.b);
  if (plan::is_window(node.op)) {
    summer_.run(tile.kernels, summed_window_of(node.op), a, node.n, out, bars);
  } else {
    tile.kernels.arithmetic(arithmetic_of(node.op), a, b, out, in_whole_words(bars));
  }
  operands_used_ = outer;
  return {out.value, out.size};
}

Value ReferenceFallback::value(const Tile& tile, plan::NodeId id, Bar bar) {
  Entry& entry = entry_in(tile, id);
  if (entry.passes == 0) return single_bar(tile, id, bar);
  if (!entry.kept) {
    const Stretch repeats = entry.footprint.repeats_around(bar);
    if (repeats.first == repeats.last) entry.reads_so_far += entry.reads;
    if (entry.reads_so_far <= cost_of_whole_tile(tile, id)) return single_bar(tile, id, bar);
  }
  return whole_tile(tile, id)[bar];
}

Value ReferenceFallback::single_bar(const Tile& tile, plan::NodeId id, Bar bar) {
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
  if (node.op == plan::Op::lag) return single_bar(tile, node.a, bar - node.n);
  if (!plan::is_window(node.op)) {
    const Value a = single_bar(tile, node.a, bar);
    return plan::apply(node.op, a, node.b == plan::no_node ? Value{} : single_bar(tile, node.b, bar));
  }
  if (tile.monitor) tile.monitor->check();
  const std::size_t base = stack_.size();
  const Bar oldest = bar + 1 - node.n;
  stack_.resize(base + node.n);
  if (const Leaf* leaf = known_[node.a]->leaf) {
    for (Bar i = 0; i < node.n; ++i) stack_[base + i] = leaf->at(oldest + i);
  } else {
    for (Bar i = 0; i < node.n;) {
      const Value x = single_bar(tile, node.a, oldest + i);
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
