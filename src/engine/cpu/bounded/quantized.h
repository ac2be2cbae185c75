// A series that is compared with many others is rounded once to 16-bit codes, four times as many to a vector.
//
// Series that share a Quantizer are rounded to the same scale. The codes of a tile are usable only if every
// value, give or take its margin, rounds to one code. Then a higher code proves a greater value, and equal
// codes prove nothing.
#pragma once

#include "engine/cpu/bounded/linear.h"

namespace hullspeed::cpu {

/// The scale that turns values into codes. The first series to be quantized in each tile sets it from its own
/// range, and values beyond that range take the lowest or highest code.
struct Quantizer {
  Bar tile_start = -1;  ///< Of the tile that it was last set for.
  double zero = 0;      ///< The value whose code is 0.
  double codes_per_unit = 0;
};

/// The codes of one series in the present tile.
struct QuantizedSeries : Buffer {
  QuantizedSeries(const Linear& of, Quantizer& on) : Buffer(quantized), linear(of), quantizer(on) {}
  void compute(const Tile& tile);

  const Linear& linear;
  Quantizer& quantizer;
  Bounds bounds;
  bool usable = false;
};

}  // namespace hullspeed::cpu
