// Any text is either a strategy that plans, or an Error. `make fuzz-strategy` runs this under libFuzzer.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "hullspeed/error.h"
#include "hullspeed/strategy.h"
#include "plan/plan.h"

namespace hullspeed {
namespace {

void check_plan(const plan::Plan& plan) {
  for (std::size_t id = 0; id < plan.nodes.size(); ++id) {
    const plan::Node& node = plan.nodes[id];
    if (std::max({node.a, node.b, node.c}) >= static_cast<plan::NodeId>(id)) std::abort();
    if (node.frame >= plan.frames.size() || (plan::is_window(node.op) && node.n < 1)) std::abort();
    if (node.op == plan::Op::input && plan.inputs.at(node.n).size() != plan.frames[node.frame].count)
      std::abort();
  }
}

void plan_text(std::string_view text) {
  constexpr Time minute = 60'000'000'000;
  constexpr std::array<Time, 4> times{0, minute, 60 * minute, 5000 * minute};
  constexpr std::array<double, 4> prices{3, 1, 4, 1.5};
  Bars bars{.count = times.size(), .times = times};
  for (const char* name : {"open", "high", "low", "close", "volume"}) bars.columns.push_back({name, prices});

  const Strategy strategy = Strategy::parse(text);
  const std::uint64_t size = strategy.grid_size();
  const Combinations combinations = strategy.combinations(size / 2, size / 2 + 8);
  const plan::Planner planner(strategy, bars, text.size() % 2);
  check_plan(planner.plan_with_names(strategy.combination_at(size - 1)));
  check_plan(planner.plan(combinations, 0, combinations.count));
}

}  // namespace
}  // namespace hullspeed

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    hullspeed::plan_text({reinterpret_cast<const char*>(bytes), size});
  } catch (const hullspeed::Error& error) {
    // Whatever the input held, the message must be safe to print and to hand to Python.
    const auto is_plain = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
    if (!std::ranges::all_of(std::string_view(error.what()), is_plain)) std::abort();
  }
  return 0;
}
