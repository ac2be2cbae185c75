#include "study/verify/verify_sample.h"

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
  // A run starts from an allowed point, since `require` may leave out vast stretches of the grid.
  const auto take_run = [&](std::uint64_t start, std::uint64_t length) {
    if (points.size() >= size || !take(start)) return;
    const std::uint64_t goal = std::min<std::uint64_t>(size, points.size() + length - 1);
    for (std::uint64_t step = 1; step < std::min(grid - start, patience) && points.size() < goal; ++step) {
      take(start + step);
    }
  };
  std::mt19937_64 random(seed);
  const std::uint64_t run_length = std::max<std::uint64_t>(1, size / 6);
  take(grid - 1);
  take_run(0, run_length);
  for (std::uint64_t draw = 0; draw < size + patience && points.size() < size; ++draw) {
    take_run(random() % grid, points.size() + run_length / 2 < size / 2 ? run_length : 1);
  }

  Sample sample;
  for (const std::uint64_t point : points) sample.combinations.push_back(strategy.combination_at(point));
  return sample;
}

}  // namespace hullspeed::study
