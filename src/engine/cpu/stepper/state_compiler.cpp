#include "engine/cpu/stepper/state_compiler.h"

#include <set>

namespace hullspeed::cpu {
namespace {

constexpr std::size_t states_at_once = 128;
constexpr std::size_t bars_in_a_line = cache_line / sizeof(double);

/// The most that can be assumed of a shape's memory: whatever each bar hands on to the next, given ordinary
/// inputs that are all defined.
Assumptions steady_assumptions(LaneGroup& group) {
  constexpr double memory_bound = 1e100;
  constexpr int most_rounds = 8;
  Assumptions assumed{ordinary_bound, true};
  for (std::int32_t place = 0; std::cmp_less(place, group.shape.nodes.size()); ++place) {
    if (LaneSeries::has_memory(group.shape.nodes[place])) assumed.memory[place] = {true, memory_bound};
  }
  for (int round = 0; round < most_rounds; ++round) {
    LaneSeries series(group, assumed);
    Assumptions proven = assumed;
    bool all_hold = true;
    for (auto& [place, memory] : proven.memory) {
      const LaneValue next = series.remembered(place);
      const Assumptions::Memory before = memory;
      memory = {memory.is_defined && next.known.is(lanes::everywhere()),
                next.bound <= memory.bound ? memory.bound : any_finite};
      all_hold &= memory.is_defined == before.is_defined && memory.bound == before.bound;
    }
    if (all_hold) return assumed;
    assumed = proven;
  }
  return {ordinary_bound, true};
}

}  // namespace

/// The programs of one shape, whose roots are one number or some conditions. The step leaves the number in
/// its `results`, and for each condition sets the bar's bit where it holds and where it is known.
class StateCompiler::Group : public LaneGroup {
 public:
  struct Programs {
    std::vector<Stage> stages;
    lanes::Program step;
    std::vector<Slot>
        known;  // By root, or -1 if it always is. Roots that are known on the same bars share one.
  };

  Group(const plan::Plan& of_plan, const Shape& of_shape, std::vector<Member> all, lanes::Target target)
      : LaneGroup(of_plan, of_shape, std::move(all), states_at_once, target),
        yields_condition(shape.nodes[shape.roots.front()].condition),
        results(new_results()),
        assumptions(steady_assumptions(*this)),
        steady(programs_for(assumptions)),
        general(programs_for({})) {}

  /// `outputs` has those of each root in turn, lane by lane.
  void run(Tile& tile, LaneBatch& batch, std::span<const Root* const> outputs) {
    const bool is_steady = batch.begin_tile(tile, assumptions);
    if (is_steady) tile.shortcuts->add(Shortcut::steady_states);
    Programs& programs = is_steady ? steady : general;
    for (const Root* output : outputs) {
      if (output && yields_condition) output->condition.array->complete = true;
    }
    for (Bar bar = 0; std::cmp_less(bar, tile.bars); ++bar) {
      batch.begin_bar(bar, programs.stages);
      batch.run(programs.step, batch.all());
      if (yields_condition && bar % 64 == 63) take_words(tile, batch, outputs, bar / 64, programs);
      if (!yields_condition) take_numbers(tile, batch, outputs, bar);
    }
    for (const Root* output : outputs) {
      if (output && !yields_condition) output->numbers.array->roll(tile);
    }
  }

  bool yields_condition;

 private:
  std::vector<SlotPair> new_results() {
    std::vector<SlotPair> slots(shape.roots.size());
    for (SlotPair& pair : slots)
      pair = {new_slot(lanes::Changes::every_bar), new_slot(lanes::Changes::every_bar)};
    return slots;
  }

