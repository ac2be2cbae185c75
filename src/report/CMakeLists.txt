hullspeed_part(report hullspeed_study csv::csv nlohmann_json::nlohmann_json)
include(page/embed.cmake)
