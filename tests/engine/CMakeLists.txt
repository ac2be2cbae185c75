hullspeed_test(engine test_support Boost::headers)
