hullspeed_test(engine test_support Boost::headers)
add_subdirectory(gpu)
