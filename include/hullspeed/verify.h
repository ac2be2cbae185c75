// Two ways to hold results to the reference: an engine trade by trade, or a file of results row by row.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hullspeed/study.h"

namespace hullspeed {

struct VerifyOptions : StudyOptions {
  std::vector<Metric> metrics = all_metrics();
  bool all = false;            ///< Checks every combination, however many.
  std::uint64_t sample = 128;  ///< Otherwise about this many are checked.
  std::uint64_t seed = 1;
};

struct Difference {
  std::vector<double> combination;
  std::optional<std::size_t> bar;  ///< Where the trades part; absent if only a metric differs.
  std::string message;             ///< Names both, and what each engine gave.
};

struct Verification {
  std::optional<Difference> difference;  ///< The first in grid order. The counts stop there.
  std::uint64_t combinations = 0;
  std::uint64_t trades = 0;
  bool sampled = false;
  std::uint64_t compared_bars = 0;  ///< As in Outcome.
  std::uint64_t doubtful_bars = 0;
  std::string engine;

  bool passed() const { return !difference; }
};

/// Checks that an engine gives the reference's trades, and its metrics to 1e-6.
Verification verify(const Strategy& strategy, const Bars& bars, const VerifyOptions& options = {});
Verification verify(Engine& engine, const Strategy& strategy, const Bars& bars,
                    const VerifyOptions& options = {});

enum class Standard : std::uint8_t {
  gate,    ///< In every combination, equal trade counts and PnL within 1e-6 points.
  parity,  ///< For fp32: in every combination, PnL within 5 points and trade counts within 1%.
};

struct Comparison {
  std::uint64_t combinations = 0;
  std::uint64_t differing = 0;  ///< Combinations outside the gate.
  std::uint64_t failing = 0;    ///< Combinations outside the standard asked for, or in one table only.
  double max_pnl_difference = 0;
  double max_trade_difference = 0;
  double total_trade_difference = 0;  ///< The sum of each combination's absolute difference.
  double total_trades = 0;            ///< In the first table.
  std::string first_failure;

  bool passed() const { return failing == 0; }
};

/// Compares `pnl_pct` and `trades`, pairing rows by their parameters, in whatever order they come.
Comparison compare(const ResultTable& expected, const ResultTable& actual,
                   Standard standard = Standard::gate);

}  // namespace hullspeed
