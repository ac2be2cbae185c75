// For grids too large to sweep. To drive a search from elsewhere, see evaluate() in sweep.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hullspeed/choice.h"
#include "hullspeed/study.h"

namespace hullspeed {

enum class SearchMethod : std::uint8_t { sobol, random, descent };
/// Throws an Error that lists the names.
SearchMethod search_method_named(std::string_view name);

struct SearchOptions : StudyOptions {
  SearchMethod method = SearchMethod::sobol;
  std::uint64_t budget = 1000;  ///< How many different combinations to try.
  std::uint64_t seed = 1;
  ChoiceRule rule;  ///< A plateau needs the whole grid, and is an Error here.
  std::vector<Metric> metrics = default_metrics();
};

struct SearchResult {
  ResultTable rows;  ///< As a sweep's, best first. Those with too few trades come last.
  std::vector<Metric> metrics;
  Combinations tried;  ///< In the order of trying. Fewer than the budget if the grid ran out.
  std::optional<Choice> choice;
  double seconds = 0;
  std::string engine;
};

/// The same seed tries the same combinations on any number of threads.
SearchResult search(const Strategy& strategy, const Bars& bars, const SearchOptions& options = {});

}  // namespace hullspeed
