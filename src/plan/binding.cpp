#include "plan/binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>

#include "base/suggest.h"
#include "data/time/calendar.h"
#include "hullspeed/error.h"

namespace hullspeed::plan {
namespace {

/// The terms that some rule, setting or named series is made of.
std::vector<bool> reached_terms(const lang::Program& program, const Bars& bars) {
  std::vector<bool> reached(program.terms.size());
  const auto reach = [&](lang::TermId id) {
    if (id != lang::no_term) reached[id] = true;
  };
  for (const lang::Definition& series : program.series) reach(series.term);
  for (const lang::Definition& setting : program.settings) reach(setting.term);
  for (std::size_t id = reached.size(); id-- > 0;) {
    const lang::Term& term = program.terms[id];
    if (!reached[id] || (term.kind == lang::Term::Kind::column && bars.find(program.words[term.index])))
      continue;
    for (const lang::TermId operand : {term.a, term.b, term.c}) reach(operand);
  }
  return reached;
}

[[noreturn]] void unknown_name(const lang::Program& program, const lang::Term& term, const Bars& bars) {
  const std::string& name = program.words[term.index];
  const auto fail = [&](const std::string& message) { program.source.fail(term.place, message); };
  std::vector<std::string> names;
  names.reserve(bars.columns.size());
  for (const Column& column : bars.columns) names.push_back(column.name);
  const std::string columns = fmt::format("The data has {}.", fmt::join(names, ", "));

  if (!term.inside.empty()) fail(fmt::format("'{}' needs the column '{}'. {}", term.inside, name, columns));
  if (name == "open" || name == "high" || name == "low" || name == "volume") {
    fail(fmt::format("there is no column '{}'. {}", name, columns));
  }
  if (std::ranges::count(program.names, name) > 0) {
    fail(fmt::format(
        "'{}' is defined by way of itself; value_when, sum_since and smooth can remember earlier bars",
        name));
  }
  for (const Indicator& indicator : indicators()) {
    if (indicator.signature.starts_with(name + "(")) {
      fail(fmt::format("'{}' is a function, written {}", name, indicator.signature));
    }
  }
  names.insert(names.end(), program.names.begin(), program.names.end());
  const std::string advice = suggestion(name, names);
  program.source.fail(term.place,
                      fmt::format("unknown name '{}'.{}", name, advice.empty() ? " " + columns : advice));
}

void check_opens(const lang::Program& program, const Bars& bars) {
  const Column* open = bars.find("open");
  if (program.fills_at_close || (open && open->problem.empty())) return;
  const std::string message =
      fmt::format("orders fill at the next open, but {}. Add the line 'fill = close'",
                  open ? "that column is unusable: " + open->problem : "the data has no open column");
  if (program.fill_place) program.source.fail(*program.fill_place, message);
  throw Error(fmt::format("{}: {}", program.source.origin, message));
}

}  // namespace

Binding::Binding(const lang::Program& program, const Bars& bars)
    : frames{{bars.count}}, input_of(program.terms.size(), no_input) {
  resampled_.reserve(program.timeframes.size());
  for (const lang::Timeframe& timeframe : program.timeframes) {
    try {
      resampled_.push_back(data::resample(bars, timeframe.period));
    } catch (const Error& error) {
      program.source.fail(timeframe.place, error.what());
    }
    frames.push_back({resampled_.back().bars.count, resampled_.back().visible});
  }

  const std::vector<bool> reached = reached_terms(program, bars);
  for (std::size_t id = 0; id < reached.size(); ++id) {
    const lang::Term& term = program.terms[id];
    if (!reached[id] || (term.kind != lang::Term::Kind::calendar && term.kind != lang::Term::Kind::column))
      continue;
    const Bars& own = term.frame == 0 ? bars : resampled_[term.frame - 1].bars;
    std::span<const double> values;
    if (term.kind == lang::Term::Kind::calendar) {
      if (bars.times.empty()) {
        const std::string_view name = term.inside.empty() ? lang::calendar_names[term.index] : term.inside;
        program.source.fail(term.place, fmt::format("'{}' needs times, and the data has none", name));
      }
      values =
          calendars_.emplace_back(data::calendar_field(own, static_cast<data::CalendarField>(term.index)));
    } else {
      const std::string& name = program.words[term.index];
      if (!bars.find(name) && term.a != lang::no_term) continue;
      if (!bars.find(name)) unknown_name(program, term, bars);
      bars.values(name);  // Throws if the column has a problem.
      values = own.values(name);
    }
    input_of[id] = static_cast<std::int32_t>(inputs.size());
    inputs.push_back(values);
  }
  check_opens(program, bars);
}

}  // namespace hullspeed::plan
