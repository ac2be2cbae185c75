// Reads tables from JSON, and quotes text for it.
#include <nlohmann/json.hpp>

#include "base/value.h"
#include "hullspeed/error.h"
#include "table/formats.h"

namespace hullspeed::table {

std::string json_string(std::string_view text) {
  return nlohmann::ordered_json(text).dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

ResultTable parse_json(std::string_view bytes) try {
  const auto rows = nlohmann::ordered_json::parse(bytes);
  if (!rows.is_array()) throw Error("expected a list with an object for each row");
  ResultTable table;
  if (rows.empty()) return table;
  for (const auto& cell : rows.front().items()) {
    Field field{cell.key(), cell.value().is_string() ? Field::Kind::text : Field::Kind::number};
    for (const auto& row : rows) {
      const auto& value = row.at(field.name);
      if (field.numeric()) {
        field.numbers.push_back(value.is_null() ? not_a_number : value.get<double>());
      } else {
        field.texts.push_back(value.get<std::string>());
      }
    }
    table.fields.push_back(std::move(field));
  }
  return table;
} catch (const nlohmann::json::exception& problem) {
  throw Error(problem.what());
}

}  // namespace hullspeed::table
