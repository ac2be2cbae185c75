#include "study/mistakes/look_ahead.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "data/bars/storage.h"
#include "hullspeed/data.h"
#include "lang/program.h"
#include "lang/supplied.h"
#include "plan/plan.h"

namespace hullspeed::study {
namespace {

/// The lengths to cut the history to. Each ends on a bar where the values rose, fell or had a gap end, since
/// a signal that is mostly 0 would agree with itself on most other bars.
std::set<std::size_t> shortened_lengths(std::span<const double> values) {
  const std::size_t longest = values.size() * 3 / 4;
  std::set<std::size_t> lengths;
  const auto add_latest = [&](auto is_change) {
    std::size_t length = longest;
    while (length > longest / 2 + 1 && !is_change(values[length - 2], values[length - 1])) --length;
    if (length > longest / 2 + 1) lengths.insert(length);
  };
  add_latest(std::less());
  add_latest(std::greater());
  add_latest([](double before, double now) { return std::isnan(before) && !std::isnan(now); });
  if (lengths.empty() && longest > 0) lengths.insert(longest);
  return lengths;
}

/// The last bar on which they differ by more than the rounding of single precision.
std::optional<std::size_t> last_difference(std::span<const double> shortened, std::span<const double> whole) {
  double mean_size = 0;
  for (const double value : whole)
    mean_size += std::isnan(value) ? 0 : std::abs(value) / static_cast<double>(whole.size());
  for (std::size_t bar = shortened.size(); bar-- > 0;) {
    const double a = shortened[bar], b = whole[bar];
    if (std::isnan(a) != std::isnan(b) || std::abs(a - b) > 1e-6 * std::max(std::abs(b), mean_size))
      return bar;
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
  for (const std::size_t length : shortened_lengths(whole)) {
    const Bars first = data::slice_of(*bound.bars, {0, length});
    const std::span<const double> values = supplied.values({bound.call, 1}, {first, study_bars}, monitor)[0];
    if (const std::optional<std::size_t> bar = last_difference(values, whole)) {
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
  const plan::Plan plan = planner.plan_for_broker(combination);
  std::set<std::int32_t> noted;
  for (const plan::BoundCall& bound : planner.supplied_calls_in(plan)) {
    if (noted.contains(bound.call->function)) continue;
    const std::string call = supplied.text_of(*bound.call);
    try {
      const auto change = change_in(supplied, bound, plan.inputs[bound.input], bars, monitor);
      if (!change) continue;
      found.reads_future = true;
      found.notes.push_back(
          fmt::format("{} reads the future, or is random. {}. Each value may depend only on its own bar and "
                      "earlier ones.",
                      call, *change));
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      // The last line of a traceback names the fault.
      const std::string_view text = error.what();
      found.notes.push_back(fmt::format(
          "{} could not be checked for reading the future, as it fails on a shortened history: {}", call,
          text.substr(text.rfind('\n') + 1)));
    }
    noted.insert(bound.call->function);
  }
  return found;
}

}  // namespace hullspeed::study
