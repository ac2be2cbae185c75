hullspeed_part(study hullspeed_select hullspeed_reference hullspeed_data SQLite::SQLite3 ZLIB::ZLIB)
