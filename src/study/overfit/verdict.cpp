// Which headline the figures earn, and which findings go with it.
#include "study/overfit/verdict.h"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <sstream>
#include <utility>

#include "study/overfit/findings.h"
#include "study/overfit/sharpe.h"

namespace hullspeed {
namespace {

using Tone = Verdict::Tone;

/// Above this p-value a winner is called likely luck.
constexpr double likely_luck = 0.2;

bool is_rare(double p_value) { return p_value <= 0.05; }

/// Counts the shuffles themselves, since a few of them can never give a small p-value.
bool shuffles_match_it(const Overfitting& found) {
  const auto& shuffles = found.permutations;
  return shuffles &&
         !is_rare(static_cast<double>(shuffles->as_good) / static_cast<double>(shuffles->scores.size()));
}

/// With a smaller share, a result that fails against buy-and-hold was merely near the limit anyway.
bool is_drift(const Overfitting& found) { return !is_rare(found.hold_p_value) && found.drift_share >= 0.25; }

bool is_loss(const Overfitting& found) { return found.sharpe <= 0 || found.return_pct <= 0; }

Verdict headline_of(const Overfitting& found) {
  if (std::isnan(found.probabilistic_sharpe)) {
    return {Tone::unsure, "There is nothing to judge: that takes two days or more of returns that vary."};
  }
  if (is_loss(found)) return {Tone::bad, "There is no edge here: the result is a loss."};
  if (found.p_value > likely_luck) return {Tone::bad, "The winner is likely luck."};
  if (study::fades_when_late(found) && !found.reads_only_close)
    return {Tone::bad, "Most of the edge vanishes one bar later: the data may leak the future."};
  if (is_rare(found.p_value) && is_drift(found))
    return {Tone::unsure, "The result may be only the market's own drift."};
  if (!is_rare(found.p_value) || !is_rare(found.hold_p_value) || shuffles_match_it(found))
    return {Tone::unsure, "The result cannot be told from luck."};
  return {Tone::good, found.trials > 1
                          ? "The winner looks like more than luck."
                          : "The result looks like more than luck, if it was the only one tried."};
}

Verdict headline_of_walk(double equity, const Overfitting& found) {
  if (equity <= 1) return {Tone::bad, "The choices made no money on bars they had not seen."};
  const bool is_sure = found.probabilistic_sharpe >= study::confidence;
  if (is_sure && is_drift(found))
    return {Tone::unsure,
            "The choices made money on bars they had not seen, but it may be only the market's own drift."};
  if (is_sure && is_rare(found.hold_p_value) && !shuffles_match_it(found))
    return {Tone::good, "The choices held up on bars they had not seen."};
  return {Tone::unsure, "The choices made money on bars they had not seen, but luck could explain it."};
}

/// No figure means anything if a function has seen the future.
Verdict given_functions(Verdict headline, FunctionCheck check) {
  if (check == FunctionCheck::reads_future)
    return {Tone::bad, "The result cannot be trusted: a function reads the future."};
  if (check == FunctionCheck::unchecked && headline.tone == Tone::good)
    return {Tone::unsure,
            "The result may not be luck, but a function could not be checked for reading the future."};
  return headline;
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

}  // namespace

Verdict verdict_on(const Overfitting& found) {
  Verdict verdict = given_functions(headline_of(found), found.function_check);
  if (std::isnan(found.probabilistic_sharpe)) return verdict;
  using namespace study;
  auto& findings = verdict.findings;
  if (!is_loss(found)) {
    findings.push_back(p_value_finding(found));
    if (!std::isnan(found.p_value))
      findings.insert(findings.end(), {hold_finding(found), intervals_finding(found)});
    if (!std::isnan(found.break_even_cost_pct)) findings.push_back(cost_finding(found));
  }
  if (found.permutations) findings.push_back(permutations_finding(*found.permutations));
  findings.push_back(probabilistic_finding(found));
  if (found.trials > 1) {
    findings.insert(findings.end(),
                    {deflated_finding(found), splits_finding(found), independence_finding(found)});
    if (!is_loss(found)) findings.push_back(choice_finding(found));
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

Verdict study::verdict_on(const WalkForward& walk, Metric chosen_by, const Overfitting& stitched) {
  const double probability = stitched.probabilistic_sharpe;
  const std::span<const double> equity = walk.stitched.equity["equity"];
  Verdict verdict = given_functions(headline_of_walk(equity.back(), stitched), stitched.function_check);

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
  // The median, since a short last fold can have a wild score.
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
  if (!std::isnan(stitched.p_value)) {
    verdict.findings.insert(verdict.findings.end(), {hold_finding(stitched), intervals_finding(stitched)});
  } else if (equity.back() > 1 && probability >= confidence) {
    verdict.findings.push_back(p_value_finding(stitched));
  }
  if (stitched.permutations) verdict.findings.push_back(permutations_finding(*stitched.permutations));
  return verdict;
}

}  // namespace hullspeed
