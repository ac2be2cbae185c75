// Is the winner of many trials more than luck? docs/studies.md defines each figure.
#pragma once

#include <cstddef>
#include <cstdint>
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
};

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
