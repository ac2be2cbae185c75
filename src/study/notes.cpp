#include "study/notes.h"

#include <algorithm>

namespace hullspeed::study {

std::vector<Note> input_notes(const Strategy& strategy, const Bars& bars) {
  std::vector<Note> notes = strategy_notes(strategy);
  add_data_notes(notes, bars);
  return notes;
}

void add_data_notes(std::vector<Note>& notes, const Bars& bars) {
  for (const std::string& text : bars.notes) notes.push_back({Note::Topic::data, text});
}

void add_backtest_notes(std::vector<Note>& notes, const Backtest& result) {
  if (result.trades.rows() == 0 && !result.open_trade) {
    notes.push_back(
        {Note::Topic::result, "the strategy made no trade. --series shows its rules bar by bar."});
  }
}

void add_choice_notes(std::vector<Note>& notes, const std::optional<Choice>& choice) {
  if (choice && !choice->edges.empty()) notes.push_back({Note::Topic::choice, edge_warning(*choice)});
}

void RowChecks::add(const ResultTable& rows) {
  if (traded_ || rows.rows() == 0 || !rows.find("trades")) return;
  counted_ = true;
  traded_ = std::ranges::any_of(rows["trades"], [](double trades) { return trades > 0; });
}

void RowChecks::add_notes(std::vector<Note>& notes) const {
  if (counted_ && !traded_) {
    notes.push_back({Note::Topic::result,
                     "no combination closed a trade. backtest --series shows the rules bar by bar."});
  }
}

}  // namespace hullspeed::study
