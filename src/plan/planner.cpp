#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "hullspeed/error.h"
#include "lang/size_limits.h"
#include "plan/binding.h"
#include "plan/drawn_series.h"
#include "plan/plan.h"
#include "plan/portfolio_checks.h"
#include "plan/setups.h"

namespace hullspeed::plan {
namespace {

/// The first thing in the strategy that only the broker can trade, or nothing.
std::string broker_feature_of(const lang::Program& program, const Binding& binding, const Bars& bars) {
  if (bars.portfolio) return "a portfolio";
  if (program.script) return "a Pine script";
  if (!program.orders_are_rules) return "orders beyond plain entries and exits";
  if (!binding.position_series.empty()) return fmt::format("'{}'", binding.position_series);
  for (const lang::Definition& setting :
       std::span(program.settings).subspan(static_cast<std::size_t>(lang::Setting::leverage))) {
    if (setting.term != lang::no_term) return fmt::format("'{}'", setting.name);
  }
  return program.takes_nearest_path ? fmt::format("'{}'", lang::path_name) : "";
}

Strategy fitted_to(const Strategy& strategy, const Bars& bars) {
  if (strategy.is_pine() && bars.portfolio)
    throw Error(fmt::format("{}: a Pine script trades one symbol. Use --each in place of --portfolio",
                            strategy.origin()));
  return strategy.fitted_to(bars);
}

/// One for each symbol that is traded.
std::vector<Binding> bindings_of(const lang::Program& program, const Bars& bars) {
  check_use_of_portfolio(program, bars);
  std::vector<lang::TermId> roots = program.trading_terms();
  roots[static_cast<std::size_t>(lang::Setting::rebalance)] = lang::no_term;
  for (const lang::Definition& series : program.series) roots.push_back(series.term);
  std::vector<Binding> bindings;
  for (const Bars& traded : bars.portfolio ? bars.symbols() : std::span(&bars, 1)) {
    try {
      bindings.emplace_back(program, roots, traded, bars);
      check_bars_for_trading(program, traded);
    } catch (const Error& error) {
      if (!bars.portfolio) throw;
      throw Error(fmt::format("for the symbol {}: {}", traded.symbol, error.what()));
    }
  }
  return bindings;
}

}  // namespace

void check_that_it_enters(const lang::Program& program) {
  const auto enters = [](const lang::OrderStatement& order) {
    return order.kind.action == lang::Action::enter;
  };
  if (program.script || program.has(lang::Setting::weight) || std::ranges::any_of(program.orders, enters))
    return;
  throw Error(
      fmt::format("{}: the strategy never trades; define long, short, enter_long or enter_short, or write "
                  "'enter long when ...'",
                  program.source.origin));
}

/// A strategy together with the bars that it is bound to.
struct Planner::Bound {
  Bound(const Strategy& bound, const Bars& bars, std::int32_t signal_delay, const Monitor* monitor)
      : strategy(fitted_to(bound, bars)),
        program(strategy.program()),
        symbols(bars.symbols().size()),
        bindings(bindings_of(program, bars)),
        binding(bindings.front()),
        supplied(program, bars, monitor),
        input_delay(binding.position_series.empty() ? 0 : signal_delay),
        delay(signal_delay - input_delay),
        broker_feature(broker_feature_of(program, binding, bars)) {
    if (program.has(lang::Setting::rebalance))
      of_rebalancing.emplace(program, std::vector{program[lang::Setting::rebalance].term}, bars, bars);
    for (const lang::OrderStatement& order : program.orders) order_kinds.push_back(order.kind);
  }

  Plan empty_plan() const {
    return {.inputs = binding.inputs,
            .frames = binding.frames,
            .has_states = binding.has_states,
            .order_kinds = order_kinds,
            .script = program.script ? &*program.script : nullptr};
  }

  void add(Plan& plan, Builder& builder, std::span<const double> combination, bool for_broker) const {
    if (combination.size() != strategy.parameters().size()) {
      throw Error(fmt::format("a combination needs {} values, one for each parameter, but has {}",
                              strategy.parameters().size(), combination.size()));
    }
    builder.start(combination);
    SetupReader reader(program, builder, delay);
    plan.setups.push_back(reader.setup());
    if (for_broker) plan.order_setups.push_back(reader.order_setup(plan.setups.back()));
    if (symbols > 0) reader.add_portfolio(plan.setups.back(), plan.order_setups.back(), symbols);
  }

  /// It lacks the values of supplied functions.
  Plan with_nodes(Plan plan, Builder& builder) const {
    plan.nodes = std::move(builder).release();
    for (const OrderSetup& setup : plan.order_setups) {
      if (setup.funding == no_node || !plan.nodes[setup.funding].reads_position()) continue;
      program.source.fail(program[lang::Setting::funding].place,
                          "'cost.funding' is the market's rate, and cannot read the position or the equity");
    }
    return plan;
  }

  Plan with_supplied(Plan plan, const Binding& own) const {
    supplied.fill(plan, own);
    return plan;
  }

  Plan plan_many(const Combinations& combinations, std::size_t begin, std::size_t end) const {
    check_that_it_enters(program);
    Builder builder(strategy, binding, supplied, end - begin, input_delay);
    Plan plan = empty_plan();
    plan.setups.reserve(end - begin);
    for (std::size_t i = begin; i < end; ++i) add(plan, builder, combinations[i], !broker_feature.empty());
    return with_nodes(std::move(plan), builder);
  }

