hullspeed_test(table hullspeed_study)
