// The statistics in plain words.
#include "study/overfit/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <utility>

#include "base/value.h"

namespace hullspeed {
namespace {

using Tone = Verdict::Tone;

/// Never says 100% or 0% of something that is merely very likely or unlikely.
std::string chance(double probability) {
  if (probability > 0.999) return "over 99.9%";
  if (probability < 0.001) return "under 0.1%";
  return fmt::format("{:.1f}%", 100 * probability);
}

std::string figure(double value) { return std::isnan(value) ? "undefined" : fmt::format("{:.2f}", value); }

auto thousands(double count) { return fmt::group_digits(static_cast<std::uint64_t>(count)); }

std::string probabilistic_finding(double sharpe, double days, double probability) {
  return fmt::format(
      "Probabilistic Sharpe ratio: {}. That is the chance that a Sharpe ratio of {} over {} days is "
      "truly above zero, given the skew and tails of its daily returns.",
      chance(probability), figure(sharpe), thousands(days));
}

std::string deflated_finding(const Overfitting& found) {
  return fmt::format(
      "Deflated Sharpe ratio: {}. That is the chance that the winner truly beats {}, the Sharpe ratio "
      "that the best of {} trials would show by luck alone.",
      chance(found.deflated_sharpe), figure(found.lucky_sharpe), thousands(found.trials));
}

std::string independence_finding(const Overfitting& found) {
  const std::string margin =
      found.trials_survived == found.trials ? "The winner reaches 95% even so."
      : found.trials_survived == 0
          ? "The winner would miss 95% even as the only trial."
          : fmt::format("The winner would reach 95% if they amounted to no more than {}.",
                        thousands(found.trials_survived));
  return fmt::format(
      "Neighbouring combinations trade alike, so they are not independent trials. Luck is scaled by how "
      "much their Sharpe ratios really differ, and all {} count as independent, which errs on the "
      "strict side. {}",
      thousands(found.trials), margin);
}

std::string splits_finding(const Overfitting& found) {
  if (found.splits == 0) {
    return "Probability of backtest overfitting: not measured. It needs 32 days and two combinations that "
           "trade.";
  }
  return fmt::format(
      "Probability of backtest overfitting: {:.1f}%. In that share of the {} ways to halve 16 blocks of "
      "days, the best Sharpe ratio of one half ranked below the median on the other; noise gives about "
      "50%. It lost money there in {:.1f}%. This test needs no independence.",
      100 * found.overfitting_probability, thousands(found.splits), 100 * found.loss_probability);
}

bool fades_when_late(const Overfitting& found) {
  return found.probabilistic_sharpe >= study::confidence && !(found.delayed_sharpe > found.sharpe / 2);
}

std::string delay_finding(const Overfitting& found) {
  return fmt::format(
      "With fills one bar later, the Sharpe ratio goes from {} to {} and the return from {}% to {}%.{}",
      figure(found.sharpe), figure(found.delayed_sharpe), figure(found.return_pct),
      figure(found.delayed_return_pct),
      fades_when_late(found) ? " Check whether a data column holds what was not yet known at its bar." : "");
}

Verdict headline_of(const Overfitting& found) {
  if (std::isnan(found.probabilistic_sharpe)) {
    return {Tone::unsure, "There is nothing to judge: that takes two days or more of returns that vary."};
  }
  if (found.sharpe <= 0 || found.return_pct <= 0)
    return {Tone::bad, "There is no edge here: the result is a loss."};
  if (fades_when_late(found))
    return {Tone::bad, "Most of the edge vanishes one bar later: the data may leak the future."};
  if (found.deflated_sharpe < 0.5 || found.overfitting_probability >= 0.5) {
    return {Tone::bad, "The winner is likely luck."};
  }
  if (found.deflated_sharpe < study::confidence || found.overfitting_probability >= 0.25) {
    return {Tone::unsure, "The result cannot be told from luck."};
  }
  return {Tone::good, found.trials > 1
                          ? "The winner looks like more than luck."
                          : "The result looks like more than luck, if it was the only one tried."};
}

std::string wrapped(const std::string& paragraph, std::string line) {
  constexpr std::size_t width = 100;
  std::string text;
  std::istringstream words(paragraph);
  for (std::string word; words >> word;) {
    if (line.size() + 1 + word.size() > width) text += std::exchange(line, " ") + "\n";
    line += " " + word;
  }
  return text + line + "\n";
}

/// The median, since a short last fold can have a wild score.
double median_of_defined(std::span<const double> all) {
  std::vector<double> scores(all.begin(), all.end());
  std::erase_if(scores, [](double score) { return std::isnan(score); });
  std::ranges::sort(scores);
  return scores.empty() ? not_a_number : (scores[(scores.size() - 1) / 2] + scores[scores.size() / 2]) / 2;
}

}  // namespace

Verdict verdict_on(const Overfitting& found) {
  Verdict verdict = headline_of(found);
  if (std::isnan(found.probabilistic_sharpe)) return verdict;
  auto& findings = verdict.findings;
  findings.push_back(probabilistic_finding(found.sharpe, found.days, found.probabilistic_sharpe));
  if (found.trials > 1) {
    findings.insert(findings.end(),
                    {deflated_finding(found), splits_finding(found), independence_finding(found)});
  }
  findings.push_back(delay_finding(found));
  if (found.sampled < found.trials) {
    findings.push_back(fmt::format(
        "The spread of Sharpe ratios and the halvings come from a seeded sample of {} combinations.",
        thousands(found.sampled)));
  }
  return verdict;
}

std::string to_text(const Verdict& verdict) {
  std::string text = verdict.headline + "\n";
  for (const std::string& finding : verdict.findings) text += wrapped(finding, "-");
  return text;
}

Verdict study::verdict_on(const WalkForward& walk, Metric chosen_by, const DailyReturns& stitched) {
  const double probability = probabilistic_sharpe(stitched);
  const std::span<const double> equity = walk.stitched.equity["equity"];
  Verdict verdict =
      equity.back() <= 1 ? Verdict{Tone::bad, "The choices made no money on bars they had not seen."}
      : probability >= confidence
          ? Verdict{Tone::good, "The choices held up on bars they had not seen."}
          : Verdict{Tone::unsure,
                    "The choices made money on bars they had not seen, but luck could explain it."};

  std::size_t gains = 0;
  std::set<std::vector<double>> choices;
  double before = 1;
  for (const Fold& fold : walk.folds) {
    const double after = equity[fold.test.end - 1 - walk.stitched.range.begin];
    gains += after > std::exchange(before, after);
    if (fold.choice) choices.insert(fold.choice->combination);
  }
  verdict.findings.push_back(
      fmt::format("Test spans that made money: {} of {}. Different combinations chosen: {}.", gains,
                  walk.folds.size(), choices.size()));
  const std::string metric(name_of(chosen_by));
  verdict.findings.push_back(fmt::format("The choices' median {} was {} in training and {} in testing.",
                                         metric, figure(median_of_defined(walk.rows["train_" + metric])),
                                         figure(median_of_defined(walk.rows["test_" + metric]))));
  if (!std::isnan(probability)) {
    verdict.findings.push_back(fmt::format(
        "Probabilistic Sharpe ratio: {}. That is the chance that the {} stitched days have a true Sharpe "
        "ratio above "
        "zero. Nothing was chosen on them, so it needs no deflating, unless you tried several walk-forwards.",
        chance(probability), thousands(stitched.days)));
  }
  return verdict;
}

}  // namespace hullspeed
