#include "report/downsample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace hullspeed::report {

std::vector<double> falls_from_peak(std::span<const double> values) {
  std::vector<double> falls;
  falls.reserve(values.size());
  double peak = values.front();
  for (const double value : values) {
    peak = std::max(peak, value);
    falls.push_back(100 * (1 - value / peak));
  }
  return falls;
}

std::vector<std::size_t> turning_points(std::span<const std::span<const double>> curves,
                                        std::size_t stretches) {
  const std::size_t length = curves.front().size();
  stretches = std::min(stretches, length);
  std::set<std::size_t> places{0, length - 1};
  for (const std::span<const double> curve : curves) {
    for (std::size_t i = 0; i < stretches; ++i) {
      const auto [lowest, highest] = std::minmax_element(curve.data() + i * length / stretches,
                                                         curve.data() + (i + 1) * length / stretches);
      places.insert(lowest - curve.data());
      places.insert(highest - curve.data());
    }
  }
  return {places.begin(), places.end()};
}

std::vector<std::size_t> largest_of(std::span<const double> values, std::size_t count) {
  std::vector<std::size_t> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater(), [&](std::size_t i) { return std::abs(values[i]); });
  places.resize(std::min(count, places.size()));
  return places;
}

}  // namespace hullspeed::report