  Programs programs_for(const Assumptions& assumed) {
    LaneSeries series(*this, assumed);
    Programs made{series.stages()};
    lanes::Effects step;
    series.add_step(step);
    if (yields_condition) {
      const Lanes bit = graph.uniform(bit_uniform, lanes::Changes::every_bar);
      const auto set_bit = [&](Slot word, Lanes mask) {
        step.store(word, with_bits(graph.load(word), mask, bit));
      };
      for (std::size_t root = 0; root < results.size(); ++root) {
        const LaneTruth truth = series.truth(shape.roots[root]);
        set_bit(results[root].first, truth.holds);
        if (truth.known.is(lanes::everywhere())) {
          made.known.push_back(-1);
          continue;
        }
        std::size_t first = 0;
        while (!series.truth(shape.roots[first]).known.is(truth.known)) ++first;
        made.known.push_back(results[first].second);
        if (first == root) set_bit(results[root].second, truth.known);
      }
    } else {
      store_value(step, results.front(), series.number(shape.roots.front()));
    }
    made.step = program(step);
    return made;
  }

  /// Writes a cache line of each output at a time, as the outputs lie a multiple of the cache's size apart.
  void take_numbers(const Tile& tile, LaneBatch& batch, std::span<const Root* const> outputs, Bar bar) {
    const std::size_t row = bar % bars_in_a_line;
    std::copy_n(batch[results.front().first], outputs.size(), values_[row].begin());
    std::copy_n(batch[results.front().second], outputs.size(), sizes_[row].begin());
    for (std::size_t lane = 0; row + 1 == bars_in_a_line && lane < outputs.size(); ++lane) {
      if (!outputs[lane]) continue;
      const Output out = outputs[lane]->numbers.array->result(tile);
      for (std::size_t i = 0; i < bars_in_a_line; ++i)
        out.set(bar - row + i, {values_[i][lane], sizes_[i][lane]});
    }
  }

  void take_words(const Tile& tile, LaneBatch& batch, std::span<const Root* const> outputs, Bar word,
                  const Programs& programs) const {
    const std::size_t count = batch.members().size();
    for (std::size_t root = 0; root < results.size(); ++root) {
      const double* holds = batch[results[root].first];
      const double* known = programs.known[root] < 0 ? nullptr : batch[programs.known[root]];
      for (std::size_t lane = 0; lane < count; ++lane) {
        const Root* output = outputs[root * count + lane];
        if (!output) continue;
        BitArray& out = *output->condition.array;
        out.answers(tile)[word] = lanes::bits_of(holds[lane]);
        if (known && ~lanes::bits_of(known[lane]) != 0)
          out.defined_in_part(tile)[word] = lanes::bits_of(known[lane]);
      }
    }
    for (const SlotPair& slots : results) {
      std::fill_n(batch[slots.first], count, 0.0);
      std::fill_n(batch[slots.second], count, 0.0);
    }
  }

