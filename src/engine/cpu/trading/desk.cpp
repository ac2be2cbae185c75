#include "engine/cpu/trading/desk.h"

#include "engine/cpu/trading/follower.h"
#include "engine/cpu/trading/trader.h"

namespace hullspeed::cpu {
namespace {

using plan::no_node;

std::array<plan::NodeId, 10> key_of(const plan::Setup& setup) {
  const plan::Rules &up = setup.long_side, &down = setup.short_side;
  return {up.hold, up.enter, up.exit, down.hold, down.enter, down.exit, no_node, no_node, no_node, no_node};
}

}  // namespace

std::size_t Desk::RulesHash::operator()(const RulesKey& key) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(key.data()), sizeof key});
}

Desk::Desk(const Job& job, const Market& market, std::span<const Basis> bases, const plan::Plan& plan,
           SeriesCompiler& series, Program& program)
    : job_(job),
      market_(market),
      bases_(bases),
      plan_(plan),
      series_(series),
      program_(program),
      needs_(needs_of(job.metrics)) {
  const double* close = market.close().data();
  for (const Range& range : job.ranges) {
    const std::int32_t* day_ends =
        needs_.daily
            ? &*std::ranges::lower_bound(market.days().last_bar, static_cast<std::int32_t>(range.begin))
            : nullptr;
    books_.push_back({range, close, day_ends, needs_.equity ? &extremes_ : nullptr});
  }
  if (needs_.equity) program.add({&extremes_}, [this, close](Tile& tile) { extremes_.build(tile, close); });
  positions_.reserve(plan.setups.size());
}

std::array<SideRules, 2> Desk::rules_of(const plan::Setup& setup) {
  const auto rule = [&](plan::NodeId id) { return id == no_node ? Condition{} : series_.condition(id); };
  const auto side = [&](const plan::Rules& rules) -> SideRules {
    if (rules.hold == no_node) return {rule(rules.enter), rule(rules.exit)};
    return {rule(rules.hold), rule(rules.hold).opposite(), true};
  };
  return {side(setup.long_side), side(setup.short_side)};
}

Positions& Desk::positions_of(const plan::Setup& setup) {
  Positions*& positions = positions_[key_of(setup)];
  if (!positions) {
    positions = program_.make<Positions>(rules_of(setup));
    positions->orders.declare_inputs(program_);
    program_.add({positions, &positions->orders}, [positions](Tile& tile) { positions->compute(tile); });
  }
  return *positions;
}

Orders& Desk::orders_of(const plan::Setup& setup) {
  RulesKey key = key_of(setup);
  std::vector<Condition> permits;
  for (const plan::NodeId id : {setup.stop_loss, setup.take_profit, setup.trailing_stop, setup.size}) {
    if (id == no_node || (!is_series(id) && is_positive(plan_.nodes[id].constant))) continue;
    key[6 + permits.size()] = id;
    permits.push_back(series_.positive(id));
  }
  const auto [place, added] = orders_.try_emplace(key, rules_of(setup), std::move(permits));
  Orders* orders = &place->second;
  if (added) {
    orders->declare_inputs(program_);
    program_.add({orders}, [orders](Tile& tile) { orders->compute(tile); });
  }
  return *orders;
}

ExitFinder* Desk::finder(const Course& course, Reason cause, plan::NodeId distance) {
  if (cause != Reason::signal && distance == no_node) return nullptr;
  const auto [place, added] =
      finders_.try_emplace({course.orders, course.delay, course.max_bars, course.slippage, cause, distance},
                           course, cause, distance == no_node ? Exact{} : series_.exact(distance));
  ExitFinder* found = &place->second;
  if (added) program_.add({found}, [found](Tile& tile) { found->begin_tile(tile); });
  return found;
}

template <class Ledger>
void Desk::add_traders(const plan::Setup& setup, std::size_t combination, Outcome& outcome) {
  // `trader_for(range, ledger)` makes the trader, and declares the buffers that it reads.
  const auto add_each = [&](auto trader_for) {
    for (std::size_t index = 0; index < job_.ranges.size(); ++index) {
      std::vector<Trade>* trades =
          job_.keep_trades ? &outcome.trades[combination * outcome.ranges + index] : nullptr;
      auto trader = trader_for(job_.ranges[index], Ledger(setup, books_[index], trades));
      program_.add({needs_.equity ? &extremes_ : nullptr},
                   [end = static_cast<Bar>(job_.ranges[index].end), trader, this, index,
                    scores = outcome.scores(combination, index)](Tile& tile) mutable {
                     trader.run(tile);
                     if (tile.start < end && end <= tile.start + tile.count) {
                       score(trader.ledger().tally(), bases_[index], job_.metrics, scores);
                     }
                   });
    }
  };
  const std::span<const double> fills = market_.fills(setup.fill);
  const Bar delay = setup.fill == plan::Fill::next_open;
  const bool has_levels =
      setup.stop_loss != no_node || setup.take_profit != no_node || setup.trailing_stop != no_node;
  const Value fixed_size = setup.size == no_node ? datum(1) : plan_.nodes[setup.size].constant;

  if (!has_levels && setup.max_bars == 0 && !is_series(setup.size) && is_positive(fixed_size)) {
    Positions& positions = positions_of(setup);
    return add_each([&](Range range, const Ledger& ledger) {
      program_.use(&positions);
      program_.use(&positions.orders);
      positions.orders.declare_inputs(program_);
      return Follower<Ledger>(positions, fills.data(), delay, fixed_size.value, range, ledger);
    });
  }

  Orders& orders = orders_of(setup);
  const Course course{&orders, fills,          has_levels ? &market_.candles() : nullptr,
                      delay,   setup.max_bars, setup.slippage};
  const std::array finders{finder(course, Reason::signal, no_node),
                           finder(course, Reason::stop_loss, setup.stop_loss),
                           finder(course, Reason::trailing_stop, setup.trailing_stop),
                           finder(course, Reason::take_profit, setup.take_profit)};
  const Exact size = setup.size == no_node ? Exact{.constant = &whole_size_} : series_.exact(setup.size);
  add_each([&](Range range, const Ledger& ledger) {
    program_.use(&orders);
    program_.use(size.array);
    for (ExitFinder* used : finders) {
      program_.use(used);
      if (used) program_.use(used->distance().array);
    }
    return Trader<Ledger>(course, {finders[0], finders[1], finders[2], finders[3]}, size, range, ledger);
  });
}

void Desk::add(const plan::Setup& setup, std::size_t combination, Outcome& outcome) {
  if (needs_.wins || needs_.equity || job_.keep_trades) {
    add_traders<FullLedger>(setup, combination, outcome);
  } else {
    add_traders<ShortLedger>(setup, combination, outcome);
  }
}

}  // namespace hullspeed::cpu
