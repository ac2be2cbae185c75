// A parameter's values in rising order, which decides what counts as a neighbour on the grid.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "hullspeed/strategy.h"

namespace hullspeed::study {

/// The indices of the parameter's different values, smallest value first.
inline std::vector<std::uint32_t> rising_indices(const Parameter& parameter) {
  std::vector<std::uint32_t> indices(parameter.values.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto value = [&](std::uint32_t index) { return parameter.values[index]; };
  std::ranges::stable_sort(indices, {}, value);
  indices.erase(std::ranges::unique(indices, {}, value).begin(), indices.end());
  return indices;
}

/// Those values themselves.
inline std::vector<double> rising_values(const Parameter& parameter) {
  std::vector<double> values;
  for (const std::uint32_t index : rising_indices(parameter)) values.push_back(parameter.values[index]);
  return values;
}

}  // namespace hullspeed::study
