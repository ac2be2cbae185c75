// The state of a search: what has been tried, what waits for the engine, and how much budget is left.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "hullspeed/engine.h"
#include "study/search/sampler.h"

namespace hullspeed::study {

/// Queues the points that a search method proposes, scores them in batches, and remembers each score.
class SearchState {
 public:
  /// Scores a batch. Higher is better, and none is NaN.
  using Scorer = std::function<std::vector<double>(const Combinations&)>;

  SearchState(const Strategy& strategy, std::uint64_t budget, Scorer scorer, Monitor* monitor);

  const std::vector<std::uint32_t>& lengths() const { return lengths_; }
  std::uint64_t budget_left() const { return budget_ - scores_.size(); }

  /// Queues a point, and returns true, if it is new, allowed and within the budget.
  bool propose(const Point& point);
  /// Queues the sampler's next such point. Empty once the budget or the grid has run out.
  std::optional<Point> draw(Sampler& sampler);
  /// Scores the queue as one batch.
  void score_queue();
  /// Minus infinity for a point that was not scored.
  double score(const Point& point) const;

 private:
  std::vector<double> combination_at(const Point& point) const;
  bool can_try(const Point& point) const;
  std::vector<Point> untried() const;

  const Strategy& strategy_;
  std::uint64_t budget_;
  Scorer scorer_;
  Monitor* monitor_;
  std::vector<std::vector<double>> values_;
  std::vector<std::uint32_t> lengths_;
  double points_ = 1;  ///< In the grid, which may have more than 64 bits can count.
  std::map<Point, double> scores_;
  std::vector<Point> queue_;
  std::optional<std::vector<Point>> leftovers_;  ///< Set once sampling has stopped finding new points.
};

}  // namespace hullspeed::study
