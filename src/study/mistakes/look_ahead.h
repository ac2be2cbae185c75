// Finds a supplied function that reads the future, by calling it again without the later bars.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hullspeed/overfit.h"

namespace hullspeed::study {

struct LookAhead {
  FunctionCheck worst = FunctionCheck::sound;
  /// One for each function that reads the future, or that fails on a shortened history and so cannot be
  /// checked.
  std::vector<std::string> notes;
};

/// Checks the calls that one combination makes. Of a portfolio, the symbol with the most bars stands for all.
LookAhead find_look_ahead(const Strategy& strategy, const Bars& bars, std::span<const double> combination,
                          const Monitor* monitor);

}  // namespace hullspeed::study