  /// `add_named` is given the plan and the builder.
  template <class F>
  Plan plan_one(std::span<const double> combination, F add_named) const {
    Builder builder(strategy, binding, supplied, 1, input_delay);
    Plan plan = empty_plan();
    add(plan, builder, combination, true);
    add_named(plan, builder);
    return with_supplied(with_nodes(std::move(plan), builder), binding);
  }

  Strategy strategy;
  const lang::Program& program;
  std::size_t symbols;  ///< Of a portfolio.
  std::vector<Binding> bindings;
  const Binding& binding;
  mutable SuppliedInputs supplied;
  std::optional<Binding> of_rebalancing;
  /// A delayed strategy still knows its position at once. So if it reads that, the bars come late, and
  /// otherwise its rules and orders do.
  std::int32_t input_delay, delay;
  std::string broker_feature;
  std::vector<lang::OrderKind> order_kinds;
};

Planner::Planner(const Strategy& strategy, const Bars& bars, std::size_t signal_delay,
                 const Monitor* monitor) {
  if (signal_delay > lang::max_window) {
    throw Error(fmt::format("signals may be delayed by at most {} bars", lang::max_window));
  }
  bound_ = std::make_unique<const Bound>(strategy, bars, static_cast<std::int32_t>(signal_delay), monitor);
}

Planner::Planner(const Job& job)
    : Planner(job.strategy.narrowed_to(job.combinations), job.bars, job.signal_delay, job.monitor) {}

Planner::~Planner() = default;

Plan Planner::plan(const Combinations& combinations, std::size_t begin, std::size_t end) const {
  return bound_->with_supplied(bound_->plan_many(combinations, begin, end), bound_->binding);
}

void Planner::check(const Combinations& combinations) const {
  bound_->plan_many(combinations, 0, combinations.count);
  std::size_t values = 0;
  for (const Binding& binding : bound_->bindings) values += bound_->supplied.count_values(binding);
  lang::check_supplied_count(values);
}

std::vector<BoundCall> Planner::supplied_calls_in(const Plan& plan, std::size_t symbol) const {
  return bound_->supplied.calls_in(plan, bound_->bindings[symbol]);
}

bool Planner::has_script_rules() const { return bound_->program.script && bound_->program.script->rules; }

Plan Planner::plan_by_rules(const Combinations& combinations) const {
  Builder builder(bound_->strategy, bound_->binding, bound_->supplied, combinations.count,
                  bound_->input_delay);
  Plan plan = bound_->empty_plan();
  for (std::size_t i = 0; i < combinations.count; ++i) {
    bound_->add(plan, builder, combinations[i], false);
    plan.sizings.push_back(
        SetupReader(bound_->program, builder, bound_->delay).add_script_rules(plan.setups.back()));
  }
  return bound_->with_nodes(std::move(plan), builder);
}

Plan Planner::plan_for_broker(std::span<const double> combination) const {
  check_that_it_enters(bound_->program);
  return bound_->plan_one(combination, [](Plan&, Builder&) {});
}

Plan Planner::plan_with_names(std::span<const double> combination) const {
  const lang::Program& program = bound_->program;
  return bound_->plan_one(combination, [&](Plan& plan, Builder& builder) {
    SetupReader reader(program, builder, bound_->delay);
    for (const auto& [name, term, place] : program.series) {
      const bool is_rule = !program.script && lang::setting_named(name);
      plan.named.push_back(
          {name, is_rule ? reader.condition(term, place) : builder.root(builder.result(term), place)});
    }
  });
}

Plan Planner::plan_for_chart(std::span<const double> combination) const {
  return bound_->plan_one(combination, [&](Plan& plan, Builder& builder) {
    for (const auto& [series, may_be_price] : drawn_series(bound_->program)) {
      if (plan.named.size() < most_drawn_series && (plan.script || builder.is_known(series.term)))
        plan.named.push_back(
            {series.name, builder.root(builder.result(series.term), series.place), may_be_price});
    }
  });
}

void Planner::bind_to_symbol(Plan& plan, std::size_t symbol) const {
  plan.inputs = bound_->bindings[symbol].inputs;
  plan.frames = bound_->bindings[symbol].frames;
  bound_->supplied.fill(plan, bound_->bindings[symbol]);
}

Plan Planner::plan_rebalancing(const Combinations& combinations) const {
  if (!bound_->of_rebalancing) return {};
  const Binding& binding = *bound_->of_rebalancing;
  const auto& [name, term, place] = bound_->program[lang::Setting::rebalance];
  Builder builder(bound_->strategy, binding, bound_->supplied, combinations.count, 0);
  Plan plan{.inputs = binding.inputs, .frames = binding.frames, .has_states = binding.has_states};
  for (std::size_t i = 0; i < combinations.count; ++i) {
    builder.start(combinations[i]);
    SetupReader reader(bound_->program, builder, bound_->delay + bound_->input_delay);
    plan.named.push_back({name, reader.condition(term, place)});
  }
  return bound_->with_supplied(bound_->with_nodes(std::move(plan), builder), binding);
}

std::string Planner::stepped_feature() const {
  const auto is_nested = [](const lang::Timeframe& timeframe) { return timeframe.seen_from != 0; };
  if (std::ranges::any_of(bound_->program.timeframes, is_nested)) return "a timeframe() inside a symbol()";
  if (!bound_->broker_feature.empty() || !bound_->binding.has_states) return bound_->broker_feature;
  return "'state', which indicators such as supertrend use too";
}

}  // namespace hullspeed::plan
