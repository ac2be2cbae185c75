hullspeed_test(plan test_support)
