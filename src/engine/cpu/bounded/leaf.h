// The exact series from which bounded series are made, and which of their bars each one reads.
#pragma once

#include <vector>

#include "engine/cpu/arrays.h"

namespace hullspeed::cpu {

/// Bars `first` to `last`, both included, counted from the start of the tile.
struct Stretch {
  Bar first;
  Bar last;
};

/// An exact series that bounded ones are made from, with its range of values and its gaps in the present
/// tile.
class Leaf {
 public:
  explicit Leaf(Exact of) : exact(of) {}

  /// Finds the range and the gaps of the tile and the look-back. Runs before anything else reads the leaf.
  void measure(Tile& tile);
  Value at(Bar bar) const { return {numbers.value[bar], numbers.size[bar]}; }
  /// The stretch around a bar on which value and size do not change.
  Stretch flat_around(Bar bar);

  Exact exact;
  std::size_t look_back = 0;  ///< How many bars before the tile its readers need.
  Operand numbers{};
  Extent values{};
  double largest_size = 0;
  std::vector<Stretch> gaps;  ///< Where it is undefined.

 private:
  Bar end_ = 0;
  std::vector<Stretch> flats_;  // The long ones found in this tile.
};

/// Bar t of a series reads all of a leaf's bars from t - far to t - near.
struct Reach {
  Leaf* leaf;
  Bar near;
  Bar far;
};

/// All the bars of leaves that one bar of a series reads.
///
/// A series is undefined wherever its footprint meets a gap. It repeats itself wherever its footprint lies
/// on flat stretches, since it depends on nothing else.
class Footprint {
 public:
  Footprint() = default;
  explicit Footprint(Leaf* leaf) : reaches_{{leaf, 0, 0}} {}

  const std::vector<Reach>& reaches() const { return reaches_; }
  void include(const Footprint& other);
  /// Lags it by `near` bars, and widens it into a window that ends `far` bars back.
  void shift(Bar near, Bar far);

  /// The bars around `bar` on which the series certainly has the same value and size.
  Stretch repeats_around(Bar bar) const;
  /// Makes the bars that meet a gap undefined.
  void mark_gaps(const Tile& tile, BitArray& bits) const;

 private:
  std::vector<Reach> reaches_;
};

}  // namespace hullspeed::cpu
