// Window sums and arithmetic on them, at a cost for each bar that does not grow with the window.
#include "engine/cpu/series/compiler.h"

namespace hullspeed::cpu {
namespace {

/// How many running sums a `sum` or `wma` window needs.
int order_for(plan::Op op) { return op == plan::Op::sum ? 1 : 2; }

}  // namespace

const Footprint& SeriesCompiler::footprint(NodeId id) {
  if (const Footprint* known = careful_.footprint(id)) return *known;
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant) return careful_.add(id, {}, nullptr);
  if (!traits_[id].bounded()) {
    Leaf* leaf = &leaves_.emplace_back(filled(id));
    program_.add({leaf->exact.array}, [leaf](Tile& tile) { leaf->survey(tile); });
    return careful_.add(id, Footprint(leaf), leaf);
  }
  Footprint reads = footprint(node.a);
  if (node.b != plan::no_node) reads.include(footprint(node.b));
  if (node.op == Op::lag) reads.shift(node.n, node.n);
  if (plan::is_window(node.op)) reads.shift(0, node.n - 1);
  return careful_.add(id, std::move(reads), nullptr);
}

void SeriesCompiler::use(const Linear& of, StripedArray* reader) {
  for (const Linear::Tap& tap : of.taps()) {
    program_.use(tap.array);
    tap.array->look_back(tap.lag);
    if (reader) dependencies_.push_back({reader, tap.array, tap.lag});
  }
}

StripedArray* SeriesCompiler::add_stripes(Leaf* leaf) {
  StripedArray* out = &striped_arrays_.emplace_back();
  striped_leaves_.emplace_back(leaf, out);
  program_.add({leaf->exact.array, out}, [=](Tile& tile) {
    const bool any = leaf->values.low <= leaf->values.high;
    const double low = any ? leaf->values.low : 0, high = any ? leaf->values.high : 0;
    const double centre = low / 2 + high / 2;
    // Taking off the centre is the only rounding. An undefined bar becomes 0, and no defined bar reads it.
    out->largest = std::max(high - centre, centre - low);
    const double error = unit_roundoff * out->largest;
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
StripedArray* SeriesCompiler::add_scan(const Linear& of, int order) {
  StripedArray* out = &striped_arrays_.emplace_back();
  use(of, out);
  program_.add({out}, [of, out, order](Tile& tile) {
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

Linear SeriesCompiler::sum_of(const Linear& a, const Linear& b, double sign) {
  Linear sum = a.plus(b, sign);
  if (sum.taps().size() <= max_taps) return sum;
  if (a.taps().size() >= b.taps().size()) return sum_of(Linear::of(add_scan(a, 0)), b, sign);
  return sum_of(a, Linear::of(add_scan(b, 0)), sign);
}

Linear SeriesCompiler::window(Op op, NodeId of, std::size_t n) {
  StripedArray*& sums = scans_[{of, op}];
  if (!sums) sums = add_scan(linear(of), order_for(op));
  return op == Op::sum ? Linear::window_sum(sums, n) : Linear::weighted_average(sums, n);
}

// The operand is taps on the running sums of a series x. The window of that is the same taps on the running
// sums of the window of x.
Linear SeriesCompiler::commuted_window(const plan::Node& outer) {
  const plan::Node& inner = plan_.nodes[traits_[outer.a].inner_window];
  const Linear& taps = linear(outer.a);
  // The operand reads other arrays if it had too many taps, or if its own outer window went first.
  const auto plain = scans_.find({inner.a, inner.op});
  if (plain == scans_.end() || !taps.reads_only(plain->second)) return window(outer.op, outer.a, outer.n);
  StripedArray*& sums = commuted_scans_[{inner.a, inner.op, outer.op, outer.n}];
  if (!sums) sums = add_scan(window(outer.op, inner.a, outer.n), order_for(inner.op));
  return taps.through_window(sums, outer.op == Op::sum ? outer.n : 1);
}

const Linear& SeriesCompiler::linear(NodeId id) {
  if (!forms_[id].linear) forms_[id].linear = program_.make<Linear>(compile_linear(id));
  return *forms_[id].linear;
}

Linear SeriesCompiler::compile_linear(NodeId id) {
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant) return Linear(node.constant);
  if (!traits_[id].bounded()) return Linear::of(add_stripes(footprint(id).reaches().front().leaf));

  const Linear& a = linear(node.a);
  switch (node.op) {
    case Op::lag: return a.lagged(node.n);
    case Op::negate: return a.times(datum(-1));
    case Op::add: return sum_of(a, linear(node.b), 1);
    case Op::subtract: return sum_of(a, linear(node.b), -1);
    case Op::sum:
    case Op::wma: return traits_[id].goes_first ? commuted_window(node) : window(node.op, node.a, node.n);
    case Op::stdev: return Linear::of(add_deviation(a, node.n));
    default: break;
  }
  if (traits_[id].linear) {
    const plan::Node& right = plan_.nodes[node.b];
    if (right.op != Op::constant) return linear(node.b).times(plan_.nodes[node.a].constant);
    return node.op == Op::multiply ? a.times(right.constant) : a.over(right.constant);
  }
  const Linear* b = node.b == plan::no_node ? nullptr : &linear(node.b);
  StripedArray* left = add_operand(a);
  return Linear::of(add_nonlinear(node.op, left, b ? add_operand(*b) : left));
}

}  // namespace hullspeed::cpu
