#include "study/sweep/batch_sizer.h"

#include <algorithm>

namespace hullspeed::study {

BatchSizer::BatchSizer(std::uint64_t least, std::uint64_t most)
    : least_(std::clamp<std::uint64_t>(least, 1, most)), most_(most), size_(least_) {}

void BatchSizer::record(std::uint64_t combinations, double seconds) {
  constexpr double most_overhead_share = 0.25;
  if (combinations == 0) return;
  overhead_ = size_ == least_ ? seconds : std::min(overhead_, seconds);
  // If even the smallest batch is slow, that may be the cost of series that all combinations share, or of
  // workers left idle. Holding batches to a few seconds would then pay that cost over and over.
  const double target = std::max(seconds_between_saves, overhead_ / most_overhead_share);
  const double fitting = target / std::max(seconds, 1e-9);
  // Later combinations may cost more than those measured, so a batch grows at most 8-fold. It may grow up to
  // 64-fold if it would still take under a quarter of the time, which spares a cheap sweep many small
  // batches.
  const double growth = std::min(fitting, std::clamp(fitting / 4, 8.0, 64.0));
  size_ = std::clamp(static_cast<std::uint64_t>(static_cast<double>(combinations) * growth), least_, most_);
}

}  // namespace hullspeed::study
