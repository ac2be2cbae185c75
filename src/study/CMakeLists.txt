hullspeed_part(study hullspeed_select hullspeed_table Boost::headers SQLite::SQLite3 ZLIB::ZLIB)
