#include "report/backtest_verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "lang/program.h"
#include "lang/supplied.h"

namespace hullspeed {

Strategy with_declared_values(Strategy strategy) {
  const auto& supplied = strategy.program().supplied;
  const Strategy declared = Strategy::parse_with(supplied ? supplied->functions() : SuppliedFunctions(),
                                                 strategy.text(), strategy.origin());
  for (const auto& [name, values] : declared.parameters()) {
    const auto own = std::ranges::find(strategy.parameters(), name, &Parameter::name);
    if (values.size() > 1 && own != strategy.parameters().end() && own->values.size() == 1)
      strategy.set(name, values);
  }
  return strategy;
}

Verdict report::verdict_on_backtest(const Strategy& strategy, const Bars& bars,
                                    std::span<const double> combination, const ReportOptions& options) {
  const SweptFrom swept =
      options.swept.value_or(SweptFrom{strategy.grid_size() > 1 ? strategy : with_declared_values(strategy)});
  try {
    const Overfitting found =
        assess_overfitting(swept.strategy, bars, combination, {options, swept.tried, swept.min_trades});
    Verdict verdict = verdict_on(found);
    if (found.trials > 1) {
      verdict.findings.push_back(
          fmt::format("This backtest is judged as the winner of the {} combinations that it was taken from.",
                      fmt::group_digits(found.trials)));
    }
    return verdict;
  } catch (const std::exception&) {
    // A grid on which the strategy or a supplied function fails cannot have been swept. Any other fault, and
    // a cancellation, is thrown again below.
    OverfitOptions one_trial{options, Combinations{}};
    one_trial.tried->push_back(combination);
    return verdict_on(assess_overfitting(strategy, bars, combination, one_trial));
  }
}

}  // namespace hullspeed
