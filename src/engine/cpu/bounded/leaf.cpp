#include "engine/cpu/bounded/leaf.h"

#include <limits>

namespace hullspeed::cpu {

void Leaf::measure(Tile& tile) {
  numbers = exact.in(tile);
  end_ = static_cast<Bar>(tile.bars);
  values = tile.kernels.extent(numbers.value - look_back, look_back + tile.bars, false);
  largest_size = tile.kernels.extent(numbers.size - look_back, look_back + tile.bars, false).high;
  tile.has_gaps |= values.has_nan;
  flats_.clear();
  gaps.clear();
  for (Bar bar = -static_cast<Bar>(look_back); values.has_nan && bar < end_; ++bar) {
    if (at(bar).defined()) continue;
    if (gaps.empty() || gaps.back().last != bar - 1) gaps.push_back({bar, bar});
    gaps.back().last = bar;
  }
}

Stretch Leaf::flat_around(Bar bar) {
  for (const Stretch& flat : flats_) {
    if (flat.first <= bar && bar <= flat.last) return flat;
  }
  const auto same = [&](Bar other) {
    return at(other).value == at(bar).value && at(other).size == at(bar).size;
  };
  Stretch flat{bar, bar};
  while (flat.first > -static_cast<Bar>(look_back) && same(flat.first - 1)) --flat.first;
  while (flat.last + 1 < end_ && same(flat.last + 1)) ++flat.last;
  if (flat.last - flat.first >= 32) flats_.push_back(flat);
  return flat;
}

void Footprint::include(const Footprint& other) {
  for (Reach added : other.reaches_) {
    std::erase_if(reaches_, [&](const Reach& old) {
      if (old.leaf != added.leaf || old.near > added.far + 1 || added.near > old.far + 1) return false;
      added = {added.leaf, std::min(old.near, added.near), std::max(old.far, added.far)};
      return true;
    });
    reaches_.push_back(added);
  }
}

void Footprint::shift(Bar near, Bar far) {
  for (Reach& reach : reaches_) {
    reach = {reach.leaf, reach.near + near, reach.far + far};
    reach.leaf->look_back = std::max<std::size_t>(reach.leaf->look_back, reach.far);
  }
}

Stretch Footprint::repeats_around(Bar bar) const {
  Stretch repeats{std::numeric_limits<Bar>::min(), std::numeric_limits<Bar>::max() - 1};
  for (const Reach& reach : reaches_) {
    const Stretch flat = reach.leaf->flat_around(bar - reach.near);
    if (flat.first > bar - reach.far) return {bar, bar};
    repeats = {std::max(repeats.first, flat.first + reach.far),
               std::min(repeats.last, flat.last + reach.near)};
  }
  return repeats;
}

void Footprint::mark_gaps(const Tile& tile, BitArray& bits) const {
  for (const Reach& reach : reaches_) {
    for (const Stretch& gap : reach.leaf->gaps) {
      bits.undefine(tile, std::max<Bar>(0, gap.first + reach.near),
                    std::min<Bar>(tile.bars, gap.last + reach.far + 1));
    }
  }
}

}  // namespace hullspeed::cpu
