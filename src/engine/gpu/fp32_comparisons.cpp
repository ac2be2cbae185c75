#include "engine/gpu/fp32_comparisons.h"

#include <cmath>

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

cpu::ProvenComparison unpacked(plan::NodeId node, std::span<const wire::Bits> words, std::size_t bars) {
  const std::size_t count = (bars + 63) / 64;
  cpu::ProvenComparison bits{node, std::vector<std::uint64_t>(count), std::vector<std::uint64_t>(count)};
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t in_data =
        bars - 64 * i < 64 ? (std::uint64_t{1} << bars % 64) - 1 : ~std::uint64_t{0};
    bits.above[i] = (words[2 * i].yes | std::uint64_t{words[2 * i + 1].yes} << 32) & in_data;
    bits.below[i] = (words[2 * i].no | std::uint64_t{words[2 * i + 1].no} << 32) & in_data;
  }
  return bits;
}

void add_proofs(Runner& runner, const plan::Plan& plan, std::span<const plan::NodeId> nodes,
                std::span<const double> errors, Monitor* monitor, std::vector<cpu::ProvenComparison>& all) {
  const Schedule work = schedule(plan, nodes, errors, Precision::fp32);
  if (const std::size_t parts = runner.parts_for(work.layout.size(), nodes.size()); parts > 1) {
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t begin = nodes.size() * part / parts, end = nodes.size() * (part + 1) / parts;
      add_proofs(runner, plan, nodes.subspan(begin, end - begin), errors, monitor, all);
    }
    return;
  }
  const std::size_t bars = plan.frames[0].count, words = words_of(bars);
  std::vector<wire::Bits> bits;
  {
    Runner::Lock device(runner, monitor);
    device.run(work);
    bits = device.read<wire::Bits>(work.operand(nodes[0]) - wire::kind_bits, nodes.size() * words);
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    all.push_back(unpacked(nodes[i], std::span(bits).subspan(i * words, words), bars));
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
