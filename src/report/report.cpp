// Gathers what the page shows as one JSON object, from which the scripts in page/ draw it.
#include "hullspeed/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "data/bars/portfolio.h"
#include "data/text.h"
#include "hullspeed/data.h"
#include "report/backtest_verdict.h"
#include "report/leading_figures.h"
#include "report/page/sections.h"
#include "report/page_text.h"
#include "study/notes.h"

namespace hullspeed {
namespace {

using report::cut_short;
using report::page_parameters;
using report::PageJson;

// With the sections' own limits, these leave room for the candles, which take what is left.
constexpr std::size_t most_page_bytes = 4'900'000;
constexpr std::size_t most_page_folds = 500;
constexpr std::size_t most_page_text = 40'000;
constexpr std::size_t most_page_notes = 100;
constexpr std::size_t most_note_bytes = 1000;

/// As lines of a strategy. Empty if there are none.
std::string overrides_text(const Strategy& strategy) {
  std::string lines;
  for (const auto& [name, value] : strategy.overrides()) lines += fmt::format("\n{} = {}", name, value);
  return lines.empty() ? lines : "# These override the strategy's own settings." + lines;
}

/// Collects the parts of one report, and puts them into the page's template.
class ReportPage {
 public:
  ReportPage(const std::string& kind, const Strategy& strategy, const Bars& bars,
             const ReportOptions& options)
      : strategy_(strategy), bars_(bars), options_(options) {
    for (const char* list : {"warnings", "chosen", "tests"}) data_[list] = PageJson::array();
    const Range range = bar_range(bars, options.from, options.to);
    subtitle_ = fmt::format("{}{}Bars: {}", options.data.substr(0, most_page_text),
                            options.data.empty() ? "" : " · ", fmt::group_digits(range.end - range.begin));
    if (bars.portfolio)
      subtitle_ = fmt::format("{} of {}", subtitle_, data::counted(bars.symbols().size(), "symbol"));
    if (!bars.times.empty()) {
      subtitle_ += fmt::format(", from {} to {}", format_time(bars.times[range.begin]),
                               format_time(bars.times[range.end - 1]));
    }
    data_["benchmark"] = cut_short(data::benchmark_name(bars));
    if (!bars.times.empty()) text("clock", fmt::format("· Times below are in {}", bars.timezone));
    text("kind", kind);
    text("title", std::filesystem::path(strategy.origin()).filename().string());
    text("subtitle", subtitle_);
    text("command", options.command);
    text("strategy", strategy.text());
    text("overrides", overrides_text(strategy));
    for (const Note& note : options.notes) warn(note.text);
  }

  /// Fills the element with that id.
  void text(const char* id, const std::string& text) {
    data_["texts"][id] = cut_short(text, most_page_text, "… (cut short)");
  }
  /// Shows each note once.
  void warn(const std::string& note) {
    PageJson& shown = data_["warnings"];
    const PageJson text = cut_short(note, most_note_bytes, "…");
    if (note.empty() || shown.size() > most_page_notes ||
        std::find(shown.begin(), shown.end(), text) != shown.end())
      return;
    shown.push_back(shown.size() < most_page_notes ? text : "Further notes are left out.");
  }
  void mark(const std::vector<double>& combination) {
    data_["chosen"].push_back(page_parameters(combination));
  }

  void judge(const Verdict& verdict) {
    constexpr std::array tones{"good", "unsure", "bad"};
    data_["verdict"] = {{"tone", tones.at(static_cast<std::size_t>(verdict.tone))},
                        {"headline", verdict.headline},
                        {"findings", verdict.findings}};
  }

  /// `all_scores` has every metric. Call this last, since its candles take the room that is left.
  void show_backtest(const Backtest& run, std::size_t parameters, std::span<const Fold> folds,
                     const ResultTable& all_scores) {
    ResultTable scores = run.summary;
    scores.fields.erase(scores.fields.begin(),
                        scores.fields.begin() + static_cast<std::ptrdiff_t>(parameters));
    data_["summary"] = page_table(report::with_leading_figures(scores, all_scores));
    data_["scores"] = report::page_columns(all_scores);
    const std::array held{Metric::return_pct, Metric::max_drawdown_pct, Metric::sharpe,
                          Metric::cagr_pct,   Metric::calmar,           Metric::sortino};
    data_["hold"] = report::page_columns(buy_and_hold(bars_, held, narrowed_to(run.range, bars_, options_)));
    text("basis", sharpe_basis(bars_, run.range, options_.periods_per_year));
    data_["account"] = report::account_section(run, bars_, options_.periods_per_year);
    const report::TradesSection trades(run, bars_);
    data_["trades"] = trades.trades();
    const std::size_t room = most_page_bytes - std::min(most_page_bytes, html().size());
    data_["candles"] = trades.candles(report::price_chart(strategy_, bars_, folds, options_), room);
  }
  /// The same for one combination.
  void show_backtest(const Backtest& run, const std::vector<double>& combination) {
    show_backtest(run, combination.size(), std::array{report::as_fold(combination, run.range)},
                  report::all_scores(strategy_, bars_, combination, options_));
  }

