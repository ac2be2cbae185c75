#include "engine/reference/portfolio/portfolio_trader.h"

#include <fmt/format.h>

#include <bit>

#include "engine/reference/portfolio/traded_symbol.h"
#include "trading/portfolio_tally.h"

namespace hullspeed::reference {
namespace {

using lang::Action;
using lang::Fill;

class PortfolioTrader {
 public:
  PortfolioTrader(const PortfolioCombination& combination, Range range, Keep keep)
      : combination_(combination),
        portfolio_(combination.job.portfolio),
        orders_(combination.orders()),
        range_(range),
        keep_(keep),
        series_(combination, keep),
        account_(orders_.settings),
        tally_(combination.job.account.days(), range, orders_.settings.cash, keep.equity),
        record_(tally_.record),
        symbols_(portfolio_.symbols.size()),
        next_row_(std::ranges::lower_bound(combination.rebalancing.steps(), range.begin) -
                  combination.rebalancing.steps().begin()) {
    if (keep.series)
      record_.series.assign(combination.plan.named.size(),
                            std::vector(portfolio_.bars_before.back(), not_a_number));
    if (keep.levels) record_.levels.resize(portfolio_.bars_before.back());
    for (std::size_t number = 0; !combination.skips_idle_symbols && number < symbols_.size(); ++number)
      watch(number);
  }

  Record run() && {
    for (step_ = range_.begin; step_ < range_.end; ++step_) {
      if (Monitor* monitor = combination_.job.job.monitor) monitor->check();
      if (!is_quiet()) {
        open_bars();
        trade_paths();
        close_bars();
        forget_idle_symbols();
      }
      value_account(Fill::close);
      tally_.add(step_, account_.equity_at_close(), positions(), account_.take_traded());
    }
    --step_;
    return std::move(*this).finish();
  }

 private:
  using Symbols = std::vector<TradedSymbol*>;

  bool by_weights() const { return orders_.weight != plan::no_node; }
  bool rebalances_now() const {
    const std::span<const std::size_t> steps = combination_.rebalancing.steps();
    return next_row_ < steps.size() && steps[next_row_] == step_;
  }
  /// Whether nothing but the prices of what is held can change in this step.
  bool is_quiet() const {
    const auto has_business = [&](const TradedSymbol* one) {
      return one->weight || one->timeline.last == step_;
    };
    return has_quiet_steps_ && !rebalances_now() && std::ranges::none_of(watched_, has_business);
  }
  bool may_have_quiet_steps() const {
    const bool has_fixed_spread =
        orders_.spread == plan::no_node || combination_.plan.nodes[orders_.spread].op == plan::Op::constant;
    return by_weights() && combination_.skips_idle_symbols && !keep_.trades && has_fixed_spread &&
           orders_.funding == plan::no_node && orders_.settings.borrow == 0 &&
           orders_.settings.maintenance == 0;
  }
  std::size_t positions() const { return std::ranges::count_if(watched_, &TradedSymbol::is_held); }
  static void sort_by_score(Symbols& symbols) {
    std::ranges::sort(symbols, {}, [](const TradedSymbol* one) { return std::pair(one->rank, one->number); });
  }

  TradedSymbol& watch(std::size_t number) {
    std::unique_ptr<TradedSymbol>& symbol = symbols_[number];
    if (!symbol)
      symbol =
          std::make_unique<TradedSymbol>(combination_, series_, number, keep_.trades ? &record_ : nullptr);
    if (!std::exchange(symbol->is_watched, true))
      watched_.insert(std::ranges::upper_bound(watched_, number, {}, &TradedSymbol::number), symbol.get());
    return *symbol;
  }

  void forget_idle_symbols() {
    if (!combination_.skips_idle_symbols) return;
    // A stopped `long =` enters again only once its rule has been false.
    const bool has_hold_rules =
        std::ranges::any_of(combination_.plan.order_kinds, &lang::OrderKind::from_hold_rule);
    std::erase_if(watched_, [&](TradedSymbol* one) {
      one->is_watched = one->is_held() || one->is_in_bar || one->awaits_entry() || one->weight ||
                        (has_hold_rules && one->broker().stopped_side() != 0);
      return !one->is_watched;
    });
  }

