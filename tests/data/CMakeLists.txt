hullspeed_test(data hullspeed_data ZLIB::ZLIB LibArchive::LibArchive)
