hullspeed_part(report hullspeed_study nlohmann_json::nlohmann_json)
include(page/embed.cmake)
