// Random lane programs, as machine code and interpreted, against their expressions worked out one lane at a
// time.
#include "engine/lanes/program.h"

#include <gtest/gtest.h>

#include <cmath>

#include "engine/cpu/stepper/lane_group.h"
#include "support/random_cases.h"

namespace hullspeed::test {
namespace {

using lanes::Lanes;

constexpr std::size_t lane_count = 80, slot_count = 24;

/// An expression, and what it should come to in each lane.
struct Expected {
  Lanes expression;
  std::vector<double> values;
};

class RandomLaneProgram {
 public:
  explicit RandomLaneProgram(std::uint64_t seed) : dice_(seed), memory(slot_count * lane_count) {
    for (double& x : memory) x = number();
    for (std::size_t slot = 0; slot < slot_count; ++slot) {
      const double* first = &memory[slot * lane_count];
      numbers_.push_back(
          {graph.load(graph.new_slot(lanes::Changes::every_bar)), {first, first + lane_count}});
    }
    for (std::size_t i = 0; i < uniforms.size(); ++i) {
      numbers_.push_back(
          {graph.uniform(i, lanes::Changes::every_bar), std::vector(lane_count, uniforms[i] = number())});
    }
    for (const double literal : {0.0, 1.0, 2.5})
      numbers_.push_back({literal, std::vector(lane_count, literal)});
    for (const bool holds : {false, true})
      masks_.push_back({lanes::mask_of(holds), std::vector<double>(lane_count, holds)});
    // Long programs have more values at hand than there are registers.
    for (std::size_t left = dice_.pick({5, 40, 400}); left > 0; --left) add_operation();

    wanted = memory;
    for (std::size_t slot = 0; slot < slot_count; slot += dice_.between(1, 2)) {
      const Expected& stored = any(numbers_);
      effects.store(static_cast<lanes::Slot>(slot), stored.expression);
      std::ranges::copy(stored.values, &wanted[slot * lane_count]);
    }
    const Expected& mask = any(masks_);
    effects.reported[1] = mask.expression;
    reported = mask.values;
  }

 private:
  double number() { return dice_.one_in(12) ? NAN : std::rint(8 * dice_.signed_unit()) / 2 + 0.25; }
  const Expected& any(const std::vector<Expected>& all) {
    return all[dice_.one_in(2) ? dice_.below(all.size())
                               : all.size() - 1 - dice_.below(std::min<std::size_t>(all.size(), 30))];
  }

  void add_operation() {
    const Expected a = any(numbers_), b = any(numbers_), m = any(masks_), n = any(masks_);
    const auto add = [](std::vector<Expected>& to, Lanes expression, auto value_at) {
      Expected& made = to.emplace_back(Expected{expression});
      for (std::size_t lane = 0; lane < lane_count; ++lane) made.values.push_back(value_at(lane));
    };
    const auto &x = a.values, &y = b.values, &p = m.values, &q = n.values;
    const Lanes u = a.expression, v = b.expression;
    switch (dice_.below(15)) {
      case 0: return add(numbers_, u + v, [&](auto i) { return x[i] + y[i]; });
      case 1: return add(numbers_, u - v, [&](auto i) { return x[i] - y[i]; });
      case 2: return add(numbers_, u * v, [&](auto i) { return x[i] * y[i]; });
      case 3:
        return add(numbers_, u / (magnitude(v) + 1), [&](auto i) { return x[i] / (std::abs(y[i]) + 1); });
      case 4: return add(numbers_, lesser(u, v), [&](auto i) { return std::min(x[i], y[i]); });
      case 5: return add(numbers_, greater(u, -v), [&](auto i) { return std::max(x[i], -y[i]); });
      case 6:
        return add(numbers_, floor_of(u) + nearest_whole(v),
                   [&](auto i) { return std::floor(x[i]) + std::rint(y[i]); });
      case 7: return add(numbers_, square_root(u), [&](auto i) { return std::sqrt(x[i]); });
      case 8:
        return add(numbers_, where(m.expression, u, v), [&](auto i) { return p[i] != 0 ? x[i] : y[i]; });
      case 9: return add(masks_, u > v, [&](auto i) { return x[i] > y[i]; });
      case 10: return add(masks_, u <= v, [&](auto i) { return x[i] <= y[i]; });
      case 11: return add(masks_, equal(u, v), [&](auto i) { return x[i] == y[i]; });
      case 12: return add(masks_, ~m.expression, [&](auto i) { return p[i] == 0; });
      case 13:
        return add(masks_, m.expression & n.expression, [&](auto i) { return p[i] != 0 && q[i] != 0; });
      default:
        return add(masks_, m.expression | n.expression, [&](auto i) { return p[i] != 0 || q[i] != 0; });
    }
  }

  Dice dice_;
  std::vector<Expected> numbers_, masks_;

 public:
  std::vector<double> memory, wanted;
  std::array<double, 4> uniforms{};
  lanes::Graph graph;
  lanes::Effects effects;
  std::vector<double> reported;
};

TEST(LanePrograms, ComputeTheirExpressionsOnTheChosenVectorsAlone) {
  for (const std::uint64_t seed : seeds(60)) {
    RandomLaneProgram drawn(seed);
    for (const std::string& name : simd_targets()) {
      const lanes::Target target = cpu::lane_target(cpu::kernels_for(name));
      const std::size_t width = lanes::width_of(target);
      const lanes::VectorSet chosen = 0b1111'1011'1111'0111'1101 & ((1 << lane_count / width) - 1);
      lanes::VectorSet reported = 0;
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        reported |= lanes::VectorSet{drawn.reported[lane] != 0} << lane / width;
      std::vector<double> memory = drawn.memory;
      lanes::Program program(drawn.graph, drawn.effects, {}, lane_count, target);
      EXPECT_EQ(program.run({memory.data(), drawn.uniforms.data()}, chosen).second, reported & chosen);
      for (std::size_t i = 0; i < memory.size(); ++i) {
        const double wanted = (chosen >> i % lane_count / width & 1) != 0 ? drawn.wanted[i] : drawn.memory[i];
        ASSERT_TRUE(memory[i] == wanted || (std::isnan(memory[i]) && std::isnan(wanted)))
            << "HULLSPEED_SEED=" << seed << ", " << name << ", at " << i << ": " << memory[i] << " for "
            << wanted;
      }
    }
  }
}

}  // namespace
}  // namespace hullspeed::test
