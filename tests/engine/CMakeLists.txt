hullspeed_test(engine test_support Boost::headers SHARDS 3)
add_subdirectory(gpu)
