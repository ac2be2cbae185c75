// The functions that come with a strategy from outside, and the values that they have given.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hullspeed/engine.h"

namespace hullspeed::lang {

struct SuppliedCall {
  std::int32_t function = 0;
  std::vector<double> arguments;

  auto operator<=>(const SuppliedCall&) const = default;
};

/// Throws Error if so many values of supplied functions are too many to keep.
void check_supplied_count(std::size_t count);

/// The bars that a function is called on, with a hash by which equal ones are recognised.
struct CalledBars {
  /// The values computed on them are kept for as long as `whole`, the study's bars, or a copy of it exists.
  CalledBars(const Bars& own, const Bars& whole);

  const Bars& bars;
  std::shared_ptr<const void> owner;
  std::size_t hash = 0;
};

/// Calls each function once for the same bars and arguments. Several threads may use it at once.
class SuppliedValues {
 public:
  /// Throws Error for a name that a strategy could not call.
  explicit SuppliedValues(SuppliedFunctions functions);

  const SuppliedFunctions& functions() const { return functions_; }
  std::optional<std::int32_t> find(std::string_view name) const;
  /// As a strategy would write it: `forecast(20, 0.5)`.
  std::string text_of(const SuppliedCall& call) const;

  /// The values of each call: finite, or NaN.
  std::vector<std::span<const double>> values(std::span<const SuppliedCall> calls, const CalledBars& on,
                                              const Monitor* monitor = nullptr);

 private:
  struct Kept {
    std::map<std::size_t, std::map<SuppliedCall, std::vector<double>>> by_hash;
    std::size_t count = 0;  ///< Of all their numbers.
  };

  std::vector<double> compute(const SuppliedCall& call, const Bars& bars) const;

  SuppliedFunctions functions_;
  std::mutex mutex_;
  std::map<std::weak_ptr<const void>, Kept, std::owner_less<>> by_owner_;
  std::shared_ptr<const void> lasting_ = std::make_shared<int>();  // Stands in for bars that have no storage.
};

}  // namespace hullspeed::lang
