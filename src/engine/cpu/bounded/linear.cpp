#include "engine/cpu/bounded/linear.h"

#include <algorithm>
#include <cmath>

#include "base/window.h"

namespace hullspeed::cpu {
namespace {

/// With sizes and weights below this, the reference overflows nowhere. With weights above its inverse,
/// whatever the reference loses to underflow (5e-324 an operation) stays below `underflow`.
constexpr double ordinary = 1e100;
constexpr double underflow = 1e-120;

}  // namespace

Linear::Linear(StripedArray* array, double gain, std::size_t n, std::vector<Tap> taps)
    : taps_(std::move(taps)), window_roundings_(window::most_roundings(n)) {
  Part part{array, gain, gain, 0};
  for (const Tap& tap : taps_) part.tap_weight += std::abs(tap.weight);
  parts_.push_back(part);
}

Linear Linear::of(StripedArray* array) { return {array, 1, 1, {{array, 0, 1}}}; }

Linear Linear::window_sum(StripedArray* sums, std::size_t n) {
  return {sums, static_cast<double>(n), n, {{sums, 0, 1}, {sums, n, -1}}};
}

// With S1 the running sum and S2 the running sum of S1, the weighted sum is n S1[t] less the n values of S1
// before it. Those are S2[t-1] - S2[t-n-1], and S1[t] is S2[t] - S2[t-1].
Linear Linear::weighted_average(StripedArray* sums, std::size_t n) {
  const auto length = static_cast<double>(n);
  const double total = length * (length + 1) / 2;
  return {
      sums, 1, n, {{sums, 0, length / total}, {sums, 1, -(length + 1) / total}, {sums, n + 1, 1 / total}}};
}

Linear Linear::lagged(std::size_t bars) const {
  Linear result = *this;
  for (Tap& tap : result.taps_) tap.lag += bars;
  return result;
}

Linear Linear::with_roundings(int count) const {
  Linear result = *this;
  result.window_roundings_ = std::max(window_roundings_, count);
  return result;
}

Linear Linear::scaled(double factor, double size) const {
  Linear result = *this;
  size = std::max(size, std::abs(factor));
  result.constant_ *= factor;
  result.constant_size_ *= size;
  result.extreme_ |= !(result.constant_size_ < ordinary);
  for (Tap& tap : result.taps_) tap.weight *= factor;
  for (Part& part : result.parts_) {
    part = {part.array, part.gain * factor, part.spread * size, part.tap_weight * std::abs(factor)};
    result.extreme_ |= !(part.spread < ordinary) || (size != 0 && part.spread < 1 / ordinary);
  }
  ++result.depth_;
  return result;
}

// The size of a * b is max(|a| mb, |b| ma), which is at most ma mb.
Linear Linear::times(Value factor) const { return scaled(factor.value, factor.size); }

// The size of a / b is max(ma, |a / b| mb) / |b|, which is at most ma mb / b^2.
Linear Linear::over(Value divisor) const {
  return scaled(1 / divisor.value, divisor.size / std::abs(divisor.value) / std::abs(divisor.value));
}

Linear Linear::plus(const Linear& other, double sign) const {
  Linear result = *this;
  result.constant_ += sign * other.constant_;
  result.constant_size_ += other.constant_size_;
  for (const Tap& tap : other.taps_) {
    auto same = std::ranges::find_if(
        result.taps_, [&](const Tap& old) { return old.array == tap.array && old.lag == tap.lag; });
    if (same == result.taps_.end()) same = result.taps_.insert(same, {tap.array, tap.lag, 0});
    same->weight += sign * tap.weight;
  }
  for (const Part& part : other.parts_) {
    auto same = std::ranges::find(result.parts_, part.array, &Part::array);
    if (same == result.parts_.end()) same = result.parts_.insert(same, {part.array, 0, 0, 0});
    same->gain += sign * part.gain;
    same->spread += part.spread;
    same->tap_weight += part.tap_weight;
  }
  result.depth_ = std::max(depth_, other.depth_) + 1;
  result.window_roundings_ = std::max(window_roundings_, other.window_roundings_);
  result.extreme_ |= other.extreme_;
  return result;
}

// The exact algebra and the sizes commute. The reference's rounding in the window is relative to the same
// size in either order. It is part of the error of `sums`, and counts as one more level besides.
Linear Linear::through_window(StripedArray* sums, double gain) const {
  Linear result = *this;
  result.constant_ *= gain;
  result.constant_size_ *= gain;
  for (Tap& tap : result.taps_) tap.array = sums;
  result.parts_.front().array = sums;
  ++result.depth_;
  return result;
}

// Both the computed and the reference's values are measured from the exact result of the same algebra on the
// reference's values of the stored series. With u the unit roundoff:
//
// - A stored series that is off by e moves the result by at most spread * e.
// - A tap weight has been rounded at most twice for each level of depth, and summing the taps rounds once for
//   each. Each rounding is at most u * tap_weight * largest.
// - The reference rounds as window::most_roundings() says, and at most 4 more times a level. The centre takes
//   3 more. Each is at most u * size. Another 24 cover adding the centre up and summing the taps on top of
//   it.
Bounds Linear::bounds() const {
  Bounds result{.centre = constant_, .size = constant_size_};
  double stored = 0;
  bool known = !extreme_;
  for (const Part& part : parts_) {
    const Bounds& source = part.array->bounds;
    result.centre += part.gain * source.centre;
    result.radius += part.spread * source.radius;
    result.error += part.spread * source.error;
    result.size += part.spread * source.size;
    result.has_unknown |= source.has_unknown;
    stored += part.tap_weight * part.array->largest;
    known &= source.size < ordinary && source.error < ordinary;
  }
  const auto roundings = static_cast<double>(taps_.size() + 2 * depth_ + 2);
  result.error +=
      unit_roundoff * (roundings * stored + (window_roundings_ + 8 * depth_ + 24) * result.size) + underflow;
  if (!known || !(result.size < ordinary)) result.error = infinity;
  result.radius += result.error;
  return result;
}

Taps Linear::taps(const Tile& tile, std::size_t back) const {
  Taps result;
  for (const Tap& tap : taps_) {
    result.rows[result.count] = tap.array->row(tile, back + tap.lag);
    result.weights[result.count++] = tap.weight;
  }
  return result;
}

double Linear::at(const Tile& tile, std::size_t place) const {
  double sum = 0;
  for (const Tap& tap : taps_) sum += tap.weight * tap.array->row(tile, tap.lag)[place];
  return sum;
}

}  // namespace hullspeed::cpu
