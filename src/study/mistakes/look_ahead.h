// Finds a supplied function that reads the future, by calling it again without the later bars.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hullspeed/engine.h"

namespace hullspeed::study {

struct LookAhead {
  bool reads_future = false;
  /// One for each function that does, or that fails on a shortened history and so cannot be checked.
  std::vector<std::string> notes;
};

/// Checks the calls that one combination makes. A portfolio's first symbol stands for all.
LookAhead find_look_ahead(const Strategy& strategy, const Bars& bars, std::span<const double> combination,
                          const Monitor* monitor);

}  // namespace hullspeed::study
