// The trading of one batch of combinations on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/gpu/runner.h"
#include "trading/market.h"
#include "trading/metrics.h"

namespace hullspeed::gpu {

/// The nodes that trading reads.
struct TradingInputs {
  explicit TradingInputs(const plan::Plan& plan);

  std::vector<plan::NodeId> settings;  ///< Stops and sizes, whose values must be exact.
  std::vector<plan::NodeId> all;
};

/// A trader is one combination over one range, numbered by combination and then range.
class DeviceTrading {
 public:
  /// Adds what the kernels need to the schedule's layout.
  DeviceTrading(const Job& job, const Market& market, const plan::Plan& plan, Schedule& schedule);

  /// Call these after the schedule has run, and in this order.
  std::vector<Tally> tally(Runner::Lock& device) const;
  std::vector<std::vector<Trade>> list_trades(Runner::Lock& device, const std::vector<Tally>& tallies) const;

 private:
  std::uint64_t stretches() const { return (longest_range_ + wire::stretch_bars - 1) / wire::stretch_bars; }
  /// Takes those traders to the ends of their ranges.
  void trade(Runner::Lock& device, std::size_t begin, std::size_t end) const;

  std::size_t count_;
  std::uint64_t longest_range_ = 0;
  std::uint64_t room_for_trades_ = 0;
  wire::TradingJob job_{};
  std::uint64_t job_offset_;
  std::uint64_t firsts_ = 0;
};

}  // namespace hullspeed::gpu