  std::vector<SlotPair> results;
  Assumptions assumptions;
  Programs steady, general;
  std::array<std::array<double, states_at_once>, bars_in_a_line> values_{}, sizes_{};
};

StateCompiler::StateCompiler(const Pass& inputs, ExactCompiler& exact, LaneInputs& lane_inputs)
    : Pass(inputs), exact_(exact), inputs_(lane_inputs) {}
StateCompiler::~StateCompiler() = default;

Exact StateCompiler::series(NodeId id) { return compiled(id).numbers; }
Condition StateCompiler::condition(NodeId id) { return compiled(id).condition; }

bool StateCompiler::is_inside(NodeId reader, NodeId id) const {
  const Traits& traits = traits_[id];
  if (!traits.stepped) return is_scaled_series(plan_, id);
  return reader == plan::no_node || traits.has_few_readers || traits.component == traits_[reader].component;
}

/// Lists the nodes that other passes will ask for, so that a batch can be filled when the first is.
void StateCompiler::find_roots() {
  std::set<NodeId> found;
  const auto ask_for = [&](NodeId id) {
    if (id != plan::no_node && traits_[id].stepped) found.insert(id);
  };
  for (NodeId reader = 0; std::cmp_less(reader, plan_.nodes.size()); ++reader) {
    for (const NodeId id : plan_.nodes[reader].reads()) {
      if (id != plan::no_node && !(traits_[reader].stepped && is_inside(reader, id))) ask_for(id);
    }
  }
  for (std::size_t i = 0; i < plan_.order_setups.size(); ++i)
    std::ranges::for_each(plan_.series_for_broker(i), ask_for);
  for (const plan::NamedSeries& named : plan_.named) ask_for(named.node);
  for (const plan::Setup& setup : plan_.setups) {
    std::ranges::for_each(setup.rules(), ask_for);
    std::ranges::for_each(setup.entry_settings(), ask_for);
  }
  for (const NodeId id : found) ungrouped_[traits_[id].level].push_back(id);
}

/// A comparison and its mirror image are the roots of one shape, and so are all the conditions of a filter
/// chain.
void StateCompiler::form_groups(const std::vector<NodeId>& ids) {
  std::map<std::pair<NodeId, NodeId>, NodeId> comparisons;
  std::map<std::int32_t, std::vector<NodeId>> of_chains;
  for (const NodeId id : ids) {
    if (plan_.nodes[id].condition && traits_[id].in_filter_chain)
      of_chains[traits_[id].component].push_back(id);
    if (plan_.nodes[id].op == Op::greater) comparisons[{plan_.nodes[id].a, plan_.nodes[id].b}] = id;
  }
  std::map<Shape, std::vector<Member>> by_shape;
  for (const NodeId id : ids) {
    if (!roots_.try_emplace(id).second) continue;
    std::vector roots{id};
    const auto add_root = [&](NodeId other) {
      if (roots_.try_emplace(other).second) roots.push_back(other);
    };
    const plan::Node& node = plan_.nodes[id];
    const auto mirror = comparisons.find({node.b, node.a});
    if (node.op == Op::greater && mirror != comparisons.end()) add_root(mirror->second);
    if (node.condition && traits_[id].in_filter_chain)
      std::ranges::for_each(of_chains[traits_[id].component], add_root);
    auto [shape, member] =
        cut_out(plan_, roots, [this](NodeId reader, NodeId read) { return is_inside(reader, read); });
    by_shape[std::move(shape)].push_back(std::move(member));
  }
  for (auto& [shape, members] : by_shape) {
    Group& group =
        *groups_.emplace_back(std::make_unique<Group>(plan_, shape, std::move(members), inputs_.target()));
    for (std::size_t batch = 0; batch < group.batches(); ++batch) {
      for (const Member& member : group.members_of(batch)) {
        for (const std::int32_t root : group.shape.roots) roots_[member.nodes[root]] = {&group, batch};
      }
    }
  }
}

const StateCompiler::Root& StateCompiler::compiled(NodeId id) {
  if (!std::exchange(has_found_roots_, true)) find_roots();
  if (!roots_.contains(id)) {
    std::vector<NodeId> ids = std::exchange(ungrouped_[traits_[id].level], {});
    ids.push_back(id);
    form_groups(ids);
  }
  const Root& root = roots_.at(id);
  if (!root.numbers.array && !root.condition) add_batch(*root.group, root.batch);
  return root;
}

void StateCompiler::add_batch(Group& group, std::size_t index) {
  LaneBatch* batch = steps_.make<LaneBatch>(group, index, inputs_);
  batch->declare_inputs(steps_);
  std::vector<const Root*> outputs;
  for (const std::int32_t place : group.shape.roots) {
    for (const Member& member : batch->members()) {
      Root& root = roots_.at(member.nodes[place]);
      outputs.push_back(member.is_padding ? nullptr : &root);
      if (member.is_padding) continue;
      if (group.yields_condition) {
        root.condition = {steps_.make<BitArray>()};
      } else {
        root.numbers = {exact_.new_array()};
      }
      steps_.use(root.condition.array);
      steps_.use(root.numbers.array);
    }
  }
  steps_.add({},
             [&group, batch, outputs = std::move(outputs)](Tile& tile) { group.run(tile, *batch, outputs); });
}

}  // namespace hullspeed::cpu
