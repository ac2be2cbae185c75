#include "engine/cpu/trading/desk.h"

#include "engine/cpu/trading/tab.h"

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
           SeriesCompiler& series, Program& program, Outcome& outcome)
    : job_(job),
      market_(market),
      bases_(bases),
      plan_(plan),
      series_(series),
      program_(program),
      outcome_(outcome) {
  const Needs needs = needs_of(job.metrics);
  if (needs.wins || needs.equity || job.keep_trades) {
    Books* books = books_ = program.make<Books>(market.close().data());
    if (needs.daily) books->day_ends = market.days().last_bar;
    program.add({&books->extremes}, [books](Tile& tile) { books->extremes.build(tile); });
  }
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

template <class Loop>
void Desk::add_tabs(const Seat<Loop>& seat) {
  for (std::size_t index = 0; index < job_.ranges.size(); ++index) {
    seat.loop.declare_inputs(program_);
    program_.add({}, [loop = seat.loop, tab = Tab(*seat.setup), range = job_.ranges[index], this, index,
                      scores = outcome_.scores(seat.combination, index)](Tile& tile) mutable {
      if (!tile.meets(range)) return;
      loop.run(tile, range, tab);
      if (tile.ends(range)) score(tab.tally(), bases_[index], job_.metrics, scores);
    });
  }
}

template <class Loop>
void Desk::add_ledgers(std::vector<Seat<Loop>>& seats) {
  for (std::size_t index = 0; index < job_.ranges.size() && !seats.empty(); ++index) {
    const Range range = job_.ranges[index];
    Ledger ledger(*books_, range);
    PerAccount<std::optional<Loop>> loops;
    PerAccount<std::span<double>> scores;
    for (std::size_t lane = 0; lane < seats.size(); ++lane) {
      const auto& [loop, setup, combination] = seats[lane];
      ledger.open(lane, *setup,
                  job_.keep_trades ? &outcome_.trades[combination * outcome_.ranges + index] : nullptr);
      loops[lane] = loop;
      scores[lane] = outcome_.scores(combination, index);
      loop.declare_inputs(program_);
    }
    program_.add({&books_->extremes}, [=, this](Tile& tile) mutable {
      if (!tile.meets(range)) return;
      for (std::size_t lane = 0; lane < accounts_at_once; ++lane) {
        std::optional<Loop>& loop = loops[lane];
        if (!loop) continue;
        Journal journal = ledger.journal(tile, lane);
        loop->run(tile, range, journal);
        ledger.take(tile, lane, journal);
      }
      ledger.book(tile);
      for (std::size_t lane = 0; lane < accounts_at_once && tile.ends(range); ++lane) {
        if (loops[lane]) score(ledger.tally(lane), bases_[index], job_.metrics, scores[lane]);
      }
    });
  }
  seats.clear();
}

template <class Loop>
void Desk::seat(const Seat<Loop>& seat, std::vector<Seat<Loop>>& waiting) {
  if (!books_) return add_tabs(seat);
  waiting.push_back(seat);
  if (waiting.size() == accounts_at_once) add_ledgers(waiting);
}

void Desk::add(const plan::Setup& setup, std::size_t combination) {
  const std::span<const double> fills = market_.fills(setup.fill);
  const Bar delay = setup.fill == plan::Fill::next_open;
  const bool has_levels =
      setup.stop_loss != no_node || setup.take_profit != no_node || setup.trailing_stop != no_node;
  const Value fixed_size = setup.size == no_node ? datum(1) : plan_.nodes[setup.size].constant;

  if (!has_levels && setup.max_bars == 0 && !is_series(setup.size) && is_positive(fixed_size)) {
    const Follower follower(positions_of(setup), fills.data(), delay, fixed_size.value);
    return seat({follower, &setup, combination}, followers_);
  }

  Orders& orders = orders_of(setup);
  const Course course{&orders, fills,          has_levels ? &market_.candles() : nullptr,
                      delay,   setup.max_bars, setup.slippage};
  const Causes causes{finder(course, Reason::signal, no_node),
                      finder(course, Reason::stop_loss, setup.stop_loss),
                      finder(course, Reason::trailing_stop, setup.trailing_stop),
                      finder(course, Reason::take_profit, setup.take_profit)};
  const Exact size = setup.size == no_node ? Exact{.constant = &whole_size_} : series_.exact(setup.size);
  seat({Trader(course, causes, size), &setup, combination}, traders_);
}

void Desk::finish() {
  add_ledgers(followers_);
  add_ledgers(traders_);
}

}  // namespace hullspeed::cpu
