#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "hullspeed/error.h"
#include "lang/size_limits.h"
#include "plan/binding.h"
#include "plan/builder.h"
#include "plan/plan.h"

namespace hullspeed::plan {

/// A strategy together with the bars that it is bound to.
struct Planner::Bound {
  Strategy strategy;
  Binding binding;
  std::int32_t delay = 0;

  /// The node of a rule, a stop or the size.
  NodeId series(Builder& builder, lang::Setting setting) const {
    const lang::Definition& definition = strategy.program()[setting];
    if (definition.term == lang::no_term) return no_node;
    Result result = builder.result(definition.term);
    if (is_rule(setting)) result = builder.condition(result);
    if (delay > 0 && (is_rule(setting) || !result.is_constant())) {
      result = builder.lag(result, delay, 0);
      if (is_rule(setting)) result = builder.condition(result);
    }
    return builder.root(result, definition.place);
  }

  double cost(Builder& builder, lang::Setting setting) const {
    const auto& [name, term, place] = strategy.program()[setting];
    if (term == lang::no_term) return 0;
    const double fraction = builder.fixed(builder.result(term), name, place).value;
    if (!(std::abs(fraction) < 1)) {
      builder.fail(place, {}, name,
                   fmt::format("is a fraction between -1 and 1, such as 0.1%, but is {}", fraction));
    }
    return fraction;
  }

  Setup setup(Builder& builder, std::span<const double> combination) const {
    using enum lang::Setting;
    if (combination.size() != strategy.parameters().size()) {
      throw Error(fmt::format("a combination needs {} values, one for each parameter, but has {}",
                              strategy.parameters().size(), combination.size()));
    }
    builder.start(combination);
    const auto& [name, term, place] = strategy.program()[max_bars];
    return {
        .long_side = {series(builder, hold_long), series(builder, enter_long), series(builder, exit_long)},
        .short_side = {series(builder, hold_short), series(builder, enter_short),
                       series(builder, exit_short)},
        .fill = strategy.program().fills_at_close ? Fill::close : Fill::next_open,
        .fee = cost(builder, fee),
        .commission = cost(builder, commission),
        .slippage = cost(builder, slippage),
        .stop_loss = series(builder, stop_loss),
        .take_profit = series(builder, take_profit),
        .trailing_stop = series(builder, trailing_stop),
        .size = series(builder, size),
        .max_bars = term == lang::no_term ? 0 : builder.whole(builder.result(term), 1, name, place),
    };
  }
};

Planner::Planner(const Strategy& strategy, const Bars& bars, std::size_t signal_delay) {
  if (signal_delay > lang::max_window) {
    throw Error(fmt::format("signals may be delayed by at most {} bars", lang::max_window));
  }
  bound_ = std::make_unique<const Bound>(
      Bound{strategy, Binding(strategy.program(), bars), static_cast<std::int32_t>(signal_delay)});
}

Planner::~Planner() = default;

Plan Planner::plan(const Combinations& combinations, std::size_t begin, std::size_t end) const {
  using enum lang::Setting;
  const lang::Program& program = bound_->strategy.program();
  if (std::ranges::all_of(std::array{hold_long, hold_short, enter_long, enter_short},
                          [&](lang::Setting rule) { return program[rule].term == lang::no_term; })) {
    throw Error(fmt::format("{}: the strategy never trades; define long, short, enter_long or enter_short",
                            program.source.origin));
  }
  Builder builder(bound_->strategy, bound_->binding, end - begin);
  Plan plan{.inputs = bound_->binding.inputs, .frames = bound_->binding.frames};
  plan.setups.reserve(end - begin);
  for (std::size_t i = begin; i < end; ++i) plan.setups.push_back(bound_->setup(builder, combinations[i]));
  plan.nodes = std::move(builder).release();
  return plan;
}

Plan Planner::plan_with_names(std::span<const double> combination) const {
  Builder builder(bound_->strategy, bound_->binding, 1);
  Plan plan{.inputs = bound_->binding.inputs, .frames = bound_->binding.frames};
  plan.setups.push_back(bound_->setup(builder, combination));
  for (const auto& [name, term, place] : bound_->strategy.program().series) {
    const std::optional<lang::Setting> rule = lang::setting_named(name);
    plan.named.push_back(
        {name, rule ? bound_->series(builder, *rule) : builder.root(builder.result(term), place)});
  }
  plan.nodes = std::move(builder).release();
  return plan;
}

}  // namespace hullspeed::plan
