#pragma once

#include <deque>

#include "engine/cpu/tile.h"

namespace hullspeed::cpu {

/// Computes `bars_since_highest` without reading each window, but where its two highest bars nearly tie.
class LatestHighest {
 public:
  explicit LatestHighest(Bar length) : length_(length) {}

  /// Call for each tile in turn. `highest` is that of each window of `x`, whose earlier bars it may read.
  void run(const Tile& tile, Operand x, Operand highest, Output out) {
    for (Bar bar = 0; bar < static_cast<Bar>(tile.bars); ++bar) {
      const Bar now = tile.start + bar;
      while (!unbeaten_.empty() && !(unbeaten_.back().value > x.value[bar])) unbeaten_.pop_back();
      unbeaten_.push_back({now, x.value[bar]});
      if (unbeaten_.front().bar == now - length_) unbeaten_.pop_front();
      const Value top = highest[bar];
      Bar since = now - unbeaten_.front().bar;
      // No bar of the window has a larger size than `top`.
      if (top.defined() && unbeaten_.size() > 1 && !exceeds(top, {unbeaten_[1].value, top.size})) {
        for (since = 0; exceeds(top, {x.value[bar - since], x.size[bar - since]});) ++since;
      }
      out.set(bar, top.defined() ? datum(static_cast<double>(since)) : Value{});
    }
  }

 private:
  struct Candidate {
    Bar bar;
    double value;
  };

  Bar length_;
  std::deque<Candidate> unbeaten_;  // The bars of the window that are higher than all after them.
};

}  // namespace hullspeed::cpu
