// Limits far above real use. Past one, a strategy is refused at once. docs/language.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace hullspeed::lang {

inline constexpr std::size_t max_text_bytes = 1 << 20;
/// Brackets and prefix operators within each other.
inline constexpr int max_nesting = 100;
/// The longest chain of operations, with functions and names written out.
inline constexpr int max_chain = 400;
inline std::string chain_limit_message(int limit) {
  return "a chain of operations may be at most " + std::to_string(limit) + " long";
}
/// Operations in the whole strategy, with functions written out.
inline constexpr std::size_t max_expansion = 200'000;
inline constexpr std::size_t max_timeframes = 32;
/// With functions written out.
inline constexpr std::size_t max_states = 512;
/// With those that the rules stand for.
inline constexpr std::size_t max_orders = 64;
inline constexpr std::size_t max_parameters = 64;
inline constexpr std::size_t max_parameter_values = 1'000'000;
inline constexpr std::uint64_t max_grid_size = 1'000'000'000'000'000'000;
/// Windows, lags and `max_bars`.
inline constexpr std::int32_t max_window = 10'000'000;
/// Those that supplied functions have given on one study's bars. They take 8 GB.
inline constexpr std::size_t max_supplied_values = 1'000'000'000;

}  // namespace hullspeed::lang
