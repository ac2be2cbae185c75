// Strategy::spread_around(): a grid about each parameter's one value.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/parse_double.h"
#include "hullspeed/error.h"
#include "hullspeed/strategy.h"
#include "lang/program.h"

namespace hullspeed {
namespace {

double to_four_digits(double value) {
  parse_double(fmt::format("{:.4g}", value), value);
  return value;
}

/// Up to `2 * steps + 1` values, with the parameter's own among them.
std::vector<double> values_around(const Parameter& parameter, bool is_whole, double share, int steps) {
  const double centre = parameter.values.front(), reach = std::abs(centre) * share;
  std::set<double> values{centre};
  for (const double option : parameter.options) {
    if (std::abs(option - centre) <= reach) values.insert(option);
  }
  for (int step = -steps; step <= steps && parameter.options.empty(); ++step) {
    const double exact = centre + reach * step / steps;
    const double value = is_whole ? std::round(exact) : to_four_digits(exact);
    // A length must not shrink to 0, nor a factor change its sign.
    if (step != 0 && value * centre > 0)
      values.insert(std::max(parameter.least, std::min(parameter.most, value)));
  }
  return {values.begin(), values.end()};
}

/// For each parameter, whether it can change a trade other than by way of the calendar alone, as the year of
/// a first date does.
std::vector<bool> deciding_parameters(const lang::Program& program, std::size_t count) {
  using Kind = lang::Term::Kind;
  std::vector<bool> reads_market(program.terms.size());
  for (std::size_t id = 0; id < program.terms.size(); ++id) {
    const lang::Term& term = program.terms[id];
    reads_market[id] = term.kind == Kind::column || term.kind == Kind::state || term.kind == Kind::supplied ||
                       term.op == lang::Op::position;
    for (const lang::TermId operand : {term.a, term.b, term.c})
      reads_market[id] = reads_market[id] || (operand != lang::no_term && reads_market[operand]);
  }
  std::vector<bool> deciding(count), seen(program.terms.size());
  for (std::vector<lang::TermId> next = program.trading_terms(); !next.empty();) {
    const lang::TermId id = next.back();
    next.pop_back();
    if (id == lang::no_term || seen[id] || (program.terms[id].series && !reads_market[id])) continue;
    seen[id] = true;
    if (program.terms[id].kind == Kind::parameter) deciding[program.terms[id].index] = true;
    for (const lang::TermId source : program.reads(id)) next.push_back(source);
  }
  return deciding;
}

}  // namespace

void Strategy::spread_around(double share, std::span<const std::string> except) {
  if (!(share > 0 && share <= 10))
    throw Error(
        fmt::format("the share to vary by must be above 0% and at most 1000%, not {:g}%", 100 * share));
  std::set<std::string> kept;
  for (const std::string& name : except) kept.insert(parameter(name).name);
  const auto is_whole = [&](const Parameter& one) {
    return script_ ? one.type == Parameter::Type::whole
                   : one.values.front() == std::floor(one.values.front());
  };
  std::vector<std::size_t> varied;
  Strategy widest = *this;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& one = parameters_[i];
    const bool is_numeric = one.type == Parameter::Type::number || one.type == Parameter::Type::whole;
    if (!is_numeric || one.values.size() > 1 || one.values.front() == off || kept.contains(one.name))
      continue;
    widest.parameters_[i].values = values_around(one, is_whole(one), share, 1);
    varied.push_back(i);
  }
  const std::vector<bool> deciding =
      deciding_parameters(widest.fitted_to_any_bars().program(), parameters_.size());
  std::erase_if(varied, [&](std::size_t i) { return !deciding[i]; });
  if (varied.empty())
    throw Error(fmt::format(
        "{} has no number with one value that changes its trades, so there is nothing to vary", origin()));

  // Five steps each way, unless the grid could then not even be counted.
  double room = static_cast<double>(lang::max_grid_size) / static_cast<double>(grid_size());
  const double values_each = std::pow(room, 1 / static_cast<double>(varied.size()));
  const int steps = static_cast<int>(std::clamp((values_each - 1) / 2, 1.0, 5.0));
  for (const std::size_t i : varied)
    parameters_[i].values = values_around(parameters_[i], is_whole(parameters_[i]), share, steps);
}

}  // namespace hullspeed
