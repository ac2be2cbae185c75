#include "lang/supplied.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cctype>
#include <cmath>

#include "base/value.h"
#include "lang/constants.h"
#include "lang/size_limits.h"

namespace hullspeed::lang {
namespace {

template <typename Cell>
std::string_view bytes_of(std::span<const Cell> cells) {
  return {reinterpret_cast<const char*>(cells.data()), cells.size_bytes()};
}

bool is_callable_name(std::string_view name) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_letter);
}

}  // namespace

void check_supplied_count(std::size_t count) {
  if (count <= max_supplied_values) return;
  throw Error(fmt::format(
      "the functions would give {} values or more, one for each bar and each set of arguments. All are "
      "kept, and the most is {}. Sweep fewer arguments or fewer bars",
      fmt::group_digits(count), fmt::group_digits(max_supplied_values)));
}

CalledBars::CalledBars(const Bars& own, const Bars& whole) : bars(own), owner(whole.storage) {
  const auto take = [&](std::string_view bytes) {
    boost::hash_combine(hash, std::hash<std::string_view>()(bytes));
  };
  take(own.symbol);
  take(own.timezone);
  take(bytes_of(own.times));
  for (const Column& column : own.columns) {
    take(column.name);
    take(bytes_of(column.values));
  }
}

SuppliedValues::SuppliedValues(SuppliedFunctions functions) : functions_(std::move(functions)) {
  for (const auto& [name, function] : functions_) {
    if (!is_callable_name(name)) {
      throw Error(fmt::format(
          "a strategy cannot call '{}'. A function's name has letters, digits and underscores, and begins "
          "with no digit",
          name));
    }
  }
}

std::optional<std::int32_t> SuppliedValues::find(std::string_view name) const {
  const auto found = functions_.find(name);
  if (found == functions_.end()) return std::nullopt;
  return static_cast<std::int32_t>(std::distance(functions_.begin(), found));
}

std::string SuppliedValues::text_of(const SuppliedCall& call) const {
  std::vector<std::string> arguments(call.arguments.size());
  std::ranges::transform(call.arguments, arguments.begin(), spelling_of);
  return fmt::format("{}({})", std::next(functions_.begin(), call.function)->first,
                     fmt::join(arguments, ", "));
}

std::vector<double> SuppliedValues::compute(const SuppliedCall& call, const Bars& bars) const {
  std::vector<double> values = std::next(functions_.begin(), call.function)->second(bars, call.arguments);
  if (values.size() != bars.count) {
    throw Error(fmt::format("{} gave {} values for {} bars. It must give one for each, with NaN for none",
                            text_of(call), values.size(), bars.count));
  }
  std::ranges::replace_if(values, [](double value) { return std::isinf(value); }, not_a_number);
  return values;
}

std::vector<std::span<const double>> SuppliedValues::values(std::span<const SuppliedCall> calls,
                                                            const CalledBars& on, const Monitor* monitor) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_owner_, [](const auto& entry) { return entry.first.expired(); });
  Kept& kept = by_owner_[on.owner ? on.owner : lasting_];
  auto& known = kept.by_hash[on.hash];
  const std::size_t lacking =
      std::ranges::count_if(calls, [&](const auto& call) { return !known.contains(call); });
  check_supplied_count(kept.count + lacking * on.bars.count);
  std::vector<std::span<const double>> all;
  for (const SuppliedCall& call : calls) {
    if (!known.contains(call)) {
      if (monitor) monitor->check();
      known.emplace(call, compute(call, on.bars));
      kept.count += on.bars.count;
    }
    all.emplace_back(known.at(call));
  }
  return all;
}

}  // namespace hullspeed::lang
