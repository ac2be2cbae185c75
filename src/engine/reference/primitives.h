// The definitions of the primitives that read earlier bars. The fast engines use this code too, for the bars
// that they cannot decide and for the primitives that they have no kernel for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "base/value.h"
#include "engine/reference/sorted_window.h"
#include "hullspeed/engine.h"
#include "plan/plan.h"

namespace hullspeed::reference {

/// A sum that keeps what each addition rounds away (Knuth's TwoSum).
struct CompensatedSum {
  double sum = 0;
  double lost = 0;

  void add(double x) {
    const double next = sum + x;
    const double taken = next - sum;
    lost += (sum - (next - taken)) + (x - taken);
    sum = next;
  }
  double total() const { return sum + lost; }
};

/// A compensated sum of values, and the plain sum of their sizes.
struct Total {
  CompensatedSum value;
  double size = 0;

  void add(Value x, double weight = 1) {
    value.add(weight * x.value);
    size += weight * x.size;
  }
  Value over(double divisor) const { return checked(value.total() / divisor, size / divisor); }
};

/// The state of plan::Op::smooth and smooth_over_gaps.
struct Smoother {
  Total start;
  std::int32_t seen = 0;
  Value y;
  bool skips_gaps = false;

  Value next(Value x, std::int32_t n, double alpha) {
    if (skips_gaps && !x.defined()) return {};
    if (seen == n) {
      y = checked(y.value + alpha * (x.value - y.value), y.size + alpha * (x.size - y.size));
    } else {
      start.add(x);
      if (++seen == n) y = start.over(n);
    }
    if (!x.defined() || (seen == n && !y.defined())) *this = {.skips_gaps = skips_gaps};
    return y;
  }
};

/// The state of plan::Op::value_when.
struct ValueWhen {
  Value held;

  Value next(Value condition, Value x) {
    if (!condition.is_false()) held = condition.is_true() ? x : Value{};
    return held;
  }
};

/// The state of plan::Op::sum_since.
struct SumSince {
  Total total{.size = not_a_number};

  Value next(Value condition, Value x) {
    if (!condition.is_false()) total = {.size = condition.is_true() ? 0 : not_a_number};
    total.add(x);
    return total.over(1);
  }
};

/// The state of plan::Op::cross.
struct Crossing {
  bool was_below = false;

  Value next(Value above, Value below) {
    if (!above.defined() || !below.defined()) {
      was_below = false;
      return {};
    }
    const bool crossed = above.is_true() && was_below;
    if (above.is_true() || below.is_true()) was_below = !above.is_true();
    return truth(crossed);
  }
};

/// Oldest first, and summing to 1.
std::vector<double> bell_weights(const plan::Node& alma);

class Sampler;

/// Computes one node from the values of its operands, a run of bars at a time.
class NodeCalculator {
 public:
  /// The node must have operands, and they must lie in its own frame.
  explicit NodeCalculator(const plan::Node& node) : node_(node) {}

  /// Fills `out` with the bars from `first` on. Each operand points at its value on bar `first`, and is null
  /// if the node lacks it. Up to Node::look_back() values before that are read, but none before bar 0.
  /// For `earlier`, `a` is what it recalls, whose value on the bar itself is not read.
  /// For a primitive with a running state, the calls must cover all bars in order.
  void run(std::size_t first, const Value* a, const Value* b, const Value* c, std::span<Value> out);
  /// The same, for so many bars that a long window could outlast a user's patience. `monitor` may be null.
  void run_in_pieces(std::size_t first, const Value* a, const Value* b, const Value* c, std::span<Value> out,
                     Monitor* monitor);

 private:
  const plan::Node& node_;
  std::vector<double> weights_;  // Of an `alma`, once its first window is full.
  SortedWindow sorted_;          // Of a `percentile`.
  std::tuple<Smoother, ValueWhen, SumSince, Crossing> states_;
  std::shared_ptr<Sampler> sampler_;
};

/// The state of plan::Op::sampled.
class Sampler {
 public:
  explicit Sampler(const plan::Node& node);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  Value next(Value x, Value length);

 private:
  plan::Node inner_;
  std::optional<NodeCalculator> calculator_;  // Of `inner_`.
  std::size_t longest_;
  std::vector<Value> samples_;  // The latest.
  std::size_t count_ = 0;
  Value held_;
};

}  // namespace hullspeed::reference
