// Choosing one combination from many.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hullspeed/metrics.h"
#include "hullspeed/strategy.h"
#include "hullspeed/table.h"

namespace hullspeed {

/// `plateau` takes the peak of the score averaged over each grid point and those that touch it, among
/// the points whose own score is in the better half.
enum class Pick : std::uint8_t { best, plateau };
/// Throws an Error that lists the names.
Pick pick_named(std::string_view name);

struct ChoiceRule {
  Metric metric = Metric::sharpe;
  std::uint64_t min_trades = 0;  ///< A combination with fewer closed trades is never chosen.
  Pick pick = Pick::best;

  /// `metrics`, followed by any others that the rule reads.
  std::vector<Metric> needs(std::vector<Metric> metrics) const;
};

struct Choice {
  std::vector<double> combination;
  double score = 0;
  double neighbourhood = 0;        ///< The mean score that a plateau was chosen on. NaN for Pick::best.
  double trades = 0;               ///< NaN if the rows did not say.
  std::vector<std::string> edges;  ///< The parameters that are at their smallest or largest value.
};

/// Is shown scores one at a time, and chooses among them. Ties go to the earlier combination.
/// It holds 12 bytes a grid point for a plateau, and otherwise nothing.
class Chooser {
 public:
  /// Throws Error if the grid is too large for a plateau.
  Chooser(Strategy strategy, const ChoiceRule& rule);

  /// Rows of a sweep, with the metrics that the rule needs.
  void add(const ResultTable& rows);
  void add(std::span<const double> combination, double score, double trades);
  /// Empty if no combination has both a defined score and enough trades.
  std::optional<Choice> choice() const;

 private:
  std::optional<Choice> best_plateau() const;

  Strategy strategy_;
  ChoiceRule rule_;
  std::optional<Choice> best_;
  std::vector<std::vector<std::uint32_t>> rising_;  ///< Each parameter's indices, smallest value first.
  std::vector<double> signed_scores_;               ///< For each grid point; higher is better.
  std::vector<std::uint32_t> trades_;
};

/// The rows that have so many closed trades or more.
ResultTable with_enough_trades(const ResultTable& rows, std::uint64_t min_trades);

/// The choice among rows that are at hand.
std::optional<Choice> choose(const Strategy& strategy, const ResultTable& rows, const ChoiceRule& rule = {});

/// A sentence that says what was chosen and why, or why nothing was.
std::string explain(const Strategy& strategy, const ChoiceRule& rule, const std::optional<Choice>& choice);
/// A sentence of warning if the choice lies on the grid's edge; otherwise empty.
std::string edge_warning(const Choice& choice);

}  // namespace hullspeed
