// The trading of one batch of combinations on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/gpu/runner.h"
#include "trading/market.h"
#include "trading/tally.h"

namespace hullspeed::gpu {

/// The nodes that trading reads.
struct Roots {
  explicit Roots(const plan::Plan& plan);

  std::vector<plan::NodeId> settings;  ///< Stops and sizes, whose values must be exact.
  std::vector<plan::NodeId> all;
};

/// A trader is one combination over one range, numbered by combination and then range.
class Traders {
 public:
  /// Adds what the kernels need to the schedule's layout.
  Traders(const Job& job, const Market& market, const plan::Plan& plan, Schedule& schedule);

  /// Call these after the schedule has run, and in this order.
  std::vector<Tally> tally(Runner::Turn& turn) const;
  std::vector<std::vector<Trade>> list_trades(Runner::Turn& turn, const std::vector<Tally>& tallies) const;

 private:
  std::size_t count_;
  std::uint64_t longest_range_ = 0;
  std::uint64_t room_for_trades_ = 0;
  wire::Session session_{};
  std::uint64_t session_offset_;
  std::uint64_t firsts_ = 0;
};

}  // namespace hullspeed::gpu
