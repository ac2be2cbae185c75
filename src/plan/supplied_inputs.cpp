#include "plan/supplied_inputs.h"

namespace hullspeed::plan {

std::int32_t SuppliedInputs::input_of(const Binding& binding, std::uint8_t frame, lang::SuppliedCall call) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = numbers_.try_emplace({frame, std::move(call)}, numbers_.size());
  if (is_new) by_number_.emplace_back(entry);
  return static_cast<std::int32_t>(binding.inputs.size() + entry->second);
}

std::vector<BoundCall> SuppliedInputs::calls_in(const Plan& plan, const Binding& binding) {
  if (!values_) return {};
  const std::scoped_lock lock(mutex_);
  std::vector<BoundCall> calls;
  for (const Node& node : plan.nodes) {
    if (node.op != Op::input || node.n < std::ssize(binding.inputs)) continue;
    const auto& [frame, call] = by_number_[node.n - binding.inputs.size()]->first;
    calls.push_back({&call, &binding.bars_in(frame), static_cast<std::size_t>(node.n)});
  }
  return calls;
}

std::size_t SuppliedInputs::count_values(const Binding& binding) {
  const std::scoped_lock lock(mutex_);
  std::size_t count = 0;
  for (const auto& [call, number] : numbers_) count += binding.bars_in(call.first).count;
  return count;
}

const lang::CalledBars& SuppliedInputs::hashed(const Bars& bars) {
  const std::scoped_lock lock(mutex_);
  return hashed_.try_emplace(&bars, bars, whole_).first->second;
}

void SuppliedInputs::fill(Plan& plan, const Binding& binding) {
  std::map<const Bars*, std::pair<std::vector<lang::SuppliedCall>, std::vector<std::size_t>>> by_bars;
  for (const auto& [call, bars, input] : calls_in(plan, binding)) {
    by_bars[bars].first.push_back(*call);
    by_bars[bars].second.push_back(input);
    if (input >= plan.inputs.size()) plan.inputs.resize(input + 1);
  }
  for (const auto& [bars, group] : by_bars) {
    const auto& [calls, inputs] = group;
    const std::vector<std::span<const double>> values = values_->values(calls, hashed(*bars), monitor_);
    for (std::size_t i = 0; i < inputs.size(); ++i) plan.inputs[inputs[i]] = values[i];
  }
}

}  // namespace hullspeed::plan
