// A processor looks only some dozens of vector instructions ahead. In the order in which they are needed,
// most of those would be waiting for each other.
#include <algorithm>
#include <limits>

#include "engine/lanes/program.h"

namespace hullspeed::lanes {
namespace {

/// The search takes quadratic time.
constexpr std::size_t most_instructions = 2000;
constexpr int started_each_cycle = 3;

/// In cycles, roughly.
int latency_of(Code code) {
  if (code == Code::load) return 0;
  if (code == Code::divide || code == Code::sqrt) return 13;
  if (code < Code::sqrt) return 10;
  return code <= Code::multiply ? 3 : 1;
}

}  // namespace

void interleave(Schedule& schedule) {
  const std::vector<Instruction>& steps = schedule.instructions;
  if (steps.size() > most_instructions) return;
  // With more values than this at hand, registers run out.
  const int most_live = schedule.target == Target::avx512 ? 24 : 11;
  std::vector<int> to_end(steps.size()), readers_left(steps.size()), ready_at(steps.size(), -1);
  for (std::size_t i = steps.size(); i-- > 0;) {
    to_end[i] += latency_of(steps[i].code);
    for (const std::int32_t operand : steps[i].operands()) {
      if (operand < 0) continue;
      to_end[operand] = std::max(to_end[operand], to_end[i]);
      ++readers_left[operand];
    }
  }
  const auto takes_register = [&](std::size_t i) {
    return i >= schedule.uniform && steps[i].code != Code::load && steps[i].code < Code::store;
  };

  std::vector<std::size_t> order, waiting;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const bool stays = i < schedule.uniform || steps[i].code == Code::load;
    (stays ? order : waiting).push_back(i);
    if (stays) ready_at[i] = 0;
  }
  for (int live = 0, started = 0; !waiting.empty(); ++started) {
    const int now = started / started_each_cycle;
    // Of those that can start soonest, the one with the longest chain behind it.
    auto best = waiting.begin();
    std::pair best_rank{std::numeric_limits<int>::max(), 0};
    for (auto candidate = waiting.begin(); candidate != waiting.end(); ++candidate) {
      int start = now, growth = takes_register(*candidate);
      bool is_possible = true;
      for (const std::int32_t operand : steps[*candidate].operands()) {
        if (operand < 0) continue;
        is_possible &= ready_at[operand] >= 0;
        start = std::max(start, ready_at[operand]);
        growth -= takes_register(operand) && readers_left[operand] == 1;
      }
      if (!is_possible || (candidate != waiting.begin() && growth > 0 && live + growth > most_live)) continue;
      if (const std::pair rank{start, -to_end[*candidate]}; rank < best_rank) {
        best = candidate;
        best_rank = rank;
      }
    }
    const std::size_t chosen = order.emplace_back(*best);
    waiting.erase(best);
    ready_at[chosen] = best_rank.first + latency_of(steps[chosen].code);
    live += takes_register(chosen);
    for (const std::int32_t operand : steps[chosen].operands()) {
      if (operand >= 0 && --readers_left[operand] == 0) live -= takes_register(operand);
    }
  }
  schedule.reorder(order);
}

}  // namespace hullspeed::lanes
