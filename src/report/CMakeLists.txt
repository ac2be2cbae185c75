hullspeed_part(report hullspeed_study nlohmann_json::nlohmann_json ZLIB::ZLIB Boost::boost)
include(page/embed.cmake)
