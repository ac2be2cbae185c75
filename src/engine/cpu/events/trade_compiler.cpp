#include "engine/cpu/events/trade_compiler.h"

#include "engine/cpu/events/return_sum.h"

namespace hullspeed::cpu {

using plan::no_node;

std::size_t TradeCompiler::RulesHash::operator()(const RulesKey& key) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(key.data()), sizeof key});
}

TradeCompiler::TradeCompiler(const Job& job, const Market& market, std::span<const Basis> bases,
                             const plan::Plan& plan, SeriesCompiler& series, StepList& steps,
                             Outcome& outcome)
    : job_(job),
      market_(market),
      bases_(bases),
      plan_(plan),
      series_(series),
      steps_(steps),
      outcome_(outcome) {
  const Needs needs = needs_of(job);
  if (plan.script) script_ = steps.make<ScriptTrades>(plan, market);
  if (needs > Needs::net || job.keep_trades || (script_ && script_->has_margin())) {
    AccountScratch* scratch = scratch_ = steps.make<AccountScratch>(market.close().data());
    if (needs >= Needs::days) scratch->day_ends = market.days().last_bar;
    if (script_) scratch->staking = script_->staking();
    scratch->delay = plan.setups.front().fill == plan::Fill::next_open;
    scratch->sums_money = needs >= Needs::money;
    steps.add({&scratch->extremes}, [scratch](Tile& tile) { scratch->extremes.build(tile); });
  }
  positions_.reserve(plan.setups.size());
}

std::array<SideRules, 2> TradeCompiler::rules_of(const plan::Setup& setup) {
  const auto rule = [&](plan::NodeId id) {
    return id == no_node ? Condition{} : series_.logic.condition(id);
  };
  const auto side = [&](const plan::Rules& rules) -> SideRules {
    if (rules.hold == no_node) return {rule(rules.enter), rule(rules.exit)};
    return {rule(rules.hold), rule(rules.hold).opposite(), true};
  };
  return {side(setup.long_side), side(setup.short_side)};
}

TradeCompiler::RulesKey TradeCompiler::key_of(const plan::Setup& setup) const {
  RulesKey key{};
  key.fill(no_node);
  std::size_t count = std::ranges::copy(setup.rules(), key.begin()).out - key.begin();
  for (const plan::NodeId id : setup.entry_settings()) {
    if (id != no_node && (is_series(id) || !is_positive(plan_.nodes[id].constant))) key[count++] = id;
  }
  return key;
}

std::vector<Condition> TradeCompiler::permits_of(const RulesKey& key) {
  std::vector<Condition> permits;
  for (const plan::NodeId id : std::span(key).last<4>()) {
    if (id != no_node) permits.push_back(series_.comparisons.positive(id));
  }
  return permits;
}

Positions& TradeCompiler::positions_of(const plan::Setup& setup) {
  const RulesKey key = key_of(setup);
  Positions*& positions = positions_[key];
  if (!positions) {
    positions = steps_.make<Positions>(rules_of(setup), permits_of(key));
    positions->orders.declare_inputs(steps_);
    steps_.add({positions, &positions->orders}, [positions](Tile& tile) { positions->compute(tile); });
  }
  return *positions;
}

RuleOrders& TradeCompiler::orders_of(const plan::Setup& setup) {
  const RulesKey key = key_of(setup);
  const auto [place, added] = orders_.try_emplace(key, rules_of(setup), permits_of(key));
  RuleOrders* orders = &place->second;
  if (added) {
    orders->declare_inputs(steps_);
    steps_.add({orders}, [this, orders](Tile& tile) {
      if (!is_traded(tile)) return;
      orders->compute(tile);
      orders->index(tile);
    });
  }
  return *orders;
}

ExitFinder* TradeCompiler::finder(const ExitContext& context, Reason cause, plan::NodeId distance,
                                  ExitFinder* rules) {
  if (rules && distance == no_node) return nullptr;
  const auto [place, added] = finders_.try_emplace(
      {context.orders, context.delay, context.max_bars, context.slippage, cause, distance}, context, cause,
      distance == no_node ? Exact{} : series_.exact.series(distance), rules);
  ExitFinder* found = &place->second;
  if (added) {
    found->declare_inputs(steps_);
    steps_.add({found}, [this, found](Tile& tile) {
      if (is_traded(tile)) found->begin_tile(tile);
    });
  } else {
    steps_.shortcuts().add(Shortcut::shared_exits);
  }
  return found;
}

