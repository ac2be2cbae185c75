#include "engine/gpu/fp32_comparisons.h"

#include <cmath>

#include "engine/cpu/words.h"
#include "engine/gpu/schedule/bounds.h"

namespace hullspeed::gpu {
namespace {

std::vector<plan::NodeId> comparisons_of_windows(const plan::Plan& plan, std::span<const double> errors) {
  std::vector<plan::NodeId> comparisons;
  std::vector<char> windowed(plan.nodes.size());
  for (std::size_t id = 0; id < plan.nodes.size(); ++id) {
    const plan::Node& node = plan.nodes[id];
    windowed[id] = plan::is_window(node.op) || (node.a != plan::no_node && windowed[node.a]) ||
                   (node.b != plan::no_node && windowed[node.b]);
    if (node.op == plan::Op::greater && node.frame == 0 && windowed[id] && std::isfinite(errors[id])) {
      comparisons.push_back(static_cast<plan::NodeId>(id));
    }
  }
  return comparisons;
}

/// Writes one tile, from its list of changes.
void unlist(const std::uint16_t* list, cpu::Bar bars, cpu::Word* above, cpu::Word* below) {
  const std::span entries(list + 1, *list);
  if (entries.size() == wire::unlisted_tile) {
    for (cpu::Bar bar = 0; bar < bars; bar += 16) {
      const std::size_t first = bar / wire::word_bars * 4 + bar / 16 % 2;
      above[bar / 64] |= cpu::Word{entries[first]} << bar % 64;
      below[bar / 64] |= cpu::Word{entries[first + 2]} << bar % 64;
    }
    for (cpu::Word* words : {above, below}) cpu::assign(words, bars, (bars + 63) / 64 * 64, false);
    return;
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const cpu::Bar end = i + 1 < entries.size() ? entries[i + 1] / 4 : bars;
    if (entries[i] % 4 != 0) cpu::assign(entries[i] % 2 != 0 ? above : below, entries[i] / 4, end, true);
  }
}

void add_proofs(Runner& runner, const plan::Plan& plan, std::span<const plan::NodeId> nodes,
                std::span<const double> errors, Monitor* monitor, std::vector<cpu::ProvenComparison>& all) {
  Schedule work = schedule(plan, nodes, errors, Precision::fp32);
  const std::size_t bars = plan.frames[0].count, tiles = tiles_of(bars), lists = nodes.size() * tiles;
  const wire::ChangeLists changes{
      work.operand(nodes[0]) - wire::kind_bits, work.layout.reserve(lists * sizeof(wire::u32)),
      work.layout.reserve(lists * (wire::unlisted_tile + 1) * sizeof(std::uint16_t)),
      work.layout.give(std::vector<wire::u32>{0}), bars};
  work.stages.push_back(
      {Kernel::changes, work.layout.give(std::vector{changes}), lists, lists, wire::tile_bars});
  if (const std::size_t parts = runner.parts_for(work.layout.size(), nodes.size()); parts > 1) {
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t begin = nodes.size() * part / parts, end = nodes.size() * (part + 1) / parts;
      add_proofs(runner, plan, nodes.subspan(begin, end - begin), errors, monitor, all);
    }
    return;
  }
  std::vector<wire::u32> places;
  std::vector<std::uint16_t> entries;
  {
    Runner::Lock device(runner, monitor);
    device.run(work);
    places = device.read<wire::u32>(changes.places, lists);
    entries = device.read<std::uint16_t>(changes.entries, device.read<wire::u32>(changes.count, 1).front());
  }
  const std::vector<cpu::Word> none((bars + 63) / 64);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    cpu::ProvenComparison& bits = all.emplace_back(cpu::ProvenComparison{nodes[i], none, none});
    for (std::size_t tile = 0, first = 0; tile < tiles; ++tile, first += wire::tile_bars) {
      unlist(&entries[places[i * tiles + tile]],
             static_cast<cpu::Bar>(std::min<std::size_t>(bars - first, wire::tile_bars)),
             &bits.above[first / 64], &bits.below[first / 64]);
    }
  }
}

}  // namespace

std::vector<cpu::ProvenComparison> prove_comparisons(const plan::Plan& plan, Runner& runner,
                                                     Monitor* monitor) {
  const std::vector<double> errors = fp32_errors(plan);
  const std::vector<plan::NodeId> nodes = comparisons_of_windows(plan, errors);
  std::vector<cpu::ProvenComparison> all;
  if (!nodes.empty()) add_proofs(runner, plan, nodes, errors, monitor, all);
  return all;
}

}  // namespace hullspeed::gpu
