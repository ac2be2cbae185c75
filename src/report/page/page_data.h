// The forms that numbers, texts and tables take in the JSON from which the page draws itself.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "hullspeed/table.h"

namespace hullspeed::report {

using PageJson = nlohmann::json;

/// At most so many bytes of the text, ending between characters, and a mark if there was more.
std::string cut_short(const std::string& text, std::size_t most = 60, const char* mark = "…");

/// JSON has no infinity, so a parameter that is off is given as that word.
PageJson page_parameters(std::span<const double> values);

/// Each field's name, kind and cells. Times are the clock's in `timezone`, in milliseconds. The parameters
/// begin at field `first_parameter`.
PageJson page_table(const ResultTable& table, const std::string& timezone, std::size_t first_parameter = 0,
                    std::size_t parameters = 0);
/// A table without times, as an object from each name to its cells.
PageJson page_columns(const ResultTable& table);

/// A long list of numbers, compressed, of which each keeps five significant digits or more and most keep
/// seven. scripts/packed.js reads it, and describes the form.
PageJson packed(std::span<const double> values);
/// The same for whole numbers, which are kept exactly.
PageJson packed_wholes(std::span<const double> values);
/// The clock's time at each of those bars. Null if there are no times.
PageJson packed_times(const Bars& bars, std::span<const double> numbers);

/// With no `<` in it, so that no text of the user's can end the script element that holds it.
std::string page_json_text(const PageJson& json);

}  // namespace hullspeed::report
