#pragma once

#include "engine/cpu/bounded/quantized.h"
#include "engine/cpu/bounded/reference_fallback.h"

namespace hullspeed::cpu {

/// Compares two bounded series in one tile. Each bar is settled by the first of these that can prove the
/// reference's answer: 16-bit codes, taps with their error bound, and the fallback. A bar that is marked
/// neither above nor below is still open.
struct BoundedComparison {
  /// `difference` is a - b.
  void by_taps(Tile& tile, const Linear& difference) const;
  void by_codes(Tile& tile, const QuantizedSeries& x, const QuantizedSeries& y) const;
  /// For a == b, as on the diagonal of a grid. A series ties itself wherever it is defined.
  void with_itself(Tile& tile, const Bounds& bounds) const;
  /// From bits for all the bars of the data.
  void by_proofs(Tile& tile, const Word* proven_above, const Word* proven_below) const;

  plan::NodeId a, b;
  const Footprint *a_reads, *b_reads;
  BitArray* out;  ///< Plane 0 says where a exceeds b, and plane 1 where b exceeds a.
  ReferenceFallback* fallback;

 private:
  Word* above(const Tile& tile) const { return out->answers(tile, 0); }
  Word* below(const Tile& tile) const { return out->answers(tile, 1); }
  template <class F>
  void settle(Tile& tile, OpenWords open_words, F second_look) const;
  void settle(Tile& tile, bool all_settled) const;
  bool settle_exactly(Tile& tile, Bar from, const Word* defined) const;
  Bar ask_reference(Tile& tile, Bar bar) const;
};

}  // namespace hullspeed::cpu
