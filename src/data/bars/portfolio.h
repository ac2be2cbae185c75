// A portfolio's symbols, and where their bars lie among the steps that its account takes.
//
// A step begins whenever some bar opens. A bar closes at the end of the last step that begins before its
// closing time, and a further step begins wherever two different closing times would otherwise share one. So
// whatever is known at the end of a step was known to every bar that closes there.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hullspeed/bars.h"

namespace hullspeed::data {

inline constexpr std::size_t most_symbols = 20'000;
inline constexpr std::int32_t no_bar = -1;

/// One symbol's bars among the steps.
class Timeline {
 public:
  /// `closes` has the closing time of each bar.
  Timeline(const Bars& bars, std::span<const Time> closes, std::span<const Time> steps);

  /// Whether it has a bar for each step from its first to its last.
  bool is_unbroken() const { return latest_bar_.empty(); }
  std::size_t opening_step(std::size_t bar) const { return is_unbroken() ? first + bar : opening_step_[bar]; }
  std::size_t closing_step(std::size_t bar) const { return is_unbroken() ? first + bar : closing_step_[bar]; }
  /// The bar that opens or closes in that step, or no_bar.
  std::int32_t bar_opening(std::size_t step) const { return bar_at(step, opening_step_); }
  std::int32_t bar_closing(std::size_t step) const { return bar_at(step, closing_step_); }
  /// The bars that close in those steps.
  Range bars_closing_in(Range steps) const;
  /// The latest price that is known at the end of each step, from `first` to `last`.
  std::span<const double> prices() const { return is_unbroken() ? close_ : prices_; }
  double price_after(std::size_t step) const { return prices()[std::min(step, last) - first]; }

  std::size_t first, last;     ///< The steps in which its first bar opens and its last closes.
  bool has_long_bars = false;  ///< Some bar closes in a later step than it opens in.
  bool is_delisted = false;    ///< Another symbol has a bar that opens after `last`.

 private:
  std::int32_t bar_at(std::size_t step, const std::vector<std::uint32_t>& step_of) const {
    if (step < first || step > last) return no_bar;
    if (is_unbroken()) return static_cast<std::int32_t>(step - first);
    const std::int32_t bar = latest_bar_[step - first];
    return step_of[bar] == step ? bar : no_bar;
  }

  std::span<const double> close_;
  std::vector<std::uint32_t> opening_step_, closing_step_;  // By bar.
  std::vector<std::int32_t> latest_bar_;                    // By step, as the next is.
  std::vector<double> prices_;
};

struct Portfolio {
  std::vector<Bars> symbols;  ///< In the order of their names. All have the same columns.
  std::vector<Timeline> timelines;
  std::size_t steps = 0;
  std::vector<bool> opens_a_bar;  ///< By step.
  /// For each symbol, how many bars the earlier ones have; and last how many all have.
  std::vector<std::size_t> bars_before{0};
};

/// How many there are, over all the symbols of a portfolio.
inline std::size_t bars_traded(const Bars& bars) {
  return bars.portfolio ? bars.portfolio->bars_before.back() : bars.count;
}

/// The option of a portfolio's Bars that names its benchmark, if that is one symbol.
inline constexpr std::string_view benchmark_option = "--benchmark";

/// The place of the symbol that has the most bars in those steps. 0 for bars that are no portfolio.
std::size_t longest_symbol(const Bars& bars, Range steps);

/// What to call the close of any bars, where an account is held against it.
std::string benchmark_name(const Bars& bars);

/// The portfolio with other prices for the same symbols and times.
Bars with_symbols(const Bars& portfolio, std::vector<Bars> symbols);

}  // namespace hullspeed::data
