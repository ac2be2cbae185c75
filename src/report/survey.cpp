// Gathers the heat maps and best rows of a report from a sweep's rows.
#include <algorithm>
#include <cmath>

#include "hullspeed/report.h"
#include "report/landscape.h"
#include "study/axes.h"

namespace hullspeed {
namespace {

using report::HeatAxis;
using report::HeatCell;
using report::HeatMap;
using report::Landscape;

constexpr std::size_t best_rows_kept = 15;
constexpr std::size_t most_heat_axes = 8;
constexpr std::size_t most_heat_bins = 100;
/// A cell is two numbers of at most 15 characters, so the maps take under 3 MB of the page.
constexpr std::size_t most_heat_cells = 100'000;

HeatAxis binned(const HeatAxis& full, std::size_t most_bins) {
  const std::size_t values = full.lows.size();
  const std::size_t bins = std::min(values, most_bins);
  HeatAxis axis{full.parameter};
  for (std::size_t bin = 0; bin < bins; ++bin) {
    axis.lows.push_back(full.lows[bin * values / bins]);
    axis.highs.push_back(full.lows[(bin + 1) * values / bins - 1]);
  }
  return axis;
}

/// The swept parameters, with a bin for each value. Of too many, those with the most values.
std::vector<HeatAxis> swept_axes(const Strategy& strategy) {
  std::vector<HeatAxis> axes;
  for (std::size_t i = 0; i < strategy.parameters().size(); ++i) {
    std::vector<double> values = study::rising_values(strategy.parameters()[i]);
    if (values.size() > 1) axes.push_back({i, std::move(values)});
  }
  std::ranges::stable_sort(axes, std::greater(), [](const HeatAxis& axis) { return axis.lows.size(); });
  axes.resize(std::min(axes.size(), most_heat_axes));
  std::ranges::sort(axes, {}, &HeatAxis::parameter);
  return axes;
}

void lay_out_maps(Landscape& landscape) {
  const std::vector<HeatAxis> full = swept_axes(landscape.strategy);
  if (full.size() == 1) landscape.maps.emplace_back();
  for (std::size_t x = 0; x < full.size(); ++x) {
    for (std::size_t y = x + 1; y < full.size(); ++y) landscape.maps.push_back({{x, y}});
  }
  const auto cells_of = [&](const HeatMap& map, std::size_t most_bins) {
    const auto bins = [&](std::size_t axis) { return std::min(full[axis].lows.size(), most_bins); };
    return bins(map.axes[0]) * (full.size() == 1 ? 1 : bins(map.axes[1])) * landscape.metrics.size();
  };
  std::size_t bins = most_heat_bins;
  for (;; --bins) {
    std::size_t cells = 0;
    for (const HeatMap& map : landscape.maps) cells += cells_of(map, bins);
    if (cells <= most_heat_cells) break;
  }
  for (const HeatAxis& axis : full) landscape.axes.push_back(binned(axis, bins));
  for (HeatMap& map : landscape.maps) map.cells.resize(cells_of(map, bins));
}

void add_to_maps(Landscape& landscape, const ResultTable& rows) {
  const std::size_t first_metric = landscape.strategy.parameters().size();
  std::vector<std::size_t> bins(landscape.axes.size());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const auto& [parameter, lows, highs] = landscape.axes[i];
      const double value = rows.fields[parameter].numbers[row];
      bins[i] = std::upper_bound(lows.begin() + 1, lows.end(), value) - lows.begin() - 1;
    }
    for (HeatMap& map : landscape.maps) {
      const auto [x, y] = map.axes;
      const std::size_t place = (x == y ? 0 : bins[y]) * landscape.axes[x].lows.size() + bins[x];
      for (std::size_t i = 0; i < landscape.metrics.size(); ++i) {
        const double score = rows.fields[first_metric + i].numbers[row];
        if (std::isnan(score)) continue;
        HeatCell& cell = map.cells[place * landscape.metrics.size() + i];
        if (ranks_ahead(landscape.metrics[i], score, cell.best)) cell.best = score;
        cell.sum += score;
        ++cell.count;
      }
    }
  }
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
    add_to_maps(landscape, eligible);
  };
  landscape.rule.min_trades == 0 ? keep(rows) : keep(with_enough_trades(rows, landscape.rule.min_trades));
}

}  // namespace hullspeed
