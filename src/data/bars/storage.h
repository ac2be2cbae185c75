// Bars only view their numbers. This lets a Bars own the vectors that it views.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hullspeed/bars.h"

namespace hullspeed::data {

/// Hands `values` over to `storage`, which also keeps what it held, and returns a view of them.
template <class T>
std::span<const T> keep(std::shared_ptr<const void>& storage, std::vector<T> values) {
  using Both = std::pair<std::shared_ptr<const void>, std::vector<T>>;
  const auto both = std::make_shared<const Both>(std::move(storage), std::move(values));
  storage = both;
  return both->second;
}

/// Drops all but these bars, which must be in order.
void keep_only(Bars& bars, std::span<const std::size_t> rows);
/// A view of those bars alone.
Bars slice_of(Bars bars, Range range);

}  // namespace hullspeed::data
