#include "engine/cpu/bounded/bounded_compiler.h"

#include <ranges>

namespace hullspeed::cpu {
namespace {

/// How many running sums a `sum` or `wma` window needs.
int order_for(plan::Op op) { return op == plan::Op::sum ? 1 : 2; }

}  // namespace

const Footprint& BoundedCompiler::footprint(NodeId id) {
  if (const Footprint* known = fallback_.footprint(id)) return *known;
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant) return fallback_.add(id, {}, nullptr);
  if (!traits_[id].bounded()) {
    Leaf* leaf = &leaves_.emplace_back(exact_.filled(id));
    steps_.add({leaf->exact.array}, [leaf](Tile& tile) { leaf->measure(tile); });
    return fallback_.add(id, Footprint(leaf), leaf);
  }
  Footprint reads = footprint(node.a);
  if (node.b != plan::no_node) reads.include(footprint(node.b));
  if (node.op == Op::lag) reads.shift(node.n, node.n);
  if (plan::is_window(node.op)) reads.shift(0, node.n - 1);
  return fallback_.add(id, std::move(reads), nullptr);
}

void BoundedCompiler::use(const Linear& of, StripedArray* reader) {
  for (const Linear::Tap& tap : of.taps()) {
    steps_.use(tap.array);
    tap.array->look_back(tap.lag);
    if (reader) dependencies_.push_back({reader, tap.array, tap.lag});
  }
}

void BoundedCompiler::use(const Footprint& reads) {
  for (const Reach& reach : reads.reaches()) steps_.use(reach.leaf->exact.array);
}

StripedArray* BoundedCompiler::add_stripes(Leaf* leaf) {
  StripedArray* out = &arrays_.emplace_back();
  striped_leaves_.emplace_back(leaf, out);
  steps_.add({leaf->exact.array, out}, [=](Tile& tile) {
    const bool any = leaf->values.low <= leaf->values.high;
    const double low = any ? leaf->values.low : 0, high = any ? leaf->values.high : 0;
    const double centre = low / 2 + high / 2;
    // Taking off the centre is the only rounding. An undefined bar becomes 0, and no defined bar reads it.
    out->largest = std::max(high - centre, centre - low);
    const double error = unit_roundoff * out->largest;
    // The values join the sizes, since a size may be below its value.
    out->bounds = {centre, out->largest + error, error, std::max({leaf->largest_size, high, -low})};
    tile.kernels.stripe(leaf->numbers.value - out->pad, tile.stripe, centre, out->first_row(tile),
                        out->rows(tile));
  });
  return out;
}

// The sums restart in every stripe, so over r rows the first stays within r * radius and the second within
// r (r + 1) / 2 * radius. From one row to the next, each slips by at most three roundings of that. A slip e
// in the first is the same as adding e to that bar's input. One in the second is the same as adding e to that
// bar's input and taking it off the next. So the stored sums are the exact sums of an input that is off by at
// most 3 u (first + 2 second), and windows inherit just that.
StripedArray* BoundedCompiler::add_scan(const Linear& of, int order) {
  StripedArray* out = &arrays_.emplace_back();
  use(of, out);
  steps_.add({out}, [of, out, order](Tile& tile) {
    tile.kernels.scan(of.taps(tile, out->pad), order, out->first_row(tile), out->rows(tile));
    out->bounds = of.bounds();
    const auto rows = static_cast<double>(out->rows(tile));
    const double radius = 1.01 * out->bounds.radius;
    const double first = order > 0 ? rows * radius : 0, second = order > 1 ? first * (rows + 1) / 2 : 0;
    const double error = 3 * unit_roundoff * (first + 2 * second);
    out->largest = std::max({radius, first, second});
    out->bounds.error += error;
    out->bounds.radius += error;
  });
  return out;
}

Linear BoundedCompiler::sum_of(const Linear& a, const Linear& b, double sign) {
  Linear sum = a.plus(b, sign);
  if (sum.taps().size() <= max_taps) return sum;
  steps_.shortcuts().add(Shortcut::sum_stored);
  if (a.taps().size() >= b.taps().size()) return sum_of(Linear::of(add_scan(a, 0)), b, sign);
  return sum_of(a, Linear::of(add_scan(b, 0)), sign);
}

Linear BoundedCompiler::window(Op op, NodeId of, std::size_t n) {
  StripedArray*& sums = scans_[{of, op}];
  if (!sums) sums = add_scan(linear(of), order_for(op));
  return op == Op::sum ? Linear::window_sum(sums, n) : Linear::weighted_average(sums, n);
}

// The operand is taps on the running sums of a series x. The window of that is the same taps on the running
// sums of the window of x.
Linear BoundedCompiler::commuted_window(const plan::Node& outer) {
  const plan::Node& inner = plan_.nodes[traits_[outer.a].inner_window];
  const Linear& taps = linear(outer.a);
  // The operand reads other arrays if it had too many taps, or if its own outer window went first.
  const auto plain = scans_.find({inner.a, inner.op});
  if (plain == scans_.end() || !taps.reads_only(plain->second)) return window(outer.op, outer.a, outer.n);
  steps_.shortcuts().add(Shortcut::outer_window_first);
  StripedArray*& sums = commuted_scans_[{inner.a, inner.op, outer.op, outer.n}];
  if (!sums) sums = add_scan(window(outer.op, inner.a, outer.n), order_for(inner.op));
  return taps.through_window(sums, outer.op == Op::sum ? outer.n : 1);
}

const Linear& BoundedCompiler::linear(NodeId id) {
  if (!compiled_[id]) compiled_[id] = steps_.make<Linear>(compile(id));
  return *compiled_[id];
}

Linear BoundedCompiler::compile(NodeId id) {
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant) return Linear(node.constant);
  if (!traits_[id].bounded()) return Linear::of(add_stripes(footprint(id).reaches().front().leaf));

  const Linear& a = linear(node.a);
  if (node.op == Op::sum || node.op == Op::wma) {
    return traits_[id].goes_first ? commuted_window(node) : window(node.op, node.a, node.n);
  }
  const Linear* b = node.b == plan::no_node ? nullptr : &linear(node.b);
  if (!b) return node.op == Op::lag ? a.lagged(node.n) : a.times(datum(-1));
  if (node.op == Op::add || node.op == Op::subtract) return sum_of(a, *b, node.op == Op::add ? 1 : -1);
  const plan::Node& right = plan_.nodes[node.b];
  if (right.op != Op::constant) return b->times(plan_.nodes[node.a].constant);
  return node.op == Op::multiply ? a.times(right.constant) : a.over(right.constant);
}

std::size_t BoundedCompiler::settle_look_backs() {
  // A reader is made after its sources, so going backwards settles its own look-back before theirs.
  for (const Dependency& dependency : std::views::reverse(dependencies_)) {
    dependency.source->look_back(dependency.reader->pad + dependency.lag);
  }
  for (const auto& [leaf, array] : striped_leaves_) leaf->look_back = std::max(leaf->look_back, array->pad);
  for (const Leaf& leaf : leaves_) leaf.exact.look_back(leaf.look_back);
  std::size_t pad = 0;
  for (const StripedArray& array : arrays_) pad = std::max(pad, array.pad);
  return pad;
}

}  // namespace hullspeed::cpu
