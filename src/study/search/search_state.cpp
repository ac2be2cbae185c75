#include "study/search/search_state.h"

#include <algorithm>
#include <utility>

#include "base/value.h"
#include "study/axes.h"

namespace hullspeed::study {
namespace {

constexpr int most_misses = 1'000'000;
constexpr double largest_listed_grid = 20'000'000;

}  // namespace

SearchState::SearchState(const Strategy& strategy, std::uint64_t budget, Scorer scorer, Monitor* monitor)
    : strategy_(strategy), budget_(budget), scorer_(std::move(scorer)), monitor_(monitor) {
  for (const Parameter& parameter : strategy.parameters()) {
    lengths_.push_back(static_cast<std::uint32_t>(values_.emplace_back(rising_values(parameter)).size()));
    points_ *= lengths_.back();
  }
}

std::vector<double> SearchState::combination_at(const Point& point) const {
  std::vector<double> combination(point.size());
  for (std::size_t i = 0; i < point.size(); ++i) combination[i] = values_[i][point[i]];
  return combination;
}

bool SearchState::can_try(const Point& point) const {
  if (monitor_) monitor_->advance(0);
  return !scores_.contains(point) && strategy_.allows(combination_at(point));
}

bool SearchState::propose(const Point& point) {
  if (budget_left() == 0 || !can_try(point)) return false;
  scores_.emplace(point, -infinity);
  queue_.push_back(point);
  return true;
}

std::vector<Point> SearchState::untried() const {
  std::vector<Point> points;
  if (points_ > largest_listed_grid) return points;
  Point point(lengths_.size());
  for (std::size_t left = static_cast<std::size_t>(points_); left > 0; --left) {
    if (can_try(point)) points.push_back(point);
    for (std::size_t i = point.size(); i > 0 && ++point[i - 1] == lengths_[i - 1]; --i) point[i - 1] = 0;
  }
  return points;
}

std::optional<Point> SearchState::draw(Sampler& sampler) {
  if (budget_left() == 0) return std::nullopt;
  if (!leftovers_) {
    for (int misses = 0; misses < std::min<double>(most_misses, 100 + points_); ++misses) {
      Point point = sampler();
      if (propose(point)) return point;
    }
    // So many misses in a row mean that only a few points are left, and those are quicker to list.
    leftovers_ = untried();
  }
  while (!leftovers_->empty()) {
    Point point = std::move(leftovers_->back());
    leftovers_->pop_back();
    if (propose(point)) return point;
  }
  return std::nullopt;
}

void SearchState::score_queue() {
  if (queue_.empty()) return;
  std::ranges::sort(queue_);  // Neighbours in grid order share series.
  Combinations batch;
  for (const Point& point : queue_) batch.push_back(combination_at(point));
  const std::vector<double> scores = scorer_(batch);
  for (std::size_t i = 0; i < queue_.size(); ++i) scores_[queue_[i]] = scores[i];
  queue_.clear();
}

double SearchState::score(const Point& point) const {
  const auto found = scores_.find(point);
  return found == scores_.end() ? -infinity : found->second;
}

}  // namespace hullspeed::study
