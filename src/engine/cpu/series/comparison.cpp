// Comparisons. Each bar is settled by the first of these that can prove the reference's answer: 16-bit
// sketches, taps with their error bound, and the careful path. A bar in neither plane is still open.
#include "engine/cpu/series/compiler.h"
#include "engine/cpu/words.h"

namespace hullspeed::cpu {
namespace {

/// A series pays for its sketch, or for being striped, once this many nodes use it.
constexpr int many_users = 4;
/// This many single bars cost about as much as a whole tile by taps.
constexpr int most_looks = 48;

struct Comparison {
  plan::NodeId a, b;
  const Footprint *a_reads, *b_reads;
  BitArray* out;
  Careful* careful;

  Word* above(const Tile& tile) const { return out->answers(tile, 0); }
  Word* below(const Tile& tile) const { return out->answers(tile, 1); }

  /// Finishes the tile. `second_look(bar)` may settle an open bar, and says whether it did.
  template <class F>
  void settle(Tile& tile, OpenWords open_words, F second_look) const {
    tile.compared_bars += tile.count;
    out->complete = true;
    if (tile.has_gaps) {
      a_reads->mark_gaps(tile, *out);
      b_reads->mark_gaps(tile, *out);
    }
    if (open_words == 0) return;
    const Word *over = above(tile), *under = below(tile),
               *defined = out->complete ? tile.ones : out->defined(tile);
    for (Bar bar = 0; bar < tile.count;) {
      const Word later_words = open_words >> std::min<Bar>(bar / 64, 63);
      if (later_words == 0) return;
      bar = std::max(bar, (bar / 64 + std::countr_zero(later_words)) * 64);
      const Bar word = bar / 64;
      const Word open = ~(over[word] | under[word]) & defined[word] & ~Word{0} << bar % 64;
      bar = word * 64 + std::countr_zero(open);
      if (open != 0 && bar < tile.count) bar = second_look(bar) ? bar + 1 : ask_reference(tile, bar);
    }
  }

  /// Settles a bar and the following ones that must equal it. Returns the bar after them.
  Bar ask_reference(Tile& tile, Bar bar) const {
    const Value x = careful->value(tile, a, bar), y = careful->value(tile, b, bar);
    const Bar end =
        std::min({a_reads->repeats_around(bar).last + 1, b_reads->repeats_around(bar).last + 1, tile.count});
    assign(above(tile), bar, end, exceeds(x, y));
    assign(below(tile), bar, end, exceeds(y, x));
    if (!x.defined() || !y.defined()) out->undefine(tile, bar, end);
    tile.doubtful_bars += end - bar;
    return end;
  }

  void settle(Tile& tile, bool all_settled) const {
    settle(tile, all_settled ? 0 : ~OpenWords{0}, [](Bar) { return false; });
  }

  /// Returns whether it settled every bar. An infinite or NaN margin settles none.
  bool by_taps(const Tile& tile, const Linear& difference) const {
    const Bounds bounds = difference.bounds();
    Taps taps = difference.taps(tile);
    taps.offset = bounds.centre;
    return tile.kernels.compare(taps, bounds.margin(), tile.stripe, above(tile), below(tile));
  }

  /// A series ties itself wherever it is defined, as on the diagonal of a grid.
  void with_itself(Tile& tile, const Bounds& bounds) const {
    std::fill_n(above(tile), tile.words, 0);
    std::fill_n(below(tile), tile.words, 0);
    settle(tile, !bounds.holes && bounds.error < infinity);
  }

