#include "study/walkforward/test_jobs.h"

#include <algorithm>
#include <map>
#include <optional>

#include "data/bars/storage.h"
#include "engine/workers.h"
#include "lang/program.h"
#include "plan/plan.h"

namespace hullspeed::study {
namespace {

/// How many earlier bars the plan's series read, unless one of them remembers all or is resampled.
std::optional<std::size_t> look_back(const plan::Plan& plan) {
  std::vector<std::size_t> reach;
  std::size_t longest = 0;
  for (const plan::Node& node : plan.nodes) {
    const lang::Reads reads = plan::primitive(node.op).reads;
    if (reads == lang::Reads::all_earlier || reads == lang::Reads::other_frame ||
        reads == lang::Reads::own_past) {
      return std::nullopt;
    }
    std::size_t bars = 0;
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand != plan::no_node) bars = std::max(bars, reach[operand]);
    }
    longest = std::max(longest, reach.emplace_back(bars + node.look_back()));
  }
  return longest;
}

/// Folds that make the same choice and so share its series, and the bars that those depend on.
struct SharedRun {
  Range bars;
  std::vector<std::size_t> folds;
};

/// Each choice gets only the bars that can change its trades.
std::vector<SharedRun> share_runs(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds) {
  const plan::Planner planner(strategy, bars);
  std::vector<SharedRun> runs;
  std::map<std::vector<double>, std::size_t> latest_run;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    const auto& [train, test, choice] = folds[i];
    if (!choice) continue;
    Combinations chosen;
    chosen.push_back(choice->combination);
    // A script can read how many bars there are, a supplied function may read any, and a portfolio is not
    // cut.
    Range needed{0, bars.count};
    if (!strategy.is_pine() && !strategy.program().calls_supplied() && !bars.portfolio) {
      const plan::Plan plan = planner.plan(chosen, 0, 1);
      needed = {test.begin - std::min(test.begin, look_back(plan).value_or(test.begin)),
                plan.frames.size() > 1 ? bars.count : test.end};
    }
    const auto [latest, is_new] = latest_run.try_emplace(choice->combination);
    if (is_new || runs[latest->second].bars.end < needed.begin) {
      latest->second = runs.size();
      runs.push_back({needed});
    }
    runs[latest->second].bars.end = needed.end;
    runs[latest->second].folds.push_back(i);
  }
  return runs;
}

}  // namespace

void for_each_test_job(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds,
                       const StudyOptions& options, const std::function<void(const TestJob&)>& run) {
  const std::vector<SharedRun> runs = share_runs(strategy, bars, folds);
  Workers(options.engine.threads).run(runs.size(), [&](std::size_t index) {
    const SharedRun& shared = runs[index];
    const std::size_t first = shared.bars.begin;
    const Bars slice = data::slice_of(bars, shared.bars);
    Combinations chosen;
    chosen.push_back(folds[shared.folds.front()].choice->combination);
    Job job{.bars = slice, .strategy = strategy, .combinations = chosen, .monitor = options.monitor};
    for (const std::size_t i : shared.folds)
      job.ranges.push_back({folds[i].test.begin - first, folds[i].test.end - first});
    run({job, first, shared.folds});
  });
}

}  // namespace hullspeed::study
