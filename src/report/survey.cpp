// Gathers the heat maps and best rows of a report from a sweep's rows.
#include <algorithm>

#include "hullspeed/report.h"
#include "report/landscape.h"
#include "study/axes.h"

namespace hullspeed {
namespace {

using report::HeatAxis;
using report::Landscape;

constexpr std::size_t best_rows_kept = 15;
constexpr std::size_t most_heat_axes = 8;
constexpr std::size_t most_heat_bins = 100;
// Counted once for each metric. Together they take under 2.5 MB of the page.
constexpr std::size_t most_cells_of_pairs = 80'000, most_cells_of_whole = 160'000;

/// The swept parameters, with a bin for each value. Of too many, those with the most values.
std::vector<HeatAxis> swept_axes(const Strategy& strategy) {
  std::vector<HeatAxis> axes;
  for (std::size_t i = 0; i < strategy.parameters().size(); ++i) {
    const std::vector<double> values = study::rising_values(strategy.parameters()[i]);
    if (values.size() > 1) axes.emplace_back(i, values, values.size());
  }
  std::ranges::stable_sort(axes, std::greater(), [](const HeatAxis& axis) { return axis.lows.size(); });
  if (axes.size() > most_heat_axes) axes.erase(axes.begin() + most_heat_axes, axes.end());
  std::ranges::sort(axes, {}, &HeatAxis::parameter);
  return axes;
}

using Axes = std::vector<const HeatAxis*>;

/// Adds a map over each list of axes, with as many bins as `most_cells` allows among them.
void add_maps(Landscape& landscape, const std::vector<Axes>& lists, std::size_t most_cells) {
  const auto cells_with = [&](std::size_t bins) {
    std::size_t all = 0;
    for (const Axes& list : lists) {
      std::size_t cells = landscape.metrics.size();
      for (const HeatAxis* axis : list) cells *= std::min(axis->lows.size(), bins);
      all += cells;
    }
    return all;
  };
  std::size_t bins = most_heat_bins;
  while (cells_with(bins) > most_cells) --bins;
  for (const Axes& list : lists) {
    std::vector<HeatAxis> binned;
    for (const HeatAxis* axis : list) binned.emplace_back(axis->parameter, axis->lows, bins);
    landscape.maps.emplace_back(std::move(binned), landscape.metrics);
  }
}

void lay_out_maps(Landscape& landscape) {
  const std::vector<HeatAxis> axes = swept_axes(landscape.strategy);
  std::vector<Axes> pairs;
  Axes all;
  for (const HeatAxis& axis : axes) {
    for (const HeatAxis* earlier : all) pairs.push_back({earlier, &axis});
    all.push_back(&axis);
  }
  add_maps(landscape, pairs, most_cells_of_pairs);
  if (all.size() == 1 || all.size() > 2) add_maps(landscape, {all}, most_cells_of_whole);
}

}  // namespace

Survey::Survey(const Strategy& strategy, const ChoiceRule& rule)
    : landscape_(
          std::make_shared<Landscape>(Landscape{strategy, rule, Ranking(rule.metric, best_rows_kept)})) {}

void Survey::add(const ResultTable& rows) {
  Landscape& landscape = *landscape_;
  const std::size_t parameters = landscape.strategy.parameters().size();
  std::vector<Metric> metrics;
  for (std::size_t i = parameters; i < rows.fields.size(); ++i)
    metrics.push_back(metric_named(rows.fields[i].name));
  if (metrics.empty() || metrics.size() > all_metrics().size() ||
      (!landscape.metrics.empty() && metrics != landscape.metrics)) {
    throw Error(
        "A report needs rows that hold the strategy's parameters, and then the same metrics throughout.");
  }
  if (landscape.metrics.empty()) {
    landscape.metrics = metrics;
    lay_out_maps(landscape);
  }
  landscape.combinations += rows.rows();
  const auto keep = [&](const ResultTable& eligible) {
    landscape.best.add(eligible);
    for (report::HeatMap& map : landscape.maps) map.add(eligible);
  };
  landscape.rule.min_trades == 0 ? keep(rows) : keep(with_enough_trades(rows, landscape.rule.min_trades));
}

}  // namespace hullspeed
