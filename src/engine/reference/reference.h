// The definition of every result: plain scalar loops, one combination at a time.
// It is checked against exact rationals and other backtesters; the other engines are checked against it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hullspeed/engine.h"

namespace hullspeed::reference {

std::unique_ptr<Engine> make_engine(int threads);

struct NamedValues {
  std::string name;
  bool condition = false;
  std::vector<double> values;  ///< One for every bar of the data. NaN is undefined.
};

/// All there is to know about one combination over one range.
struct Detail {
  std::vector<double> scores;  ///< The job's metrics.
  std::vector<Trade> trades;
  std::optional<Trade> open_trade;  ///< Valued at the last close, before the costs of leaving.
  std::vector<double> equity;       ///< At each close of the range, from a start of 1.
  std::vector<NamedValues> series;  ///< Each named series and rule.
};

/// Details the job's first combination over its first range.
Detail detail(const Job& job);

}  // namespace hullspeed::reference
