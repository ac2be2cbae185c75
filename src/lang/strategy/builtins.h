// The functions that are primitives, or nearly. All others are written in prelude.strategy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "lang/op.h"

namespace hullspeed::lang {

struct Builtin {
  enum class Form : std::uint8_t { plain, chain, window, mean, smooth, cross_above, cross_below, timeframe };
  std::string_view name;
  std::string_view arguments;
  std::size_t arity;  ///< A chain takes this many or more.
  Form form;
  Op op;
  std::string_view summary;
};

std::span<const Builtin> builtins();

}  // namespace hullspeed::lang
