#include "hullspeed/metrics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <string>

#include "base/suggest.h"
#include "hullspeed/error.h"

namespace hullspeed {
namespace {

constexpr std::array metric_names{
    "pnl_pct",          "trades",       "return_pct",    "max_drawdown_pct", "sharpe",     "win_rate_pct",
    "profit_factor",    "exposure_pct", "avg_trade_pct", "cagr_pct",         "calmar",     "sortino",
    "ambiguous_trades", "days",         "daily_sum",     "daily_sum2",       "daily_sum3", "daily_sum4"};

std::vector<Metric> metrics_through(Metric last) {
  std::vector<Metric> metrics;
  for (int i = 0; i <= static_cast<int>(last); ++i) metrics.push_back(static_cast<Metric>(i));
  return metrics;
}

}  // namespace

std::string_view name_of(Metric metric) { return metric_names.at(static_cast<std::size_t>(metric)); }

Metric metric_named(std::string_view name) {
  for (const Metric metric : all_metrics()) {
    if (name_of(metric) == name) return metric;
  }
  const std::vector<std::string> names(metric_names.begin(), metric_names.end());
  throw Error(fmt::format("There is no metric '{}'.{} The metrics are {}.", name, suggestion(name, names),
                          fmt::join(names, ", ")));
}

std::vector<Metric> default_metrics() { return metrics_through(Metric::exposure_pct); }
std::vector<Metric> all_metrics() { return metrics_through(Metric::daily_sum4); }

bool ranks_ahead(Metric metric, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
  const bool smallest_first = metric == Metric::max_drawdown_pct || metric == Metric::ambiguous_trades;
  return smallest_first ? a < b : a > b;
}

}  // namespace hullspeed