  void by_sketches(Tile& tile, const Sketch& x, const Sketch& y) const {
    if (!x.usable || !y.usable) return settle(tile, by_taps(tile, x.linear.plus(y.linear, -1)));
    const OpenWords open = tile.kernels.compare_sketches(x.as<std::int16_t>(), y.as<std::int16_t>(),
                                                         tile.stripe, above(tile), below(tile));
    int looks = 0;
    settle(tile, open, [&](Bar bar) {
      const auto stripe = static_cast<std::uint32_t>(tile.stripe), offset = static_cast<std::uint32_t>(bar);
      const std::size_t place = offset % stripe * tile.kernels.lanes + offset / stripe;
      const double gap =
          (x.linear.at(tile, place) + x.bounds.centre) - (y.linear.at(tile, place) + y.bounds.centre);
      if (!(std::abs(gap) > x.bounds.margin() + y.bounds.margin())) return false;
      out->answers(tile, gap < 0)[bar / 64] |= Word{1} << bar % 64;
      // So many close calls mean that the ruler does not suit this pair.
      if (++looks == most_looks) settle(tile, by_taps(tile, x.linear.plus(y.linear, -1)));
      return true;
    });
  }
};

}  // namespace

Condition SeriesCompiler::greater(NodeId a, NodeId b) {
  if (traits_[b].only_meets_input()) return {against_input(b), 0};
  if (traits_[a].only_meets_input()) return {against_input(a), 1};
  if (const auto mirror = comparisons_.find(pair_key(b, a)); mirror != comparisons_.end())
    return {mirror->second, 1};
  const auto given = verdicts_.find(pair_key(a, b));
  const bool windowed = traits_[a].windowed || traits_[b].windowed;
  const bool smoothed = traits_[a].smoothed || traits_[b].smoothed;
  BitArray* out = nullptr;
  if (given != verdicts_.end()) {
    out = add_given_comparison(a, b, *given->second);
  } else if (windowed || (smoothed && widely_shared(a) && widely_shared(b))) {
    out = add_bounded_comparison(a, b);
  } else {
    const Exact left = exact(a);
    out = add_exact_comparison(left, exact(b));
  }
  comparisons_.emplace(pair_key(a, b), out);
  return {out};
}

Condition SeriesCompiler::positive(NodeId id) {
  if (!positives_.contains(id)) {
    positives_[id] = {add_exact_comparison(exact(id), {.constant = program_.make<Broadcast>(datum(0))})};
  }
  return positives_[id];
}

/// Whether the node is a few sums and multiples of series that many others use.
bool SeriesCompiler::widely_shared(NodeId id, int depth) const {
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant || traits_[id].users >= many_users) return true;
  return depth > 0 && traits_[id].bounded() && widely_shared(node.a, depth - 1) &&
         (node.b == plan::no_node || widely_shared(node.b, depth - 1));
}

BitArray* SeriesCompiler::add_exact_comparison(Exact a, Exact b) {
  BitArray* out = program_.make<BitArray>();
  program_.add({a.array, b.array, out}, [=](Tile& tile) {
    out->complete = tile.kernels.compare_exactly(a.in(tile), b.in(tile), tile.bars, out->answers(tile, 0),
                                                 out->answers(tile, 1), out->defined(tile));
  });
  return out;
}

void SeriesCompiler::use(const Footprint& reads) {
  for (const Reach& reach : reads.reaches()) program_.use(reach.leaf->exact.array);
}

bool SeriesCompiler::pays_to_sketch(NodeId id) {
  return program_.kernels().sketch && traits_[id].comparisons >= many_users &&
         linear(id).taps().size() <= max_sketch_taps;
}

Sketch* SeriesCompiler::sketch(NodeId id, NodeId group) {
  Sketch*& drawn = sketches_[pair_key(id, group)];
  if (drawn) return drawn;
  drawn = program_.make<Sketch>(linear(id), rulers_[group]);
  use(drawn->linear, nullptr);
  program_.add({drawn}, [drawn](Tile& tile) { drawn->draw(tile); });
  return drawn;
}

BitArray* SeriesCompiler::add_bounded_comparison(NodeId a, NodeId b) {
  const Comparison comparison{a, b, &footprint(a), &footprint(b), program_.make<BitArray>(), &careful_};
  const Linear &left = linear(a), &right = linear(b);
  if (a == b) {
    use(*comparison.a_reads);
    program_.add({comparison.out},
                 [comparison, &left](Tile& tile) { comparison.with_itself(tile, left.bounds()); });
    return comparison.out;
  }
  Sketch *x = nullptr, *y = nullptr;
  std::optional<Linear> difference;
  if (pays_to_sketch(a) && pays_to_sketch(b)) {
    // The first sketch on a ruler sets its scale, which a constant cannot.
    const NodeId series = left.taps().empty() ? b : a, group = traits_[series].group;
    sketch(series, group);
    x = sketch(a, group);
    y = sketch(b, group);
  } else {
    difference = sum_of(left, right, -1);
  }

  use(*comparison.a_reads);
  use(*comparison.b_reads);
  if (difference) {
    use(*difference, nullptr);
    program_.add({comparison.out}, [comparison, gap = std::move(*difference)](Tile& tile) {
      comparison.settle(tile, comparison.by_taps(tile, gap));
    });
  } else {
    use(left, nullptr);
    use(right, nullptr);
    program_.add({x, y, comparison.out},
                 [comparison, x, y](Tile& tile) { comparison.by_sketches(tile, *x, *y); });
  }
  return comparison.out;
}

BitArray* SeriesCompiler::add_given_comparison(NodeId a, NodeId b, const Verdicts& verdicts) {
  const Comparison comparison{a, b, &footprint(a), &footprint(b), program_.make<BitArray>(), &careful_};
  use(*comparison.a_reads);
  use(*comparison.b_reads);
  program_.add({comparison.out}, [comparison, &verdicts](Tile& tile) {
    const std::size_t words = (tile.count + 63) / 64;
    std::copy_n(&verdicts.above[tile.start / 64], words, comparison.above(tile));
    std::copy_n(&verdicts.below[tile.start / 64], words, comparison.below(tile));
    comparison.settle(tile, false);
  });
  return comparison.out;
}

}  // namespace hullspeed::cpu