  /// At the opens or the closes of this step. A symbol that has none counts at its latest price.
  double price_of(const TradedSymbol& symbol, Fill when) const {
    if (when == Fill::close) return symbol.timeline.price_after(step_);
    const std::int32_t bar = symbol.timeline.bar_opening(step_);
    if (bar == data::no_bar) return symbol.timeline.price_after(step_ - 1);
    const bool closes_now = symbol.timeline.closing_step(bar) == step_;
    return closes_now ? symbol.market.candle(bar).open : symbol.timeline.price_after(step_);
  }
  void value_account(Fill when) {
    account_.start_valuation();
    for (TradedSymbol* one : watched_)
      one->holding =
          one->is_held() ? account_.add(one->broker().account(), price_of(*one, when)) : trading::Holding{};
  }

  template <class F>
  void trade(TradedSymbol& symbol, bool is_within_bar, F fill) {
    const std::size_t listed = record_.trades.size();
    account_.trade(symbol.broker().account(), symbol.holding, is_within_bar, fill);
    if (!keep_.trades) return;
    for (DetailedTrade& closed : std::span(record_.trades).subspan(listed)) put_in_steps(closed, symbol);
    symbol.orders.record_reached_orders();
  }
  static void put_in_steps(Trade& trade, const TradedSymbol& symbol) {
    trade.symbol = symbol.number;
    for (std::size_t* bar : {&trade.entry_bar, &trade.exit_bar}) *bar = symbol.timeline.opening_step(*bar);
  }

  void open_bars() {
    present_.clear();
    for (TradedSymbol* one : watched_) {
      const std::int32_t bar = one->timeline.bar_opening(step_);
      if (bar != data::no_bar) {
        one->bar = bar;
        one->is_in_bar = true;
        one->broker().open_bar(bar, one->market.candle(bar));
        present_.push_back(one);
      } else if (!one->is_in_bar && portfolio_.opens_a_bar[step_]) {
        for (const Action action : {Action::enter, Action::add}) one->broker().cancel(action);
      }
    }
    fill_at_market(Fill::next_open);
    for (TradedSymbol* one : present_) one->orders.count_waiting_orders();
  }

  /// Also lists the symbols that close in this step.
  void trade_paths() {
    value_account(Fill::next_open);
    present_.clear();
    for (TradedSymbol* one : watched_) {
      const std::int32_t bar = one->timeline.bar_closing(step_);
      if (bar == data::no_bar) continue;
      one->bar = bar;
      present_.push_back(one);
    }
    Symbols& in_turn = scratch_ = present_;
    if (orders_.settings.leverage > 0) sort_by_score(in_turn);
    for (TradedSymbol* one : in_turn) {
      if (std::exchange(one->is_in_bar, false)) trade_path(*one);
      one->orders.pay_funding(price_of(*one, Fill::close));
      one->broker().come_to_close(one->bar);
    }
  }

  void trade_path(TradedSymbol& symbol) {
    const auto fill = [&] { trade(symbol, true, [&] { symbol.broker().trade_path(); }); };
    if (!keep_.levels) return fill();
    record_.levels[portfolio_.bars_before[symbol.number] + symbol.bar] =
        levels_while(symbol.broker(), symbol.bar, fill);
  }

  bool is_delisted_now(std::size_t number) const {
    const data::Timeline& timeline = portfolio_.timelines[number];
    return timeline.is_delisted && timeline.last == step_;
  }

