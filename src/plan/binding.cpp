#include "plan/binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>

#include "base/suggest.h"
#include "data/time/calendar.h"
#include "hullspeed/error.h"
#include "lang/supplied.h"
#include "plan/reach.h"

namespace hullspeed::plan {
namespace {

void check_calendar(const lang::Program& program, const lang::Term& term, const Bars& bars) {
  if (program.script) return;  // Its front end has seen the bars.
  const std::string_view name = term.inside.empty() ? lang::calendar_names[term.index] : term.inside;
  if (bars.times.empty())
    program.source.fail(term.place, fmt::format("'{}' needs times, and the data has none", name));
  if (term.index != static_cast<int>(data::CalendarField::minutes_left)) return;
  if (!bars.session.empty() || bars.calendar == "data") return;
  if (std::ranges::count(data::calendar_field(bars, data::CalendarField::minutes_left), 0.0) == 0) {
    program.source.fail(
        term.place,
        fmt::format("'{}' needs to know when the market closes, and no day's bars reach midnight. "
                    "Give --session, or --calendar data",
                    name));
  }
}

std::string_view position_series_of(const lang::Program& program, const lang::Term& term) {
  const auto field = static_cast<std::size_t>(term.index);
  const std::string_view name =
      field < lang::position_names.size() ? lang::position_names[field] : "at_entry";
  if (term.frame == 0) return name;
  const bool is_symbol = !program.timeframes[term.frame - 1].symbol.empty();
  program.source.fail(term.place,
                      fmt::format("a {}() cannot read '{}'", is_symbol ? "symbol" : "timeframe", name));
}

[[noreturn]] void unknown_name(const lang::Program& program, const lang::Term& term, const Bars& bars) {
  const std::string& name = program.words[term.index];
  const auto fail = [&](const std::string& message) { program.source.fail(term.place, message); };
  std::vector<std::string> names;
  names.reserve(bars.columns.size());
  for (const Column& column : bars.columns) names.push_back(column.name);
  const bool is_other = term.frame != 0 && !bars.symbol.empty();
  const std::string columns =
      fmt::format("{} has {}.", is_other ? bars.symbol : "The data", fmt::join(names, ", "));

  if (!term.inside.empty()) fail(fmt::format("'{}' needs the column '{}'. {}", term.inside, name, columns));
  if (name == "open" || name == "high" || name == "low" || name == "volume") {
    fail(fmt::format("there is no column '{}'. {}", name, columns));
  }
  if (term.place.begin >= program.source.overrides_begin && lang::setting_named(name) &&
      std::ranges::count(program.names, name) > 0) {
    fail(fmt::format("this replaces the strategy's own '{}', and so cannot read it", name));
  }
  if (std::ranges::count(program.names, name) > 0) {
    fail(fmt::format("'{0}' is defined by way of itself; to read its earlier values, write 'state {0} = ...'",
                     name));
  }
  if (name.find('.') != std::string::npos && lang::setting_named(name)) {
    fail(fmt::format("'{0}' has no value here. Add a line '{0} = ...', or give it with --set", name));
  }
  if (program.supplied && program.supplied->find(name))
    fail(fmt::format("'{0}' is a function, written {0}() or with its arguments", name));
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

data::Resampled bars_of(const lang::Timeframe& timeframe, const Bars& bars, const Bars& whole) {
  if (timeframe.symbol.empty()) return data::resample(bars, timeframe.period, timeframe.shows_unfinished);
  const Bars* other = whole.find_other(timeframe.symbol);
  if (other == nullptr) {
    throw Error(fmt::format("there are no prices for {0}. Give them with --with {0}=FILE", timeframe.symbol));
  }
  return data::align(bars, *other, timeframe.period, timeframe.shows_unfinished);
}

void check_opens(const lang::Program& program, const Bars& bars) {
  const Column* open = bars.find("open");
  if (program.script || (open && open->problem.empty())) return;
  if (program.fills_at_close) {
    for (const lang::OrderStatement& order : program.orders) {
      if (order.kind.fill == Fill::next_open) {
        program.source.fail(order.place,
                            "this fills at the next open, but the data has no usable open column");
      }
    }
    return;
  }
  const std::string message =
      fmt::format("orders fill at the next open, but {}. Add the line 'fill = close'",
                  open ? "that column is unusable: " + open->problem : "the data has no open column");
  if (program.fill_place) program.source.fail(*program.fill_place, message);
  throw Error(fmt::format("{}: {}", program.source.origin, message));
}

}  // namespace

Binding::Binding(const lang::Program& program, std::vector<lang::TermId> roots, const Bars& bars,
                 const Bars& whole)
    : frames{{bars.count}}, input_of(program.terms.size(), no_input), bars_(&bars) {
  resampled_.reserve(program.timeframes.size());
  for (const lang::Timeframe& timeframe : program.timeframes) {
    try {
      resampled_.push_back(bars_of(timeframe, bars_in(timeframe.seen_from), whole));
    } catch (const Error& error) {
      program.source.fail(timeframe.place, error.what());
    }
    frames.push_back({resampled_.back().bars.count, resampled_.back().visible});
  }

  const auto bars_of_term = [&](const lang::Term& term) -> const Bars& { return bars_in(term.frame); };
  const std::vector<bool> reached = reached_terms(program, bars_of_term, std::move(roots));
  for (std::size_t id = 0; id < reached.size(); ++id) {
    const lang::Term& term = program.terms[id];
    if (!reached[id]) continue;
    has_states |= term.kind == lang::Term::Kind::state;
    if (term.op == Op::position) position_series = position_series_of(program, term);
    if (term.kind != lang::Term::Kind::calendar && term.kind != lang::Term::Kind::column) continue;
    const Bars& own = bars_in(term.frame);
    std::span<const double> values;
    if (term.kind == lang::Term::Kind::calendar) {
      check_calendar(program, term, bars);
      const auto field = static_cast<data::CalendarField>(term.index);
      values = calendars_.emplace_back(
          field == data::CalendarField::zone_offset
              ? data::zone_offsets(own, program.words[static_cast<std::size_t>(term.number)])
              : data::calendar_field(own, field));
    } else {
      const std::string& name = program.words[term.index];
      if (!own.find(name) && term.a != lang::no_term) continue;
      if (!own.find(name)) unknown_name(program, term, own);
      values = own.values(name);
    }
    input_of[id] = static_cast<std::int32_t>(inputs.size());
    inputs.push_back(values);
  }
}

void check_bars_for_trading(const lang::Program& program, const Bars& bars) {
  check_opens(program, bars);
  if (const lang::Definition& borrow = program[lang::Setting::borrow];
      borrow.term != lang::no_term && bars.times.empty()) {
    program.source.fail(borrow.place, "'cost.borrow' needs times, and the data has none");
  }
}

}  // namespace hullspeed::plan
