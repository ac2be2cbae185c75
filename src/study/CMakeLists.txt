hullspeed_part(study hullspeed_select hullspeed_cpu hullspeed_reference hullspeed_data Boost::headers SQLite::SQLite3 ZLIB::ZLIB)
