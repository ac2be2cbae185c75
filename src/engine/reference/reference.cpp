#include "engine/reference/reference.h"

#include "engine/job.h"
#include "engine/reference/series.h"
#include "engine/reference/trader.h"
#include "engine/workers.h"
#include "trading/metrics.h"

namespace hullspeed::reference {
namespace {

class ReferenceEngine : public Engine {
 public:
  explicit ReferenceEngine(int threads) : workers_(threads) {}

  std::string describe() const override { return "reference"; }

  Outcome run(const Job& job) override {
    Outcome outcome(job);
    const plan::Planner planner(job.strategy, job.bars, job.signal_delay);
    const Market market(job.bars);
    const std::vector<Basis> bases = bases_of(job, market);
    workers_.run(job.combinations.count, [&](std::size_t combination) {
      const plan::Plan plan = planner.plan(job.combinations, combination, combination + 1);
      std::vector<Record> records = trade(plan, stream_series, market, job.ranges,
                                          {.trades = job.keep_trades, .equity = false}, job.monitor);
      for (std::size_t range = 0; range < job.ranges.size(); ++range) {
        Record& record = records[range];
        score(record.tally, bases[range], job.metrics, outcome.scores(combination, range));
        if (job.keep_trades) outcome.trades[combination * outcome.ranges + range] = std::move(record.trades);
      }
      if (job.monitor) job.monitor->advance(job.bars.count);
    });
    return outcome;
  }

 private:
  Workers workers_;
};

/// A stream that also records the plan's named series over `range`. They share most of their nodes with the
/// rules, so one pass computes both.
SeriesStream recording_named(Range range, std::vector<NamedValues>& all) {
  return [range, &all](const plan::Plan& plan, std::span<const plan::NodeId> wanted, std::size_t end,
                       Monitor* monitor, const BlockReader& reader) {
    std::vector ids(wanted.begin(), wanted.end());
    for (const auto& [name, node] : plan.named) {
      all.push_back({name, std::vector<double>(range.end - range.begin)});
      ids.push_back(node);
    }
    stream_series(plan, ids, end, monitor, [&](Range block, SeriesBlock series) {
      reader(block, series.first(wanted.size()));
      const SeriesBlock named = series.subspan(wanted.size());
      for (std::size_t i = 0; i < all.size(); ++i) {
        for (std::size_t bar = std::max(block.begin, range.begin); bar < block.end; ++bar) {
          all[i].values[bar - range.begin] = named[i][bar - block.begin].value;
        }
      }
    });
  };
}

}  // namespace

std::unique_ptr<Engine> make_engine(int threads) { return std::make_unique<ReferenceEngine>(threads); }

Detail detail(const Job& job, bool keep_series) {
  if (job.combinations.count == 0) throw Error("A backtest needs a combination.");
  check_job(job);
  const plan::Planner planner(job.strategy, job.bars, job.signal_delay);
  const plan::Plan plan = planner.plan_with_names(job.combinations[0]);
  const Market market(job.bars);
  const auto range = std::span(job.ranges).first(1);
  std::vector<NamedValues> series;
  const SeriesStream stream = keep_series ? recording_named(range.front(), series) : stream_series;
  Detail result{std::move(trade(plan, stream, market, range, {}, job.monitor).front())};
  result.scores.resize(job.metrics.size());
  score(result.tally, bases_of(job, market).front(), job.metrics, result.scores);
  result.series = std::move(series);
  return result;
}

}  // namespace hullspeed::reference
