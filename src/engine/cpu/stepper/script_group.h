// The programs that take the combinations of a Pine script through a bar. They work out its conditions, and
// find the lanes whose broker has something to do.
#pragma once

#include "engine/cpu/stepper/lane_tally.h"

namespace hullspeed::cpu {

class ScriptGroup : public LaneGroup {
 public:
  /// In the order in which they run on a bar.
  struct Programs {
    std::vector<Stage> stages;
    lanes::Program step;  ///< Moves the series on, and reports where a broker is needed.
    lanes::Program read;  ///< Stores what the broker needs of this close.
    lanes::Program
        tally_close;  ///< Takes in the equity at this close, if that could not be done in the step.
    lanes::Program tally_day;
  };

  /// An argument of a call that is a series.
  struct VaryingArgument {
    std::size_t name;
    Slot value;
    Slot settled_value;
  };
  struct CallSlots {
    Slot runs;  ///< A mask, which `read` stores along with each argument's value.
    /// A mask of where the call is known to change nothing, as long as each argument has its settled value.
    Slot is_settled;
    Slot is_idle;  ///< A mask of where it would change nothing, whatever those values.
    std::vector<VaryingArgument> varying;
    std::vector<std::size_t> fixed;  ///< The names of its other arguments.
    bool has_fixed_ids = true;       ///< And a fixed direction. Only then can it be idle.
  };

  ScriptGroup(const plan::Plan& of_plan, const Shape& of_shape, std::vector<Member> all, lanes::Target target,
              const Job& job);

  LaneTally tally;
  /// Whether an order can fill at a close. The equity is then tallied after the broker's turn, from `equity`.
  bool fills_at_close;
  /// The present close, and the next bar's extremes.
  std::size_t close_uniform, high_uniform, low_uniform;
  Slot equity, needs_broker, quiet_low, quiet_high;
  Slot entry_equity, exposure, entry_price, ruin_level;  ///< See trading::Valuation.
  std::vector<std::pair<lang::AccountQuery, Slot>> queries;
  std::vector<CallSlots> calls;
  Assumptions assumptions{ordinary_bound, true};
  Programs ordinary, general;

 private:
  std::int32_t root(std::size_t call, std::size_t name) const {
    return shape.roots[call * lang::CallArguments<int>::count + name];
  }
  Programs programs_for(const Assumptions& assumed);
  LaneValue query_at(std::int32_t place);
  Lanes may_change_orders(LaneSeries& series, std::size_t call);

  std::map<std::int32_t, Slot> query_slots_;  // By place in the shape.
};

}  // namespace hullspeed::cpu
