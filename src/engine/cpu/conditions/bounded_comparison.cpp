#include "engine/cpu/conditions/bounded_comparison.h"

namespace hullspeed::cpu {

/// Finishes the tile. `second_look(bar)` may settle an open bar, and says whether it did.
template <class F>
void BoundedComparison::settle(Tile& tile, OpenWords open_words, F second_look) const {
  tile.compared_bars += tile.count;
  out->complete = true;
  if (tile.has_gaps) {
    a_reads->mark_gaps(tile, *out);
    b_reads->mark_gaps(tile, *out);
  }
  if (open_words == 0) return;
  const Word *over = above(tile), *under = below(tile),
             *defined = out->complete ? tile.ones : out->defined(tile);
  // A long flat stretch has many open bars, but takes one question.
  constexpr int asked_before_counting = 6;
  int asked = 0;
  for (Bar bar = 0; bar < tile.count;) {
    const Word later_words = open_words >> std::min<Bar>(bar / 64, 63);
    if (later_words == 0) return;
    bar = std::max(bar, (bar / 64 + std::countr_zero(later_words)) * 64);
    const Bar word = bar / 64;
    const Word open = ~(over[word] | under[word]) & defined[word] & ~Word{0} << bar % 64;
    bar = word * 64 + std::countr_zero(open);
    if (open == 0 || bar >= tile.count) continue;
    if (second_look(bar)) {
      ++bar;
    } else if (++asked == asked_before_counting && settle_exactly(tile, bar, defined)) {
      return;
    } else {
      bar = ask_reference(tile, bar);
    }
  }
}

/// Compares the whole tile again with the reference's values, if so many bars are open that this is quicker.
bool BoundedComparison::settle_exactly(Tile& tile, Bar from, const Word* defined) const {
  std::size_t open = 0;
  for (Bar word = from / 64; word * 64 < tile.count; ++word)
    open += std::popcount(~(above(tile)[word] | below(tile)[word]) & defined[word]);
  if (!fallback->pays_for_whole_tiles(tile, a, b, open)) return false;
  const auto [x, y] = fallback->whole_tiles(tile, a, b);
  out->complete = tile.kernels.compare_exactly(x, y, tile.bars, above(tile), below(tile), out->defined(tile));
  tile.doubtful_bars += std::min<std::size_t>(open, tile.count - from);
  return true;
}

/// Settles a bar and the following ones that must equal it. Returns the bar after them.
Bar BoundedComparison::ask_reference(Tile& tile, Bar bar) const {
  const Value x = fallback->value(tile, a, bar), y = fallback->value(tile, b, bar);
  const Bar end =
      std::min({a_reads->repeats_around(bar).last + 1, b_reads->repeats_around(bar).last + 1, tile.count});
  assign(above(tile), bar, end, exceeds(x, y));
  assign(below(tile), bar, end, exceeds(y, x));
  if (!x.defined() || !y.defined()) out->undefine(tile, bar, end);
  tile.doubtful_bars += end - bar;
  if (end > bar + 1) tile.shortcuts->add(Shortcut::flat_stretch);
  return end;
}

void BoundedComparison::settle(Tile& tile, bool all_settled) const {
  settle(tile, all_settled ? 0 : ~OpenWords{0}, [](Bar) { return false; });
}

// An infinite or NaN margin settles no bar.
void BoundedComparison::by_taps(Tile& tile, const Linear& difference) const {
  const Bounds bounds = difference.bounds();
  Taps taps = difference.taps(tile);
  taps.offset = bounds.centre;
  settle(tile, tile.kernels.compare(taps, bounds.margin(), tile.stripe, above(tile), below(tile)));
}

void BoundedComparison::with_itself(Tile& tile, const Bounds& bounds) const {
  std::fill_n(above(tile), tile.words, 0);
  std::fill_n(below(tile), tile.words, 0);
  settle(tile, !bounds.has_unknown && bounds.error < infinity);
}

void BoundedComparison::by_codes(Tile& tile, const QuantizedSeries& x, const QuantizedSeries& y) const {
  if (!x.usable || !y.usable) return by_taps(tile, x.linear.plus(y.linear, -1));
  const OpenWords open = tile.kernels.compare_quantized(x.as<std::int16_t>(), y.as<std::int16_t>(),
                                                        tile.stripe, above(tile), below(tile));
  tile.shortcuts->add(Shortcut::quantized_comparison);
  // This many single bars cost about as much as a whole tile by taps.
  constexpr int most_looks = 48;
  int looks = 0;
  settle(tile, open, [&](Bar bar) {
    if (bar / 64 > 63) tile.shortcuts->add(Shortcut::late_equal_codes);
    const auto stripe = static_cast<std::uint32_t>(tile.stripe), offset = static_cast<std::uint32_t>(bar);
    const std::size_t place = offset % stripe * tile.kernels.lanes + offset / stripe;
    const double gap =
        (x.linear.at(tile, place) + x.bounds.centre) - (y.linear.at(tile, place) + y.bounds.centre);
    if (!(std::abs(gap) > x.bounds.margin() + y.bounds.margin())) return false;
    out->answers(tile, gap < 0)[bar / 64] |= Word{1} << bar % 64;
    // So many equal codes mean that the quantizer's scale does not suit this pair.
    if (++looks == most_looks) by_taps(tile, x.linear.plus(y.linear, -1));
    return true;
  });
}

void BoundedComparison::by_proofs(Tile& tile, const Word* proven_above, const Word* proven_below) const {
  const std::size_t words = (tile.count + 63) / 64;
  std::copy_n(proven_above + tile.start / 64, words, above(tile));
  std::copy_n(proven_below + tile.start / 64, words, below(tile));
  settle(tile, false);
}

}  // namespace hullspeed::cpu
