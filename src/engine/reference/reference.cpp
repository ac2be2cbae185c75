#include "engine/reference/reference.h"

#include "engine/reference/trading.h"
#include "engine/workers.h"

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
      Evaluator evaluator(plan, job.monitor);
      for (std::size_t range = 0; range < job.ranges.size(); ++range) {
        Record record = trade(plan.setups.front(), evaluator, market, job.ranges[range]);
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

}  // namespace

std::unique_ptr<Engine> make_engine(int threads) { return std::make_unique<ReferenceEngine>(threads); }

Detail detail(const Job& job) {
  if (job.combinations.count == 0) throw Error("A backtest needs a combination.");
  Outcome outcome(job);
  const plan::Planner planner(job.strategy, job.bars, job.signal_delay);
  const plan::Plan plan = planner.plan_with_names(job.combinations[0]);
  const Market market(job.bars);
  Evaluator evaluator(plan, job.monitor);
  Record record = trade(plan.setups.front(), evaluator, market, job.ranges.front());
  const std::span<double> scores = outcome.scores(0);
  score(record.tally, bases_of(job, market).front(), job.metrics, scores);

  Detail result{
      {scores.begin(), scores.end()}, std::move(record.trades), record.open_trade, std::move(record.equity)};
  for (const plan::NamedSeries& named : plan.named) {
    NamedValues& column =
        result.series.emplace_back(NamedValues{named.name, plan.nodes[named.node].condition});
    for (const Value x : evaluator.series(named.node)) column.values.push_back(x.value);
  }
  return result;
}

}  // namespace hullspeed::reference
