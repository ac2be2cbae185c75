hullspeed_test(lang test_support)
