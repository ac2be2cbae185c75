// Is the winner of many trials more than luck? docs/studies.md defines each figure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hullspeed/study.h"

namespace hullspeed {

struct OverfitOptions : StudyOptions {
  std::optional<Combinations> tried;  ///< What the winner was chosen from, if not the strategy's whole grid.
  std::uint64_t min_trades = 0;       ///< As when choosing. Those with fewer still count as trials.
  std::size_t sample = 2000;          ///< Of more trials than this, so many are drawn at random.
  std::uint64_t seed = 1;
  std::size_t resamples = 2000;  ///< Of the days, for the p-values and the intervals.
  /// The p-values come from every trial up to so many, or fewer on long data, but never fewer than `sample`.
  /// Beyond that they come from a sample, and err on the strict side.
  std::size_t most_resampled = 100'000;
};

/// The middle 95% of a figure's values over the resamples.
struct Interval {
  double low = std::numeric_limits<double>::quiet_NaN();
  double high = std::numeric_limits<double>::quiet_NaN();
};

/// A study's result among those of the same study on shuffled bars.
struct Permutations {
  Metric metric = Metric::sharpe;  ///< The one that the study chooses by.
  double score = 0;                ///< On the real bars.
  std::vector<double> scores;      ///< On each shuffle. NaN where there is none.
  std::size_t as_good = 0;         ///< How many of those reach `score`.
  double p_value = 1;              ///< The same as a share, with the real bars counted as one more shuffle.
};

/// The worst that a shortened history showed of the functions supplied with a strategy.
enum class FunctionCheck : std::uint8_t { sound, unchecked, reads_future };

/// Sharpe ratios are annualised as the metric is. Probabilities run from 0 to 1. NaN is undefined.
struct Overfitting {
  std::uint64_t trials = 0;
  std::size_t sampled = 0;
  double days = 0;

  double sharpe = 0;
  double probabilistic_sharpe = 0;    ///< That the winner's true Sharpe ratio is above 0.
  double lucky_sharpe = 0;            ///< What the best of the trials would show without any skill.
  double deflated_sharpe = 0;         ///< That the winner's true Sharpe ratio is above the lucky one.
  std::uint64_t trials_survived = 0;  ///< The most trials at which the deflated ratio would be 95% or more.

  std::size_t splits = 0;              ///< 12,870, or 0 with fewer than 32 days or two traded combinations.
  double overfitting_probability = 0;  ///< That the best of one half ranks below the median on the other.
  double loss_probability = 0;         ///< That it loses money there.

  double return_pct = 0;
  double delayed_sharpe = 0;  ///< With every rule acted on one bar later.
  double delayed_return_pct = 0;

  /// That the best of the trials would reach the winner's Sharpe ratio if none had an edge. The verdict rests
  /// on it. It needs 32 days, as do the next four.
  double p_value = std::numeric_limits<double>::quiet_NaN();
  /// The same, with the part of each trial's returns that follows buy-and-hold taken out.
  double hold_p_value = std::numeric_limits<double>::quiet_NaN();
  double drift_share = 0;  ///< That part, as a share of the winner's mean return.
  Interval sharpe_interval;
  Interval drawdown_interval_pct;
  std::size_t resampled = 0;  ///< The trials that the p-values come from.

  /// The further cost of each trade, in percent of its entry value, that would leave the winner no profit.
  double break_even_cost_pct = std::numeric_limits<double>::quiet_NaN();
  bool reads_only_close = false;             ///< If so, no column can have told the strategy of the future.
  std::optional<Permutations> permutations;  ///< The calls in run.h fill this in, if asked.
  FunctionCheck function_check = FunctionCheck::sound;
};

Overfitting assess_overfitting(const Strategy& strategy, const Bars& bars, std::span<const double> winner,
                               const OverfitOptions& options = {});

/// The figures in plain words.
struct Verdict {
  enum class Tone : std::uint8_t { good, unsure, bad };
  Tone tone = Tone::unsure;
  std::string headline;
  std::vector<std::string> findings;  ///< A short paragraph each.
};
Verdict verdict_on(const Overfitting& overfitting);
/// Wrapped for a terminal.
std::string to_text(const Verdict& verdict);

}  // namespace hullspeed
