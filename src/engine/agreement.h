// When two engines' results agree. `verify`, `compare`, the choice of a GPU and the tests all ask here.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "hullspeed/engine.h"

namespace hullspeed {

/// To 1e-6: absolutely for `pnl_pct`, and otherwise relatively above 1. Undefined agrees with undefined.
bool scores_agree(Metric metric, double expected, double actual);

/// The first thing that differs between the results of one combination over one range.
struct Disagreement {
  std::optional<std::size_t> bar;  ///< Where the trades part; absent if only a score differs.
  std::string message;
};

/// Bars, sides and reasons must be equal, prices agree to 1e-12 relatively, and returns as `pnl_pct` does.
std::optional<Disagreement> trades_disagree(const Bars& bars, std::span<const Trade> expected,
                                            std::span<const Trade> actual);
std::optional<Disagreement> scores_disagree(std::span<const Metric> metrics, std::span<const double> expected,
                                            std::span<const double> actual);

/// Whether every score agrees, and the trades, if the job keeps them, are equal to the last bit.
bool outcomes_agree(const Job& job, const Outcome& expected, const Outcome& actual);

}  // namespace hullspeed
