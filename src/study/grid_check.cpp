// Whether a combination can be planned depends on its windows, lags and fixed settings, and each of those
// reads few parameters. So it is enough to vary those parameters, with the others held still.
#include "study/grid_check.h"

#include <algorithm>
#include <set>

#include "data/bars/portfolio.h"
#include "lang/constants.h"
#include "plan/plan.h"

namespace hullspeed::study {
namespace {

constexpr std::uint64_t points_planned_together = 16384;

/// The sets of parameters, as bits, on which some value that can be refused depends.
std::set<std::uint64_t> deciding_sets(const lang::Program& program) {
  using enum lang::Term::Kind;
  std::vector<lang::TermId> limited = program.trading_terms();
  std::erase_if(limited, [&](lang::TermId id) { return id == lang::no_term || program.terms[id].series; });
  std::uint64_t switches = 0;  // A branch that a fixed condition leaves out is never planned.
  for (std::size_t id = 0; id < program.terms.size(); ++id) {
    const lang::Term& term = program.terms[id];
    if (term.kind == window || term.kind == lag || term.kind == weight || term.kind == percent)
      limited.push_back(static_cast<lang::TermId>(id));
    if (term.closes_cycle) limited.push_back(term.b);
    if (term.op == lang::Op::choose && !program.terms[term.a].series)
      switches |= program.terms[term.a].parameters;
  }
  std::set<std::uint64_t> sets{switches};
  for (const lang::TermId id : limited) sets.insert(program.terms[id].parameters | switches);
  return sets;
}

void plan_every_point(const Job& job, const plan::Planner& planner, GridSpan points) {
  for (std::uint64_t begin = points.begin; begin < points.end; begin += points_planned_together) {
    if (job.monitor) job.monitor->check();
    const Combinations some =
        job.strategy.combinations(begin, std::min(begin + points_planned_together, points.end));
    planner.check(some);
  }
}

/// Plans every combination of the `varied` parameters, with the others as in `base`. A fault is thrown only
/// if `require` allows its combination and `whole_grid` is swept. Any other makes the result false.
bool plans_with_varied(const Job& job, const plan::Planner& planner, std::uint64_t varied,
                       std::span<const double> base, bool whole_grid) {
  const lang::Program& program = job.strategy.program();
  const lang::Subgrid subgrid(job.strategy, varied, base);
  const std::vector<lang::TermId> own_requirements = subgrid.requirements();
  lang::Constants constants(program, program.requirements);
  for (std::uint64_t begin = 0; begin < subgrid.size(); begin += points_planned_together) {
    if (job.monitor) job.monitor->check();
    Combinations swept, others;
    for (std::uint64_t point = begin; point < std::min(begin + points_planned_together, subgrid.size());
         ++point) {
      const std::vector<double> combination = subgrid.combination_at(point);
      constants.move_to(combination);
      if (!constants.all_hold(own_requirements)) continue;
      (whole_grid && constants.all_hold(program.requirements) ? swept : others).push_back(combination);
    }
    planner.check(swept);
    try {
      planner.check(others);
    } catch (const Error&) {
      return false;
    }
  }
  return true;
}

}  // namespace

void check_grid(const Job& job, GridSpan points, bool saved) {
  constexpr double least_long_job = 1e9;  // Combinations times bars.
  const std::uint64_t count = points.end - points.begin;
  if (!saved &&
      static_cast<double>(count) * static_cast<double>(data::bars_traded(job.bars)) < least_long_job)
    return;

  const Strategy strategy = job.strategy.fitted_to(job.bars);
  const Combinations first =
      strategy.combinations(points.begin, points.begin + std::min(count, points_planned_together));
  const std::vector<double> base = first.count > 0 ? std::vector(first[0].begin(), first[0].end())
                                                   : strategy.combination_at(points.end - 1);
  const plan::Planner planner(strategy, job.bars);
  // Only the combinations that are swept may count against the limit on supplied values.
  if (strategy.program().calls_supplied()) return plan_every_point(job, planner, points);
  for (const std::uint64_t varied : deciding_sets(strategy.program())) {
    if (strategy.parameters().size() > lang::max_parameters ||
        lang::Subgrid(strategy, varied, base).size() >= count ||
        !plans_with_varied(job, planner, varied, base, count == strategy.grid_size())) {
      return plan_every_point(job, planner, points);
    }
  }
}

}  // namespace hullspeed::study
