#include "study/mistakes/mistakes.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/bars/portfolio.h"
#include "plan/parts.h"
#include "study/jobs.h"
#include "study/verify/verify_sample.h"

namespace hullspeed::study {

std::vector<double> Subject::scores(std::vector<Metric> metrics) const {
  Job again = job;
  again.metrics = std::move(metrics);
  again.monitor = nullptr;  // The study's progress is complete.
  return make_engine(engine)->run(again).values;
}

void Subject::note_of_combination(const std::string& text) const {
  const bool has_others = std::ranges::any_of(job.strategy.parameters(),
                                              [](const Parameter& one) { return one.values.size() > 1; });
  note(has_others ? fmt::format("with {}, {}", job.strategy.describe(job.combinations[0]), text) : text);
}

Range Subject::range() const {
  return job.bars.portfolio ? job.bars.portfolio->timelines.front().bars_closing_in(job.ranges[0])
                            : job.ranges[0];
}

bool follows_from_bars(const plan::Plan& plan, plan::NodeId id) {
  const auto is_across = [&](plan::NodeId one) { return is_across_symbols(plan.nodes[one].op); };
  return !plan.nodes[id].reads_position() &&
         std::ranges::none_of(plan::nodes_under(plan, {id}, is_across), is_across);
}

std::string heading_of(const lang::OrderKind& kind) {
  return fmt::format("{} {}", lang::action_names[static_cast<std::size_t>(kind.action)],
                     kind.side > 0 ? "long" : "short");
}

std::string share_text(double part, double whole) {
  const double percent = 100 * part / whole;
  return part < whole ? fmt::format("{:.2g}%", std::min(percent, 99.0)) : "100%";
}

Combinations some_of(const Strategy& strategy, const Combinations* tried, std::size_t count) {
  if (!tried) return sample_of(strategy, count, 1).combinations;
  Combinations some;
  for (std::size_t i = 0; i < tried->count; i += tried->count / count + 1) some.push_back((*tried)[i]);
  return some;
}

void add_run_notes(std::vector<Note>& notes, const Strategy& strategy, const Bars& bars,
                   const StudyOptions& options, const Findings& findings) {
  Combinations only;
  if (findings.combination) {
    only.push_back(*findings.combination);
  } else if (const Combinations some = some_of(strategy, findings.tried, 8); some.count > 0) {
    only.push_back(some[some.count / 2]);
  } else {
    return;
  }
  const EngineOptions engine{.engine = options.engine.engine == "reference" ? "reference" : "cpu",
                             .threads = 1};
  const Strategy fitted = (findings.tried ? strategy.narrowed_to(only) : strategy).fitted_to(bars);
  Subject subject{job_for(fitted, bars, only, std::array{Metric::trades}, options), engine,
                  plan::reads_of(fitted.program(), bars), findings, notes};
  for (const std::string& text : fitted.program().notes) subject.note(text);
  note_clock(subject);
  if (!strategy.is_pine() && subject.range().begin < subject.range().end) {
    for (const auto check : {note_undefined_rules, note_prices_given_as_distances}) check(subject);
  }
  for (const auto check : {note_orders, note_account, note_splits_held, note_foresight, note_portfolio})
    check(subject);
  std::ranges::stable_sort(notes, {}, &Note::topic);
}

}  // namespace hullspeed::study
