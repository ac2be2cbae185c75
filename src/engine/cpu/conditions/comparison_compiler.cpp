#include "engine/cpu/conditions/comparison_compiler.h"

#include <optional>

namespace hullspeed::cpu {
namespace {

/// A series pays for being quantized, or for being striped, once this many nodes use it.
constexpr int many_users = 4;

std::uint64_t pair_key(plan::NodeId a, plan::NodeId b) { return std::uint64_t(a) << 32 | std::uint32_t(b); }

}  // namespace

ComparisonCompiler::ComparisonCompiler(const Pass& inputs, ExactCompiler& exact, FilterCompiler& filters,
                                       BoundedCompiler& bounded, std::span<const ProvenComparison> proven)
    : Pass(inputs), exact_(exact), filters_(filters), bounded_(bounded) {
  for (const ProvenComparison& given : proven) {
    proven_[pair_key(plan_.nodes[given.node].a, plan_.nodes[given.node].b)] = &given;
  }
  compiled_.reserve(plan_.setups.size());
}

Condition ComparisonCompiler::greater(NodeId a, NodeId b) {
  if (traits_[b].only_compared_with_input()) return {filters_.against_input(b), 0};
  if (traits_[a].only_compared_with_input()) return {filters_.against_input(a), 1};
  if (const auto mirror = compiled_.find(pair_key(b, a)); mirror != compiled_.end())
    return {mirror->second, 1};
  const auto given = proven_.find(pair_key(a, b));
  const bool windowed = traits_[a].windowed || traits_[b].windowed;
  const bool averaged = traits_[a].averaged || traits_[b].averaged;
  BitArray* out = nullptr;
  if (given != proven_.end()) {
    out = add_proven(a, b, *given->second);
  } else if (windowed || (averaged && widely_shared(a) && widely_shared(b))) {
    out = add_bounded(a, b);
  } else {
    const Exact left = exact_.series(a);
    out = add_exact(left, exact_.series(b));
  }
  compiled_.emplace(pair_key(a, b), out);
  return {out};
}

Condition ComparisonCompiler::positive(NodeId id) {
  if (!positives_.contains(id)) {
    positives_[id] = {add_exact(exact_.series(id), {.constant = steps_.make<Broadcast>(datum(0))})};
  }
  return positives_[id];
}

Condition ComparisonCompiler::defined_with(NodeId id) {
  const Exact series = exact_.series(id);
  return {add_exact(series, series)};
}

/// Whether the node is a few sums and multiples of series that many others use.
bool ComparisonCompiler::widely_shared(NodeId id, int depth) const {
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant || traits_[id].users >= many_users) return true;
  return depth > 0 && traits_[id].bounded() && widely_shared(node.a, depth - 1) &&
         (node.b == plan::no_node || widely_shared(node.b, depth - 1));
}

BitArray* ComparisonCompiler::add_exact(Exact a, Exact b) {
  BitArray* out = steps_.make<BitArray>();
  steps_.add({a.array, b.array, out}, [=](Tile& tile) {
    out->complete = tile.kernels.compare_exactly(a.in(tile), b.in(tile), tile.bars, out->answers(tile, 0),
                                                 out->answers(tile, 1), out->defined(tile));
  });
  return out;
}

BoundedComparison ComparisonCompiler::new_comparison(NodeId a, NodeId b) {
  return {
      a, b, &bounded_.footprint(a), &bounded_.footprint(b), steps_.make<BitArray>(), &bounded_.fallback()};
}

bool ComparisonCompiler::pays_to_quantize(NodeId id) {
  return steps_.kernels().quantize && traits_[id].comparisons >= many_users &&
         bounded_.linear(id).taps().size() <= max_quantized_taps;
}

QuantizedSeries* ComparisonCompiler::quantized(NodeId id, NodeId group) {
  QuantizedSeries*& codes = quantized_[pair_key(id, group)];
  if (codes) return codes;
  codes = steps_.make<QuantizedSeries>(bounded_.linear(id), quantizers_[group]);
  bounded_.use(codes->linear);
  steps_.add({codes}, [codes](Tile& tile) { codes->compute(tile); });
  return codes;
}

BitArray* ComparisonCompiler::add_bounded(NodeId a, NodeId b) {
  const BoundedComparison comparison = new_comparison(a, b);
  const Linear &left = bounded_.linear(a), &right = bounded_.linear(b);
  if (a == b) {
    steps_.shortcuts().add(Shortcut::self_comparison);
    bounded_.use(*comparison.a_reads);
    steps_.add({comparison.out},
               [comparison, &left](Tile& tile) { comparison.with_itself(tile, left.bounds()); });
    return comparison.out;
  }
  QuantizedSeries *x = nullptr, *y = nullptr;
  std::optional<Linear> difference;
  if (pays_to_quantize(a) && pays_to_quantize(b)) {
    // The first series of a quantizer sets its scale, which a constant cannot.
    const NodeId series = left.taps().empty() ? b : a, group = traits_[series].group;
    quantized(series, group);
    x = quantized(a, group);
    y = quantized(b, group);
  } else {
    difference = bounded_.sum_of(left, right, -1);
  }

  bounded_.use(*comparison.a_reads);
  bounded_.use(*comparison.b_reads);
  if (difference) {
    bounded_.use(*difference);
    steps_.add({comparison.out},
               [comparison, gap = std::move(*difference)](Tile& tile) { comparison.by_taps(tile, gap); });
  } else {
    bounded_.use(left);
    bounded_.use(right);
    steps_.add({x, y, comparison.out}, [comparison, x, y](Tile& tile) { comparison.by_codes(tile, *x, *y); });
  }
  return comparison.out;
}

BitArray* ComparisonCompiler::add_proven(NodeId a, NodeId b, const ProvenComparison& proven) {
  const BoundedComparison comparison = new_comparison(a, b);
  bounded_.use(*comparison.a_reads);
  bounded_.use(*comparison.b_reads);
  steps_.add({comparison.out}, [comparison, &proven](Tile& tile) {
    comparison.by_proofs(tile, proven.above.data(), proven.below.data());
  });
  return comparison.out;
}

}  // namespace hullspeed::cpu
