#pragma once

#include <map>
#include <memory>

#include "engine/cpu/step_list.h"
#include "engine/reference/series.h"
#include "plan/parts.h"

namespace hullspeed::cpu {

class SeriesCompiler;

/// The series of a longer timeframe or another symbol. They are a plan of their own, with its own steps,
/// whose tiles run as the bars that read them need.
class Timeframe {
 public:
  /// For the `expand` nodes of frame 0 that read this frame.
  Timeframe(const plan::Plan& whole, std::int32_t frame, const Kernels& kernels, Monitor* monitor);
  ~Timeframe();

  /// Adds the steps for the operand of an `expand` node, whose latest values will be in the result.
  const reference::RecentValues& require(plan::NodeId operand);
  /// Call after the last require(). Returns the bytes that it will need.
  std::size_t lay_out(const Tile& reader);
  /// Writes what a tile of the reading frame sees of a series. Call for the tiles in order.
  void expand(const Tile& tile, const reference::RecentValues& series, Output out);

 private:
  void move_to(const Tile& tile);

  std::span<const std::int32_t> visible_;
  std::vector<plan::NodeId> operands_;  // In the whole plan, sorted.
  plan::Part part_;
  Monitor* monitor_;
  StepList steps_;
  std::unique_ptr<SeriesCompiler> compiler_;
  std::map<plan::NodeId, reference::RecentValues> series_;
  // A series keeps only the bars that the reading frame sees, and a place counts those.
  std::vector<Bar> shown_;            // Those of its own present tile.
  std::vector<std::int32_t> places_;  // For each bar of the reader's tile, or -1.
  std::int32_t last_place_ = -1;
  std::size_t first_needed_ = 0;
  Bar reader_start_ = -1;
};

}  // namespace hullspeed::cpu