  void close_bars() {
    value_account(Fill::close);
    for (TradedSymbol* one : present_) {
      if (!is_delisted_now(one->number) || !one->is_held()) continue;
      trade(*one, false,
            [&] { one->broker().close_out(one->bar, price_of(*one, Fill::close), Reason::delisted); });
      value_account(Fill::close);
    }
    for (TradedSymbol* one : present_) account_.lend(one->broker().account(), one->holding);
    compute_across_positions();
    for (TradedSymbol* one : present_) read_close(*one);
    by_weights() ? set_weights() : allot_slots();
    fill_at_market(Fill::close);
  }

  void compute_across_positions() {
    for (std::size_t place = 0; place < series_.stepped_across.size(); ++place) {
      std::vector<Value*> own;
      std::vector<Value> all;
      for (TradedSymbol* one : present_) all.push_back(*own.emplace_back(&one->operand_across(place)));
      across_.apply(combination_.plan.nodes[series_.stepped_across[place]].op, all);
      for (std::size_t i = 0; i < own.size(); ++i) *own[i] = all[i];
    }
  }

  double rank_of(Value rank) const {
    return orders_.score_rank == plan::no_node ? 0 : rank.defined() ? rank.value : infinity;
  }

  /// Works out the symbol's series, and places its orders.
  void read_close(TradedSymbol& symbol) {
    symbol.read_close();
    symbol.orders.place(symbol.bar);
    symbol.rank = rank_of(symbol.value(orders_.score_rank));
    if (symbol.rank == infinity || is_delisted_now(symbol.number)) symbol.broker().cancel(Action::enter);
    for (std::size_t i = 0; i < record_.series.size(); ++i) {
      record_.series[i][portfolio_.bars_before[symbol.number] + symbol.bar] =
          symbol.value(combination_.plan.named[i].node).value;
    }
  }

  /// Reads the close of a symbol that was left out so far.
  TradedSymbol& read_idle(std::size_t number) {
    TradedSymbol& symbol = watch(number);
    symbol.bar = symbol.timeline.bar_closing(step_);
    symbol.holding = {};
    symbol.broker().come_to_close(symbol.bar);
    account_.lend(symbol.broker().account(), symbol.holding);
    read_close(symbol);
    present_.insert(std::ranges::upper_bound(present_, number, {}, &TradedSymbol::number), &symbol);
    return symbol;
  }

  /// Adds those that were left out, and for which some entry's condition is true.
  void add_idle_applicants() {
    const bool has_score = orders_.score_rank != plan::no_node;
    const Value* ranks = has_score ? combination_.panels.find(orders_.score_rank) : nullptr;
    for (std::size_t i = 0; i < orders_.orders.size(); ++i) {
      if (combination_.plan.order_kinds[i].action != Action::enter) continue;
      const std::span<const std::uint64_t> row =
          combination_.conditions->at(orders_.orders[i].when).row(step_);
      for (std::size_t word = 0; word < row.size(); ++word) {
        for (std::uint64_t rest = row[word]; rest != 0; rest &= rest - 1) {
          const std::size_t number = 64 * word + std::countr_zero(rest);
          if (symbols_[number] && symbols_[number]->is_watched) continue;
          const std::size_t place =
              portfolio_.bars_before[number] + portfolio_.timelines[number].bar_closing(step_);
          applicants_.emplace_back(rank_of(has_score ? ranks[place] : Value{}), number);
        }
      }
    }
  }

  void allot_slots() {
    applicants_.clear();
    for (const TradedSymbol* one : present_) {
      if (one->awaits_entry() && (!one->is_held() || one->is_leaving()))
        applicants_.emplace_back(one->rank, one->number);
    }
    const auto wants_slot = [](const TradedSymbol* one) {
      return (one->is_held() && !one->is_leaving()) || one->awaits_entry();
    };
    std::size_t taken = std::ranges::count_if(watched_, wants_slot) - applicants_.size();
    if (combination_.skips_idle_symbols && taken < orders_.max_positions) add_idle_applicants();
    std::ranges::sort(applicants_);
    applicants_.erase(std::ranges::unique(applicants_).begin(), applicants_.end());
    for (const auto& [rank, number] : applicants_) {
      const bool is_read = symbols_[number] && symbols_[number]->is_watched;
      if (taken < orders_.max_positions) {
        taken += is_read || read_idle(number).awaits_entry() ? 1 : 0;
      } else if (is_read) {
        symbols_[number]->broker().cancel(Action::enter);
      }
    }
  }

