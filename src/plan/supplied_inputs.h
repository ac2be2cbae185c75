// The inputs of plans that come from the functions supplied with a strategy.
#pragma once

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "lang/supplied.h"
#include "plan/binding.h"

namespace hullspeed::plan {

/// Numbers the calls in all the plans of one Planner. In Plan::inputs they follow the Binding's own.
/// Several threads may use it at once.
class SuppliedInputs {
 public:
  SuppliedInputs(const lang::Program& program, const Bars& whole, const Monitor* monitor)
      : values_(program.supplied.get()), whole_(whole), monitor_(monitor) {}

  /// The place in Plan::inputs of that call on the bars of that frame.
  std::int32_t input_of(const Binding& binding, std::uint8_t frame, lang::SuppliedCall call);
  /// The calls that the plan reads.
  std::vector<BoundCall> calls_in(const Plan& plan, const Binding& binding);
  /// How many values all the calls so far give on that binding's bars.
  std::size_t count_values(const Binding& binding);
  /// Gives the plan the values of those calls, on the binding's bars.
  void fill(Plan& plan, const Binding& binding);

 private:
  using Numbers = std::map<std::pair<std::uint8_t, lang::SuppliedCall>, std::size_t>;

  const lang::CalledBars& hashed(const Bars& bars);

  lang::SuppliedValues* values_;
  const Bars& whole_;
  const Monitor* monitor_;
  std::mutex mutex_;
  Numbers numbers_;
  std::vector<Numbers::const_iterator> by_number_;
  std::map<const Bars*, lang::CalledBars> hashed_;
};

}  // namespace hullspeed::plan
