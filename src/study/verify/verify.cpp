#include "hullspeed/verify.h"

#include <algorithm>

#include "engine/agreement.h"
#include "engine/reference/reference.h"
#include "study/jobs.h"
#include "study/verify/verify_sample.h"

namespace hullspeed {
namespace {

/// Checks batches of combinations until one differs.
class Verifier {
 public:
  Verifier(Engine& engine, const Strategy& strategy, const Bars& bars, const VerifyOptions& options)
      : engine_(engine),
        reference_(reference::make_engine(options.engine.threads)),
        job_(study::job_for(strategy, bars, part_, with_trade_count(options.metrics), options)) {
    result.engine = engine.describe();
  }

  const Job& job() const { return job_; }

  /// The engine first runs the batch as a sweep would, since it may take other paths when it keeps no trades.
  /// The counts from that run cut the batch into parts whose trades fit in memory.
  void check(const Combinations& batch) {
    if (batch.count == 0) return;
    part_ = batch;
    const Outcome swept = run(engine_, false);
    result.compared_bars += swept.compared_bars;
    result.doubtful_bars += swept.doubtful_bars;
    for (std::size_t first = 0; first < batch.count && result.passed(); first += part_.count) {
      part_ = {};
      double trades = 0;
      while (first + part_.count < batch.count && part_.count < most_combinations && trades < most_trades) {
        trades += swept.scores(first + part_.count)[0];
        part_.push_back(batch[first + part_.count]);
      }
      check_part(swept, first);
    }
  }

  Verification result;

 private:
  static constexpr std::size_t most_combinations = 256;
  static constexpr double most_trades = 500'000;

  static std::vector<Metric> with_trade_count(std::vector<Metric> metrics) {
    metrics.insert(metrics.begin(), Metric::trades);
    return metrics;
  }

  /// Progress follows the reference, which takes nearly all the time, so an engine's count is taken back.
  Outcome run(Engine& engine, bool keep_trades) {
    job_.keep_trades = keep_trades;
    const std::uint64_t before = job_.monitor ? job_.monitor->done.load() : 0;
    Outcome outcome = engine.run(job_);
    if (job_.monitor && &engine == &engine_) job_.monitor->done = before;
    return outcome;
  }

  void check_part(const Outcome& swept, std::size_t first) {
    const Outcome actual = run(engine_, true);
    const Outcome expected = run(*reference_, true);
    for (std::size_t index = 0; index < part_.count && result.passed(); ++index) {
      auto found = trades_disagree(job_.bars, expected.trades[index], actual.trades[index]);
      if (!found) found = scores_disagree(job_.metrics, expected.scores(index), actual.scores(index));
      if (!found) found = scores_disagree(job_.metrics, expected.scores(index), swept.scores(first + index));
      ++result.combinations;
      result.trades += expected.trades[index].size();
      if (!found) continue;
      const std::span<const double> combination = part_[index];
      const std::string prefix = combination.empty() ? "" : job_.strategy.describe(combination) + ": ";
      result.difference = {{combination.begin(), combination.end()}, found->bar, prefix + found->message};
    }
  }

  Engine& engine_;
  std::unique_ptr<Engine> reference_;
  Combinations part_;
  Job job_;
};

}  // namespace

Verification verify(Engine& engine, const Strategy& strategy, const Bars& bars,
                    const VerifyOptions& options) {
  Verifier verifier(engine, strategy, bars, options);
  Verification& result = verifier.result;
  if (options.all) {
    constexpr std::uint64_t batch = 16384;
    const std::uint64_t size = strategy.grid_size();
    const study::Progress progress(verifier.job(), size);
    for (std::uint64_t point = 0; point < size && result.passed();) {
      const std::uint64_t end = point + std::min(batch, size - point);
      verifier.check(strategy.combinations(point, end));
      progress.reach(point = end);
    }
  } else {
    constexpr std::uint64_t most_sampled = 1'000'000;
    if (options.sample == 0 || options.sample > most_sampled)
      throw Error("a sample holds from 1 to 1,000,000 combinations");
    const study::Sample sample = study::sample_of(strategy, options.sample, options.seed);
    result.sampled = !sample.whole;
    const study::Progress progress(verifier.job(), sample.combinations.count);
    verifier.check(sample.combinations);
    progress.reach(sample.combinations.count);
  }
  if (result.combinations > 0) return result;
  if (result.sampled)
    throw Error("the sample met no combination that 'require' allows. Narrow the grid, or verify all of it.");
  throw study::nothing_allowed(strategy);
}

Verification verify(const Strategy& strategy, const Bars& bars, const VerifyOptions& options) {
  if (options.engine.engine == "reference") {
    throw Error("verify checks an engine against the reference, so choose another: auto, cpu or gpu");
  }
  return verify(*make_engine(options.engine), strategy, bars, options);
}

}  // namespace hullspeed
