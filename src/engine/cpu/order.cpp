#include "engine/cpu/order.h"

#include <algorithm>
#include <numeric>

namespace hullspeed::cpu {
namespace {

/// Places values among a parameter's own.
class Axis {
 public:
  explicit Axis(const Parameter& parameter) : values_(parameter.values) { std::ranges::sort(values_); }

  std::size_t size() const { return values_.size(); }
  std::uint64_t rank(double value) const {
    return (std::ranges::lower_bound(values_, value) - values_.begin()) & 0xFFFF;
  }

 private:
  std::vector<double> values_;
};

/// A place in the order, of 32 bits.
std::uint64_t place_of(std::uint64_t row, std::uint64_t column, std::size_t columns) {
  // With few columns, one strip takes them all, and each row's series are needed just once.
  const std::uint64_t patch = 128, strip = columns <= 24 ? 32 : 8;
  // Each bit moves to twice its position: abc becomes a0b0c.
  const auto spread = [](std::uint64_t bits) {
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  };
  const std::uint64_t along_curve = spread(row / patch) << 1 | spread(column / patch);
  return along_curve * patch * patch + (column % patch / strip * patch + row % patch) * strip +
         column % strip;
}

}  // namespace

std::vector<std::uint32_t> running_order(const Strategy& strategy, const Combinations& combinations) {
  std::vector<std::uint32_t> order(combinations.count);
  std::iota(order.begin(), order.end(), 0);
  // A script's last inputs often have one value each.
  std::vector<std::size_t> axes;
  for (std::size_t i = 0; i < combinations.width; ++i) {
    if (!strategy.is_pine() || strategy.parameters()[i].values.size() > 1) axes.push_back(i);
  }
  if (axes.size() < 2 || combinations.count < 64) return order;

  const std::size_t outer = axes.end()[-2], inner = axes.back();
  const Axis rows(strategy.parameters()[outer]), columns(strategy.parameters()[inner]);
  std::vector<std::uint64_t> keys;
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end, keys.clear()) {
    for (; end < order.size() &&
           std::ranges::equal(combinations[end].first(outer), combinations[begin].first(outer));
         ++end) {
      const std::uint64_t place = place_of(rows.rank(combinations[end][outer]),
                                           columns.rank(combinations[end][inner]), columns.size());
      keys.push_back(place << 32 | end);
    }
    std::ranges::sort(keys);
    std::ranges::transform(keys, &order[begin],
                           [](std::uint64_t key) { return static_cast<std::uint32_t>(key); });
    end = std::max(end, begin + 1);  // A NaN does not equal itself.
  }
  return order;
}

std::vector<std::uint32_t> folded(const std::vector<std::uint32_t>& order, std::size_t parts) {
  constexpr std::size_t folds = 6;
  const auto start_of = [&](std::size_t piece) {
    return order.begin() + static_cast<std::ptrdiff_t>(order.size() * piece / (folds * parts));
  };
  std::vector<std::uint32_t> result;
  for (std::size_t part = 0; part < parts; ++part) {
    for (std::size_t fold = 0; fold < folds; ++fold) {
      const std::size_t piece = fold * parts + (fold % 2 == 0 ? part : parts - 1 - part);
      result.insert(result.end(), start_of(piece), start_of(piece + 1));
    }
  }
  return result;
}

}  // namespace hullspeed::cpu
