#include "hullspeed/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "base/value.h"
#include "study/jobs.h"
#include "study/search/search_state.h"

namespace hullspeed {
namespace {

using study::Point;
using study::Sampler;
using study::SearchState;

constexpr std::uint64_t largest_budget = 2'000'000;

/// Draws and scores up to `count` points.
std::vector<Point> sample_points(SearchState& state, Sampler& sampler, std::uint64_t count) {
  constexpr std::size_t batch = 65536;
  std::vector<Point> points;
  while (points.size() < count) {
    std::optional<Point> point = state.draw(sampler);
    if (!point) break;
    points.push_back(*std::move(point));
    if (points.size() % batch == 0) state.score_queue();
  }
  state.score_queue();
  return points;
}

/// The points 1, 2, 4 and so on steps away along one axis: a fine look nearby, and a coarse one at the rest.
std::vector<Point> line_through(const Point& point, std::size_t axis, std::int64_t length) {
  std::vector<Point> line;
  for (std::int64_t step = 1; step < length; step *= 2) {
    for (const std::int64_t place : {point[axis] - step, point[axis] + step}) {
      if (place >= 0 && place < length) line.emplace_back(point)[axis] = static_cast<std::uint32_t>(place);
    }
  }
  return line;
}

/// One run of coordinate descent, which moves to the best point along each axis in turn.
struct Descent {
  std::optional<Point> at;  // Empty until it starts, and again once no axis leads to a better score.
  std::size_t axis = 0;
  std::size_t axes_without_gain = 0;
  std::vector<Point> line;

  void move_to_best(const SearchState& state) {
    ++axes_without_gain;
    for (const Point& point : line) {
      if (state.score(point) <= state.score(*at)) continue;
      at = point;
      axes_without_gain = 0;
    }
    axis = (axis + 1) % at->size();
    if (axes_without_gain == at->size()) *this = {};
  }
};

/// Coordinate descent. A quarter of the budget samples the grid, and descents start from the sampled points,
/// best first. They step together so as to fill a batch; their number follows the budget, never the threads.
void descend(SearchState& state, Sampler& sampler) {
  std::vector<Descent> descents(std::clamp<std::uint64_t>(state.budget_left() / 250, 1, 256));
  std::vector<Point> starts = sample_points(state, sampler, state.budget_left() / 4 + 1);
  if (state.lengths().empty()) return;
  std::ranges::stable_sort(starts, std::greater(), [&](const Point& point) { return state.score(point); });
  auto next_start = starts.begin();
  for (bool moving = true; moving && state.budget_left() > 0;) {
    moving = false;
    for (Descent& descent : descents) {
      if (!descent.at) descent.at = next_start != starts.end() ? *next_start++ : state.draw(sampler);
      if (!descent.at) continue;
      moving = true;
      descent.line = line_through(*descent.at, descent.axis, state.lengths()[descent.axis]);
      for (const Point& point : descent.line) state.propose(point);
    }
    state.score_queue();
    for (Descent& descent : descents) {
      if (descent.at) descent.move_to_best(state);
    }
  }
}

/// Each row's score, signed so that higher is better. One that cannot be chosen is lowest.
std::vector<double> signed_scores(const ResultTable& rows, const ChoiceRule& rule) {
  const double sign = ranks_ahead(rule.metric, 1, 0) ? 1 : -1;
  const auto values = rows[name_of(rule.metric)];
  const auto trades = rule.min_trades > 0 ? rows["trades"] : std::span<const double>();
  std::vector<double> scores;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const bool too_few = !trades.empty() && trades[row] < static_cast<double>(rule.min_trades);
    scores.push_back(too_few || std::isnan(values[row]) ? -infinity : sign * values[row]);
  }
  return scores;
}

}  // namespace

SearchMethod search_method_named(std::string_view name) {
  if (name == "sobol") return SearchMethod::sobol;
  if (name == "random") return SearchMethod::random;
  if (name == "descent") return SearchMethod::descent;
  throw Error(fmt::format("There is no search method '{}'. Choose sobol, random or descent.", name));
}

SearchResult search(const Strategy& strategy, const Bars& bars, const SearchOptions& options) {
  if (options.budget == 0 || options.budget > largest_budget) {
    throw Error(
        fmt::format("The budget must be from 1 to {} combinations, not {}.", largest_budget, options.budget));
  }
  if (options.rule.pick == Pick::plateau) {
    throw Error(
        "A plateau needs every grid point. Search first, then sweep the region around the best rows.");
  }
  Combinations batch;
  const Job job = study::job_for(strategy, bars, batch, options.rule.needs(options.metrics), options);
  const auto engine = make_engine(options.engine);
  const auto started = std::chrono::steady_clock::now();
  const study::Progress progress(job, options.budget);

  SearchResult result{.metrics = job.metrics};
  const auto score_batch = [&](const Combinations& proposed) {
    batch = proposed;
    const ResultTable rows = table_of(job, engine->run(job));
    result.rows.append(rows);
    for (std::size_t i = 0; i < batch.count; ++i) result.tried.push_back(batch[i]);
    progress.reach(result.tried.count);
    return signed_scores(rows, options.rule);
  };
  SearchState state(strategy, options.budget, score_batch, options.monitor);
  Sampler sampler = options.method == SearchMethod::random
                        ? study::random_sampler(state.lengths(), options.seed)
                        : study::sobol_sampler(state.lengths(), options.seed);
  if (options.method == SearchMethod::descent) {
    descend(state, sampler);
  } else {
    sample_points(state, sampler, options.budget);
  }
  if (result.tried.count == 0) {
    throw Error(
        "The search found no combination that meets every 'require'. Loosen them, or narrow the ranges.");
  }

  const std::vector<double> scores = signed_scores(result.rows, options.rule);
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t row) { return scores[row]; });
  result.rows = result.rows.select(order);
  result.choice = choose(strategy, result.rows, options.rule);
  result.engine = engine->describe();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  return result;
}

}  // namespace hullspeed
