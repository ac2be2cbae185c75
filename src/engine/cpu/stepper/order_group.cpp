#include "engine/cpu/stepper/order_group.h"

#include "engine/cpu/stepper/lane_fills.h"

namespace hullspeed::cpu {
namespace {

bool has_close_fills(const plan::Plan& plan) {
  return plan.setups.front().fill == lang::Fill::close ||
         std::ranges::count(plan.order_kinds, lang::Fill::close, &lang::OrderKind::fill) > 0;
}

std::vector<bool> only_for_entries(const plan::Plan& plan, const Shape& shape) {
  const BrokerRoots roots(shape.roots);
  std::vector next{roots.spread, roots.stop_loss, roots.take_profit, roots.trailing_stop};
  for (std::size_t id = 0; id < roots.orders.size(); ++id) {
    if (plan.order_kinds[id].action == lang::Action::enter) continue;
    for (const std::int32_t place : roots.orders[id].all()) next.push_back(place);
  }
  std::vector<bool> only(shape.nodes.size(), true);
  while (!next.empty()) {
    const std::int32_t place = next.back();
    next.pop_back();
    if (place < 0 || !only[place]) continue;
    only[place] = false;
    next.insert(next.end(), {shape.nodes[place].a, shape.nodes[place].b, shape.nodes[place].c});
  }
  return only;
}

}  // namespace

OrderGroup::OrderGroup(const plan::Plan& of_plan, const Shape& of_shape, std::vector<Member> all,
                       lanes::Target target, const Job& job, double highest_price)
    : LaneGroup(of_plan, of_shape, std::move(all), combinations_at_once, target,
                [&](const Shape& merged) { return only_for_entries(of_plan, merged); }),
      account(*this, highest_price, job),
      tally(*this, job),
      fills_at_close(has_close_fills(plan)),
      equity(new_slot(lanes::Changes::every_bar)) {
  const auto new_number = [&] { return new_slot(lanes::Changes::every_bar); };
  const auto slots_of = [&](std::int32_t place) {
    return place < 0 ? SlotPair{} : SlotPair{new_number(), new_number()};
  };
  const BrokerRoots roots(shape.roots);
  reading = {{},
             slots_of(roots.spread),
             slots_of(roots.stop_loss),
             slots_of(roots.take_profit),
             slots_of(roots.trailing_stop),
             slots_of(roots.size)};
  for (const auto& [when, limit, stop, amount] : roots.orders) {
    reading.statements.push_back({new_number(), slots_of(limit), slots_of(stop), slots_of(amount)});
  }
  for (const std::int32_t place : shape.places_of(ShapeNode::Kind::at_entry)) {
    reading.at_entry.emplace_back(slots_for(place, Use::present), slots_for(place, Use::memory));
  }
  assume_bounds_at_entry();
  ordinary = programs_for(assumptions);
  general = programs_for({});
}

/// What at_entry keeps of an ordinary series is ordinary too.
void OrderGroup::assume_bounds_at_entry() {
  LaneSeries series(*this, assumptions);
  for (std::int32_t place = 0; std::cmp_less(place, shape.nodes.size()); ++place) {
    const ShapeNode& node = shape.nodes[place];
    if (node.kind != ShapeNode::Kind::at_entry || plan.nodes[members.front().nodes[node.a]].reads_position())
      continue;
    assumptions.memory[place] = {.bound = series.remembered(place).bound};
  }
}

OrderGroup::Programs OrderGroup::programs_for(const Assumptions& assumed) {
  const LaneAccount flat_account = account.while_flat();
  const auto reader = [&](const LaneAccount& of, Slot best) {
    return [&, best](std::int32_t place) { return of.read(place, best, assumed); };
  };
  // The step moves the best price through the next bar, and saves the present one for the programs after it.
  LaneSeries before(*this, assumed, reader(account, account.best_after_next_bar));
  LaneSeries flat(*this, assumed, reader(flat_account, account.best_after_next_bar));
  LaneSeries after(*this, assumed, reader(account, account.best_before_next_bar),
                   LaneSeries::Moment::after_step);
  LaneOrders orders_before(*this, account, before), flat_orders(*this, flat_account, flat),
      orders_after(*this, account, after);

  const lanes::Effects read = read_for_broker(orders_after);
  const auto fills = [&](lanes::Effects (*write)(LaneOrders&)) {
    return account.fills_in_lanes ? write(orders_after) : lanes::Effects();
  };
  const lanes::Effects entries = fills(fill_entries), exits = fills(fill_exits),
                       reversals = fills(fill_reversals);
  lanes::Effects step, flat_step, late_tally;
  const Lanes at_close = fills_at_close ? account[equity] : account.equity_at(account.close);
  tally.add_close(fills_at_close ? late_tally : step, at_close);
  if (account.tracks_best_price) {
    const Lanes best = account[account.best_after_next_bar];
    const Lanes up = greater(best, account.high), down = lesser(best, account.low);
    step.store(account.best_before_next_bar, best);
    step.store(account.best_after_next_bar,
               account.holds(-1).is(lanes::nowhere()) ? up : where(account.holds(1), up, down));
  }
  before.add_step(step, after.read_after_step());
  flat.add_step(flat_step, after.read_after_step());
  add_step(step, orders_before);
  add_step(flat_step, flat_orders);

  lanes::Kept kept;
  lanes::Effects refresh = keep_steady_values(graph, {&step, &flat_step}, lanes::Changes::every_bar, kept);
  // What the steps keep of the constants alone belongs with the tile.
  lanes::Effects begin_tile;
  std::erase_if(refresh.stores, [&](const auto& store) {
    if (store.second.changes() == lanes::Changes::between_tiles) begin_tile.stores.push_back(store);
    return store.second.changes() == lanes::Changes::between_tiles;
  });
  refresh.reported = {account.holds_either()};
  std::ranges::copy(keep_steady_values(graph, {&refresh}, lanes::Changes::on_events, kept).stores,
                    std::back_inserter(begin_tile.stores));
  return {before.stages(),
          program(step, kept),
          program(flat_step, kept),
          program(entries, kept),
          program(exits, kept),
          program(reversals, kept),
          program(read, kept),
          program(refresh, kept),
          program(begin_tile),
          program(late_tally),
          program(tally.end_day(at_close), kept)};
}

void OrderGroup::add_step(lanes::Effects& effects, LaneOrders& orders) {
  if (fills_at_close) effects.store(equity, orders.account.equity_at(account.close));
  const Lanes for_broker = orders.needs_broker(account.best_after_next_bar);
  const auto [may_enter, may_exit] = orders.may_fill();
  effects.reported = {may_enter | for_broker, may_exit | for_broker};
  effects.store(account.may_enter, effects.reported[0]);
  effects.store(account.may_exit, effects.reported[1]);
}

lanes::Effects OrderGroup::read_for_broker(LaneOrders& orders) {
  lanes::Effects effects;
  const auto store = [&](SlotPair slots, std::int32_t place) {
    if (place >= 0) store_value(effects, slots, orders.series.number(place));
  };
  const BrokerRoots& roots = orders.roots;
  store(reading.spread, roots.spread);
  store(reading.stop_loss, roots.stop_loss);
  store(reading.take_profit, roots.take_profit);
  store(reading.trailing_stop, roots.trailing_stop);
  store(reading.size, roots.size);

  std::vector<Lanes> is_near(roots.orders.size(), lanes::nowhere());
  for (const LaneOrder& order : orders.orders) {
    Lanes& near = is_near[order.statement];
    if (order.direction == 0) {
      near = lanes::everywhere();
      continue;
    }
    const LaneValue level = orders.series.number(order.level);
    const Lanes price = orders.extreme(order.direction);
    const Lanes distance = order.direction > 0 ? level.value - price : price - level.value;
    near = near | (distance <= trading::level_slack * (level.size + price));
  }
  for (int id = 0; std::cmp_less(id, roots.orders.size()); ++id) {
    const ReadingSlots::Statement& slots = reading.statements[id];
    effects.store(slots.may_fill, orders.condition(id) & is_near[id]);
    store(slots.limit, roots.orders[id].limit);
    store(slots.stop, roots.orders[id].stop);
    store(slots.amount, roots.orders[id].amount);
  }
  for (const std::int32_t place : shape.places_of(ShapeNode::Kind::at_entry)) {
    store_value(effects, slots_for(place, Use::present), orders.series.remembered(place));
  }
  return effects;
}

}  // namespace hullspeed::cpu
