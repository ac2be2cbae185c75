#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hullspeed/study.h"

namespace hullspeed {

/// Grid points `begin` up to, but not including, `end`.
struct GridSpan {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Part `index`, counted from 0, of `count` nearly equal parts. Neighbouring points share series, so each
/// part is contiguous.
GridSpan shard_of(const Strategy& strategy, std::uint64_t index, std::uint64_t count);

struct SweepOptions : StudyOptions {
  std::vector<Metric> metrics = default_metrics();
  std::optional<Metric> sort;        ///< Best first. The metric is computed even if not listed.
  std::size_t top = 0;               ///< Keeps only so many of the best rows; 0 keeps all.
  std::uint64_t min_trades = 0;      ///< With `sort` or `top`, leaves out rows with fewer closed trades.
  std::optional<GridSpan> points;    ///< Sweeps a part of the grid.
  std::filesystem::path checkpoint;  ///< Saves finished work there, and resumes from it.
  std::uint64_t batch =
      0;  ///< The most grid points that the engine is given at once. 0 leaves it to the engine.
};

struct SweepResult {
  ResultTable rows;  ///< The parameters, then the metrics. In grid order unless `sort` or `top` was given.
  std::vector<Metric> metrics;
  Metric ranked_by = Metric::sharpe;  ///< `sort`, or else the default ranking.
  std::uint64_t combinations = 0;     ///< All that were swept, kept or not.
  std::uint64_t resumed = 0;          ///< Those among them that came from the checkpoint.
  Range range;
  double seconds = 0;
  std::string engine;
  std::string checkpoint_note;  ///< Why the checkpoint's rows were computed again, if they were.
};

/// Is shown every row in grid order, a batch at a time, whatever `sort` and `top` say. It is called at least
/// once, and a batch may be empty.
using RowSink = std::function<void(const ResultTable& rows)>;

/// Runs the strategy's grid. With a small `top`, memory does not grow with the grid.
SweepResult sweep(const Strategy& strategy, const Bars& bars, const SweepOptions& options = {},
                  const RowSink& sink = {});

/// Runs any list of combinations, on the grid or off it, and gives a row for each in the list's order.
/// One that a `require` leaves out is an Error. Of the options, those after `metrics` play no part.
ResultTable evaluate(const Strategy& strategy, const Bars& bars, const Combinations& combinations,
                     const SweepOptions& options = {});

}  // namespace hullspeed
