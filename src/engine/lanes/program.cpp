#include "engine/lanes/program.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace hullspeed::lanes {
namespace {

/// The stores and reports, with ids in the graph as their operands.
std::vector<Instruction> instructions_of(Graph& graph, const Effects& effects) {
  std::vector<Instruction> all;
  all.reserve(effects.stores.size() + effects.reported.size());
  for (const auto& [slot, value] : effects.stores) {
    all.push_back({.code = Code::store, .a = graph.id_of(value), .detail = static_cast<std::uint64_t>(slot)});
  }
  for (std::size_t i = 0; i < effects.reported.size(); ++i) {
    if (!effects.reported[i].is(nowhere()))
      all.push_back({.code = Code::report, .a = graph.id_of(effects.reported[i]), .detail = i});
  }
  return all;
}

/// Orders instructions so that each value is computed just before it is first needed.
class Scheduler {
 public:
  Scheduler(const Graph& graph, const Kept& kept) : graph_(graph), kept_(kept), places_(graph.size(), -1) {}

  /// With `only_uniform`, adds just the parts of the value that are.
  void add(std::int32_t root, bool only_uniform) {
    std::vector<std::int32_t> waiting{root};
    seen_.resize(graph_.size());
    const std::uint8_t pass = only_uniform ? 1 : 2;
    while (!waiting.empty()) {
      const std::int32_t id = waiting.back();
      Instruction next = graph_[id];
      if (const auto slot = kept_.find(id); slot != kept_.end()) {
        next = {.code = Code::load, .detail = static_cast<std::uint64_t>(slot->second)};
      }
      if (seen_[id] < pass) {
        seen_[id] = pass;
        for (const std::int32_t operand : {next.c, next.b, next.a}) {
          if (operand >= 0 && seen_[operand] < pass) waiting.push_back(operand);
        }
        continue;
      }
      waiting.pop_back();
      if (places_[id] >= 0 || (only_uniform && !graph_[id].is_uniform)) continue;
      for (std::int32_t* operand : {&next.a, &next.b, &next.c}) {
        if (*operand >= 0) *operand = places_[*operand];
      }
      places_[id] = static_cast<std::int32_t>(instructions.size());
      instructions.push_back(next);
    }
  }
  std::int32_t place_of(std::int32_t id) const { return places_[id]; }

  std::vector<Instruction> instructions;

 private:
  const Graph& graph_;
  const Kept& kept_;
  std::vector<std::int32_t> places_;
  std::vector<std::uint8_t> seen_;
};

/// Moves the loads to the front of each vector's instructions, ahead of any store.
void load_first(Schedule& schedule) {
  std::vector<std::size_t> order(schedule.instructions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](std::size_t i) {
    return i < schedule.uniform || schedule.instructions[i].code == Code::load;
  });
  schedule.reorder(order);
}

}  // namespace

Effects keep_steady_values(Graph& graph, std::initializer_list<const Effects*> all, Changes runs,
                           Kept& kept) {
  Effects refresh;
  std::vector<std::int32_t> waiting;
  for (const Effects* effects : all) {
    for (const Instruction& effect : instructions_of(graph, *effects)) waiting.push_back(effect.a);
  }
  std::vector<bool> seen(graph.size());
  while (!waiting.empty()) {
    const std::int32_t id = waiting.back();
    waiting.pop_back();
    if (id < 0 || seen[id]) continue;
    seen[id] = true;
    const Graph::Vertex& vertex = graph[id];
    if (vertex.changes >= runs) {
      waiting.insert(waiting.end(), {vertex.a, vertex.b, vertex.c});
    } else if (!vertex.is_uniform && vertex.code != Code::load && !kept.contains(id)) {
      refresh.store(kept[id] = graph.new_slot(vertex.changes), graph.lanes_of(id));
    }
  }
  return refresh;
}

std::vector<std::size_t> Schedule::last_readers() const {
  std::vector<std::size_t> last(instructions.size());
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    for (const std::int32_t operand : instructions[i].operands()) {
      if (operand >= 0) last[operand] = i;
    }
  }
  return last;
}

void Schedule::reorder(std::span<const std::size_t> order) {
  const std::vector<Instruction> old = std::exchange(instructions, {});
  std::vector<std::int32_t> places(old.size());
  for (const std::size_t i : order) {
    places[i] = static_cast<std::int32_t>(instructions.size());
    Instruction& moved = instructions.emplace_back(old[i]);
    for (std::int32_t* operand : {&moved.a, &moved.b, &moved.c}) {
      if (*operand >= 0) *operand = places[*operand];
    }
  }
}

Program::Program(Graph& graph, const Effects& effects, const Kept& kept, std::size_t stride, Target target)
    : schedule_{.stride = stride, .target = target} {
  const std::vector<Instruction> results = instructions_of(graph, effects);
  is_empty_ = results.empty();
  Kept loaded = kept;
  for (const Instruction& effect : results) {
    const auto own = loaded.find(effect.a);
    if (own != loaded.end() && effect.code == Code::store && std::cmp_equal(own->second, effect.detail))
      loaded.erase(own);
  }
  Scheduler scheduler(graph, loaded);
  for (const Instruction& effect : results) scheduler.add(effect.a, true);
  schedule_.uniform = scheduler.instructions.size();
  for (Instruction effect : results) {
    scheduler.add(effect.a, false);
    effect.a = scheduler.place_of(effect.a);
    scheduler.instructions.push_back(effect);
  }
  schedule_.instructions = std::move(scheduler.instructions);
  load_first(schedule_);
}

void Program::compile() {
  if (schedule_.target != Target::interpreted) {
    interleave(schedule_);
    runner_ = machine_code_for(schedule_);
  }
  if (!runner_) runner_ = interpreter_for(schedule_);
}

}  // namespace hullspeed::lanes