template <class Loop>
void TradeCompiler::add_return_sums(const PendingLoop<Loop>& pending) {
  for (std::size_t index = 0; index < job_.ranges.size(); ++index) {
    pending.loop.declare_inputs(steps_);
    steps_.add({}, [loop = pending.loop, sum = ReturnSum(*pending.setup), range = job_.ranges[index], this,
                    index, scores = outcome_.scores(pending.combination, index)](Tile& tile) mutable {
      if (!tile.meets(range)) return;
      loop.run(tile, range, sum);
      if (tile.ends(range)) score(sum.tally(), bases_[index], job_.metrics, scores);
    });
  }
}

template <class Loop>
void TradeCompiler::add_account_batches(std::vector<PendingLoop<Loop>>& waiting) {
  for (std::size_t index = 0; index < job_.ranges.size() && !waiting.empty(); ++index) {
    const Range range = job_.ranges[index];
    AccountBatch batch(*scratch_, range);
    PerAccount<std::optional<Loop>> loops;
    PerAccount<std::span<double>> scores;
    PerAccount<const plan::Setup*> setups{};
    for (std::size_t lane = 0; lane < waiting.size(); ++lane) {
      const auto& [loop, setup, combination] = waiting[lane];
      const std::size_t place = combination * outcome_.ranges + index;
      batch.open(lane, *setup, job_.keep_trades ? &outcome_.trades[place] : nullptr,
                 job_.keep_daily_equity ? &outcome_.daily_equity[place] : nullptr);
      loops[lane] = loop;
      setups[lane] = setup;
      scores[lane] = outcome_.scores(combination, index);
      loop.declare_inputs(steps_);
    }
    steps_.add({&scratch_->extremes, &scratch_->rows}, [=, this](Tile& tile) mutable {
      if (!tile.meets(range)) return;
      for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
        std::optional<Loop>& loop = loops[lane];
        if (!loop) continue;
        TradeRecorder recorder = batch.recorder(tile, lane);
        loop->run(tile, range, recorder);
        batch.take(tile, lane, recorder);
      }
      batch.book(tile);
      for (std::size_t lane = 0; lane < accounts_at_once && tile.ends(range); ++lane) {
        if (!loops[lane]) continue;
        const Tally tally = batch.tally(lane);
        score(tally, bases_[index], job_.metrics, scores[lane]);
        if (script_) script_->check(*setups[lane], tally);
      }
    });
  }
  waiting.clear();
}

template <class Loop>
void TradeCompiler::add_loop(const PendingLoop<Loop>& pending, std::vector<PendingLoop<Loop>>& waiting) {
  if (!scratch_) return add_return_sums(pending);
  waiting.push_back(pending);
  if (waiting.size() < accounts_at_once) return;
  steps_.shortcuts().add(Shortcut::full_account_batch);
  add_account_batches(waiting);
}

void TradeCompiler::add(const plan::Setup& setup, std::size_t combination) {
  const std::span<const double> fills = market_.fills(setup.fill);
  const Bar delay = setup.fill == plan::Fill::next_open;
  if (script_) {
    script_->watch(setup, series_, steps_);
    const Exact size{.constant = steps_.make<Broadcast>(datum(script_->size_of(setup)))};
    return add_loop({SignalLoop(positions_of(setup), fills.data(), delay, size), &setup, combination},
                    signal_loops_);
  }
  const bool has_levels = setup.has_levels();
  const Exact size =
      setup.size == no_node ? Exact{.constant = &whole_size_} : series_.exact.series(setup.size);
  if (!has_levels && setup.max_bars == 0)
    return add_loop({SignalLoop(positions_of(setup), fills.data(), delay, size), &setup, combination},
                    signal_loops_);

  RuleOrders& orders = orders_of(setup);
  const ExitContext context{&orders, fills,          has_levels ? &market_.candles() : nullptr,
                            delay,   setup.max_bars, setup.slippage};
  ExitFinder* rules = finder(context, Reason::signal, no_node, nullptr);
  const ExitCauses causes{rules, finder(context, Reason::stop_loss, setup.stop_loss, rules),
                          finder(context, Reason::trailing_stop, setup.trailing_stop, rules),
                          finder(context, Reason::take_profit, setup.take_profit, rules)};
  add_loop({StopLoop(context, causes, size), &setup, combination}, stop_loops_);
}

void TradeCompiler::finish() {
  add_account_batches(signal_loops_);
  add_account_batches(stop_loops_);
}

}  // namespace hullspeed::cpu
