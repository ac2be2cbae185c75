hullspeed_test(study hullspeed_study)
