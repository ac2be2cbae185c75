#include "engine/every_engine.h"

#include <fmt/format.h>

#include <cmath>

#include "base/value.h"

namespace hullspeed::test {

INSTANTIATE_TEST_SUITE_P(, EveryEngine, testing::ValuesIn(distinct_engines()),
                         testing::PrintToStringParamName());

double EveryEngine::score(std::string_view strategy, const Bars& bars, Metric metric) {
  Sweep sweep(strategy, bars);
  sweep.metrics = {metric};
  sweep.keep_trades = false;
  return run(sweep).values.front();
}

std::string EveryEngine::holds(std::string_view condition, const Bars& bars, std::size_t count) {
  Sweep sweep(fmt::format("fill = close\nlong = {}", condition), bars);
  sweep.metrics = {Metric::exposure_pct};
  sweep.ranges.clear();
  for (std::size_t bar = bars.count - count; bar < bars.count; ++bar) sweep.ranges.push_back({bar, bar + 1});
  std::string marks;
  for (const double exposure : run(sweep).values) marks += exposure > 0 ? '1' : '0';
  return marks;
}

void EveryEngine::expect_values(std::string_view expression, const Bars& bars,
                                const std::vector<double>& last, double relative_error) {
  SCOPED_TRACE(expression);
  const std::size_t first = bars.count - last.size();
  std::vector<double> least(bars.count, not_a_number), most = least;
  std::string defined;
  for (std::size_t i = 0; i < last.size(); ++i) {
    least[first + i] = last[i] - relative_error * std::abs(last[i]);
    most[first + i] = last[i] + relative_error * std::abs(last[i]);
    defined += std::isnan(last[i]) ? '0' : '1';
  }
  Bars bounded = bars;
  bounded.columns.push_back({"least", least});
  bounded.columns.push_back({"most", most});
  EXPECT_EQ(holds(fmt::format("defined({})", expression), bounded, last.size()), defined);
  EXPECT_EQ(holds(fmt::format("({0}) >= least and ({0}) <= most", expression), bounded, last.size()),
            defined);

  if (GetParam().name != reference_engine().name) return;
  const std::vector<double> values = values_of(expression, bars);
  for (std::size_t i = 0; i < last.size(); ++i) {
    if (std::isnan(last[i])) continue;
    EXPECT_NEAR(values[first + i], last[i], relative_error * std::abs(last[i])) << "at bar " << first + i;
  }
}

}  // namespace hullspeed::test
