#include "data/bars/storage.h"

#include <algorithm>

namespace hullspeed::data {
namespace {

template <class T>
std::vector<T> only_at(std::span<const T> values, std::span<const std::size_t> rows) {
  std::vector<T> kept(rows.size());
  std::ranges::transform(rows, kept.begin(), [&](std::size_t row) { return values[row]; });
  return kept;
}

}  // namespace

void keep_only(Bars& bars, std::span<const std::size_t> rows) {
  std::shared_ptr<const void> storage;
  if (!bars.times.empty()) bars.times = keep(storage, only_at(bars.times, rows));
  for (Column& column : bars.columns) column.values = keep(storage, only_at(column.values, rows));
  bars.count = rows.size();
  bars.storage = std::move(storage);
}

Bars slice_of(Bars bars, Range range) {
  bars.count = range.end - range.begin;
  if (!bars.times.empty()) bars.times = bars.times.subspan(range.begin, bars.count);
  for (Column& column : bars.columns) {
    if (!column.values.empty()) column.values = column.values.subspan(range.begin, bars.count);
  }
  return bars;
}

}  // namespace hullspeed::data
