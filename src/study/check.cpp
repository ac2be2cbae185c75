#include "hullspeed/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "hullspeed/notes.h"
#include "hullspeed/output.h"
#include "plan/plan.h"
#include "plan/portfolio_checks.h"
#include "plan/reach.h"

namespace hullspeed {
namespace {

std::string values_in_words(const Parameter& parameter) {
  const std::vector<double>& values = parameter.values;
  if (values.size() > 6) {
    return fmt::format("{} values from {} to {}", values.size(), parameter.spelling_of(values.front()),
                       parameter.spelling_of(values.back()));
  }
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const double value : values) words.push_back(parameter.spelling_of(value));
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string allowed_in_words(const Parameter& parameter) {
  if (parameter.type == Parameter::Type::option) return fmt::format("{}", fmt::join(parameter.labels, ", "));
  if (!parameter.options.empty()) return fmt::format("{}", fmt::join(parameter.options, ", "));
  if (parameter.most == off) return parameter.least == -off ? "" : fmt::format("from {}", parameter.least);
  return parameter.least == -off ? fmt::format("up to {}", parameter.most)
                                 : fmt::format("{} to {}", parameter.least, parameter.most);
}

ResultTable table_of_parameters(const Strategy& strategy) {
  ResultTable table;
  const auto add = [&](const char* name, const std::function<std::string(const Parameter&)>& cell) {
    std::vector<std::string> cells(strategy.parameters().size());
    std::ranges::transform(strategy.parameters(), cells.begin(), cell);
    table.add_texts(name, std::move(cells));
  };
  add("name", &Parameter::name);
  add("values", values_in_words);
  if (!strategy.is_pine()) return table;
  constexpr std::array types{"float", "int", "bool", "time", "option", "text", "source"};
  add("type", [&](const Parameter& one) { return types.at(static_cast<std::size_t>(one.type)); });
  add("allowed", allowed_in_words);
  add("title", &Parameter::title);
  return table;
}

void find_needs(StrategyCheck& found, const lang::Program& program) {
  const std::vector<bool> reached = plan::reached_terms(program, Bars(), program.trading_terms());
  std::set<std::string> columns{"close"}, symbols;
  std::map<std::int64_t, std::string> periods;
  if (!program.fills_at_close) columns.insert("open");
  for (std::size_t id = 0; id < reached.size(); ++id) {
    const lang::Term& term = program.terms[id];
    if (!reached[id]) continue;
    if (term.kind == lang::Term::Kind::column && term.a == lang::no_term)
      columns.insert(program.words[term.index]);
    found.needs_times |= term.kind == lang::Term::Kind::calendar || term.op == lang::Op::expand;
    if (term.op != lang::Op::expand) continue;
    const lang::Timeframe& frame = program.timeframes[term.index - 1];
    if (!frame.symbol.empty()) symbols.insert(frame.symbol);
    if (frame.period.length > 0) periods[frame.period.length] = data::text_of(frame.period);
  }
  for (const char* price : {"open", "high", "low", "close"}) {
    if (columns.erase(price) > 0) found.columns.emplace_back(price);
  }
  found.columns.insert(found.columns.end(), columns.begin(), columns.end());
  found.needs_portfolio = !plan::portfolio_feature_of(program).name.empty();
  found.symbols.assign(symbols.begin(), symbols.end());
  for (const auto& [length, name] : periods) found.timeframes.push_back(name);
}

}  // namespace

StrategyCheck check(const Strategy& strategy, const Bars* bars) {
  StrategyCheck found{
      strategy.is_pine() ? fmt::format("Pine version {}", strategy.pine_version()) : "hullspeed",
      table_of_parameters(strategy)};
  try {
    for (const Note& note : strategy_notes(strategy)) found.notes.push_back(note.text);
    const Strategy fitted = bars ? strategy.fitted_to(*bars) : strategy.fitted_to_any_bars();
    find_needs(found, fitted.program());
    found.notes.insert(found.notes.end(), fitted.program().notes.begin(), fitted.program().notes.end());
    if (bars) {
      plan::Planner(strategy, *bars).check(strategy.combinations(0, 4096));
    } else {
      plan::check_that_it_enters(fitted.program());
    }
  } catch (const Error& error) {
    found.refusal = error.what();
  }
  return found;
}

std::string StrategyCheck::text() const {
  std::string text = fmt::format("Language: {}\n", language);
  text +=
      parameters.rows() == 0 ? "Parameters: none\n" : fmt::format("Parameters:\n\n{}\n", to_text(parameters));
  if (columns.empty()) return text;
  text += fmt::format("Columns: {}{}\n", needs_times ? "time, " : "", fmt::join(columns, ", "));
  if (!timeframes.empty())
    text += fmt::format("Timeframes: {}, so the bars must be of {} or less\n", fmt::join(timeframes, ", "),
                        timeframes.front());
  if (!symbols.empty())
    text += fmt::format("Other symbols, each given by --with NAME=FILE: {}\n", fmt::join(symbols, ", "));
  if (needs_portfolio) text += "It trades many symbols from one account, so it needs --portfolio\n";
  return text;
}

}  // namespace hullspeed