  /// `scores` says what the survey's numbers are.
  void show_survey(const Survey& survey, const std::string& scores) {
    const report::Landscape& landscape = survey.landscape();
    text("subtitle",
         fmt::format("{} · Combinations: {}", subtitle_, fmt::group_digits(landscape.combinations)));
    if (landscape.best.best().rows() == 0) return;
    const ResultTable best =
        report::leading_figures_first(landscape.best.best(), strategy_.parameters().size());
    warn(study::unweighted_metric_warning(strategy_, landscape.rule.metric));
    data_["best"] = {{"heading", fmt::format("The best rows by {}", name_of(landscape.rule.metric)) + scores},
                     {"fields", page_table(best, 0, strategy_.parameters().size())}};
    for (std::size_t row = 0; row < best.rows(); ++row)
      data_["best"]["combinations"].push_back(page_parameters(combination_of(strategy_, best, row)));
    if (landscape.maps.empty()) return;
    data_["heat"] = report::heat_section(landscape);
    text("heat-note", fmt::format("Green is better and red is worse{}. A frame marks what was chosen. Blank "
                                  "cells were not tried, have no score or have too few trades.",
                                  scores));
  }

  void show_folds(const WalkForward& walk) {
    constexpr std::size_t fields_before_parameters = 5;
    data_["folds"] =
        page_table(walk.rows.head(most_page_folds), fields_before_parameters, strategy_.parameters().size());
    for (const Fold& fold : std::span(walk.folds).first(std::min(walk.folds.size(), most_page_folds))) {
      data_["tests"].push_back({fold.test.begin, fold.test.end});
      if (fold.choice) mark(fold.choice->combination);
    }
    text("fold-note", "The charts shade every other test span." +
                          (walk.folds.size() > most_page_folds
                               ? fmt::format(" Only the first {} folds are shown.", most_page_folds)
                               : ""));
  }

  std::string html() const {
    constexpr std::string_view slot = "%DATA%";
    const std::string_view page = report::page_text;
    return fmt::format("{}{}{}", page.substr(0, page.find(slot)), report::page_json_text(data_),
                       page.substr(page.find(slot) + slot.size()));
  }

 private:
  PageJson page_table(const ResultTable& table, std::size_t first_parameter = 0,
                      std::size_t parameters = 0) const {
    return report::page_table(table, bars_.timezone, first_parameter, parameters);
  }

  const Strategy& strategy_;
  const Bars& bars_;
  const ReportOptions& options_;
  std::string subtitle_;
  PageJson data_;
};

}  // namespace

std::string sweep_report(const Strategy& strategy, const Bars& bars, const Survey& survey,
                         const std::optional<Choice>& choice, const std::optional<Overfitting>& overfitting,
                         const ReportOptions& options) {
  ReportPage page("sweep", strategy, bars, options);
  page.show_survey(survey, "");
  page.text("choice", explain(strategy, survey.landscape().rule, choice));
  if (overfitting) page.judge(verdict_on(*overfitting));
  if (choice) {
    page.mark(choice->combination);
    page.warn(edge_warning(*choice));
    const BacktestOptions without_series{options, options.metrics, /*keep_series=*/false};
    page.show_backtest(backtest(strategy, bars, choice->combination, without_series), choice->combination);
  }
  return page.html();
}

std::string backtest_report(const Strategy& strategy, const Bars& bars, const Backtest& result,
                            const ReportOptions& options) {
  const std::vector<double> combination = combination_of(strategy, result.summary, 0);
  ReportPage page("backtest", strategy, bars, options);
  if (!combination.empty()) page.text("choice", strategy.describe(combination));
  page.judge(report::verdict_on_backtest(strategy, bars, combination, options));
  page.show_backtest(result, combination);
  return page.html();
}

std::string walkforward_report(const Strategy& strategy, const Bars& bars, const WalkForward& result,
                               const Survey& survey, const ReportOptions& options) {
  ReportPage page("walk-forward", strategy, bars, options);
  page.show_survey(survey, ", on average over the training spans");
  page.text(
      "choice",
      fmt::format(
          "Folds: {}. The figures, equity and trades are those of their test spans, stitched together. {}",
          result.folds.size(), result.latest_explanation));
  for (const std::string& note : result.notes) page.warn(note);
  page.show_folds(result);
  page.judge(result.verdict);
  page.text("group-note", "Each trade's money is that of its test span's own account, which starts afresh.");
  page.show_backtest(result.stitched, 0, result.folds, result.all_scores);
  return page.html();
}

}  // namespace hullspeed