  void set_weights() {
    if (!rebalances_now()) return;
    const Weights* listed = combination_.weights;
    for (TradedSymbol* one : present_) {
      if (combination_.rebalancing.is_due(one->timeline, one->bar))
        one->weight = listed ? 0 : weight_of(one->value(orders_.weight));
    }
    for (const Weights::Entry& entry :
         listed ? listed->in_row(next_row_) : std::span<const Weights::Entry>()) {
      const bool is_read = symbols_[entry.symbol] && symbols_[entry.symbol]->is_watched;
      (is_read ? *symbols_[entry.symbol] : read_idle(entry.symbol)).weight = entry.weight;
    }
    for (TradedSymbol* one : present_) {
      if (is_delisted_now(one->number)) one->weight.reset();
    }
    ++next_row_;
  }

  /// For the symbols that are present.
  void fill_at_market(Fill when) {
    if (by_weights()) return rebalance(when);
    const auto is_now = [when](const trading::Order& order) {
      return order.direction == 0 && order.fill == when;
    };
    Symbols& acting = scratch_;
    acting.clear();
    for (TradedSymbol* one : present_) {
      if (one->broker().awaits(is_now) || (when == Fill::next_open && one->awaits_entry()))
        acting.push_back(one);
    }
    if (acting.empty()) return;
    value_account(when);
    for (TradedSymbol* one : acting) {
      if (one->is_held())
        trade(*one, false, [&] { one->broker().fill_market_exits(when, price_of(*one, when)); });
    }
    value_account(when);
    fill_entries(acting, when);
  }

  /// An entry at a price keeps its slot from the open of its bar to the close.
  void fill_entries(Symbols& acting, Fill when) {
    const auto takes_slot = [](const TradedSymbol* one) {
      return one->is_held() || (one->is_in_bar && one->awaits_entry());
    };
    const auto needs_slot = [when](TradedSymbol* one) {
      return !one->is_held() && one->broker().awaits([when](const trading::Order& order) {
        return order.action == Action::enter &&
               (when == Fill::next_open || (order.direction == 0 && order.fill == when));
      });
    };
    std::size_t taken = std::ranges::count_if(watched_, takes_slot);
    if (when == Fill::next_open) taken -= std::ranges::count_if(acting, needs_slot);
    const bool has_nothing_to_stake = account_.equity() == 0 && !account_.is_ruined();
    sort_by_score(acting);
    for (TradedSymbol* one : acting) {
      if (needs_slot(one) && (taken >= orders_.max_positions || has_nothing_to_stake))
        one->broker().cancel(Action::enter);
      taken -= one->is_held() ? 1 : 0;
      trade(*one, false, [&] { one->broker().fill_market_entries(when, price_of(*one, when)); });
      taken += takes_slot(one) ? 1 : 0;
    }
  }

  /// Sales come first, to make room under the leverage.
  void rebalance(Fill when) {
    if (when != combination_.setup().fill) return;
    value_account(when);
    const double equity = std::isfinite(account_.equity()) ? account_.equity() : 0;
    for (TradedSymbol* one : present_) {
      if (!one->weight || !one->is_held()) continue;
      trade(*one, false, [&] {
        if (one->broker().reduce_to(*one->weight * equity, price_of(*one, when))) one->weight.reset();
      });
    }
    value_account(when);
    for (TradedSymbol* one : present_) {
      if (const std::optional<double> weight = std::exchange(one->weight, {}))
        trade(*one, false, [&] { one->broker().raise_to(*weight * equity, price_of(*one, when)); });
    }
  }

