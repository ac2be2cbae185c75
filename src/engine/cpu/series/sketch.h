// A series that is compared with many others is rounded once to 16 bits, four times as many to a vector.
//
// Series that share a ruler are rounded to the same marks. A sketch is usable only if every value, give or
// take its margin, rounds to one mark. Then a higher mark proves a greater value, and equal marks prove
// nothing.
#pragma once

#include "engine/cpu/series/linear.h"

namespace hullspeed::cpu {

/// Set in each tile by the first series on it. Values beyond its ends take the end marks.
struct Ruler {
  Bar tile_start = -1;
  double zero = 0;
  double marks_per_unit = 0;
};

struct Sketch : Buffer {
  Sketch(const Linear& of, Ruler& on) : Buffer(sketch), linear(of), ruler(on) {}
  void draw(const Tile& tile);

  const Linear& linear;
  Ruler& ruler;
  Bounds bounds;
  bool usable = false;
};

}  // namespace hullspeed::cpu
