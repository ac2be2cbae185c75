#include "engine/select/records.h"

#include "engine/cpu/stream.h"
#include "engine/job.h"
#include "engine/reference/job_trader.h"
#include "engine/reference/series.h"

namespace hullspeed {

SeriesStream series_stream_for(const EngineOptions& options) {
  return options.engine == "reference" ? reference::stream_series : cpu::stream_series;
}

std::vector<Record> records_of(const Job& job, const EngineOptions& options, double further_fee) {
  check_job(job);
  const reference::JobTrader trader(job, series_stream_for(options));
  plan::Plan plan = trader.planner.plan_for_broker(job.combinations[0]);
  plan.order_setups.front().settings.fee += further_fee;
  return trader.trade(plan, 0, {});
}

ChartRecords chart_records_of(const Job& job, const EngineOptions& options) {
  check_job(job);
  const reference::JobTrader trader(job, series_stream_for(options));
  const plan::Plan plan = trader.planner.plan_for_chart(job.combinations[0]);
  return {plan.named,
          trader.trade(plan, 0, {.trades = false, .equity = false, .series = true, .levels = true})};
}

std::unique_ptr<Engine> make_host_engine(const EngineOptions& options) {
  return make_engine({.engine = options.engine == "reference" ? "reference" : "cpu",
                      .threads = options.threads,
                      .simd = options.simd});
}

}  // namespace hullspeed
