#include "hullspeed/overfit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/value.h"
#include "hullspeed/data.h"
#include "plan/reach.h"
#include "study/jobs.h"
#include "study/mistakes/look_ahead.h"
#include "study/overfit/break_even.h"
#include "study/overfit/evidence.h"
#include "study/overfit/sharpe.h"
#include "study/overfit/splits.h"
#include "study/overfit/trials.h"
#include "trading/metrics.h"

namespace hullspeed {
namespace {

void check_overfit_options(const OverfitOptions& options) {
  const auto check = [](std::size_t count, std::size_t least, std::size_t most, const char* what) {
    if (count < least || count > most) throw Error(fmt::format(fmt::runtime(what), least, most, count));
  };
  check(options.sample, 2, 20'000, "The sample must hold from {} to {} combinations, not {}.");
  check(options.resamples, 100, 100'000, "There must be from {} to {} resamples, not {}.");
}

bool reads_only_close(const Strategy& strategy, const Bars& bars) {
  return !strategy.program().calls_supplied() &&
         std::ranges::all_of(plan::reads_of(strategy.program(), bars).columns,
                             [](const Column* column) { return column->name == "close"; });
}

/// Blocks of whole days, as nearly equal in days as can be. None if they could not hold two days each.
std::vector<Range> blocks_of(const data::Days& days, Range range) {
  std::vector<std::size_t> ends;
  for (const std::size_t last : days.last_bar) {
    if (last >= range.begin && last + 1 < range.end) ends.push_back(last + 1);
  }
  ends.push_back(range.end);
  std::vector<Range> blocks;
  if (ends.size() < 2 * study::block_count) return blocks;
  for (std::size_t block = 1; block <= study::block_count; ++block) {
    blocks.push_back({blocks.empty() ? range.begin : blocks.back().end,
                      ends[block * ends.size() / study::block_count - 1]});
  }
  return blocks;
}

double sample_variance(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double squares = 0;
  for (const double value : values) mean += value / count;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / (count - 1);
}

// The place of each metric among the scores of a run.
enum ScoreAt : std::uint8_t {
  sum_at = 1,
  squares_at,
  trades_at = study::moment_metrics.size(),
  sharpe_at,
  return_at
};

}  // namespace

Overfitting assess_overfitting(const Strategy& strategy, const Bars& bars, std::span<const double> winner,
                               const OverfitOptions& options) {
  study::check_combination(strategy, winner);
  const Range range = bar_range(bars, options.from, options.to);
  check_overfit_options(options);
  const study::TrialSample sample = study::sample_trials(strategy, options, options.sample);
  const data::Days days = data::days_of(bars);
  const auto engine = make_engine(options.engine);
  std::vector<Metric> metrics(study::moment_metrics.begin(), study::moment_metrics.end());
  for (const Metric more : {Metric::trades, Metric::sharpe, Metric::return_pct}) metrics.push_back(more);
  const auto run = [&](const Combinations& combinations, const std::vector<Range>& ranges,
                       std::size_t delay) {
    return engine->run({bars, strategy, combinations, ranges, metrics, options.periods_per_year, delay, false,
                        options.monitor});
  };
  if (options.monitor) options.monitor->total += (sample.drawn.count + 3) * bars.count;

  Combinations alone;
  alone.push_back(winner);
  const std::vector<double> on_time = run(alone, {range}, 0).values;
  const std::vector<double> late = run(alone, {range}, 1).values;

  std::vector<Range> ranges = blocks_of(days, range);
  const std::size_t whole = ranges.size();
  ranges.push_back(range);
  const Outcome outcome = run(sample.drawn, ranges, 0);
  std::vector<double> sharpes;
  std::vector<study::Blocks> eligible;
  for (std::size_t i = 0; i < sample.drawn.count; ++i) {
    const auto scores = outcome.scores(i, whole);
    const double sharpe = study::daily_returns(scores).sharpe;
    if (std::isnan(sharpe) || scores[trades_at] < static_cast<double>(options.min_trades)) continue;
    sharpes.push_back(sharpe);
    study::Blocks& blocks = eligible.emplace_back();
    for (std::size_t block = 0; block < whole; ++block) {
      blocks[block] = {outcome.scores(i, block)[sum_at], outcome.scores(i, block)[squares_at]};
    }
  }
  const study::SplitShares shares = whole > 0 && eligible.size() >= 2
                                        ? study::cross_validate(eligible)
                                        : study::SplitShares{0, not_a_number, not_a_number};

  const study::DailyReturns returns = study::daily_returns(on_time);
  // With no spread to measure, trials are taken to vary as the Sharpe ratios of pure noise do.
  const double variance = sharpes.size() >= 2 ? sample_variance(sharpes) : 1 / returns.days;
  const double days_a_year = basis_of(days, range, options.periods_per_year).days_a_year;
  Overfitting found{
      .trials = sample.trials,
      .sampled = sample.drawn.count,
      .days = returns.days,
      .sharpe = on_time[sharpe_at],
      .probabilistic_sharpe = study::probabilistic_sharpe(returns),
      .lucky_sharpe =
          study::lucky_sharpe(sample.trials, variance) * std::sqrt(days_a_year > 0 ? days_a_year : 1),
      .deflated_sharpe = study::deflated_sharpe(returns, sample.trials, variance),
      .trials_survived = study::trials_survived(returns, sample.trials, variance),
      .splits = shares.splits,
      .overfitting_probability = shares.below_median,
      .loss_probability = shares.losing,
      .return_pct = on_time[return_at],
      .delayed_sharpe = late[sharpe_at],
      .delayed_return_pct = late[return_at],
      .reads_only_close = reads_only_close(strategy, bars),
      .function_check = study::find_look_ahead(strategy, bars, winner, options.monitor).worst,
  };
  const Job own{.bars = bars,
                .strategy = strategy,
                .combinations = alone,
                .ranges = {range},
                .monitor = options.monitor};
  study::resample_trials(found, own, options);
  found.break_even_cost_pct = 100 * study::break_even_fee(own, options.engine);
  return found;
}

}  // namespace hullspeed
