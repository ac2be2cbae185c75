#include "engine/reference/primitives.h"

#include <algorithm>
#include <stdexcept>

#include "engine/reference/summed_windows.h"

namespace hullspeed::reference {
namespace {

Value weighted_sum(std::span<const Value> bars, std::span<const double> weights) {
  Total total;
  for (std::size_t i = 0; i < bars.size(); ++i) total.add(bars[i], weights[i]);
  return total.over(1);
}

/// The mean is measured from the newest value, so that equal values have a deviation of exactly 0.
Value mean_deviation(std::span<const Value> bars) {
  const auto n = static_cast<double>(bars.size());
  Total offsets;
  for (const Value x : bars) offsets.add({x.value - bars.back().value, x.size});
  const Value mean = offsets.over(n);
  CompensatedSum distances;
  for (const Value x : bars) distances.add(std::abs((x.value - bars.back().value) - mean.value));
  return checked(distances.total() / n, mean.size);
}

template <Value (*pick)(Value, Value)>
Value extreme(std::span<const Value> bars) {
  Value result = bars.front();
  for (const Value x : bars) result = pick(result, x);
  return result;
}

Value rank_of_newest(std::span<const Value> bars) {
  std::size_t at_or_below = 0;
  for (const Value x : bars) {
    if (!x.defined()) return {};
    at_or_below += !exceeds(x, bars.back());
  }
  return datum(static_cast<double>(at_or_below));
}

Value bars_since_highest(std::span<const Value> bars) {
  const Value highest = extreme<larger>(bars);
  if (!highest.defined()) return {};
  const auto latest = std::find_if(bars.rbegin(), bars.rend(), [&](Value x) { return !exceeds(highest, x); });
  return datum(static_cast<double>(latest - bars.rbegin()));
}

}  // namespace

std::vector<double> bell_weights(const plan::Node& alma) {
  const auto n = static_cast<std::size_t>(alma.n);
  const double offset = alma.constant.value, sigma = alma.constant.size;
  const auto length = static_cast<double>(n);
  std::vector<double> weights(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double distance = (static_cast<double>(i) - offset * (length - 1)) * sigma / length;
    weights[i] = -distance * distance / 2;
  }
  const double peak = std::ranges::max(weights);  // Taken out, so that a narrow bell does not underflow.
  CompensatedSum sum;
  for (double& weight : weights) {
    weight = std::exp(weight - peak);
    sum.add(weight);
  }
  for (double& weight : weights) weight /= sum.total();
  return weights;
}

void NodeCalculator::run(std::size_t first, const Value* a, const Value* b, const Value* c,
                         std::span<Value> out) {
  using plan::Op;
  const auto n = static_cast<std::size_t>(node_.n);
  const auto each_bar = [&](auto value_at) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = value_at(i);
  };
  const auto each_window = [&](auto of_window) {
    each_bar(
        [&](std::size_t i) { return first + i + 1 >= n ? of_window(std::span(a + i + 1 - n, n)) : Value{}; });
  };
  const auto with_state = [&](auto& state) {
    each_bar([&](std::size_t i) { return state.next(a[i], b[i]); });
  };

  switch (node_.op) {
    case Op::negate:
    case Op::abs:
    case Op::sqrt:
    case Op::log:
    case Op::exp:
    case Op::pow:
    case Op::sin:
    case Op::cos:
    case Op::atan:
    case Op::floor:
    case Op::round:
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::min:
    case Op::max:
    case Op::greater:
    case Op::logical_not:
    case Op::logical_and:
    case Op::logical_or:
    case Op::choose:
    case Op::defined:
    case Op::holds:
      return each_bar([&, formula = plan::primitive(node_.op).formula](std::size_t i) {
        return formula(a[i], b ? b[i] : Value{}, c ? c[i] : Value{});
      });
    case Op::earlier:
      return each_bar([&](std::size_t i) { return first + i >= n ? datum((a + i - n)->value) : Value{}; });
    case Op::lag: return each_bar([&](std::size_t i) { return first + i >= n ? *(a + i - n) : Value{}; });
    case Op::sum: return each_window(window_sum);
    case Op::wma: return each_window(weighted_average);
    case Op::stdev: return each_window(deviation);
    case Op::highest: return each_window(extreme<larger>);
    case Op::lowest: return each_window(extreme<smaller>);
    case Op::alma:
      return each_window([&](std::span<const Value> bars) {
        if (weights_.empty()) weights_ = bell_weights(node_);
        return weighted_sum(bars, weights_);
      });
    case Op::mean_deviation: return each_window(mean_deviation);
    case Op::percentile:
      return each_window([&](std::span<const Value> bars) {
        sorted_.move_to(first + (&bars.back() - a), bars);
        return sorted_.percentile(node_.constant.value);
      });
    case Op::rank: return each_window(rank_of_newest);
    case Op::bars_since_highest: return each_window(bars_since_highest);
    case Op::smooth:
    case Op::smooth_over_gaps:
      std::get<Smoother>(states_).skips_gaps = node_.op == Op::smooth_over_gaps;
      return each_bar([&](std::size_t i) {
        return std::get<Smoother>(states_).next(a[i], node_.n, node_.constant.value);
      });
    case Op::value_when: return with_state(std::get<ValueWhen>(states_));
    case Op::sum_since: return with_state(std::get<SumSince>(states_));
    case Op::cross: return with_state(std::get<Crossing>(states_));
    case Op::sampled:
      if (!sampler_) sampler_ = std::make_shared<Sampler>(node_);
      return with_state(*sampler_);
    case Op::constant:
    case Op::input:
    case Op::position:
    case Op::rank_symbols:
    case Op::sum_symbols:
    case Op::mean_symbols:
    case Op::given:
    case Op::expand: break;
  }
  throw std::logic_error("This node does not follow from operands in its own frame.");
}

Sampler::Sampler(const plan::Node& node)
    : inner_{.op = lang::Sampling::unpack(node.n).op, .n = -1, .constant = node.constant},
      longest_(lang::Sampling::unpack(node.n).longest) {}

Value Sampler::next(Value x, Value length) {
  if (!length.defined()) return held_;
  if (samples_.size() > 2 * longest_ + 64)
    samples_.erase(samples_.begin(), samples_.end() - static_cast<std::ptrdiff_t>(longest_));
  samples_.push_back(x);
  ++count_;
  const double least = inner_.op == plan::Op::lag ? 0 : 1;
  if (length.value < least || length.value > static_cast<double>(longest_)) return held_ = {};
  if (const auto n = static_cast<std::int32_t>(length.value); n != inner_.n) {
    inner_.n = n;
    calculator_.emplace(inner_);
  }
  calculator_->run(count_ - 1, &samples_.back(), nullptr, nullptr, {&held_, 1});
  return held_;
}

void NodeCalculator::run_in_pieces(std::size_t first, const Value* a, const Value* b, const Value* c,
                                   std::span<Value> out, Monitor* monitor) {
  constexpr std::size_t reads_in_a_piece = 1 << 24;
  const std::size_t piece = std::max<std::size_t>(64, reads_in_a_piece / (node_.look_back() + 1));
  for (std::size_t done = 0; done < out.size(); done += piece) {
    if (monitor) monitor->check();
    const auto rest = [done](const Value* operand) { return operand ? operand + done : nullptr; };
    run(first + done, rest(a), rest(b), rest(c), out.subspan(done, std::min(piece, out.size() - done)));
  }
}

}  // namespace hullspeed::reference
