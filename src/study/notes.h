// The notes that studies give on their prices, their results and their choices.
#pragma once

#include <optional>
#include <vector>

#include "hullspeed/backtest.h"
#include "hullspeed/choice.h"
#include "hullspeed/notes.h"

namespace hullspeed::study {

/// Those on the strategy, and then those on the prices.
std::vector<Note> input_notes(const Strategy& strategy, const Bars& bars);

void add_data_notes(std::vector<Note>& notes, const Bars& bars);
void add_backtest_notes(std::vector<Note>& notes, const Backtest& result);
void add_choice_notes(std::vector<Note>& notes, const std::optional<Choice>& choice);

/// Watches a sweep's rows, and gives a note if no combination closed a trade. It can tell only if the rows
/// have the metric `trades`.
class RowChecks {
 public:
  void add(const ResultTable& rows);
  void add_notes(std::vector<Note>& notes) const;

 private:
  bool counted_ = false;
  bool traded_ = false;
};

}  // namespace hullspeed::study
