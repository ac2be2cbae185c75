#include "engine/cpu/bounded/quantized.h"

#include <numbers>

namespace hullspeed::cpu {

void QuantizedSeries::compute(const Tile& tile) {
  bounds = linear.bounds();
  if (quantizer.tile_start != tile.start) {
    // The factor leaves a little room for the other series, and being irrational keeps prices on a tick grid
    // from landing midway between codes. Codes a million margins apart are seldom too close to call.
    const double spacing =
        std::max(0.75 * std::numbers::sqrt2 * bounds.radius / 32767, 1e6 * bounds.margin());
    quantizer = {tile.start, bounds.centre, 1 / spacing};
  }
  // Scaling the taps rounds once more what the error already allows for, hence the second margin.
  // The kernel rounds to 2^-32 of a code.
  const double slack = 1e-9 + 2 * bounds.margin() * quantizer.codes_per_unit;
  usable = !bounds.has_unknown && slack < 0.1 && quantizer.codes_per_unit > 0;
  if (!usable) return;
  Taps taps = linear.taps(tile);
  for (std::size_t i = 0; i < taps.count; ++i) taps.weights[i] *= quantizer.codes_per_unit;
  taps.offset = (bounds.centre - quantizer.zero) * quantizer.codes_per_unit;
  const bool in_range = std::abs(taps.offset) + bounds.radius * quantizer.codes_per_unit < 32000;
  usable = tile.kernels.quantize(taps, slack, !in_range, tile.stripe, as<std::int16_t>());
}

}  // namespace hullspeed::cpu
