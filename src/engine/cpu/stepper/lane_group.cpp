#include "engine/cpu/stepper/lane_group.h"

#include <algorithm>

namespace hullspeed::cpu {

lanes::Target lane_target(const Kernels& kernels) {
  const std::string_view name = kernels.name;
  using enum lanes::Target;
  return name.starts_with("AVX3") ? avx512 : name.starts_with("AVX") ? avx2 : interpreted;
}

LaneGroup::LaneGroup(const plan::Plan& of_plan, const Shape& of_shape, std::vector<Member> unordered,
                     std::size_t most_lanes, lanes::Target target, const EntryFinder& only_for_entries)
    : plan(of_plan), shape(merge_equal_nodes(of_shape, unordered)), target_(target) {
  if (unordered.size() <= lanes::width_of(lanes::Target::avx2))
    target_ = std::min(target, lanes::Target::avx2);
  Arrangement arranged =
      arrange(shape, std::move(unordered), only_for_entries ? only_for_entries(shape) : std::vector<bool>(),
              most_lanes, width());
  for (const std::int32_t place : shape.places_of(ShapeNode::Kind::input)) {
    const Slot first = new_slot(lanes::Changes::every_bar);
    const Slot second = new_slot(lanes::Changes::every_bar);
    inputs.push_back({place, {first, second}, arranged.way_to_read(place), new_uniform()});
  }
  members = std::move(arranged.members);
  starts_ = std::move(arranged.starts);
  for (std::size_t batch = 0; batch < batches(); ++batch)
    batch_lanes_ = std::max(batch_lanes_, members_of(batch).size());
}

Lanes LaneGroup::constant(const std::function<double(const Member&)>& of) {
  std::vector<double> values(members.size());
  std::ranges::transform(members, values.begin(), of);
  const auto is_first = [&](double x) { return lanes::bits_of(x) == lanes::bits_of(values.front()); };
  if (std::ranges::all_of(values, is_first)) return values.front();
  const bool has_negative = std::ranges::any_of(values, [](double x) { return x < 0; });
  constants.push_back({new_slot(lanes::Changes::between_tiles), std::move(values)});
  const Lanes loaded = graph.load(constants.back().slot);
  return has_negative ? loaded : graph.not_negative(loaded);
}

LaneValue LaneGroup::constant_at(std::int32_t place) {
  if (const auto known = constant_values_.find(place); known != constant_values_.end()) return known->second;
  const auto of = [&](const Member& member) { return plan.nodes[member.nodes[place]].constant; };
  LaneValue made{.known = lanes::everywhere(), .is_datum = true};
  made.value = constant([&](const Member& member) { return of(member).value; });
  for (const Member& member : members) {
    const Value x = of(member);
    if (!x.defined()) made.known = is_number(made.value);
    if (x.defined()) made.is_datum &= x.size == std::abs(x.value);
    if (x.defined()) made.bound = std::max({made.bound, std::abs(x.value), x.size});
  }
  made.size =
      made.is_datum ? magnitude(made.value) : constant([&](const Member& member) { return of(member).size; });
  return constant_values_[place] = made;
}

Slot LaneGroup::new_slot(lanes::Changes changes, double first_value) {
  const Slot slot = graph.new_slot(changes);
  if (lanes::bits_of(first_value) != 0) first_values.emplace_back(slot, first_value);
  return slot;
}

SlotPair LaneGroup::slots_for(std::int32_t place, Use use, int bars_back) {
  const auto [entry, fresh] = slots_.try_emplace({place, static_cast<int>(use) + bars_back});
  const bool is_steady = shape.nodes[place].kind == ShapeNode::Kind::at_entry && use == Use::memory;
  const lanes::Changes changes = is_steady ? lanes::Changes::on_events : lanes::Changes::every_bar;
  const double first_value = use < Use::present ? 0 : not_a_number;
  if (fresh) entry->second = {new_slot(changes, first_value), new_slot(changes, first_value)};
  return entry->second;
}

}  // namespace hullspeed::cpu
