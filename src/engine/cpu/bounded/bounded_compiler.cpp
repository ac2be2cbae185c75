#include "engine/cpu/bounded/bounded_compiler.h"

#include <ranges>

#include "base/window.h"
#include "engine/cpu/bounded/nonlinear.h"

namespace hullspeed::cpu {
namespace {

/// How many running sums a `sum` or `wma` window needs.
int order_for(plan::Op op) { return op == plan::Op::sum ? 1 : 2; }

}  // namespace

Leaf* BoundedCompiler::add_leaf(Exact series) {
  Leaf* leaf = &leaves_.emplace_back(series);
  steps_.add({series.array}, [leaf](Tile& tile) { leaf->measure(tile); });
  return leaf;
}

const Footprint& BoundedCompiler::footprint(NodeId id) {
  if (const Footprint* known = fallback_.footprint(id)) return *known;
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant) return fallback_.add(id, {}, nullptr);
  if (!traits_[id].bounded()) {
    Leaf* leaf = add_leaf(exact_.filled(id));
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

StripedArray* BoundedCompiler::add_stripes(Leaf* leaf, const Leaf* made_from) {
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
    // A footprint knows the gaps of the series that it names, but not where a window of that overflows. That
    // takes a size for which Linear::bounds() claims nothing.
    if (made_from) {
      out->bounds.size = std::max(
          {out->bounds.size, made_from->largest_size, made_from->values.high, -made_from->values.low});
    }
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

StripedArray* BoundedCompiler::add_operand(const Linear& of) {
  StripedArray* out = &arrays_.emplace_back();
  use(of, out);
  steps_.add({out}, [of, out](Tile& tile) { store_operand(tile, of, *out); });
  return out;
}

StripedArray* BoundedCompiler::add_deviation(const Linear& of, std::size_t n) {
  steps_.shortcuts().add(Shortcut::bounded_deviation);
  const bool stored = of.taps().size() == 1 && of.taps().front().weight == 1;
  StripedArray* in = stored ? of.taps().front().array : add_scan(of, 0);
  const std::size_t lag = stored ? of.taps().front().lag : 0;
  StripedArray* out = &arrays_.emplace_back();
  dependencies_.push_back({out, in, lag + n - 1});
  use(of);
  steps_.add({in, out},
             [=](Tile& tile) { store_deviation(tile, in->row(tile, out->pad + lag), of.bounds(), n, *out); });
  return out;
}

StripedArray* BoundedCompiler::add_nonlinear(Nonlinear op, StripedArray* left, StripedArray* right) {
  StripedArray* out = &arrays_.emplace_back();
  dependencies_.push_back({out, left, 0});
  dependencies_.push_back({out, right, 0});
  steps_.add({left, right, out}, [=](Tile& tile) { store_nonlinear(tile, op, *left, *right, *out); });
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

// The newest `whole` bars are an exact window. In a WMA, each of them weighs `rest` more than it does there.
Linear BoundedCompiler::split_window(const plan::Node& node) {
  const std::int32_t rest = node.n % split_step, whole = node.n - rest;
  steps_.shortcuts().add(Shortcut::split_window);
  Split& split = splits_[{node.a, node.op, whole}];
  if (!split.newest) {
    const Leaf* source = footprint(node.a).reaches().front().leaf;
    const auto striped = [&](Exact series) { return add_stripes(add_leaf(series), source); };
    split.newest = striped(exact_.window(node.op, node.a, whole));
    if (node.op == Op::wma) split.newest_sum = striped(exact_.window(Op::sum, node.a, whole));
    split.earlier_sums =
        add_scan(Linear::of(striped(exact_.filled(node.a).lagged(whole))), order_for(node.op));
  }
  Linear result = Linear::of(split.newest);
  if (rest > 0 && node.op == Op::sum) {
    result = result.plus(Linear::window_sum(split.earlier_sums, rest), 1);
  } else if (rest > 0) {
    const auto weights_of = [](double n) { return n * (n + 1) / 2; };
    const auto share = [&](double weight) { return datum(weight / weights_of(node.n)); };
    result = result.times(share(weights_of(whole)))
                 .plus(Linear::of(split.newest_sum).times(share(rest)), 1)
                 .plus(Linear::weighted_average(split.earlier_sums, rest).times(share(weights_of(rest))), 1);
  }
  // The reference rounds in the whole window, and did so in the exact ones as well.
  return result.with_roundings(2 * (hullspeed::window::most_roundings(node.n) + 4));
}

const Linear& BoundedCompiler::linear(NodeId id) {
  if (!compiled_[id]) compiled_[id] = steps_.make<Linear>(compile(id));
  return *compiled_[id];
}

Linear BoundedCompiler::compile(NodeId id) {
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant) return Linear(node.constant);
  if (!traits_[id].bounded()) return Linear::of(add_stripes(footprint(id).reaches().front().leaf));

  if (traits_[id].is_split) return split_window(node);

  const Linear& a = linear(node.a);
  if (node.op == Op::sum || node.op == Op::wma) {
    return traits_[id].goes_first ? commuted_window(node) : window(node.op, node.a, node.n);
  }
  if (node.op == Op::stdev) return Linear::of(add_deviation(a, node.n));
  const Linear* b = node.b == plan::no_node ? nullptr : &linear(node.b);
  if (!traits_[id].linear) {
    StripedArray* left = add_operand(a);
    return Linear::of(add_nonlinear(nonlinear_form(node.op).value(), left, b ? add_operand(*b) : left));
  }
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
