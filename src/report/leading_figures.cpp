#include "report/leading_figures.h"

#include <algorithm>
#include <array>

#include "engine/select/records.h"
#include "hullspeed/data.h"

namespace hullspeed::report {
namespace {

constexpr std::array leading_metrics{Metric::return_pct, Metric::net_profit, Metric::max_drawdown_pct,
                                     Metric::sharpe, Metric::profit_factor_money};

bool is_leading(const Field& field) {
  return std::ranges::any_of(leading_metrics, [&](Metric metric) { return name_of(metric) == field.name; });
}

}  // namespace

ResultTable all_scores(const Strategy& strategy, const Bars& bars, std::span<const double> combination,
                       const StudyOptions& options) {
  Combinations only;
  only.push_back(combination);
  Job job{bars, strategy, only, {bar_range(bars, options.from, options.to)}};
  job.metrics = all_metrics();
  job.periods_per_year = options.periods_per_year;
  ResultTable row = table_of(job, make_host_engine(options.engine)->run(job));
  row.fields.erase(row.fields.begin(), row.fields.begin() + std::ssize(combination));
  return row;
}

ResultTable with_leading_figures(const ResultTable& scores, const ResultTable& known) {
  ResultTable all;
  for (const Metric metric : leading_metrics) {
    if (const Field* field = known.find(name_of(metric))) all.fields.push_back(*field);
  }
  for (const Field& field : scores.fields) {
    if (!all.find(field.name)) all.fields.push_back(field);
  }
  return all;
}

ResultTable leading_figures_first(ResultTable rows, std::size_t parameters) {
  std::ranges::stable_partition(std::span(rows.fields).subspan(parameters), is_leading);
  return rows;
}

}  // namespace hullspeed::report
