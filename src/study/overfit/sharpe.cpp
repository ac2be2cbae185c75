#include "study/overfit/sharpe.h"

#include <boost/math/distributions/normal.hpp>
#include <cmath>
#include <numbers>

#include "base/value.h"

namespace hullspeed::study {

DailyReturns daily_returns(std::span<const double> moments) {
  const double days = moments[0];
  const double mean = moments[1] / days;
  const double square = moments[2] / days;
  const double cube = moments[3] / days;
  const double fourth = moments[4] / days;
  const double variance = square - mean * mean;
  if (days < 2 || !(variance > tie_tolerance * square))
    return {days, not_a_number, not_a_number, not_a_number};

  const double central3 = cube - 3 * mean * square + 2 * std::pow(mean, 3);
  const double central4 = fourth - 4 * mean * cube + 6 * mean * mean * square - 3 * std::pow(mean, 4);
  return {.days = days,
          .sharpe = mean / std::sqrt(variance * days / (days - 1)),
          .skewness = central3 / std::pow(variance, 1.5),
          .kurtosis = central4 / (variance * variance)};
}

double probabilistic_sharpe(const DailyReturns& returns, double benchmark) {
  const double sharpe = returns.sharpe;
  const double spread = 1 - returns.skewness * sharpe + (returns.kurtosis - 1) / 4 * sharpe * sharpe;
  const double z = (sharpe - benchmark) * std::sqrt((returns.days - 1) / spread);
  return std::isnan(z) ? not_a_number : cdf(boost::math::normal(), z);
}

double lucky_sharpe(std::uint64_t trials, double variance_across_trials) {
  if (trials < 2) return 0;
  const auto exceeded_once_in = [](double draws) {
    return quantile(complement(boost::math::normal(), 1 / draws));
  };
  const auto count = static_cast<double>(trials);
  return std::sqrt(variance_across_trials) *
         ((1 - std::numbers::egamma) * exceeded_once_in(count) +
          std::numbers::egamma * exceeded_once_in(count * std::numbers::e));
}

double deflated_sharpe(const DailyReturns& returns, std::uint64_t trials, double variance_across_trials) {
  return probabilistic_sharpe(returns, lucky_sharpe(trials, variance_across_trials));
}

std::uint64_t trials_survived(const DailyReturns& returns, std::uint64_t trials,
                              double variance_across_trials) {
  std::uint64_t passes = 0;
  while (passes < trials) {
    const std::uint64_t middle = trials - (trials - passes) / 2;
    if (deflated_sharpe(returns, middle, variance_across_trials) >= confidence) {
      passes = middle;
    } else {
      trials = middle - 1;
    }
  }
  return passes;
}

}  // namespace hullspeed::study
