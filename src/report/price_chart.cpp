#include "report/price_chart.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "data/bars/portfolio.h"
#include "engine/select/records.h"
#include "plan/drawn_series.h"
#include "study/walkforward/test_jobs.h"

namespace hullspeed::report {
namespace {

constexpr std::size_t most_lower_panels = 3;

/// Joins the records of the folds into one chart. Several threads may add at once.
class ChartRecorder {
 public:
  explicit ChartRecorder(PriceChart& chart)
      : chart_(chart),
        places_(chart.bars.portfolio ? data::bars_traded(chart.bars) : chart.range.end - chart.range.begin) {}

  void add(std::size_t fold, Range test, const std::vector<plan::NamedSeries>& named, Record record) {
    const std::scoped_lock lock(mutex_);
    copy(test, record.levels, chart_.levels, ExitLevels());
    for (std::size_t i = 0; i < named.size(); ++i) {
      auto line = std::ranges::find(lines_, named[i].name, [](const Line& one) { return one.line.name; });
      if (line == lines_.end())
        line = lines_.insert(line, {{named[i].name}, named[i].may_be_price, {fold, i}});
      line->first_seen = std::min(line->first_seen, {fold, i});
      copy(test, record.series[i], line->line.values, not_a_number);
    }
  }

  struct Line {
    ChartLine line;
    bool may_be_price;
    std::pair<std::size_t, std::size_t> first_seen;  ///< The fold, and the place among its series.
  };
  /// In an order that does not depend on the threads.
  std::vector<Line> finish() && {
    chart_.levels.resize(places_);
    std::ranges::sort(lines_, {}, &Line::first_seen);
    return std::move(lines_);
  }

 private:
  template <class Cell>
  void copy(Range test, std::vector<Cell>& from, std::vector<Cell>& to, Cell absent) const {
    if (to.empty() && from.size() == places_) return to.swap(from);
    to.resize(places_, absent);
    for (std::size_t symbol = 0; symbol < chart_.symbol_count(); ++symbol) {
      const Range own = chart_.bars_within(symbol, test);
      const std::size_t place = chart_.place_of(symbol, own.begin);
      std::copy_n(from.data() + (chart_.bars.portfolio ? place : 0), own.end - own.begin, to.data() + place);
    }
  }

  PriceChart& chart_;
  std::size_t places_;
  std::mutex mutex_;
  std::vector<Line> lines_;
};

/// Where a line's values lie, from a sample of them.
struct Spread {
  double low = 0, high = 0;
  bool is_near_close = false;

  bool overlaps(const Spread& other) const {
    const double shared = std::min(high, other.high) - std::max(low, other.low);
    return shared >= 0.2 * (std::max(high, other.high) - std::min(low, other.low));
  }
};

/// None for a line without values, or a condition's.
std::optional<Spread> spread_of(const PriceChart& chart, std::span<const double> values) {
  const std::size_t step = values.size() / 20'000 + 1;
  std::vector<double> sample;
  std::size_t near = 0;
  for (std::size_t symbol = 0; symbol < chart.symbol_count(); ++symbol) {
    const Range own = chart.bars_within(symbol, chart.range);
    const std::span<const double> close = chart.symbol(symbol).values("close");
    for (std::size_t bar = own.begin; bar < own.end; bar += step) {
      const double value = values[chart.place_of(symbol, bar)];
      if (!std::isfinite(value)) continue;
      sample.push_back(value);
      near += value > close[bar] / 1.5 && value < close[bar] * 1.5;
    }
  }
  if (std::ranges::all_of(sample, [](double value) { return value == 0 || value == 1; })) return std::nullopt;
  std::ranges::sort(sample);
  const std::size_t tail = sample.size() / 50;
  return Spread{sample[tail], sample[sample.size() - 1 - tail], 3 * near >= 2 * sample.size()};
}

/// Gives each line its panel, and drops those for which there is no room.
void arrange(PriceChart& chart, std::vector<ChartRecorder::Line> lines) {
  std::vector<Spread> panels;
  for (auto& [line, may_be_price, first_seen] : lines) {
    const std::optional<Spread> spread = spread_of(chart, line.values);
    if (!spread || chart.lines.size() == plan::most_drawn_series) continue;
    if (!may_be_price || !spread->is_near_close) {
      const auto shared =
          std::ranges::find_if(panels, [&](const Spread& one) { return one.overlaps(*spread); });
      line.panel = 1 + (shared - panels.begin());
      if (line.panel > most_lower_panels) continue;
      if (shared == panels.end()) panels.push_back(*spread);
    }
    chart.lines.push_back(std::move(line));
  }
}

}  // namespace

Range PriceChart::bars_within(std::size_t number, Range of_account) const {
  return bars.portfolio ? bars.portfolio->timelines[number].bars_closing_in(of_account) : of_account;
}

std::size_t PriceChart::place_of(std::size_t number, std::size_t bar) const {
  return bars.portfolio ? bars.portfolio->bars_before[number] + bar : bar - range.begin;
}

std::size_t PriceChart::account_bar(std::size_t number, std::size_t bar) const {
  return bars.portfolio ? bars.portfolio->timelines[number].opening_step(bar) : bar;
}

PriceChart price_chart(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds,
                       const StudyOptions& options) {
  PriceChart chart{bars, {folds.front().test.begin, folds.back().test.end}};
  ChartRecorder recorder(chart);
  study::for_each_test_job(strategy, bars, folds, options, [&](const study::TestJob& test) {
    // Each record of a portfolio has room for all the bars, so they are made one at a time.
    const std::size_t together = bars.portfolio ? 1 : test.folds.size();
    for (std::size_t first = 0; first < test.folds.size(); first += together) {
      Job job = test.job;
      job.ranges.assign(test.job.ranges.data() + first, test.job.ranges.data() + first + together);
      ChartRecords found = chart_records_of(job, options.engine);
      for (std::size_t i = 0; i < together; ++i) {
        const std::size_t fold = test.folds[first + i];
        recorder.add(fold, folds[fold].test, found.named, std::move(found.records[i]));
      }
    }
  });
  arrange(chart, std::move(recorder).finish());
  return chart;
}

}  // namespace hullspeed::report
