#include "hullspeed/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/workers.h"
#include "hullspeed/choice.h"
#include "lang/program.h"
#include "study/grid_check.h"
#include "study/jobs.h"
#include "study/sweep/batch_sizer.h"
#include "study/sweep/checkpoint.h"

namespace hullspeed {
namespace {

using SweepClock = std::chrono::steady_clock;

double seconds_from(SweepClock::time_point start) {
  return std::chrono::duration<double>(SweepClock::now() - start).count();
}

/// Walks a span of the grid in batches, each from the checkpoint or else from the engine.
/// A combination gives the same row in any batch, so where they are cut does not show in the result.
class BatchRunner {
 public:
  /// The job refers to `combinations`, which is refilled for each batch.
  BatchRunner(Engine& engine, const Job& job, Combinations& combinations, GridSpan points,
              const SweepOptions& options)
      : engine_(engine),
        job_(job),
        combinations_(combinations),
        rest_(points),
        batch_(options.batch),
        sizer_(Workers(options.engine.threads).count(), most()) {
    if (options.checkpoint.empty()) return;
    checkpoint_.emplace(options.checkpoint, job,
                        study::settings_of(job, points, engine.describe(), options.engine.precision));
  }

  std::uint64_t next_point() const { return rest_.begin; }
  std::uint64_t resumed() const { return resumed_; }
  std::string checkpoint_note() const { return checkpoint_ ? checkpoint_->note() : ""; }

  /// The rows of the next batch.
  ResultTable next() {
    auto saved = checkpoint_ ? checkpoint_->load(rest_.begin) : std::nullopt;
    return table_of(job_, saved ? restore(*saved) : compute());
  }

 private:
  /// The most grid points in a batch. An engine that moves to a GPU wants more from then on.
  std::uint64_t most() const { return batch_ > 0 ? batch_ : engine_.preferred_batch(); }

  Outcome restore(study::Checkpoint::Batch saved) {
    if (saved.end > rest_.end) throw checkpoint_->damaged();
    combinations_ = job_.strategy.combinations(rest_.begin, saved.end);
    rest_.begin = saved.end;
    Outcome outcome(job_);
    if (saved.scores.size() != outcome.values.size()) throw checkpoint_->damaged();
    outcome.values = std::move(saved.scores);
    resumed_ += combinations_.count;
    return outcome;
  }

  /// Takes grid points until `require` has allowed enough of them, since only those cost time.
  GridSpan take_points() {
    const std::uint64_t begin = rest_.begin;
    const std::uint64_t limit = begin + std::min(most(), rest_.end - begin);
    const std::uint64_t wanted = checkpoint_ ? sizer_.size() : most();
    const auto take = [&](std::uint64_t points) {
      const std::uint64_t end = rest_.begin + std::min(points, limit - rest_.begin);
      return job_.strategy.combinations(std::exchange(rest_.begin, end), end);
    };
    combinations_ = take(wanted);
    while (combinations_.count < wanted && rest_.begin < limit) {
      const Combinations more = take(wanted - combinations_.count);
      for (std::size_t i = 0; i < more.count; ++i) combinations_.push_back(more[i]);
    }
    return {begin, rest_.begin};
  }

  Outcome compute() {
    const GridSpan points = take_points();
    const auto start = SweepClock::now();
    Outcome outcome = combinations_.count == 0 ? Outcome(job_) : engine_.run(job_);
    if (checkpoint_ && points.begin < points.end) {
      sizer_.record(combinations_.count, seconds_from(start));
      checkpoint_->save(points, outcome.values);
    }
    return outcome;
  }

  Engine& engine_;
  const Job& job_;
  Combinations& combinations_;
  GridSpan rest_;  ///< The points that are still to come.
  std::uint64_t batch_;
  study::BatchSizer sizer_;  ///< Only for a checkpoint.
  std::uint64_t resumed_ = 0;
  std::optional<study::Checkpoint> checkpoint_;
};

/// `auto` may change engines between batches, or choose another when the sweep is resumed. But the rows of a
/// checkpoint must all be one engine's, since engines differ in their last digits.
EngineOptions engine_for(const SweepOptions& options) {
  EngineOptions chosen = options.engine;
  if (!options.checkpoint.empty() && chosen.engine == "auto" && chosen.device.empty()) chosen.engine = "cpu";
  return chosen;
}

}  // namespace

GridSpan shard_of(const Strategy& strategy, std::uint64_t index, std::uint64_t count) {
  if (index >= count)
    throw Error(fmt::format("there is no shard {} among {}, counting from 0", index, count));
  const std::uint64_t size = strategy.grid_size();
  const auto start_of = [&](std::uint64_t part) {
    return part * (size / count) + std::min(part, size % count);
  };
  return {start_of(index), start_of(index + 1)};
}

SweepResult sweep(const Strategy& strategy, const Bars& bars, const SweepOptions& options,
                  const RowSink& sink) {
  const std::uint64_t size = strategy.grid_size();
  const GridSpan points = options.points.value_or(GridSpan{0, size});
  if (points.begin > points.end || points.end > size) {
    throw Error(fmt::format("points {} to {} do not lie in a grid of {}", points.begin, points.end, size));
  }
  std::vector<Metric> metrics = options.metrics;
  if (options.sort) metrics.push_back(*options.sort);
  if (options.min_trades > 0) metrics.push_back(Metric::trades);
  Combinations combinations;
  const Job job = study::job_for(strategy, bars, combinations, metrics, options);
  const std::unique_ptr<Engine> engine = make_engine(engine_for(options));

  const auto start = SweepClock::now();
  SweepResult result{.metrics = job.metrics,
                     .ranked_by = options.sort.value_or(default_ranking(job.metrics)),
                     .range = job.ranges[0],
                     .engine = engine->describe()};
  const bool ranked = options.sort || options.top > 0;
  Ranking ranking(result.ranked_by, options.top);
  if (!options.checkpoint.empty() && strategy.program().calls_supplied())
    throw Error(
        "A checkpoint cannot tell whether a supplied function has changed, so it cannot be used with one.");
  study::check_grid(job, points, !options.checkpoint.empty());
  BatchRunner batches(*engine, job, combinations, points, options);
  const study::Progress progress(job, points.end - points.begin);
  do {
    ResultTable rows = batches.next();
    progress.reach(batches.next_point() - points.begin);
    result.combinations += rows.rows();
    if (result.combinations == 0 && batches.next_point() == size && !options.points) {
      throw study::nothing_allowed(strategy);
    }
    if (sink) sink(rows);
    if (ranked) {
      ranking.add(with_enough_trades(rows, options.min_trades));
    } else if (result.rows.fields.empty()) {
      result.rows = std::move(rows);
    } else {
      result.rows.append(rows);
    }
  } while (batches.next_point() < points.end);

  if (ranked) result.rows = ranking.best();
  result.engine = engine->describe();  // `auto` may have moved to a GPU on the way.
  result.resumed = batches.resumed();
  result.checkpoint_note = batches.checkpoint_note();
  result.seconds = seconds_from(start);
  return result;
}

ResultTable evaluate(const Strategy& strategy, const Bars& bars, const Combinations& combinations,
                     const SweepOptions& options) {
  for (std::size_t index = 0; index < combinations.count; ++index) {
    study::check_combination(strategy, combinations[index]);
  }
  const Job job = study::job_for(strategy, bars, combinations, options.metrics, options);
  const study::Progress progress(job, combinations.count);
  const Outcome outcome = combinations.count == 0 ? Outcome(job) : make_engine(options.engine)->run(job);
  progress.reach(combinations.count);
  return table_of(job, outcome);
}

}  // namespace hullspeed
