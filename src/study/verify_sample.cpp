#include "study/verify_sample.h"

#include <algorithm>
#include <random>
#include <set>

namespace hullspeed::study {

Sample sample_of(const Strategy& strategy, std::uint64_t size, std::uint64_t seed) {
  // How far to look for allowed points before giving up on a part of the grid.
  constexpr std::uint64_t patience = 1 << 18;
  const std::uint64_t grid = strategy.grid_size();
  if (grid <= std::max(size, patience)) {
    Combinations all = strategy.combinations(0, grid);
    if (all.count <= size) return {std::move(all), true};
  }

  std::set<std::uint64_t> points;
  const auto take = [&](std::uint64_t point) {
    return strategy.allows(strategy.combination_at(point)) && points.insert(point).second;
  };
  const auto take_run = [&](std::uint64_t start, std::uint64_t length) {
    for (std::uint64_t step = 0; step < std::min(grid, patience) && length > 0; ++step) {
      if (take((start + step) % grid)) --length;
    }
  };
  std::mt19937_64 random(seed);
  take(grid - 1);
  take_run(0, size / 8);
  take_run(random() % grid, size / 8);
  take_run(random() % grid, size / 4);
  for (std::uint64_t draw = 0; draw < size + patience && points.size() < size; ++draw) take(random() % grid);

  Sample sample;
  for (const std::uint64_t point : points) sample.combinations.push_back(strategy.combination_at(point));
  return sample;
}

}  // namespace hullspeed::study
