#include "hullspeed/overfit.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <random>

#include "base/value.h"
#include "hullspeed/data.h"
#include "study/jobs.h"
#include "study/overfit/sharpe.h"
#include "study/overfit/splits.h"
#include "trading/metrics.h"

namespace hullspeed {
namespace {

constexpr std::size_t largest_sample = 20'000;

struct TrialSample {
  std::uint64_t trials = 0;
  Combinations drawn;
};

/// Draws a sample of the trials by reservoir sampling, so that the grid is never held. The draw keeps the
/// trials' order, in which neighbours share series.
TrialSample sample_trials(const Strategy& strategy, const OverfitOptions& options) {
  if (options.sample < 2 || options.sample > largest_sample) {
    throw Error(fmt::format("The sample must hold from 2 to {} combinations, not {}.", largest_sample,
                            options.sample));
  }
  TrialSample sample;
  std::vector<std::pair<std::uint64_t, std::vector<double>>> kept;
  std::mt19937_64 random(options.seed);
  const auto offer = [&](const Combinations& trials) {
    for (std::size_t i = 0; i < trials.count; ++i, ++sample.trials) {
      std::uint64_t place = sample.trials;
      if (place < options.sample) {
        kept.emplace_back();
      } else {
        place = boost::random::uniform_int_distribution<std::uint64_t>(0, place)(random);
      }
      if (place < options.sample) kept[place] = {sample.trials, {trials[i].begin(), trials[i].end()}};
    }
  };
  if (options.tried) {
    offer(*options.tried);
  } else {
    constexpr std::uint64_t batch = 65536;
    const std::uint64_t points = strategy.grid_size();
    for (std::uint64_t begin = 0; begin < points; begin += batch) {
      if (options.monitor) options.monitor->advance(0);
      offer(strategy.combinations(begin, std::min(points, begin + batch)));
    }
  }
  std::ranges::sort(kept);
  for (const auto& [order, combination] : kept) sample.drawn.push_back(combination);
  return sample;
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
  const TrialSample sample = sample_trials(strategy, options);
  const data::Days days = data::days_of(bars);
  const auto engine = make_engine(options.engine);
  std::vector<Metric> metrics(study::moment_metrics.begin(), study::moment_metrics.end());
  for (const Metric more : {Metric::trades, Metric::sharpe, Metric::return_pct}) metrics.push_back(more);
  const auto run = [&](const Combinations& combinations, const std::vector<Range>& ranges,
                       std::size_t delay) {
    return engine->run({bars, strategy, combinations, ranges, metrics, options.periods_per_year, delay, false,
                        options.monitor});
  };
  if (options.monitor) options.monitor->total += (sample.drawn.count + 2) * bars.count;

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
  return {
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
  };
}

}  // namespace hullspeed
