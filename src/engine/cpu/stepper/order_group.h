// The lane programs that trade the combinations of one shape.
#pragma once

#include "engine/cpu/stepper/lane_orders.h"
#include "engine/cpu/stepper/lane_tally.h"

namespace hullspeed::cpu {

class OrderGroup : public LaneGroup {
 public:
  /// In the order in which they run on a bar.
  struct Programs {
    std::vector<Stage> stages;
    /// Moves the series and the best price on, and reports where an entry and where an exit may fill.
    lanes::Program step;
    lanes::Program flat_step;  ///< The same, for vectors that have held nothing since the close before.
    lanes::Program fill_entries, fill_exits, fill_reversals;
    lanes::Program read;  ///< Stores what the broker needs of this close.
    /// After a change to the account, recomputes what follows from it. Reports where a position is held.
    lanes::Program refresh;
    lanes::Program begin_tile;  ///< Recomputes what follows from the constants and the inputs' bounds.
    /// Takes in the equity at this close, if that could not be done in the step.
    lanes::Program tally_close;
    lanes::Program tally_day;
  };

  /// Where `read` leaves its results. A series that is absent has no slots.
  struct ReadingSlots {
    struct Statement {
      Slot may_fill;  ///< A mask.
      SlotPair limit, stop, amount;
    };
    std::vector<Statement> statements;
    SlotPair spread, stop_loss, take_profit, trailing_stop, size;
    std::vector<std::pair<SlotPair, SlotPair>>
        at_entry;  ///< Each one's series at this close, and its memory.
  };

  OrderGroup(const plan::Plan& of_plan, const Shape& of_shape, std::vector<Member> all, lanes::Target target,
             const Job& job, double highest_price);

  LaneAccount account;
  LaneTally tally;
  /// Whether an order can fill at a close. The equity is then tallied after the broker's turn, from `equity`.
  bool fills_at_close;
  Slot equity;
  ReadingSlots reading;
  Assumptions assumptions{ordinary_bound, true};
  Programs ordinary, general;

 private:
  Programs programs_for(const Assumptions& assumed);
  void assume_bounds_at_entry();
  void add_step(lanes::Effects& effects, LaneOrders& orders);
  lanes::Effects read_for_broker(LaneOrders& orders);
};

}  // namespace hullspeed::cpu
