#include "hullspeed/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "base/value.h"
#include "study/jobs.h"
#include "study/search/explorer.h"

namespace hullspeed {
namespace {

using study::Explorer;
using study::Point;
using study::Sampler;

constexpr std::uint64_t largest_budget = 2'000'000;

/// Draws and scores up to `count` points.
std::vector<Point> scatter(Explorer& explorer, Sampler& sampler, std::uint64_t count) {
  constexpr std::size_t batch = 65536;
  std::vector<Point> points;
  while (points.size() < count) {
    std::optional<Point> point = explorer.draw(sampler);
    if (!point) break;
    points.push_back(*std::move(point));
    if (points.size() % batch == 0) explorer.flush();
  }
  explorer.flush();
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

struct Climber {
  std::optional<Point> at;  // Empty until it starts, and again once no axis leads higher.
  std::size_t axis = 0;
  std::size_t fruitless_axes = 0;
  std::vector<Point> line;

  void move_up(const Explorer& explorer) {
    ++fruitless_axes;
    for (const Point& point : line) {
      if (explorer.height(point) <= explorer.height(*at)) continue;
      at = point;
      fruitless_axes = 0;
    }
    axis = (axis + 1) % at->size();
    if (fruitless_axes == at->size()) *this = {};
  }
};

/// Coordinate descent. A quarter of the budget scouts the grid, and climbers restart from the scouted points,
/// best first. They step together so as to fill a batch; their number follows the budget, never the threads.
void descend(Explorer& explorer, Sampler& sampler) {
  std::vector<Climber> climbers(std::clamp<std::uint64_t>(explorer.budget_left() / 250, 1, 256));
  std::vector<Point> starts = scatter(explorer, sampler, explorer.budget_left() / 4 + 1);
  if (explorer.lengths().empty()) return;
  std::ranges::stable_sort(starts, std::greater(),
                           [&](const Point& point) { return explorer.height(point); });
  auto next_start = starts.begin();
  for (bool climbing = true; climbing && explorer.budget_left() > 0;) {
    climbing = false;
    for (Climber& climber : climbers) {
      if (!climber.at) climber.at = next_start != starts.end() ? *next_start++ : explorer.draw(sampler);
      if (!climber.at) continue;
      climbing = true;
      climber.line = line_through(*climber.at, climber.axis, explorer.lengths()[climber.axis]);
      for (const Point& point : climber.line) explorer.propose(point);
    }
    explorer.flush();
    for (Climber& climber : climbers) {
      if (climber.at) climber.move_up(explorer);
    }
  }
}

/// Each row's score, signed so that higher is better. One that cannot be chosen is lowest.
std::vector<double> heights_of(const ResultTable& rows, const ChoiceRule& rule) {
  const double sign = ranks_ahead(rule.metric, 1, 0) ? 1 : -1;
  const auto scores = rows[name_of(rule.metric)];
  const auto trades = rule.min_trades > 0 ? rows["trades"] : std::span<const double>();
  std::vector<double> heights;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const bool too_few = !trades.empty() && trades[row] < static_cast<double>(rule.min_trades);
    heights.push_back(too_few || std::isnan(scores[row]) ? -infinity : sign * scores[row]);
  }
  return heights;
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
    return heights_of(rows, options.rule);
  };
  Explorer explorer(strategy, options.budget, score_batch, options.monitor);
  Sampler sampler = options.method == SearchMethod::random
                        ? study::random_sampler(explorer.lengths(), options.seed)
                        : study::sobol_sampler(explorer.lengths(), options.seed);
  if (options.method == SearchMethod::descent) {
    descend(explorer, sampler);
  } else {
    scatter(explorer, sampler, options.budget);
  }
  if (result.tried.count == 0) {
    throw Error(
        "The search found no combination that meets every 'require'. Loosen them, or narrow the ranges.");
  }

  const std::vector<double> heights = heights_of(result.rows, options.rule);
  std::vector<std::size_t> order(heights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t row) { return heights[row]; });
  result.rows = result.rows.select(order);
  result.choice = choose(strategy, result.rows, options.rule);
  result.engine = engine->describe();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  return result;
}

}  // namespace hullspeed
