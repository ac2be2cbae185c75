// Keeps the best rows of a sweep, in order.
#include <algorithm>
#include <numeric>

#include "hullspeed/study.h"

namespace hullspeed {
namespace {

/// The best `top` of the candidate rows, or all of them, best first.
ResultTable best_among(const ResultTable& rows, std::vector<std::size_t> candidates, Metric metric,
                       std::size_t top) {
  const std::span<const double> scores = rows[name_of(metric)];
  const auto ahead = [&](std::size_t a, std::size_t b) {
    return a < b ? !ranks_ahead(metric, scores[b], scores[a]) : ranks_ahead(metric, scores[a], scores[b]);
  };
  if (top > 0 && top < candidates.size()) {
    std::ranges::nth_element(candidates, candidates.begin() + static_cast<std::ptrdiff_t>(top), ahead);
    candidates.resize(top);
  }
  std::ranges::sort(candidates, ahead);
  return rows.select(candidates);
}

std::vector<std::size_t> every_row_of(const ResultTable& rows) {
  std::vector<std::size_t> indices(rows.rows());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

Metric default_ranking(std::span<const Metric> metrics) {
  const bool has_sharpe = std::ranges::find(metrics, Metric::sharpe) != metrics.end();
  return has_sharpe || metrics.empty() ? Metric::sharpe : metrics.front();
}

// Among equal scores `kept_` is always in the order shown, which is all that the tie rule needs.
void Ranking::add(const ResultTable& rows) {
  if (top_ == 0 || rows.rows() <= top_) {
    kept_.append(rows);
  } else {
    kept_.append(best_among(rows, every_row_of(rows), metric_, top_));
  }
  // Pruning only at twice the size keeps the cost for each row constant, however large `top_` is.
  if (top_ > 0 && kept_.rows() / 2 > top_) kept_ = best();
}

ResultTable Ranking::best() const {
  return kept_.fields.empty() ? kept_ : best_among(kept_, every_row_of(kept_), metric_, top_);
}

}  // namespace hullspeed
