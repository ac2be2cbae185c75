// --join: adds the columns of other files to bars, by time.
#pragma once

#include "data/read/rows.h"

namespace hullspeed::data {

/// Each value appears on the first bar that closes at or after its time, and is NaN on the others. Columns of
/// one name in several files are one series. `row_ends` is as closes_for_joining() takes it.
void join_values(Bars& bars, std::span<const Time> row_ends, std::vector<SourceRows> files,
                 const ReadOptions& options);

/// For values of a column that fell on the same bar as a later one.
std::string replaced_values_note(std::size_t count, const std::string& column);

}  // namespace hullspeed::data
