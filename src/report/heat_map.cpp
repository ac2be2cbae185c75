#include "report/heat_map.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hullspeed::report {

HeatAxis::HeatAxis(std::size_t of_parameter, std::span<const double> values, std::size_t most_bins)
    : parameter(of_parameter) {
  const std::size_t bins = std::min(values.size(), most_bins);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    lows.push_back(values[bin * values.size() / bins]);
    highs.push_back(values[(bin + 1) * values.size() / bins - 1]);
  }
}

HeatMap::HeatMap(std::vector<HeatAxis> its_axes, std::vector<Metric> its_metrics)
    : axes(std::move(its_axes)), metrics(std::move(its_metrics)) {
  std::size_t count = 1;
  for (const HeatAxis& axis : axes) count *= axis.lows.size();
  cells.assign(metrics.size(), std::vector<HeatCell>(count));
}

void HeatMap::add(const ResultTable& rows) {
  std::vector<std::size_t> places(rows.rows());
  std::size_t stride = 1;
  for (const auto& [parameter, lows, highs] : axes) {
    const std::vector<double>& values = rows.fields[parameter].numbers;
    for (std::size_t row = 0; row < places.size(); ++row)
      places[row] +=
          stride * (std::upper_bound(lows.begin() + 1, lows.end(), values[row]) - lows.begin() - 1);
    stride *= lows.size();
  }
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const std::span<const double> scores = rows.fields[rows.fields.size() - metrics.size() + i].numbers;
    for (std::size_t row = 0; row < places.size(); ++row) {
      if (std::isnan(scores[row])) continue;
      HeatCell& cell = cells[i][places[row]];
      if (ranks_ahead(metrics[i], scores[row], cell.best)) cell.best = scores[row];
      cell.sum += scores[row];
      ++cell.count;
    }
  }
}

bool may_be_negative(Metric metric) {
  using enum Metric;
  constexpr std::array signed_metrics{pnl_pct, return_pct, sharpe,    avg_trade_pct, cagr_pct,
                                      calmar,  sortino,    daily_sum, daily_sum3,    net_profit};
  return std::ranges::count(signed_metrics, metric) > 0;
}

double neutral_score(Metric metric) {
  return metric == Metric::profit_factor || metric == Metric::profit_factor_money ? 1 : 0;
}

}  // namespace hullspeed::report