  /// That of the steps, with all the symbols' trades.
  Tally tally() const {
    Tally whole = record_.tally;
    for (const std::unique_ptr<TradedSymbol>& symbol : symbols_) {
      if (!symbol) continue;
      Tally own = symbol->broker().account().tally_until(0);
      own.held_closes = 0;
      whole.add_trades_of(own, 1);
    }
    whole.cash = account_.cash() / orders_.settings.cash;
    return whole;
  }

  Record finish() && {
    const Tally before_leaving = tally();
    std::vector<DetailedTrade> closed = std::exchange(record_.trades, {});
    for (const std::unique_ptr<TradedSymbol>& symbol : symbols_) {
      if (!symbol) continue;
      const trading::Account& own = symbol->broker().account();
      record_.entry_counts.sized += own.entry_counts().sized;
      record_.entry_counts.cut += own.entry_counts().cut;
      if (!symbol->is_held()) continue;
      const double price = price_of(*symbol, Fill::close);
      put_in_steps(record_.open_trades.emplace_back(own.open_trade(symbol->bar, price)), *symbol);
      trade(*symbol, false, [&] { symbol->broker().close_out(symbol->bar, price); });
    }
    value_account(Fill::close);
    if (!record_.open_trades.empty()) {
      Tally after_leaving = tally();
      if (tally_.last_equity() > 0) after_leaving.traded += account_.take_traded() / tally_.last_equity();
      record_.closed_out = {std::move(record_.trades), after_leaving,
                            account_.equity() / orders_.settings.cash};
    }
    record_.trades = std::move(closed);
    record_.tally = before_leaving;
    return std::move(record_);
  }

  const PortfolioCombination& combination_;
  const data::Portfolio& portfolio_;
  const plan::OrderSetup& orders_;
  Range range_;
  Keep keep_;
  SymbolSeries series_;
  AcrossSymbols across_;
  trading::SharedAccount account_;
  trading::PortfolioTally tally_;
  Record& record_;
  std::vector<std::unique_ptr<TradedSymbol>> symbols_;  // Each is made when it is first watched.
  Symbols watched_;                                     // In the order of their names, as the next is.
  Symbols present_;  // Those that open in this step, and later those that close.
  Symbols scratch_;
  std::vector<std::pair<double, std::size_t>>
      applicants_;  // Ranks and numbers of the symbols that want a slot.
  std::size_t step_ = 0;
  std::size_t next_row_;  // Among Rebalancing::steps().
  bool has_quiet_steps_ = may_have_quiet_steps();
};

}  // namespace

Record trade_portfolio(const PortfolioCombination& combination, Range range, Keep keep) {
  return PortfolioTrader(combination, range, keep).run();
}

void check_candles(const PortfolioJob& job, const plan::Plan& plan) {
  if (!trading::reads_candles(plan, plan.setups.front())) return;
  for (std::size_t symbol = 0; symbol < job.markets.size(); ++symbol) {
    try {
      job.markets[symbol].check_candles();
    } catch (const Error& error) {
      throw Error(fmt::format("for the symbol {}: {}", job.portfolio.symbols[symbol].symbol, error.what()));
    }
  }
}

std::vector<Record> trade_portfolio(const PortfolioJob& job, const plan::Plan& plan, std::size_t combination,
                                    Keep keep) {
  check_candles(job, plan);
  const Workers one_thread(1);
  Panels panels(job, plan, one_thread);
  std::vector<plan::NodeId> ids = nodes_down_to_panels(plan, series_read(plan, 0, keep));
  std::erase_if(ids, [&](plan::NodeId id) { return plan.nodes[id].reads_position(); });
  panels.compute(ids);
  Combinations alone;
  alone.push_back(job.job.combinations[combination]);
  const std::shared_ptr<const Rebalancing> rebalancing = rebalancings_of(job, alone).front();
  std::vector<Record> records;
  records.reserve(job.job.ranges.size());
  for (const Range range : job.job.ranges)
    records.push_back(trade_portfolio({job, plan, 0, panels, *rebalancing}, range, keep));
  return records;
}

}  // namespace hullspeed::reference
