#include "study/mistakes/look_ahead.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "data/bars/portfolio.h"
#include "data/bars/storage.h"
#include "hullspeed/data.h"
#include "lang/program.h"
#include "lang/supplied.h"
#include "plan/plan.h"

namespace hullspeed::study {
namespace {

/// The lengths to cut the history to. Each ends on a bar where the values change, since a signal that is
/// mostly 0 would agree with itself on most others. A signal may still agree by chance, so it gets more of
/// them.
std::set<std::size_t> shortened_lengths(std::span<const double> values) {
  constexpr std::size_t levels_of_a_signal = 32;
  std::vector<std::size_t> rises, falls;  // The end of a gap counts as a rise.
  std::set<double> levels;
  for (std::size_t length = 2; length < values.size(); ++length) {
    const double before = values[length - 2], now = values[length - 1];
    if (std::isnan(now) || now == before) continue;
    (now < before ? falls : rises).push_back(length);
    if (levels.size() <= levels_of_a_signal) levels.insert(now);
  }
  std::set<std::size_t> lengths;
  const auto add = [&](const std::vector<std::size_t>& changes, std::size_t count) {
    // From the latest back towards the middle, as a function may need a long history.
    for (std::size_t i = 0; i < count && !changes.empty(); ++i)
      lengths.insert(changes[changes.size() - 1 - changes.size() * i / (2 * count)]);
  };
  const bool is_signal = levels.size() <= levels_of_a_signal;
  add(rises, is_signal ? 6 : 2);
  add(falls, is_signal ? 6 : 1);
  if (values.size() > 1 && lengths.size() < 2) lengths.insert(values.size() * 3 / 4);
  return lengths;
}

/// The median size of the values that are not 0.
double typical_size(std::span<const double> values) {
  std::vector<double> sizes;
  for (const double value : values) {
    if (std::abs(value) > 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return 0;
  std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
  return sizes[sizes.size() / 2];
}

/// The last bar on which they differ by more than the rounding of single precision.
std::optional<std::size_t> last_difference(std::span<const double> shortened, std::span<const double> whole,
                                           double typical) {
  for (std::size_t bar = shortened.size(); bar-- > 0;) {
    const double a = shortened[bar], b = whole[bar];
    if (std::isnan(a) != std::isnan(b) || std::abs(a - b) > 1e-6 * std::max(std::abs(b), typical)) return bar;
  }
  return std::nullopt;
}

std::string value_text(double value) {
  return std::isnan(value) ? "undefined" : fmt::format("{:.7g}", value);
}

/// How the call's values change once later bars are added, if they do.
std::optional<std::string> change_in(lang::SuppliedValues& supplied, const plan::BoundCall& bound,
                                     std::span<const double> whole, const Bars& study_bars,
                                     const Monitor* monitor) {
  const double typical = typical_size(whole);
  for (const std::size_t length : shortened_lengths(whole)) {
    const Bars first = data::slice_of(*bound.bars, {0, length});
    const std::span<const double> values = supplied.values({bound.call, 1}, {first, study_bars}, monitor)[0];
    if (const std::optional<std::size_t> bar = last_difference(values, whole, typical)) {
      return fmt::format("On bar {}{} it is {} given the first {} bars, but {} given all", *bar,
                         first.times.empty() ? "" : " at " + format_time(first.times[*bar]),
                         value_text(values[*bar]), length, value_text(whole[*bar]));
    }
  }
  return std::nullopt;
}

}  // namespace

LookAhead find_look_ahead(const Strategy& strategy, const Bars& bars, std::span<const double> combination,
                          const Monitor* monitor) {
  LookAhead found;
  if (!strategy.program().calls_supplied()) return found;
  lang::SuppliedValues& supplied = *strategy.program().supplied;
  const plan::Planner planner(strategy, bars, 0, monitor);
  plan::Plan plan = planner.plan_for_broker(combination);
  const std::size_t symbol = data::longest_symbol(bars, {0, bars.count});
  planner.bind_to_symbol(plan, symbol);
  std::set<std::int32_t> noted;
  for (const plan::BoundCall& bound : planner.supplied_calls_in(plan, symbol)) {
    if (noted.contains(bound.call->function)) continue;
    const std::string call = supplied.text_of(*bound.call);
    try {
      const auto change = change_in(supplied, bound, plan.inputs[bound.input], bars, monitor);
      if (!change) continue;
      found.worst = FunctionCheck::reads_future;
      found.notes.push_back(
          fmt::format("{} reads the future, or is random. {}. A value may depend only on its own bar and "
                      "earlier ones, and not on how many follow.",
                      call, *change));
    } catch (const std::exception& error) {
      if (monitor) monitor->check();
      found.worst = std::max(found.worst, FunctionCheck::unchecked);
      // The last line of a traceback names the fault.
      std::string_view text = error.what();
      text = text.substr(0, text.find_last_not_of('\n') + 1);
      found.notes.push_back(fmt::format(
          "{} could not be checked for reading the future, as it fails on a shortened history: {}", call,
          text.substr(text.rfind('\n') + 1)));
    }
    noted.insert(bound.call->function);
  }
  return found;
}

}  // namespace hullspeed::study
