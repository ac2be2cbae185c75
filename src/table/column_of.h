#pragma once

#include <functional>
#include <vector>

namespace hullspeed {

/// A cell for each row. `cell_of` is a function of a row, or one of its members.
template <typename Cell = double, typename Row, typename CellOf>
std::vector<Cell> column_of(const std::vector<Row>& rows, CellOf cell_of) {
  std::vector<Cell> cells;
  cells.reserve(rows.size());
  for (const Row& row : rows) cells.emplace_back(std::invoke(cell_of, row));
  return cells;
}

}  // namespace hullspeed
