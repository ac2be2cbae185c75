// How far a Sharpe ratio can be believed, after Bailey and Lopez de Prado, "The Deflated Sharpe Ratio"
// (2014). Every ratio here is per day, not annualised. The tests hold these functions to the paper's worked
// example.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "hullspeed/metrics.h"

namespace hullspeed::study {

inline constexpr std::array moment_metrics{Metric::days, Metric::daily_sum, Metric::daily_sum2,
                                           Metric::daily_sum3, Metric::daily_sum4};

/// The customary bar for calling a result more than chance.
inline constexpr double confidence = 0.95;

struct DailyReturns {
  double days = 0;
  double sharpe = 0;  ///< NaN if the returns never vary.
  double skewness = 0;
  double kurtosis = 3;  ///< Not the excess: a normal distribution has 3.
};

/// From the scores of `moment_metrics`, in that order.
DailyReturns daily_returns(std::span<const double> moments);

/// The probability that the true Sharpe ratio exceeds `benchmark`.
double probabilistic_sharpe(const DailyReturns& returns, double benchmark = 0);

/// What the best of this many independent trials is expected to score when none has any skill.
double lucky_sharpe(std::uint64_t trials, double variance_across_trials);

/// The probability that the true Sharpe ratio exceeds the lucky one.
double deflated_sharpe(const DailyReturns& returns, std::uint64_t trials, double variance_across_trials);

/// The most trials, up to `trials`, at which the deflated ratio still reaches `confidence`. 0 if none does.
std::uint64_t trials_survived(const DailyReturns& returns, std::uint64_t trials,
                              double variance_across_trials);

}  // namespace hullspeed::study
