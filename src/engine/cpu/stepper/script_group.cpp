#include "engine/cpu/stepper/script_group.h"

namespace hullspeed::cpu {
namespace {

using CallNames = lang::CallArguments<plan::NodeId>;

bool may_fill_at_close(const plan::Plan& plan) {
  const auto is_immediate = [](const CallNames& call) {
    return call[CallNames::immediately] != plan::no_node;
  };
  return std::ranges::any_of(plan.order_setups, [&](const plan::OrderSetup& setup) {
    return setup.properties[lang::ScriptProperties<double>::orders_on_close] > 0 ||
           std::ranges::any_of(setup.calls, is_immediate);
  });
}

}  // namespace

ScriptGroup::ScriptGroup(const plan::Plan& of_plan, const Shape& of_shape, std::vector<Member> all,
                         lanes::Target target, const Job& job)
    : LaneGroup(of_plan, of_shape, std::move(all), combinations_at_once, target),
      tally(*this, job),
      fills_at_close(may_fill_at_close(plan)),
      close_uniform(new_uniform()),
      high_uniform(new_uniform()),
      low_uniform(new_uniform()) {
  const auto slot = [&] { return new_slot(lanes::Changes::every_bar); };
  for (Slot* own :
       {&equity, &needs_broker, &quiet_low, &quiet_high, &entry_equity, &exposure, &entry_price, &ruin_level})
    *own = slot();
  for (std::int32_t place = 0; std::cmp_less(place, shape.nodes.size()); ++place) {
    const ShapeNode& node = shape.nodes[place];
    if (node.op == plan::Op::position)
      queries.emplace_back(lang::AccountQuery::unpack(node.n), query_slots_[place] = slot());
  }
  for (std::size_t call = 0; call < plan.script->calls.size(); ++call) {
    CallSlots& slots = calls.emplace_back(CallSlots{slot(), slot(), slot()});
    for (std::size_t name = CallNames::when + 1; name < CallNames::count; ++name) {
      const std::int32_t place = root(call, name);
      if (place < 0) continue;
      if (shape.nodes[place].kind == ShapeNode::Kind::constant) {
        slots.fixed.push_back(name);
      } else {
        slots.varying.push_back({name, slot(), slot()});
        slots.has_fixed_ids &= name > CallNames::is_long;
      }
    }
  }
  ordinary = programs_for(assumptions);
  general = programs_for({});
}

LaneValue ScriptGroup::query_at(std::int32_t place) {
  const Lanes value = graph.load(query_slots_.at(place));
  return lane_datum(value, is_number(value), any_finite);
}

Lanes ScriptGroup::may_change_orders(LaneSeries& series, std::size_t call) {
  const CallSlots& slots = calls[call];
  Lanes is_settled = graph.load(slots.is_settled);
  for (const VaryingArgument& argument : slots.varying) {
    const Lanes now = series.number(root(call, argument.name)).value,
                then = graph.load(argument.settled_value);
    is_settled = is_settled & (equal(now, then) | ~(is_number(now) | is_number(then)));
  }
  return series.truth(root(call, CallNames::when)).holds & ~(is_settled | graph.load(slots.is_idle));
}

ScriptGroup::Programs ScriptGroup::programs_for(const Assumptions& assumed) {
  const auto reader = [this](std::int32_t place) { return query_at(place); };
  LaneSeries before(*this, assumed, reader), after(*this, assumed, reader, LaneSeries::Moment::after_step);
  const auto uniform = [&](std::size_t index) { return graph.uniform(index, lanes::Changes::every_bar); };

  lanes::Effects step, read, late_tally;
  const Lanes unfloored = lane_money::equity_at(uniform(close_uniform), graph.load(entry_equity),
                                                graph.load(exposure), graph.load(entry_price));
  const Lanes own_equity = lane_money::unless_ruined(unfloored, graph.load(ruin_level));
  Lanes needed = (unfloored <= graph.load(ruin_level)) | (uniform(low_uniform) <= graph.load(quiet_low)) |
                 (uniform(high_uniform) >= graph.load(quiet_high));
  for (std::size_t call = 0; call < calls.size(); ++call) {
    needed = needed | may_change_orders(before, call);
    read.store(calls[call].runs, after.truth(root(call, CallNames::when)).holds);
    for (const VaryingArgument& argument : calls[call].varying)
      read.store(argument.value, after.number(root(call, argument.name)).value);
  }
  step.store(needs_broker, needed);
  step.reported = {needed};
  if (fills_at_close) step.store(equity, own_equity);
  const Lanes at_close = fills_at_close ? graph.load(equity) : own_equity;
  tally.add_close(fills_at_close ? late_tally : step, at_close);
  before.add_step(step, after.read_after_step());
  return {before.stages(), program(step), program(read), program(late_tally),
          program(tally.end_day(at_close))};
}

}  // namespace hullspeed::cpu
