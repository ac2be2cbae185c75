// Runs a lane program one instruction at a time, each over many vectors.
#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "engine/lanes/program.h"

namespace hullspeed::lanes {
namespace {

/// A wider vector is taken as two.
constexpr std::size_t width = width_of(Target::interpreted);
constexpr std::size_t vectors_at_once = 32;
constexpr std::size_t pairs_each = width / 2;
using Register = std::array<Pair, vectors_at_once * pairs_each>;

/// The vectors that the registers hold.
struct Turn {
  const Batch& batch;
  std::size_t stride;
  std::size_t lanes_in_a_vector;
  std::size_t count = 0;
  std::array<std::size_t, vectors_at_once> first_lanes{};
  std::array<VectorSet, 2> reports{};
};

/// An instruction with its registers.
struct Step {
  void (*run)(const Step&, Turn&);
  const Pair *a, *b, *c;
  Pair* out;
  std::uint64_t detail;
};

template <Code code>
void run_step(const Step& shared, Turn& turn) {
  // Copies cannot be changed by the stores below, and so stay in registers.
  const Step step = shared;
  const std::size_t count = turn.count;
  constexpr bool reads = code >= Code::read_for_batch && code <= Code::read_for_lane;
  constexpr bool has_slot = reads || code == Code::load || code == Code::store;
  double* const slot = turn.batch.slots + (has_slot ? step.detail * turn.stride : 0);
  const std::ptrdiff_t offset = turn.batch.offset;
  const double uniform = code == Code::uniform ? turn.batch.uniforms[step.detail] : 0;
  for (std::size_t vector = 0; vector < count; ++vector) {
    const std::size_t first_lane = turn.first_lanes[vector];
#pragma GCC unroll 2
    for (std::size_t half = 0; half < pairs_each; ++half) {
      const std::size_t i = vector * pairs_each + half;
      double* const lanes = slot + first_lane + 2 * half;
      if constexpr (code == Code::store) {
        std::memcpy(lanes, &step.a[i], sizeof(Pair));
      } else if constexpr (code == Code::report) {
        turn.reports[step.detail] |= ((bits_of(step.a[i][0]) | bits_of(step.a[i][1])) & 1)
                                     << (first_lane >> std::countr_zero(turn.lanes_in_a_vector));
      } else if constexpr (code == Code::load) {
        std::memcpy(&step.out[i], lanes, sizeof(Pair));
      } else if constexpr (code == Code::uniform) {
        step.out[i] = Pair{uniform, uniform};
      } else if constexpr (reads) {
        step.out[i] = Pair{std::bit_cast<const double*>(lanes[0])[offset],
                           std::bit_cast<const double*>(lanes[1])[offset]};
      } else {
        step.out[i] = evaluate(code, step.a[i], step.b[i], step.c[i]);
      }
    }
  }
}

template <std::size_t... codes>
constexpr auto functions_of(std::index_sequence<codes...>) {
  return std::array{run_step<static_cast<Code>(codes)>...};
}
constexpr auto step_functions =
    functions_of(std::make_index_sequence<static_cast<std::size_t>(Code::report) + 1>());

/// For each instruction, a register that nothing else uses until its last reader has run.
std::vector<std::size_t> registers_for(const Schedule& schedule) {
  const std::vector<std::size_t> last_readers = schedule.last_readers();
  std::vector<std::size_t> assigned, free;
  for (std::size_t i = 0, used = 0; i < schedule.instructions.size(); ++i) {
    if (free.empty()) free.push_back(used++);
    assigned.push_back(free.back());
    if (schedule.instructions[i].code < Code::store) free.pop_back();
    for (const std::int32_t operand : schedule.instructions[i].operands()) {
      if (std::cmp_less(operand, schedule.uniform) || last_readers[operand] != i) continue;
      if (std::ranges::count(free, assigned[operand]) == 0) free.push_back(assigned[operand]);
    }
  }
  return assigned;
}

}  // namespace

Runner interpreter_for(const Schedule& schedule) {
  const std::vector<std::size_t> assigned = registers_for(schedule);
  const auto registers = std::make_shared<std::vector<Register>>(std::ranges::max(assigned) + 1);
  const auto values_of = [&](std::int32_t instruction) {
    return (*registers)[assigned[std::max(instruction, 0)]].data();
  };
  std::vector<Step> steps;
  for (std::int32_t i = 0; std::cmp_less(i, assigned.size()); ++i) {
    const auto& [code, a, b, c, detail] = schedule.instructions[i];
    if (code == Code::literal) {
      (*registers)[assigned[i]].fill(Pair{from_bits(detail), from_bits(detail)});
    } else {
      steps.push_back({step_functions[static_cast<std::size_t>(code)], values_of(a), values_of(b),
                       values_of(c), values_of(i), detail});
    }
  }
  return [registers, steps = std::move(steps), stride = schedule.stride, lanes = width_of(schedule.target)](
             const Batch& batch, VectorSet vectors) {
    Turn turn{batch, stride, lanes};
    while (vectors != 0) {
      for (turn.count = 0; turn.count < vectors_at_once && vectors != 0; vectors &= vectors - 1) {
        for (std::size_t lane = 0; lane < lanes; lane += width)
          turn.first_lanes[turn.count++] = std::countr_zero(vectors) * lanes + lane;
      }
      for (const Step& step : steps) step.run(step, turn);
    }
    return Reports{turn.reports[0], turn.reports[1]};
  };
}

}  // namespace hullspeed::lanes
