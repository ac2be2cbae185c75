#pragma once

#include <vector>

#include "engine/series_stream.h"
#include "hullspeed/engine.h"
#include "trading/record.h"

namespace hullspeed {

/// The reference's if the options name it, and otherwise the CPU engine's.
SeriesStream series_stream_for(const EngineOptions& options);

/// Every trade and every close of the job's first combination, for each of its ranges. This always runs on
/// this machine's CPU. Unless the options name the reference, the CPU engine computes the series.
/// `further_fee` is added to the strategy's `fee`.
std::vector<Record> records_of(const Job& job, const EngineOptions& options, double further_fee = 0);

/// The series that a chart draws, and for each range a record of only those and the levels.
struct ChartRecords {
  std::vector<plan::NamedSeries> named;
  std::vector<Record> records;
};
ChartRecords chart_records_of(const Job& job, const EngineOptions& options);

/// For jobs that keep the daily equity: the reference if the options name it, and otherwise the CPU engine.
std::unique_ptr<Engine> make_host_engine(const EngineOptions& options);

}  // namespace hullspeed
