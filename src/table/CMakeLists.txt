hullspeed_part(table hullspeed_data csv::csv nlohmann_json::nlohmann_json)
