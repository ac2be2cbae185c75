// Finds a column of Bars by its name.
#include "hullspeed/bars.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/suggest.h"
#include "hullspeed/error.h"

namespace hullspeed {

const Column* Bars::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

std::span<const double> Bars::values(std::string_view name) const {
  const Column* column = find(name);
  if (column == nullptr) {
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), &Column::name);
    throw Error(fmt::format("the data has no column '{}', only {}.{}", name, fmt::join(names, ", "),
                            suggestion(name, names)));
  }
  if (!column->problem.empty()) {
    throw Error(fmt::format("the column '{}' cannot be used: {}", name, column->problem));
  }
  return column->values;
}

}  // namespace hullspeed
