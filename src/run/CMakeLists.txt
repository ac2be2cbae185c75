hullspeed_part(run hullspeed_report)
