#include "hullspeed/walkforward.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "hullspeed/data.h"
#include "study/backtest/backtest_tables.h"
#include "study/grid_check.h"
#include "study/jobs.h"
#include "study/mistakes/look_ahead.h"
#include "study/notes.h"
#include "study/overfit/evidence.h"
#include "study/overfit/permutations.h"
#include "study/overfit/sharpe.h"
#include "study/overfit/verdict.h"
#include "study/walkforward/fold_tables.h"
#include "study/walkforward/folds.h"
#include "study/walkforward/stitch.h"
#include "study/walkforward/training.h"
#include "trading/metrics.h"

namespace hullspeed {
namespace {

bool misses_min_score(const Fold& fold, const WalkForwardOptions& options) {
  return fold.choice && options.min_score &&
         ranks_ahead(options.rule.metric, *options.min_score, fold.choice->score);
}

/// Takes away the choices that miss the least score, and returns how many those were.
std::ptrdiff_t drop_poor_choices(std::span<Fold> folds, const WalkForwardOptions& options) {
  std::ptrdiff_t dropped = 0;
  for (Fold& fold : folds) {
    if (!misses_min_score(fold, options)) continue;
    fold.choice.reset();
    ++dropped;
  }
  return dropped;
}

std::string explain_latest(const Fold& latest, const Strategy& strategy, const Bars& bars,
                           const WalkForwardOptions& options) {
  const std::string start = narrowed_to(latest.train, bars, {}).from;
  const std::string since = fmt::format("on the bars from {}{}", bars.times.empty() ? "number " : "", start);
  if (!latest.choice) return fmt::format("To trade now: nothing. No combination could be chosen {}.", since);
  const auto& [combination, score, neighbourhood, trades, edges] = *latest.choice;
  const std::string_view metric = name_of(options.rule.metric);
  if (misses_min_score(latest, options)) {
    return fmt::format("To trade now: nothing. The choice {} has a {} of {:.5g}, which misses {}.", since,
                       metric, score, *options.min_score);
  }
  return fmt::format("To trade now: {}, chosen {}, where its {} is {:.5g}.",
                     combination.empty() ? "the only combination" : strategy.describe(combination), since,
                     metric, score);
}

std::vector<std::string> notes_on(const std::vector<Fold>& folds, std::span<const Record> spans,
                                  const WalkForwardOptions& options, std::ptrdiff_t poor) {
  const ChoiceRule& rule = options.rule;
  std::vector<std::string> notes;
  const auto note = [&](std::ptrdiff_t count, const std::string& what) {
    if (count > 0) notes.push_back(fmt::format("In {} of {} folds {}", count, folds.size(), what));
  };
  note(std::ranges::count_if(folds, [](const Fold& fold) { return !fold.choice; }) - poor,
       fmt::format("no combination had a defined {}{} in training, so the test span was spent flat.",
                   name_of(rule.metric),
                   rule.min_trades > 0 ? fmt::format(" and {} or more trades", rule.min_trades) : ""));
  note(poor, fmt::format("the choice missed a {} of {} in training, so the test span was spent flat.",
                         name_of(rule.metric), options.min_score.value_or(0)));
  note(std::ranges::count_if(folds,
                             [](const Fold& fold) { return fold.choice && !fold.choice->edges.empty(); }),
       "the choice lies on the grid's edge. Better values may lie beyond it: widen the range.");
  note(std::ranges::count_if(spans, [](const Record& span) { return span.closed_out.has_value(); }),
       "a position was still open at the end. The stitched account closes it there and pays the costs "
       "of leaving, which the fold's own scores leave out.");
  return notes;
}

/// The bars before the first test are shuffled apart from the rest, so that the tests keep the market's
/// drift.
Permutations permute_walk(const WalkForward& walk, const Job& job, const WalkForwardOptions& options) {
  const auto engine = make_engine(study::without_factory(options.engine));
  const Range tested = walk.stitched.range;
  const data::Days days = data::days_of(job.bars);
  const Basis basis = basis_of(days, tested, job.periods_per_year);
  const Metric metric = options.rule.metric;
  const study::Shuffles shuffles{
      {{job.ranges[0].begin + 1, tested.begin + 1}, {tested.begin + 1, tested.end}},
      options.permutations,
      options.seed,
      options.monitor};
  return study::permute(
      job.bars, shuffles, metric, walk.all_scores[name_of(metric)][0], [&](const Bars& bars) {
        std::vector<Fold> folds = walk.folds;
        study::train(*engine, study::job_for(job.strategy, bars, job.combinations, job.metrics, options),
                     options.rule, folds, {});
        drop_poor_choices(folds, options);
        const Record whole =
            study::stitch(study::trade_test_spans(job.strategy, bars, folds, options), days, tested);
        double result = 0;
        score(whole.tally, basis, {&metric, 1}, {&result, 1});
        return result;
      });
}

/// What the account starts with if no fold trades.
double cash_without_choice(const Strategy& strategy, const Bars& bars, const StudyOptions& options) {
  const Combinations some = study::some_of(strategy, nullptr, 1);
  if (some.count == 0) return lang::default_cash;
  return plan::Planner(strategy, bars, 0, options.monitor).plan_for_broker(some[0]).setups.front().cash;
}

Verdict judge_walk(const WalkForward& walk, const Strategy& strategy, const Bars& bars,
                   const WalkForwardOptions& options) {
  std::vector<double> moments;
  moments.reserve(study::moment_metrics.size());
  for (const Metric metric : study::moment_metrics) moments.push_back(walk.all_scores[name_of(metric)][0]);
  const study::DailyReturns returns = study::daily_returns(moments);
  Overfitting found{.trials = 1,
                    .days = returns.days,
                    .probabilistic_sharpe = study::probabilistic_sharpe(returns),
                    .permutations = walk.permutations};
  if (const auto combination = study::findings_of(walk).combination)
    found.function_check = study::find_look_ahead(strategy, bars, *combination, options.monitor).worst;
  if (const auto equity = walk.stitched.equity["equity"]; equity.back() > 1) {
    OverfitOptions resampling{options};
    resampling.seed = options.seed;
    study::resample_account(found, equity, bars, walk.stitched.range, resampling);
  }
  return study::verdict_on(walk, options.rule.metric, found);
}

}  // namespace

WalkForward walkforward(const Strategy& strategy, const Bars& bars, const WalkForwardOptions& options,
                        const RowSink& sink) {
  if (options.min_score && !std::isfinite(*options.min_score))
    throw Error(fmt::format("The least score must be a finite number, not {}.", *options.min_score));
  study::check_permutations(options.permutations);
  Combinations any;
  any.push_back(strategy.combination_at(0));
  const Job job = study::job_for(strategy, bars, any, options.rule.needs(options.metrics), options);
  study::check_fold_names(job);
  WalkForward walk{study::lay_folds(bars, job.ranges[0], options)};
  study::check_grid(job, {0, strategy.grid_size()});
  const Range range{walk.folds.front().test.begin, walk.folds.back().test.end};
  const auto engine = make_engine(options.engine);
  const auto started = std::chrono::steady_clock::now();
  walk.engine = engine->describe();

  // The latest span trains beside the others, to share their series.
  walk.folds.push_back({study::latest_training(bars, job.ranges[0], options), {range.end, range.end}});
  walk.combinations = study::train(*engine, job, options.rule, walk.folds, sink);
  walk.latest = walk.folds.back();
  walk.folds.pop_back();
  walk.latest_explanation = explain_latest(walk.latest, strategy, bars, options);
  drop_poor_choices({&walk.latest, 1}, options);
  const std::ptrdiff_t poor = drop_poor_choices(walk.folds, options);

  const auto spans = study::trade_test_spans(strategy, bars, walk.folds, options);
  const data::Days days = data::days_of(bars);
  walk.rows = study::table_of_folds(walk.folds, spans, job, days, options.rule.metric);
  walk.notes = notes_on(walk.folds, spans, options, poor);

  Record whole = study::stitch(spans, days, range);
  const Basis basis = basis_of(days, range, options.periods_per_year);
  const Tally tally = whole.tally;
  walk.stitched = study::backtest_of(std::move(whole), bars, range);
  if (walk.stitched.starting_cash == 0)
    walk.stitched.starting_cash = cash_without_choice(strategy, bars, options);
  walk.stitched.summary = study::scores_of_account(job, tally, basis);
  study::mark_ends_of_spans(walk.stitched.trades, spans);
  walk.all_scores = study::scores_of_account({bars, strategy, any, job.ranges, all_metrics()}, tally, basis);
  walk.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();

  if (options.permutations > 0) walk.permutations = permute_walk(walk, job, options);
  walk.verdict = judge_walk(walk, strategy, bars, options);
  if (walk.latest.choice && walk.verdict.tone != Verdict::Tone::good)
    walk.latest_explanation += " But this walk does not show that such a choice is worth trading.";
  return walk;
}

}  // namespace hullspeed
