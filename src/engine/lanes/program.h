// A lane program, ready to run over the vectors of a batch.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "engine/lanes/graph.h"

namespace hullspeed::lanes {

/// Some vectors of a batch: bit `i` stands for the lanes from `i * width_of(target)` on.
using VectorSet = std::uint64_t;

/// For each of Effects::reported, the vectors in which it was set for any lane.
struct Reports {
  VectorSet first = 0, second = 0;
};

/// What a program works on.
struct Batch {
  double* slots = nullptr;  ///< Lane `i` of slot `s` is at `s * stride + i`, for the program's stride.
  const double* uniforms = nullptr;
  std::ptrdiff_t offset = 0;  ///< In doubles.
};

/// What a program does.
struct Effects {
  void store(Slot slot, Lanes value) { stores.emplace_back(slot, value); }

  std::vector<std::pair<Slot, Lanes>> stores;
  std::array<Lanes, 2> reported{};  ///< Masks.
};

/// Values that are loaded from a slot in place of being computed, by their id in the graph.
using Kept = std::map<std::int32_t, Slot>;

/// Gives a slot to each value that the effects need and that changes less often than they run. Returns the
/// effects that bring the new slots up to date.
Effects keep_steady_values(Graph& graph, std::initializer_list<const Effects*> all, Changes runs, Kept& kept);

/// A program's instructions. The first `uniform` are the same for every vector.
struct Schedule {
  std::vector<Instruction> instructions;
  std::size_t uniform = 0;
  std::size_t stride = 0;
  Target target = Target::interpreted;

  /// For each instruction, the last that reads it.
  std::vector<std::size_t> last_readers() const;
  /// `order` lists every instruction, each after its operands.
  void reorder(std::span<const std::size_t> order);
};

/// Mixes independent chains of instructions, so that each runs while the others wait.
void interleave(Schedule& schedule);

/// Runs a schedule on some vectors, of which there must be one.
using Runner = std::function<Reports(const Batch&, VectorSet)>;

/// Runs anywhere.
Runner interpreter_for(const Schedule& schedule);
/// The processor must have the schedule's target. Empty where the system forbids generated code.
Runner machine_code_for(const Schedule& schedule);

/// One thread at a time may run it.
class Program {
 public:
  Program() = default;
  /// It loads each kept value, unless it is one of those that keep_steady_values() made it store.
  Program(Graph& graph, const Effects& effects, const Kept& kept, std::size_t stride, Target target);

  Reports run(const Batch& batch, VectorSet vectors) {
    if (vectors == 0 || is_empty_) return {};
    if (!runner_) compile();
    return runner_(batch, vectors);
  }

 private:
  void compile();

  Schedule schedule_;
  bool is_empty_ = true;
  Runner runner_;
};

}  // namespace hullspeed::lanes
