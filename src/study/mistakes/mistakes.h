// The checks behind the notes on likely mistakes. docs/notes.md lists them, with their thresholds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hullspeed/notes.h"
#include "hullspeed/study.h"
#include "plan/plan.h"
#include "plan/reach.h"

namespace hullspeed::study {

using plan::is_price_column;

/// What a study already knows of its result.
struct Findings {
  std::optional<std::vector<double>> combination;  ///< The one that was chosen, if any.
  double best_sharpe = not_a_number;               ///< Among all the rows, if they have that metric.
  std::optional<std::size_t> dropped_orders;
  const Combinations* tried = nullptr;  ///< If not the whole grid.
  std::vector<Range> tests;             ///< Those of a walk-forward.
};

/// Adds the notes that need the prices. One combination stands for the study, and is run again only if the
/// strategy or the prices have something that a check is about.
void add_run_notes(std::vector<Note>& notes, const Strategy& strategy, const Bars& bars,
                   const StudyOptions& options, const Findings& findings = {});

/// The study that the checks look at, and their notes on it.
struct Subject {
  Job job;               ///< Of the combination that stands for the study.
  EngineOptions engine;  ///< One on this machine's CPU.
  plan::Reads reads;
  const Findings& findings;
  std::vector<Note>& notes;

  const lang::Program& program() const { return job.strategy.program(); }
  /// The bars that checks on series look at: the job's, or those of a portfolio's first symbol. Plans are
  /// made for them.
  const Bars& symbol() const { return job.bars.portfolio ? job.bars.symbols().front() : job.bars; }
  /// Those of them that are traded.
  Range range() const;
  /// Runs the job for these metrics.
  std::vector<double> scores(std::vector<Metric> metrics) const;
  void note(std::string text) const { notes.push_back({Note::Topic::result, std::move(text)}); }
  /// A note that holds for that combination, which it names if there are others.
  void note_of_combination(const std::string& text) const;
};

void note_unused_names(const Strategy& strategy, std::vector<Note>& notes);
void note_clock(const Subject& subject);
void note_undefined_rules(const Subject& subject);
void note_prices_given_as_distances(const Subject& subject);
void note_orders(const Subject& subject);
void note_account(const Subject& subject);
void note_splits_held(const Subject& subject);
void note_portfolio(const Subject& subject);
void note_foresight(const Subject& subject);

/// Whether the node follows from one symbol's bars alone.
bool follows_from_bars(const plan::Plan& plan, plan::NodeId id);
/// How its statement begins: `exit long`.
std::string heading_of(const lang::OrderKind& kind);
/// `12%`, or `0.4%`. It shows 100% only for the whole.
std::string share_text(double part, double whole);
/// A few combinations from all over those that were tried.
Combinations some_of(const Strategy& strategy, const Combinations* tried, std::size_t count);

}  // namespace hullspeed::study
