// What the bars supply to a strategy: columns, calendar fields and timeframes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/bars/resample.h"
#include "hullspeed/bars.h"
#include "lang/program.h"
#include "plan/plan.h"

namespace hullspeed::plan {

/// The arrays behind a program's columns and calendar fields, on each of its timeframes.
struct Binding {
  /// For the terms that `roots` are made of. `whole` is where other symbols are found: the bars themselves,
  /// or the portfolio that they are one symbol of. Throws Error for what the bars cannot supply.
  Binding(const lang::Program& program, std::vector<lang::TermId> roots, const Bars& bars, const Bars& whole);

  const Bars& bars_in(std::uint8_t frame) const { return frame == 0 ? *bars_ : resampled_[frame - 1].bars; }

  static constexpr std::int32_t no_input = -1;

  std::vector<std::span<const double>> inputs;
  std::vector<Frame> frames;
  std::vector<std::int32_t> input_of;  ///< For each term. A column without one falls back on the prelude.
  bool has_states = false;
  std::string_view position_series;  ///< One that the strategy reads, if any.

 private:
  const Bars* bars_;
  std::vector<data::Resampled> resampled_;
  std::vector<std::vector<double>> calendars_;
};

/// Throws Error if the bars lack the opens or the times that the strategy's trading needs.
void check_bars_for_trading(const lang::Program& program, const Bars& bars);

}  // namespace hullspeed::plan
