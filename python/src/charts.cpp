// The numbers behind the package's daily returns and matplotlib figures.
#include <set>

#include "data/bars/portfolio.h"
#include "data/time/zone.h"
#include "report/candles.h"
#include "report/heat_map.h"
#include "report/tear_sheet.h"
#include "run.h"
#include "table/column_of.h"

namespace hullspeed::python {

namespace {

using BarSpan = std::pair<std::size_t, std::size_t>;

/// `equity` begins at `first_bar`. `day` counts dates from 1970, and is empty if the bars have no times.
Dict daily_returns(const Bars& bars, std::size_t first_bar, const Array<double>& equity) {
  report::DailyAccount days({equity.data(), equity.size()}, bars, {first_bar, first_bar + equity.size()}, 0);
  ResultTable table;
  table.add_wholes("day", hullspeed::column_of(days.day_number, std::identity()));
  table.add_numbers("strategy", std::move(days.returns));
  table.add_numbers("benchmark", std::move(days.benchmark));
  return to_columns(std::move(table));
}

/// The candles of the bars in `shown`. `symbol` is a place among those of a portfolio, or else 0.
Dict candles_record(const Strategy& strategy, const Bars& bars, Run& run,
                    const std::vector<double>& combination, BarSpan traded, std::size_t symbol, BarSpan shown,
                    std::size_t most) {
  const std::array folds{report::as_fold(combination, {traded.first, traded.second})};
  const auto options = run.options<StudyOptions>();
  std::optional<report::PriceChart> chart;
  report::MergedCandles made = run([&] {
    chart.emplace(report::price_chart(strategy, bars, folds, options));
    return report::merge_candles(*chart, std::array{report::SymbolSpan{symbol, {shown.first, shown.second}}},
                                 {}, most);
  });
  Dict record;
  for (const auto& [name, column] : report::MergedCandles::named_columns)
    record[name] = to_numpy(std::move(made.*column));
  nb::list lines;
  for (std::size_t i = 0; i < made.lines.size(); ++i)
    lines.append(nb::make_tuple(to_str(chart->lines[i].name), chart->lines[i].panel,
                                to_numpy(std::move(made.lines[i]))));
  record["lines"] = lines;
  return record;
}

/// The cells along the parameters at those places. The rows must end with the metric.
Dict heat_map_record(const Strategy& strategy, const Dict& columns, const std::vector<std::size_t>& places,
                     const std::string& metric_name) {
  const ResultTable rows = rows_of(strategy, columns);
  const Metric metric = metric_named(metric_name);
  std::vector<report::HeatAxis> axes;
  nb::list lows;
  for (const std::size_t place : places) {
    const std::set values(rows.fields[place].numbers.begin(), rows.fields[place].numbers.end());
    axes.emplace_back(place, std::vector(values.begin(), values.end()), 1000);
    lows.append(to_numpy(axes.back().lows));
  }
  report::HeatMap map(std::move(axes), {metric});
  map.add(rows);
  Dict record;
  record["lows"] = lows;
  record["best"] = to_numpy(hullspeed::column_of(map.cells[0], &report::HeatCell::best));
  record["mean"] = to_numpy(hullspeed::column_of(map.cells[0], &report::HeatCell::mean));
  record["neutral"] = report::neutral_score(metric);
  record["may_be_negative"] = report::may_be_negative(metric);
  record["smallest_first"] = ranks_ahead(metric, 0, 1);
  return record;
}

}  // namespace

void bind_charts(nb::module_& module) {
  module.def("daily_returns", daily_returns);
  module.def("candles", candles_record);
  module.def("heat_map", heat_map_record);
  module.def("benchmark_name", [](const Bars& bars) { return to_str(data::benchmark_name(bars)); });
  module.def("bar_range", [](const Bars& bars, const std::string& from, const std::string& to) {
    const Range range = bar_range(bars, from, to);
    return BarSpan(range.begin, range.end);
  });
  module.def("clock_time", [](const Bars& bars, std::size_t bar) {
    return data::Zone(bars.timezone).clock(bars.times[std::min(bar, bars.count - 1)]);
  });
}

}  // namespace hullspeed::python
